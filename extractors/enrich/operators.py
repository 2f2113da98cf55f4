"""Which tensor operators a pull request is about. It runs over Records, once for all formats."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from extractors.data_files import load_table
from extractors.enrich.tags import without_html_comments
from extractors.model.fields import OPERATOR_FIELDS
from extractors.model.record import Evidence, Fact, Passage, Record
from extractors.model.safe_text import quote
from extractors.operators.catalogue import Catalogue, key, words
from extractors.operators.equivalents import are_akin
from extractors.operators.lexicon import Lexicon, Rule, Strength, lexicon_of
from extractors.operators.project_names import ProjectNames
from extractors.operators.recogniser import Mention, Recogniser, recogniser

SMALL_CHANGE = 5

_ADDS_OR_FIXES = re.compile(
    r"(?i)(?:\b(?:add(?:ed|s)?|fix(?:ed|es)?|bugfix|supports?|implement(?:ed|s)?)\s+|新增|添加|增加|修复|支持)"
    r"(?:(?:a|an|the|new|for|of|in|bug|support|op|ops|operators?|\d+|\S+,|\w+\s+and)\s+|[`:\s]|\w+(?:\.|::)|\w+/){0,12}\Z"
)
_SOURCE_FILE = re.compile(r"(?:^|/)(\w+)\.(?:c|cc|cpp|cu|cuh|cl|h|hpp|kps|metal|mm|mlu|py|xpu)$")
_OPERATOR_FOLDER = re.compile(r"(?:^|/)(?:ops?|operators?|kernels?|op_mappers|topi|layers?|bridges|converter)/")
_CALLED_OP = re.compile(r"(?i)(?<![a-z-])(?:ops?|kernels?|算子)(?![a-z])|[a-z](?-i:Op(?![a-z]))")


class _Named(NamedTuple):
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
    return record.plus([*facts, *touched, *_framework(record, facts), *_subject(record, named, lexicon)])


def _in_diff(record: Record, in_text: list[Fact]) -> Iterator[Fact]:
    """A helper's name may not show its operator. If the change edits the files of operators, its title does."""
    if [fact.value for fact in record.all("changeKind")] == ["documented"]:  # A docstring's lines look like code.
        return
    changed = record.all("changedOperator")
    yield from (replace(fact, field="touchesOperator") for fact in changed)
    edit = record.fact("editsOperatorCode")
    if not edit:
        return
    own = {fact.value for fact in record.all("projectOperator")}
    titled = [str(fact.value) for fact in in_text if fact.field == "operator" and fact.value in own]
    if any(are_akin(name, str(other.value)) for name in titled for other in changed):
        return  # The others are what it uses, as in "Support GatherND with Loop".
    yield from (Fact("touchesOperator", name, edit.evidence) for name in titled)


def _own_names(record: Record) -> ProjectNames | None:
    """None where the project's code is unknown."""
    if not record.fact("diffRead"):
        return None
    names = (str(fact.value) for fact in record.all("projectOperator"))
    return ProjectNames.of(names, (str(fact.value) for fact in record.all("changedOperator")))


def _in_text(record: Record, recogniser: Recogniser) -> Iterator[_Named]:
    """It is about those in its title or, if that names none, those that the description says it adds or fixes."""
    found: dict[str, _Named] = {}
    project = _own_names(record)
    if title := record.fact("title"):
        for mention in recogniser.find(str(title.value), project=project):
            evidence = replace(title.evidence, rule=f"title: {mention.rule}", inferred=mention.rule.is_inference)
            found.setdefault(mention.name, _Named(Fact("operator", mention.name, evidence), mention.rule))
    titled = bool(found)
    for passage in record.passages:
        is_by_a_bot = passage.author and passage.author.bot
        if passage.role not in ("description", "comment") or is_by_a_bot:
            continue
        text = without_html_comments(passage.text)
        for mention in recogniser.find(text, prose=True, project=project):
            is_about = passage.role == "description" and not titled and _is_subject(text, mention)
            known = found.get(mention.name)
            if not known or (is_about and known.fact.field == "mentionsOperator"):
                field = "describedOperator" if is_about else "mentionsOperator"
                found[mention.name] = _Named(Fact(field, mention.name, _evidence(passage, text, mention)), mention.rule)
    yield from found.values()


def _is_subject(text: str, mention: Mention) -> bool:
    """The bullets of a squash are its commits' subjects: steps on the way, and often about something else."""
    line = text.rfind("\n", 0, mention.start) + 1
    step = (
        text.startswith("* ", line) and (text.startswith("\n\n* ", line - 2) or line == 0) and text.count("\n\n* ") > 2
    )
    return not step and bool(_ADDS_OR_FIXES.search(text[max(0, mention.start - 100) : mention.start]))


def _evidence(passage: Passage, text: str, mention: Mention) -> Evidence:
    start, end = mention.start, mention.end
    before, after = text[max(0, start - 50) : start], text[end : end + 50]
    before = before.partition(" ")[2] if start > 50 else before  # Whole words only.
    after = after.rpartition(" ")[0] if end + 50 < len(text) else after
    rule = f"{passage.role}: {mention.rule}"
    return Evidence(passage.evidence.place, quote(before + text[start:end] + after), rule, mention.rule.is_inference)


def _in_files(record: Record, lexicon: Lexicon) -> Iterator[_Named]:
    """A change to hundreds of files is about none of them."""
    files = [fact for fact in record.facts if fact.field == "file"]
    if len(files) > SMALL_CHANGE:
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
            yield _Named(Fact("touchesOperator", sense.name, evidence), sense.rule)


def _framework(record: Record, found: list[Fact]) -> Iterator[Fact]:
    """An importer's title uses the names of the framework that it imports."""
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


def _subject(record: Record, named: list[_Named], lexicon: Lexicon) -> Iterator[Fact]:
    """What this one text says for deep learning. A repository that is not known is judged by all its texts."""
    if touched := record.fact("changedOperator"):
        yield Fact("showsDeepLearning", True, touched.evidence)
        return
    for each in named:
        if _is_telling(each, lexicon):
            yield Fact("showsDeepLearning", True, each.fact.evidence)
            return
    title = record.fact("title")
    if title and words("topics") & set(re.findall(r"[a-z0-9]+", str(title.value).lower())):
        yield Fact("showsDeepLearning", True, title.evidence)
    elif any(_CALLED_OP.search(fact.evidence.quote) and not fact.evidence.inferred for fact, _ in named):
        yield Fact("suggestsDeepLearning", True, named[0].fact.evidence)


def _is_telling(named: _Named, lexicon: Lexicon) -> bool:
    """Whether only deep learning would use this name in this way."""
    if named.fact.field == "mentionsOperator":
        return False
    if named.fact.field == "operator" and named.rule is Rule.PHRASE:  # A title's words may meet by chance.
        return False
    sense = lexicon.listed(str(named.fact.value))
    return sense is not None and sense.strength == Strength.SURE and key(sense.name) not in _general()


@cache
def _general() -> frozenset[str]:
    return frozenset(map(key, words("general")))
