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

_MAX_FILES_COMPARED = 100

_WORD = re.compile(r"[A-Z]?[a-z][a-z0-9]+|[A-Z][A-Z0-9]+(?![a-z])")

Floats = NDArray[np.float64]


class PathTerm(NamedTuple):
    """A whole path, as against a word in one."""

    path: str


Term = str | PathTerm
Terms = dict[Term, float]
"""How much of a change each word and path covers."""


class TermMatrix:
    """The terms of many changes as a sparse matrix, with a row for each change and a column for each term."""

    def __init__(self, changes: list[Terms]) -> None:
        terms = list(chain.from_iterable(changes))
        self._column_of = {term: column for column, term in enumerate(dict.fromkeys(terms))}
        self._columns = np.fromiter(map(self._column_of.__getitem__, terms), np.intp)
        self._rows = np.repeat(np.arange(len(changes)), np.fromiter(map(len, changes), np.intp))
        self._covers = np.fromiter(chain.from_iterable(change.values() for change in changes), np.float64)

    def similarity_to(self, terms: Terms, among: slice) -> Floats:
        """The cosine similarity of `terms` to each change in the rows `among`, from 0 to 1.

        A term weighs more the rarer it is in those rows.
        """
        count = among.stop - among.start
        cells = slice(*np.searchsorted(self._rows, [among.start, among.stop]))
        rows = self._rows[cells] - among.start
        columns = self._columns[cells]
        rarities = rarity(np.bincount(columns, minlength=len(self._column_of)), count)
        theirs = self._covers[cells] * rarities[columns]
        ours = np.zeros(len(rarities))
        for term, cover in terms.items():
            if (column := self._column_of.get(term)) is not None:
                ours[column] = cover * rarities[column]
        # A new term weighs as much as one that only later changes have, so that those make no difference.
        new = [cover * rarity(0, count) for term, cover in terms.items() if term not in self._column_of]
        our_squared_length = np.square(ours).sum() + np.square(new).sum()
        their_squared_lengths = np.bincount(rows, theirs**2, count)
        lengths = np.sqrt(their_squared_lengths * our_squared_length)
        dot_products = np.bincount(rows, theirs * ours[columns], count)
        return dot_products / np.where(lengths, lengths, 1)


def rarity(having: NDArray[np.intp] | int, among: int) -> Floats:
    """The inverse document frequency of a term that `having` of `among` changes have. It is always above zero."""
    return np.asarray(np.log((among + 2) / (having + 1)))


def sample_of(files: tuple[str, ...]) -> tuple[str, ...]:
    """The files, or an even sample of them if they are too many to compare."""
    return files[:: max(1, math.ceil(len(files) / _MAX_FILES_COMPARED))]


def terms_of(title: str, files: tuple[str, ...]) -> Terms:
    """The paths and words of a change, each with its weight.

    A term weighs the square root of the number of files that have it. A word of the title counts as if all the files
    had it.
    """
    sample = sample_of(files)
    file_counts = Counter(chain.from_iterable(map(_path_terms, sample)))
    terms = {term: count**0.5 for term, count in file_counts.items()}
    for word in _words(title.removeprefix("[Merged by Bors]")):  # Bors adds that at the merge, so it would leak.
        terms[word] = terms.get(word, 0) + max(len(sample), 1) ** 0.5
    return terms


@lru_cache(maxsize=2**16)
def folders_above(path: str) -> tuple[str, ...]:
    """The folders that hold a path, the nearest first: "a/b" and "a" for "a/b/c"."""
    names = path.split("/")
    return tuple("/".join(names[:depth]) for depth in range(len(names) - 1, 0, -1))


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
