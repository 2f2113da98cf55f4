"""The names of operators, framework by framework. Spellings of one name are one entry."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from extractors.data import data_path, load_list, load_table

UNLISTED = "other"
"""The list of names that belong to no one framework."""

_PART = re.compile(
    r"\d+x\d+(?:x\d+)?(?:[sSpP]\d)*|[123][dD](?![a-z])|[A-Z]+(?![a-z])\d*(?![dDx\d])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+(?:\d+(?![dDx\d]))?|\d+"
)


def key(name: str) -> str:
    """What all spellings of a name share."""
    return name.lower().replace("_", "")


def parts(identifier: str) -> list[str]:
    """The lower-case words of `snake_case` or `CamelCase`."""
    return [part.lower() for part in _PART.findall(identifier)]


def snake_case(words: list[str]) -> str:
    return re.sub(r"_(?=[123]d(?:_|$))", "", "_".join(words)).replace("mat_mul", "matmul")


@cache
def words(name: str) -> frozenset[str]:
    """One list of `data/operators/words.toml`."""
    return frozenset(load_table("operators/words.toml")[name].split())


@dataclass(frozen=True)
class Operator:
    name: str
    frameworks: tuple[str, ...]
    spellings: tuple[str, ...]


@dataclass(frozen=True)
class Catalogue:
    """The shipped lists, and those in a store's own folder. Each file is named after its framework."""

    folder: Path | None = None

    def get(self, name: str) -> Operator | None:
        return self.entries.get(key(name))

    @property
    def entries(self) -> dict[str, Operator]:
        return _entries(self)


@lru_cache(maxsize=4)
def _entries(catalogue: Catalogue) -> dict[str, Operator]:
    listed = defaultdict(list)
    for folder in filter(None, (data_path("operators"), catalogue.folder)):
        for path in sorted(folder.glob("*.txt")):
            for spelling in load_list(path):
                listed[key(spelling)].append((path.stem, spelling))
    never = set(map(key, words("never")))
    return {name: _operator(rows) for name, rows in listed.items() if name not in never}


def _operator(rows: list[tuple[str, str]]) -> Operator:
    """Its name is its commonest lower-case spelling: splitting ONNX's "MatMul" would give "mat_mul"."""
    counts = Counter(spelling for _, spelling in rows if spelling.islower())
    name = max(counts, key=lambda spelling: (counts[spelling], spelling.count("_"), spelling), default="")
    name = name or snake_case(parts(rows[0][1]))
    frameworks = {framework for framework, _ in rows} - {UNLISTED}
    return Operator(name, tuple(sorted(frameworks)), tuple(sorted({spelling for _, spelling in rows} - {name})))
