"""The names of operators, framework by framework. Spellings of one name are one entry."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from extractors.data_files import data_path, load_list, word_list

_NO_FRAMEWORK = "other"
"""The name of the list whose names belong to no one framework."""
MAIN_LISTS = ("cinn", "onnx", "paddle", "paddle-lite", "pytorch", "tvm", _NO_FRAMEWORK)
"""The lists that alone decide how their names are spelled, so that another list cannot change an operator's IRI."""

_ONE_WORD = re.compile(r"mat_mul|q_linear|depth_wise|(?<![a-z])(?:re_lu|na_n)(?![a-z])")
_PART = re.compile(
    r"\d+x\d+(?:x\d+)?(?:[sSpP]\d)*|[1-5][dD](?![a-z])|[A-Z]+(?![a-z])(?:\d+(?![dDx\d]))?"
    r"|[A-Z]?[a-z]+(?:\d+(?![dDx\d]))?|\d+"
)


def key(name: str) -> str:
    """A key that is equal for all spellings of a name: `batchnorm` for `BatchNorm` and `batch_norm`."""
    return name.lower().replace("_", "")


def parts(identifier: str) -> list[str]:
    """The lower-case words of `snake_case` or `CamelCase`."""
    return [part.lower() for part in _PART.findall(identifier)]


def snake_case(words: list[str]) -> str:
    """Join the parts of a name as operators are usually spelled: `conv2d_transpose`, `batch_matmul`."""
    name = re.sub(r"_(?=[1-5]d(?:_|$))", "", "_".join(words))
    return _ONE_WORD.sub(lambda match: match[0].replace("_", ""), name)


words = partial(word_list, "operators/words.toml")
"""The words of one list in `data/operators/words.toml`, such as `words("cues")`."""


@dataclass(frozen=True)
class Operator:
    """An entry of the catalogue: its name, the frameworks that have it, and its other spellings."""

    name: str
    frameworks: tuple[str, ...]
    spellings: tuple[str, ...]
    main: bool
    """Whether one of the main lists has it."""


@dataclass(frozen=True)
class Catalogue:
    """The shipped lists, and those in a store's own folder. Each file is named after its framework."""

    learned: tuple[tuple[str, str], ...] = ()
    """Each of the store's frameworks with its names, one a line. A worker may not see the store's folder."""

    @classmethod
    def of(cls, store: Path) -> "Catalogue":
        """The catalogue with the lists in a store's `operators/` folder."""
        return cls(tuple((path.stem, "\n".join(load_list(path))) for path in sorted(store.glob("operators/*.txt"))))

    def get(self, name: str) -> Operator | None:
        """The operator that has this name in any spelling."""
        return self.entries.get(key(name))

    @property
    def entries(self) -> dict[str, Operator]:
        """Every operator, by the `key` of its name."""
        return _entries(self)


class _ListedName(NamedTuple):
    framework: str
    spelling: str
    main: bool


@lru_cache(maxsize=4)
def _entries(catalogue: Catalogue) -> dict[str, Operator]:
    listed = defaultdict(list)
    lists = [
        (path.stem, load_list(path), path.stem in MAIN_LISTS) for path in sorted(data_path().glob("operators/*.txt"))
    ]
    lists += [(framework, names.split("\n"), False) for framework, names in catalogue.learned]
    for framework, spellings, main in lists:
        for spelling in filter(parts, spellings):
            listed[key(spelling)].append(_ListedName(framework, spelling, main))
    never = set(map(key, words("never")))
    return {name: _operator(rows) for name, rows in listed.items() if name not in never}


def _operator(rows: list[_ListedName]) -> Operator:
    """The entry for the spellings of one name. The commonest lower-case one names it, or else its CamelCase does."""
    voters = [row.spelling for row in rows if row.main] or [rows[0].spelling]
    counts = Counter(spelling for spelling in voters if re.fullmatch("[a-z0-9_]+", spelling))
    name = max(counts, key=lambda spelling: (counts[spelling], spelling.count("_"), spelling), default="")
    name = name or snake_case(parts(voters[0]))
    frameworks = {row.framework for row in rows} - {_NO_FRAMEWORK}
    spellings = {row.spelling for row in rows} - {name}
    return Operator(name, tuple(sorted(frameworks)), tuple(sorted(spellings)), any(row.main for row in rows))
