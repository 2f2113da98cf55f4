"""Find the operators that a text names, by running the spaCy pipeline on the lines that pass the screen.

spaCy takes about a second to import, so it is imported only when the first line passes.
"""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, NamedTuple

from extractors.operators.catalogue import Catalogue
from extractors.operators.lexicon import Rule
from extractors.operators.project_names import ProjectNames
from extractors.operators.screen import TextSettings, screen_for

if TYPE_CHECKING:
    from spacy.language import Language

_MAX_VOCABULARY_WORDS = 100_000
"""A pipeline keeps every word that it has seen. Beyond this many, a new pipeline replaces it."""


class Mention(NamedTuple):
    """An operator that a text names, between two character offsets."""

    start: int
    end: int
    name: str
    rule: Rule


class Recogniser:
    """The screen and the pipeline for one catalogue."""

    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue = catalogue
        self._screen = screen_for(catalogue)

    @cached_property
    def nlp(self) -> "Language":
        from extractors.operators import pipeline

        return pipeline.load(catalogue=self._catalogue)

    def find(self, text: str, *, prose: bool = False, project: ProjectNames | None = None) -> Iterator[Mention]:
        """The operators in a title, or in `prose` such as a description, in their order."""
        settings = TextSettings(prose, project)
        for offset, line in self._screen.promising_lines(text, settings):
            yield from self._find_in_line(line, offset, settings)

    def _find_in_line(self, line: str, offset: int, settings: TextSettings) -> Iterator[Mention]:
        from extractors.operators.pipeline import make_line_doc

        if len(self.nlp.vocab) > _MAX_VOCABULARY_WORDS:
            vars(self).pop("nlp", None)
        nlp = self.nlp
        doc = nlp(make_line_doc(nlp, line, settings))
        for span in doc.spans["operators"]:
            yield Mention(offset + span.start_char, offset + span.end_char, span.label_, Rule(span.id_))


@lru_cache(maxsize=2)
def recogniser(catalogue: Catalogue) -> Recogniser:
    """The recogniser of a catalogue, which is made once in each process."""
    return Recogniser(catalogue)
