"""The back ends, front ends and data types that a change is for, from its title, its tags and its paths."""

import re
from collections import defaultdict
from collections.abc import Iterator
from enum import StrEnum
from functools import cache, lru_cache

from msgspec.structs import replace

from extractors.data_files import load_table, word_list
from extractors.model.file_roles import Role, role_of
from extractors.model.record import Fact, Record

MINOR = 0.3
"""Up to this share of a change's files, a back end or a front end has only followed a change to something else."""
SLIGHT = 0.05
"""The same, beside the files of another."""
MANY, MOST = 4, 0.8
"""A change to more back ends than this is for none in particular, unless it stays within their folders."""

_WORD = re.compile(r"[A-Za-z0-9]+|昆仑")
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
_CONVERTER = re.compile(r"([a-z]+)2[a-z]{3,}")
_BESIDE_SRC = re.compile(r"(?<=^src/)[a-z]+(?=/)|[a-z]+[-_][a-z]+(?=/src/)")


class Axis(StrEnum):
    """Each is a field too."""

    BACKEND = "backend"
    FRONTEND = "frontend"
    DTYPE = "dtype"


class Place(StrEnum):
    """Where a word stands. Each is a list in the table."""

    TITLE = "in_titles"
    PATH = "in_paths"
    CODE = "words"


def values_of(axis: Axis) -> list[str]:
    return list(load_table("targets.toml")[axis])


@cache
def _by_word(axis: Axis, place: Place) -> dict[str, str]:
    rows = load_table("targets.toml")[axis].items()
    return {word: value for value, row in rows for word in f"{row['words']} {row.get(place, '')}".split()}


@cache
def target_words() -> frozenset[str]:
    """Those that stand beside an operator's name in its code."""
    return frozenset(_by_word(Axis.BACKEND, Place.PATH) | _by_word(Axis.DTYPE, Place.PATH))


@lru_cache(maxsize=2**16)
def named_in(text: str, axis: Axis, place: Place) -> tuple[str, ...]:
    """In their order. Two words may be one name, as "RISC-V" is, and the longer reading wins."""
    table, runs = _by_word(axis, place), _runs(text)
    if table.keys().isdisjoint(runs):
        return ()
    found = []
    free = 0
    for run, (first, stop) in runs.items():
        if first >= free and run in table:
            found.append(table[run])
            free = stop
    return tuple(dict.fromkeys(found))


@lru_cache(maxsize=2**8)
def _runs(text: str) -> dict[str, tuple[int, int]]:
    """Up to three words in one, with their positions. The longest at each position comes first."""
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
        words += [converter[1], "converter"] if converter else _HUMP.sub(" ", word).lower().split()
    return words


@lru_cache(maxsize=2**16)
def in_path(path: str, axis: Axis) -> tuple[str, ...]:
    """The one that is named last is the most particular: `nnadapter/driver/tensorrt` is for CUDA."""
    found = named_in(path, axis, Place.PATH)
    if axis is Axis.FRONTEND and word_list("targets.toml", "importing").isdisjoint(_words(path)):
        beside_src = _BESIDE_SRC.search(path)
        return named_in(beside_src[0], axis, Place.PATH) if beside_src else ()
    return found if axis is Axis.DTYPE else found[-1:]


def without_outputs(record: Record) -> Record:
    outputs = _outputs(record.text("repository").rpartition("/")[2])
    if not outputs:
        return record
    kept = tuple(fact for fact in record.facts if fact.field != Axis.FRONTEND or fact.value not in outputs)
    return replace(record, facts=kept)


def read_targets(record: Record) -> Iterator[Fact]:
    files = _telling_files(record)
    texts = [fact for fact in record.facts if fact.field in ("title", "tag", "label")]
    owner, _, own = record.text("repository").rpartition("/")
    for axis in Axis:
        facts: list[Fact] = []
        # A change to the docs or the build may name a framework only to update it.
        if axis is not Axis.FRONTEND or files or not record.fact("file"):
            facts += _in_words(texts, axis, own)
        if axis is Axis.FRONTEND and files:  # A project names its maker's framework for many reasons.
            facts = [fact for fact in facts if fact.value not in named_in(owner, axis, Place.PATH)]
        if not record.fact("mechanical"):
            facts += _in_paths(files, axis)
        known = {fact.value for fact in record.all(axis)}
        for fact in facts:
            if fact.value not in known:
                known.add(fact.value)
                yield fact


@cache
def _outputs(project: str) -> list[str]:
    """Paddle2ONNX and tensorflow-onnx write ONNX, which is therefore no front end of theirs. So for coremltools."""
    first, *later = re.split(r"[2_-]", project)
    if first.endswith("tools"):
        later.append(first.removesuffix("tools"))
    return [value for word in later for value in named_in(word, Axis.FRONTEND, Place.PATH)]


def _in_words(texts: list[Fact], axis: Axis, own: str) -> Iterator[Fact]:
    """`own` is the project's name: Paddle-Lite is no front end of itself."""
    for fact in texts:
        text = re.sub(re.escape(own), " ", str(fact.value), flags=re.IGNORECASE) if own else str(fact.value)
        for value in named_in(text, axis, Place.TITLE):
            yield Fact(axis.value, value, fact.evidence.infer(f"its {fact.field} names it"))


def _telling_files(record: Record) -> list[Fact]:
    """Those of the product, or else the tests."""
    by_role = defaultdict(list)
    for fact in record.all("file"):
        by_role[role_of(str(fact.value))].append(fact)
    return by_role[Role.PRODUCT] or by_role[Role.TEST]


def _in_paths(files: list[Fact], axis: Axis) -> Iterator[Fact]:
    by_value = defaultdict(list)
    for fact in files:
        for value in in_path(str(fact.value), axis):
            by_value[value].append(fact)
    particular = sum(map(len, by_value.values()))
    if particular <= MINOR * len(files) or (len(by_value) > MANY and particular < MOST * len(files)):
        return
    commonest = max(map(len, by_value.values()))
    for value, facts in by_value.items():
        if len(facts) > SLIGHT * commonest:
            yield Fact(axis.value, value, facts[0].evidence.infer("the path names it"))
