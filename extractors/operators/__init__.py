"""Which tensor operators a pull request is about. It runs over Records, once for all formats."""

import re
from collections.abc import Iterator
from functools import cache

from msgspec.structs import replace

from extractors.clean import quote
from extractors.model import Evidence, Fact, Passage, Record
from extractors.operators.catalogue import Catalogue, key, words
from extractors.operators.lexicon import Strength
from extractors.operators.recogniser import Mention, Recogniser, recogniser
from extractors.tags import without_html_comments

STRENGTHS = ("operator", "mentionsOperator", "touchesOperator")
FIELDS = (*STRENGTHS, "operatorFramework", "deepLearning")
"""`deepLearning` is True where the text shows the subject, and False where it only calls something an "op"."""
SMALL_CHANGE = 5

_ADDS_OR_FIXES = re.compile(
    r"(?i)(?:\b(?:add(?:ed|s)?|fix(?:ed|es)?|bugfix|supports?|implement(?:ed|s)?)\s+|新增|添加|增加|修复|支持)"
    r"(?:(?:a|an|the|new|for|of|in|bug|support|op|ops|operators?|\d+|\S+,|\w+\s+and)\s+|[`:\s]|\w+(?:\.|::)|\w+/){0,12}\Z"
)
_SOURCE_FILE = re.compile(r"(?:^|/)(\w+)\.(?:c|cc|cpp|cu|cuh|cl|h|hpp|kps|metal|mm|mlu|py|xpu)$")
_OPERATOR_FOLDER = re.compile(r"(?:^|/)(?:ops?|operators?|kernels?|op_mappers|topi|layers?|bridges|converter)/")
_FRAMEWORK = re.compile(
    r"(?i)(?<![a-z])(?:(onnx)|(torch|pytorch|aten)|(paddle)|(tensorflow|tflite|tf|mxnet|keras|caffe2?))(?![a-z])"
)
_CALLED_OP = re.compile(r"(?i)(?<![a-z-])(?:ops?|kernels?|算子)(?![a-z])|[a-z](?-i:Op(?![a-z]))")


def with_operators(record: Record, catalogue: Catalogue) -> Record:
    """The record with its operators, in place of any that an earlier catalogue gave it."""
    if any(fact.field in FIELDS for fact in record.facts):
        record = replace(record, facts=tuple(fact for fact in record.facts if fact.field not in FIELDS))
    found = [*_in_text(record, recogniser(catalogue)), *_in_files(record, recogniser(catalogue))]
    return record.plus([*found, *_framework(record, found), *_subject(record, found, recogniser(catalogue))])


def _in_text(record: Record, recogniser: Recogniser) -> Iterator[Fact]:
    """`operator` comes from the title or, if that names none, from what the description says it adds or fixes."""
    found: dict[str, Fact] = {}
    if title := record.fact("title"):
        for mention in recogniser.find(str(title.value)):
            evidence = replace(title.evidence, rule=f"title: {mention.rule}", inferred=mention.guessed)
            found.setdefault(mention.name, Fact("operator", mention.name, evidence))
    titled = bool(found)
    for passage in record.passages:
        if passage.role in ("description", "comment") and not (passage.author and passage.author.bot):
            text = without_html_comments(passage.text)
            for mention in recogniser.find(text, prose=True):
                about = passage.role == "description" and not titled and _is_subject(text, mention)
                if mention.name not in found or (about and found[mention.name].field != "operator"):
                    field = "operator" if about else "mentionsOperator"
                    found[mention.name] = Fact(field, mention.name, _evidence(passage, text, mention))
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
    return Evidence(passage.evidence.place, quote(before + text[start:end] + after), rule, mention.guessed)


def _in_files(record: Record, recogniser: Recogniser) -> Iterator[Fact]:
    """A change to hundreds of files is about none of them."""
    files = [fact for fact in record.facts if fact.field == "file"]
    for file in files if len(files) <= SMALL_CHANGE else ():
        path = str(file.value)
        readings = recogniser.lexicon.readings(stem[1]) if (stem := _SOURCE_FILE.search(path)) else ()
        for reading in readings if len(readings) == 1 and not readings[0].guessed else ():
            if reading.strength >= (Strength.LIKELY if _OPERATOR_FOLDER.search(path) else Strength.SURE):
                yield Fact("touchesOperator", reading.name, file.evidence.infer("a small change to a file of its name"))


def _framework(record: Record, found: list[Fact]) -> Iterator[Fact]:
    """An importer's title uses the names of the framework that it imports."""
    title = record.fact("title")
    if title and any(fact.field == "operator" for fact in found):
        named = {
            (None, "onnx", "pytorch", "paddle", each[0].lower())[each.lastindex or 0]
            for each in _FRAMEWORK.finditer(str(title.value))
        }
        for name in named if len(named) == 1 else ():
            yield Fact(
                "operatorFramework",
                {"tf": "tensorflow"}.get(str(name), str(name)),
                title.evidence.infer("the title names it"),
            )


def _subject(record: Record, found: list[Fact], recogniser: Recogniser) -> Iterator[Fact]:
    """What this one text says for deep learning. A repository that is not known is judged by all its texts."""
    title = record.fact("title")
    for fact in found:
        reading = recogniser.lexicon.listed(str(fact.value))
        telling = reading and reading.strength == Strength.SURE and key(reading.name) not in _general()
        if telling and fact.field != "mentionsOperator" and fact.evidence.rule != "title: several words":
            yield Fact("deepLearning", True, fact.evidence)
            return
    if title and words("topics") & set(re.findall(r"[a-z0-9]+", str(title.value).lower())):
        yield Fact("deepLearning", True, title.evidence)
    elif found and any(_CALLED_OP.search(fact.evidence.quote) and not fact.evidence.inferred for fact in found):
        yield Fact("deepLearning", False, found[0].evidence)


@cache
def _general() -> frozenset[str]:
    return frozenset(map(key, words("general")))
