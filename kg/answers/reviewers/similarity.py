"""How alike two changes are, from their files, folders and words."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

FILES = 100
"""Of a larger change, an even sample of this many files is used."""

_WORD = re.compile(r"[A-Z]?[a-z][a-z0-9]+|[A-Z][A-Z0-9]+(?![a-z])")

Floats = NDArray[np.float64]


class PathTerm(NamedTuple):
    """A whole path, as against a word in one."""

    path: str


Term = str | PathTerm
Terms = dict[Term, float]
"""How much of a change each word and path covers."""


class Likeness:
    """The terms of many changes, as a sparse matrix."""

    def __init__(self, changes: list[Terms]) -> None:
        terms = list(chain.from_iterable(changes))
        self._column_of = {term: column for column, term in enumerate(dict.fromkeys(terms))}
        self._columns = np.fromiter(map(self._column_of.__getitem__, terms), np.intp)
        self._rows = np.repeat(np.arange(len(changes)), np.fromiter(map(len, changes), np.intp))
        self._covers = np.fromiter(chain.from_iterable(change.values() for change in changes), np.float64)

    def to(self, terms: Terms, among: slice) -> Floats:
        """The cosine with each of those changes, from 0 to 1. A term weighs more the rarer it is among them."""
        count = among.stop - among.start
        cells = slice(*np.searchsorted(self._rows, [among.start, among.stop]))
        rows, columns = self._rows[cells] - among.start, self._columns[cells]
        rarities = rarity(np.bincount(columns, minlength=len(self._column_of)), count)
        theirs, ours = self._covers[cells] * rarities[columns], np.zeros(len(rarities))
        for term, cover in terms.items():
            if (column := self._column_of.get(term)) is not None:
                ours[column] = cover * rarities[column]
        # A new term weighs as much as one that only later changes have, so that those make no difference.
        new = [cover * rarity(0, count) for term, cover in terms.items() if term not in self._column_of]
        lengths = np.sqrt(np.bincount(rows, theirs**2, count) * (np.square(ours).sum() + np.square(new).sum()))
        return np.bincount(rows, theirs * ours[columns], count) / np.where(lengths, lengths, 1)


def rarity(having: NDArray[np.intp] | int, among: int) -> Floats:
    """The inverse document frequency. It stays above zero for a term that all have."""
    return np.asarray(np.log((among + 2) / (having + 1)))


def terms_of(title: str, files: tuple[str, ...]) -> Terms:
    """A term covers the root of the number of files that have it. A word of the title speaks for all the files."""
    sample = files[:: max(1, math.ceil(len(files) / FILES))]
    terms = {term: count**0.5 for term, count in Counter(chain.from_iterable(map(_path_terms, sample))).items()}
    for word in _words(title.removeprefix("[Merged by Bors]")):  # Nobody knew that when it was opened.
        terms[word] = terms.get(word, 0) + max(len(sample), 1) ** 0.5
    return terms


@lru_cache(maxsize=2**16)
def _path_terms(path: str) -> tuple[Term, ...]:
    """The path, the folders above it, and each name in it, both whole and as words."""
    names = path.split("/")
    terms: list[Term] = [PathTerm("/".join(names[:depth])) for depth in range(1, len(names) + 1)]
    for name in names:
        terms += _name_terms(name)
    return tuple(dict.fromkeys(terms))


@lru_cache(maxsize=2**16)
def _name_terms(name: str) -> tuple[str, ...]:
    return (name.lower(), *_words(name)) if name else ()


def _words(text: str) -> Iterable[str]:
    return dict.fromkeys(map(str.lower, _WORD.findall(text)))
