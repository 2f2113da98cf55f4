"""Add to a record the tensor operators that its title, its prose, its files and its diff name."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from extractors.data_files import load_table
from extractors.enrich.implied_facts import is_cut
from extractors.enrich.tags import without_html_comments
from extractors.model.fields import OPERATOR_FIELDS
from extractors.model.record import Evidence, Fact, Passage, Record
from extractors.model.safe_text import quote
from extractors.operators.catalogue import Catalogue, key, words
from extractors.operators.equivalents import are_related
from extractors.operators.lexicon import Lexicon, Rule, Strength, lexicon_of
from extractors.operators.project_names import ProjectNames
from extractors.operators.recogniser import Mention, Recogniser, recogniser

_MAX_SMALL_CHANGE_FILES = 5

_ADDS_OR_FIXES = re.compile(
    r"(?i)(?:\b(?:add(?:ed|s)?|fix(?:ed|es)?|bugfix|supports?|implement(?:ed|s)?)\s+|新增|添加|增加|修复|支持)"
    r"(?:(?:a|an|the|new|for|of|in|bug|support|op|ops|operators?|\d+|\S+,|\w+\s+and)\s+|[`:\s]|\w+(?:\.|::)|\w+/){0,12}\Z"
)
_SOURCE_FILE = re.compile(r"(?:^|/)(\w+)\.(?:c|cc|cpp|cu|cuh|cl|h|hpp|kps|metal|mm|mlu|py|xpu)$")
_OPERATOR_FOLDER = re.compile(r"(?:^|/)(?:ops?|operators?|kernels?|op_mappers|topi|layers?|bridges|converter)/")
_CALLED_OP = re.compile(r"(?i)(?<![a-z-])(?:ops?|kernels?|算子)(?![a-z])|[a-z](?-i:Op(?![a-z]))")


class _FoundOperator(NamedTuple):
    """An operator of a record, and how its name was found."""

    fact: Fact
    rule: Rule


def with_operators(record: Record, catalogue: Catalogue) -> Record:
    """The record with its operators, in place of any that an earlier catalogue gave it."""
    if any(fact.field in OPERATOR_FIELDS for fact in record.facts):
        record = replace(record, facts=tuple(fact for fact in record.facts if fact.field not in OPERATOR_FIELDS))
    lexicon = lexicon_of(catalogue)
    named = list(_in_text(record, recogniser(catalogue)))
    if not record.fact("diffRead"):
        named += _in_files(record, lexicon)
    facts = [each.fact for each in named]
    touched = _in_diff(record, facts)
    framework = _framework(record, facts)
    signs = _deep_learning_signs(record, named, lexicon)
    return record.plus([*facts, *touched, *framework, *signs])


def _in_diff(record: Record, in_text: list[Fact]) -> Iterator[Fact]:
    """The operators that the diff changes, and those in the title if it edits their files.

    The title counts because the name of an edited helper function may not show its operator.
    """
    is_for_docs = [fact.value for fact in record.all("changeKind")] == ["documented"]
    if is_for_docs and not record.fact("newDefinitions"):  # A docstring's lines look like code.
        return
    changed = record.all("changedOperator")
    yield from (replace(fact, field="touchesOperator") for fact in changed)
    own = {fact.value for fact in record.all("projectOperator")}
    titled = [str(fact.value) for fact in in_text if fact.field == "operator" and fact.value in own]
    if any(are_related(name, str(other.value)) for name in titled for other in changed):
        return  # The others are what it uses, as in "Support GatherND with Loop".
    for edit in record.all("editsOperatorCode"):
        yield from (Fact("touchesOperator", name, edit.evidence) for name in titled if edit.value in (name, True))


def _project_names(record: Record) -> ProjectNames | None:
    """The operators of the project's code that the record knows of, or None if its diff was not read."""
    if not record.fact("diffRead"):
        return None
    names = (str(fact.value) for fact in record.all("projectOperator"))
    return ProjectNames.of(names, (str(fact.value) for fact in record.all("changedOperator")))


def _in_text(record: Record, recogniser: Recogniser) -> Iterator[_FoundOperator]:
    """The operators in the title, the description and the comments.

    The change is about those in its title or, if that names none, those that the description adds or fixes. The
    others are only mentioned.
    """
    found: dict[str, _FoundOperator] = {}
    project = _project_names(record)
    if title := record.fact("title"):
        for mention in recogniser.find(str(title.value), project=project):
            evidence = replace(title.evidence, rule=f"title: {mention.rule}", inferred=mention.rule.is_inference)
            fact = Fact("operator", mention.name, evidence)
            found.setdefault(mention.name, _FoundOperator(fact, mention.rule))
    titled = bool(found)
    for passage in record.passages:
        is_by_a_bot = passage.author and passage.author.bot
        if passage.role not in ("description", "comment") or is_by_a_bot:
            continue
        text = without_html_comments(passage.text)
        for mention in recogniser.find(text, prose=True, project=project):
            is_about = passage.role == "description" and not titled and _is_added_or_fixed(text, mention)
            known = found.get(mention.name)
            if not known or (is_about and known.fact.field == "mentionsOperator"):
                field = "describedOperator" if is_about else "mentionsOperator"
                fact = Fact(field, mention.name, _evidence(passage, text, mention))
                found[mention.name] = _FoundOperator(fact, mention.rule)
    yield from found.values()


def _is_added_or_fixed(text: str, mention: Mention) -> bool:
    """Whether words such as "adds" or "fix" lead up to a mention in a description."""
    line_start = text.rfind("\n", 0, mention.start) + 1
    starts_paragraph = line_start == 0 or text.startswith("\n\n* ", line_start - 2)
    is_bullet = starts_paragraph and text.startswith("* ", line_start)
    # The bullets of a squash are its commits' subjects: steps on the way, and often about something else.
    if is_bullet and text.count("\n\n* ") > 2:
        return False
    return bool(_ADDS_OR_FIXES.search(text[max(0, mention.start - 100) : mention.start]))


def _evidence(passage: Passage, text: str, mention: Mention) -> Evidence:
    """The evidence for a mention in prose, which quotes up to 50 characters on each side."""
    start, end = mention.start, mention.end
    before, after = text[max(0, start - 50) : start], text[end : end + 50]
    before = before.partition(" ")[2] if start > 50 else before  # Whole words only.
    after = after.rpartition(" ")[0] if end + 50 < len(text) else after
    rule = f"{passage.role}: {mention.rule}"
    return Evidence(passage.evidence.place, quote(before + text[start:end] + after), rule, mention.rule.is_inference)


def _in_files(record: Record, lexicon: Lexicon) -> Iterator[_FoundOperator]:
    """The operators that the source files of a small change are named after."""
    files = [fact for fact in record.facts if fact.field == "file"]
    # A change to hundreds of files is about none of them.
    if len(files) > _MAX_SMALL_CHANGE_FILES or is_cut(record, "file"):
        return
    for file in files:
        path = str(file.value)
        stem = _SOURCE_FILE.search(path)
        if not stem:
            continue
        senses = lexicon.senses(stem[1])
        if len(senses) != 1 or senses[0].guessed:
            continue
        [sense] = senses
        needed = Strength.LIKELY if _OPERATOR_FOLDER.search(path) else Strength.SURE
        if sense.strength >= needed:
            evidence = file.evidence.infer("a small change to a file of its name")
            yield _FoundOperator(Fact("touchesOperator", sense.name, evidence), sense.rule)


def _framework(record: Record, found: list[Fact]) -> Iterator[Fact]:
    """The framework whose operator names the title uses, if it names exactly one, as an importer's title does."""
    title = record.fact("title")
    if not title or not any(fact.field in ("operator", "describedOperator") for fact in found):
        return
    frameworks = {_framework_names()[name] for name in _any_framework().findall(str(title.value).lower())}
    if len(frameworks) == 1:
        yield Fact("operatorFramework", frameworks.pop(), title.evidence.infer("the title names it"))


def _framework_names() -> dict[str, str]:
    names: dict[str, str] = load_table("operators/words.toml")["framework_names"]
    return names


@cache
def _any_framework() -> re.Pattern[str]:
    longest_first = sorted(_framework_names(), key=len, reverse=True)
    return re.compile(f"(?<![a-z])(?:{'|'.join(longest_first)})(?![a-z])")


def _deep_learning_signs(record: Record, named: list[_FoundOperator], lexicon: Lexicon) -> Iterator[Fact]:
    """A fact that the record shows or suggests deep learning. An unlisted repository is judged by all such facts."""
    if touched := record.fact("changedOperator"):
        yield Fact("showsDeepLearning", True, touched.evidence)
        return
    for each in named:
        if _shows_deep_learning(each, lexicon):
            yield Fact("showsDeepLearning", True, each.fact.evidence)
            return
    title = record.fact("title")
    if title and words("topics") & set(re.findall(r"[a-z0-9]+", str(title.value).lower())):
        yield Fact("showsDeepLearning", True, title.evidence)
    elif any(_CALLED_OP.search(fact.evidence.quote) and not fact.evidence.inferred for fact, _ in named):
        yield Fact("suggestsDeepLearning", True, named[0].fact.evidence)


def _shows_deep_learning(named: _FoundOperator, lexicon: Lexicon) -> bool:
    """Whether only deep learning would use this name in this way."""
    if named.fact.field == "mentionsOperator":
        return False
    if named.fact.field == "operator" and named.rule is Rule.PHRASE:  # A title's words may meet by chance.
        return False
    sense = lexicon.listed(str(named.fact.value))
    return sense is not None and sense.strength == Strength.SURE and key(sense.name) not in _general_names()


@cache
def _general_names() -> frozenset[str]:
    return frozenset(map(key, words("general")))
