"""A quick test, without spaCy, of which lines of a text may name an operator. Most lines cannot."""

import re
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from extractors.operators.catalogue import Catalogue, words
from extractors.operators.lexicon import Lexicon, Strength, lexicon_of
from extractors.operators.project_names import ProjectNames

_WORD = re.compile(r"[A-Za-z0-9_]+|算子")
_LINE = re.compile(r"[^\n]{1,2000}")
_URL_OR_LOGIN = re.compile(r"https?://\S+|(?<!\S)@[\w-]+")
_MAX_CACHED_CHUNKS = 200_000
_MAX_CACHED_CHUNK_LENGTH = 100


class TextSettings(NamedTuple):
    """How one text is searched for operators."""

    prose: bool = False
    """The text is a description or a comment, and not a title. An English word then needs a cue such as "op"."""
    project: ProjectNames | None = None
    """The operators in the code of the text's project, or None if that code is unknown."""


class _StrengthCache(dict[str, int]):
    """A cache for a function that is called on every word of every text. It is three times as fast as `lru_cache`."""

    def __init__(self, function: Callable[[str], int]) -> None:
        self.function = function

    def __missing__(self, chunk: str) -> int:
        if len(self) > _MAX_CACHED_CHUNKS:
            self.clear()
        strength = self.function(chunk)
        if len(chunk) < _MAX_CACHED_CHUNK_LENGTH:
            self[chunk] = strength
        return strength


class LineScreen:
    """Picks the lines that have a cue, or a word that may be an operator."""

    def __init__(self, lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._strengths = _StrengthCache(self._strength_of)

    def promising_lines(self, text: str, settings: TextSettings) -> Iterator[tuple[int, str]]:
        """Each line that needs a closer look, with its offset. A URL or an `@login` counts as a line break."""
        if "@" in text or "://" in text:
            text = _URL_OR_LOGIN.sub(lambda found: "\n" * len(found[0]), text)
        needed = Strength.SURE if settings.prose else Strength.PLAIN
        # A title may use a name of its project's that the catalogue lacks.
        takes_every_line = not settings.prose and settings.project is not None and bool(settings.project.names)
        for line in _LINE.finditer(text):
            strengths = map(self._strengths.__getitem__, line[0].split())
            if takes_every_line or max(strengths, default=0) >= needed:
                yield line.start(), line[0]

    def _strength_of(self, chunk: str) -> int:
        """The strength of the strongest word in a run of text without spaces. A cue counts as sure."""
        found = _WORD.findall(chunk)
        if not _cue_words().isdisjoint(map(str.lower, found)):
            return Strength.SURE
        return max((sense.strength for word in found for sense in self._lexicon.senses(word)), default=0)


@cache
def _cue_words() -> frozenset[str]:
    namespaces = words("namespaces") - words("common_namespaces")
    return words("cues") | words("technical") | words("soft_cues") | namespaces


@lru_cache(maxsize=2)
def screen_for(catalogue: Catalogue) -> LineScreen:
    return LineScreen(lexicon_of(catalogue))
