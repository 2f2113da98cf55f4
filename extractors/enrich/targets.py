"""The back ends, front ends and data types that a change is for, from its title, its tags and its paths."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from enum import StrEnum
from functools import cache, lru_cache

from msgspec.structs import replace

from extractors.data_files import load_table, word_list
from extractors.model.file_roles import FileRole, role_of
from extractors.model.record import Fact, Record

_MINOR_SHARE_OF_FILES = 0.3
"""If no more than this share of a change's files belong to targets, they only followed a change to something else."""
_MINOR_SHARE_OF_COMMONEST = 0.05
"""A target is left out if it has no more than this share of the files that the commonest target has."""
_MAX_TARGETS = 4
"""A change to more targets than this is for none in particular, unless it stays within their folders."""
_SHARE_WITHIN_TARGETS = 0.8
"""A change stays within its targets' folders if this share of its files do."""

_WORD = re.compile(r"[A-Za-z0-9]+|昆仑")
_CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
_CONVERTER = re.compile(r"([a-z]+)2[a-z]{3,}")
_BESIDE_SRC = re.compile(r"(?<=^src/)[a-z]+(?=/)|[a-z]+[-_][a-z]+(?=/src/)")


class Axis(StrEnum):
    """A kind of target. Each value is also a field, and a table in `data/targets.toml`."""

    BACKEND = "backend"
    FRONTEND = "frontend"
    DTYPE = "dtype"


class WordPlace(StrEnum):
    """Where a word stands. Each value is the key of the words that count there, in `data/targets.toml`."""

    TITLE = "in_titles"
    PATH = "in_paths"
    CODE = "words"


def values_of(axis: Axis) -> list[str]:
    """Every target of one kind, such as all back ends."""
    return list(load_table("targets.toml")[axis])


@cache
def _by_word(axis: Axis, place: WordPlace) -> dict[str, str]:
    """The target that each word names, in this place."""
    rows = load_table("targets.toml")[axis].items()
    return {word: value for value, row in rows for word in f"{row['words']} {row.get(place, '')}".split()}


def hardware_words() -> Collection[str]:
    """The words that name a kind of hardware in a path."""
    return _by_word(Axis.BACKEND, WordPlace.PATH).keys()


@cache
def target_words() -> frozenset[str]:
    """The words for back ends and data types, which stand beside an operator's name in its code."""
    return frozenset(_by_word(Axis.BACKEND, WordPlace.PATH) | _by_word(Axis.DTYPE, WordPlace.PATH))


@lru_cache(maxsize=2**16)
def targets_named_in(text: str, axis: Axis, place: WordPlace) -> tuple[str, ...]:
    """The targets that a text names, in their order. Two words may be one name, as in "RISC-V": the longer wins."""
    table, runs = _by_word(axis, place), _word_runs(text)
    if table.keys().isdisjoint(runs):
        return ()
    found = []
    taken_until = 0
    for run, (first, stop) in runs.items():
        if first >= taken_until and run in table:
            found.append(table[run])
            taken_until = stop
    return tuple(dict.fromkeys(found))


@lru_cache(maxsize=2**8)
def _word_runs(text: str) -> dict[str, tuple[int, int]]:
    """Each run of up to three words, joined, with its first and stop position. The longest at a position is first."""
    words = _words(text)
    runs: dict[str, tuple[int, int]] = {}
    for first in range(len(words)):
        for stop in range(min(first + 3, len(words)), first, -1):
            runs.setdefault("".join(words[first:stop]), (first, stop))
    return runs


@lru_cache(maxsize=2**12)
def _words(text: str) -> list[str]:
    words: list[str] = []
    for word in _WORD.findall(text):
        converter = _CONVERTER.fullmatch(word.lower())
        words += [converter[1], "converter"] if converter else _CAMEL_CASE_BOUNDARY.sub(" ", word).lower().split()
    return words


@lru_cache(maxsize=2**16)
def targets_in_path(path: str, axis: Axis) -> tuple[str, ...]:
    """The targets that a file's path names.

    Of several back ends or front ends, the last is the most specific: `nnadapter/driver/tensorrt` is for CUDA.
    """
    found = targets_named_in(path, axis, WordPlace.PATH)
    if axis is Axis.FRONTEND and word_list("targets.toml", "importing").isdisjoint(_words(path)):
        beside_src = _BESIDE_SRC.search(path)
        return targets_named_in(beside_src[0], axis, WordPlace.PATH) if beside_src else ()
    return found if axis is Axis.DTYPE else found[-1:]


def without_output_formats(record: Record) -> Record:
    """The record without the front ends that its project writes and does not read."""
    outputs = output_formats(record.text("repository").rpartition("/")[2])
    if not outputs:
        return record
    kept = tuple(fact for fact in record.facts if fact.field != Axis.FRONTEND or fact.value not in outputs)
    return replace(record, facts=kept)


def read_targets(record: Record) -> Iterator[Fact]:
    """The `backend`, `frontend` and `dtype` facts that a record does not have yet."""
    files = _product_or_test_files(record)
    texts = [fact for fact in record.facts if fact.field in ("title", "tag", "label")]
    owner, _, project = record.text("repository").rpartition("/")
    for axis in Axis:
        facts: list[Fact] = []
        # A change to the docs or the build may name a framework only to update it.
        if axis is not Axis.FRONTEND or files or not record.fact("file"):
            facts += _in_words(texts, axis, project)
        if axis is Axis.FRONTEND and files:  # A project names its maker's framework for many reasons.
            facts = [fact for fact in facts if fact.value not in targets_named_in(owner, axis, WordPlace.PATH)]
        if not record.fact("mechanical"):
            facts += _in_paths(files, axis)
        known = {fact.value for fact in record.all(axis)}
        for fact in facts:
            if fact.value not in known:
                known.add(fact.value)
                yield fact


@cache
def output_formats(project: str) -> list[str]:
    """The formats that a project's name says it writes: ONNX for Paddle2ONNX, and Core ML for coremltools."""
    first, *later = re.split(r"[2_-]", project)
    if first.endswith("tools"):
        later.append(first.removesuffix("tools"))
    return [value for word in later for value in targets_named_in(word, Axis.FRONTEND, WordPlace.PATH)]


def _in_words(texts: list[Fact], axis: Axis, project: str) -> Iterator[Fact]:
    """The targets that a title, tags and labels name, apart from the project's own name."""
    for fact in texts:
        text = str(fact.value)
        if project:  # Paddle-Lite is no front end of itself.
            text = re.sub(re.escape(project), " ", text, flags=re.IGNORECASE)
        for value in targets_named_in(text, axis, WordPlace.TITLE):
            yield Fact(axis.value, value, fact.evidence.infer(f"its {fact.field} names it"))


def _product_or_test_files(record: Record) -> list[Fact]:
    """The changed files of the product or, if there are none, the changed tests."""
    by_role = defaultdict(list)
    for fact in record.all("file"):
        by_role[role_of(str(fact.value))].append(fact)
    return by_role[FileRole.PRODUCT] or by_role[FileRole.TEST]


def _in_paths(files: list[Fact], axis: Axis) -> Iterator[Fact]:
    """The targets that a large enough share of the changed files belong to."""
    by_value = defaultdict(list)
    for fact in files:
        for value in targets_in_path(str(fact.value), axis):
            by_value[value].append(fact)
    target_files = sum(map(len, by_value.values()))
    if target_files <= _MINOR_SHARE_OF_FILES * len(files):
        return
    if len(by_value) > _MAX_TARGETS and target_files < _SHARE_WITHIN_TARGETS * len(files):
        return
    commonest = max(map(len, by_value.values()))
    for value, facts in by_value.items():
        if len(facts) > _MINOR_SHARE_OF_COMMONEST * commonest:
            yield Fact(axis.value, value, facts[0].evidence.infer("the path names it"))
