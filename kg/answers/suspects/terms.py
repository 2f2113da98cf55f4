"""Reduce prose and code to terms that they can share: "layer norms" and `LayerNorm` both have the term layernorm."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise

from extractors.operators.catalogue import parts

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]{1,79}")
_SPACE_BETWEEN_NAMES = bytes(code if chr(code).isalnum() or chr(code) == "_" else ord(" ") for code in range(256))
_CHINESE_PAIR = re.compile(r"(?=([\u4e00-\u9fff]{2}))")
"""Chinese has no spaces, and most of its words have two characters."""
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ations?|ions?|ing|ies|ers?|e[ds]?|y|(?<!s)s)$")


def names_in(text: str) -> frozenset[str]:
    """The words and identifiers of a text, as they are spelled."""
    # Most of a diff's names are repeats, and splitting finds them several times as fast as a pattern does.
    pieces = set(text.encode("ascii", "replace").translate(_SPACE_BETWEEN_NAMES).decode().split())
    return frozenset(filter(_NAME.fullmatch, pieces))


@lru_cache(maxsize=2**16)
def stem(word: str) -> str:
    """A lower-case word without its ending, so that "quantized" meets "quantization"."""
    return _ENDING.sub("", word)


def terms_of(name: str) -> dict[str, str]:
    """The terms of one identifier, each with its words: its parts, each two neighbours joined, and the whole."""
    words = parts(name)
    spellings = {word: word for word in words}
    spellings |= {first + second: f"{first} {second}" for first, second in pairwise(words)}
    spellings["".join(words)] = name
    return {stem(word): spelled for word, spelled in spellings.items() if len(word) > 1 and not word.isdecimal()}


def terms_in_prose(text: str) -> Iterator[tuple[str, str]]:
    """Each term with the words that it comes from. Two words in a row are a term too."""
    words = _NAME.findall(text)
    for word in words:
        yield from terms_of(word).items()
    for first, second in pairwise(words):
        yield _joined(first, second), f"{first} {second}"
    for pair in _CHINESE_PAIR.findall(text):
        yield pair, pair


def _joined(first: str, second: str) -> str:
    return stem((first + second).lower().replace("_", ""))


class TermFinder:
    """Finds the terms of one report among many names. A range's diffs repeat their names, so it remembers them."""

    def __init__(self, wanted: Iterable[str]) -> None:
        self._wanted = frozenset(wanted)
        self._seen: set[str] = set()
        self._matching: dict[str, frozenset[str]] = {}

    def among(self, names: frozenset[str]) -> set[str]:
        for name in names - self._seen:
            if terms := self._wanted.intersection(terms_of(name)):
                self._matching[name] = terms
        self._seen |= names
        return {term for name in names & self._matching.keys() for term in self._matching[name]}

    def in_prose(self, text: str) -> set[str]:
        words = _NAME.findall(text)
        pairs = {_joined(first, second) for first, second in pairwise(words)}
        pairs.update(_CHINESE_PAIR.findall(text))
        return self.among(frozenset(words)) | (pairs & self._wanted)
