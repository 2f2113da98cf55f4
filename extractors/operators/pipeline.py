"""The spaCy pipeline that finds operators. It needs no model.

Each span in `doc.spans["operators"]` has the operator's name as its label, and the rule that found it as its id.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import cast

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from extractors.operators.candidates import find_candidates, with_project_names
from extractors.operators.catalogue import Catalogue
from extractors.operators.learned_scorer import accept_undecided
from extractors.operators.lexicon import Sense, lexicon_of
from extractors.operators.phrases import PhraseFinder
from extractors.operators.project_names import ProjectNames
from extractors.operators.screen import TextSettings, screen_for
from extractors.operators.sentence import Candidate, Sentence

# A token, or a white-space character other than the one space that spaCy keeps with the token before it.
_TOKEN_AND_SPACE = re.compile(r"([A-Za-z0-9_]+|算子|新增|添加|增加|支持|反向|单测|\S|\s)( ?)")

# Keys of `Doc.user_data`.
_HAS_OUR_TOKENS = "tensor_operators.has_our_tokens"
_LINE_SETTINGS = "tensor_operators.line_settings"


class Tokenizer:
    """Keeps identifiers whole. The stock tokenizer splits them in the wrong places, and glues Chinese to Latin."""

    def __init__(self, vocab: Vocab) -> None:
        self.vocab = vocab

    def __call__(self, text: str) -> Doc:
        tokens = _TOKEN_AND_SPACE.findall(text)
        doc = Doc(self.vocab, words=[word for word, _ in tokens], spaces=[bool(space) for _, space in tokens])
        doc.user_data[_HAS_OUR_TOKENS] = True
        return doc


class OperatorComponent:
    """The component `tensor_operators`, which sets `doc.spans["operators"]`.

    A Doc is searched as a title, unless it comes from `make_line_doc` with settings of its own.
    """

    def __init__(self, vocab: Vocab, catalogue: Catalogue, project: ProjectNames | None) -> None:
        self.vocab = vocab
        self.catalogue = catalogue
        self._default_settings = TextSettings(project=project)

    def __call__(self, doc: Doc) -> Doc:
        settings = doc.user_data.get(_LINE_SETTINGS, self._default_settings)
        spans = []
        for offset, line in self._lines(doc, settings):
            for start, end, sense in self._find_in_line(line, settings):
                span = doc.char_span(
                    offset + start, offset + end, sense.name, alignment_mode="expand", span_id=sense.rule.value
                )
                if isinstance(span, Span):
                    spans.append(span)
        doc.spans["operators"] = spans
        return doc

    def _lines(self, doc: Doc, settings: TextSettings) -> Iterator[tuple[int, Doc]]:
        """Each line that passes the screen, in the tokens that the rules are written for, with its offset."""
        if _LINE_SETTINGS in doc.user_data:
            yield 0, doc
            return
        text = doc.text
        for offset, line in screen_for(self.catalogue).promising_lines(text, settings):
            if line == text and _HAS_OUR_TOKENS in doc.user_data:
                yield offset, doc
            else:
                yield offset, Tokenizer(self.vocab)(line)

    def _find_in_line(self, line: Doc, settings: TextSettings) -> Iterator[tuple[int, int, Sense]]:
        """The start, the end and the sense of each operator in a line."""
        words, starts = [], []
        for token in line:
            word = token.text
            if not word.isspace():
                words.append(word)
                starts.append(token.idx)
        sentence = Sentence(words, prose=settings.prose)
        candidates = self.candidates(sentence)
        if settings.project is not None:
            candidates = with_project_names(candidates, sentence, settings.project)
        accepted = sentence.accept(candidates)
        if not settings.prose:
            accepted += accept_undecided(sentence, candidates, accepted)
            accepted.sort(key=lambda candidate: candidate.first)
        for first, stop, sense in accepted:
            yield starts[first], starts[stop - 1] + len(words[stop - 1]), sense

    def candidates(self, sentence: Sentence) -> list[Candidate]:
        """The words and phrases of a sentence that could be operators."""
        return find_candidates(sentence, self._phrases.find(sentence.lower), lexicon_of(self.catalogue))

    @cached_property
    def _phrases(self) -> PhraseFinder:
        return PhraseFinder(self.vocab, self.catalogue)


@Language.factory("tensor_operators", default_config={"store": None, "names": None})
def create_component(
    nlp: Language, name: str, store: str | None = None, names: list[str] | None = None
) -> OperatorComponent:
    """`store` is the folder of a store with lists of its own, and `names` are the operators of one project's code."""
    catalogue = Catalogue.of(Path(store)) if store else Catalogue()
    project = None if names is None else ProjectNames.of(names)
    return OperatorComponent(nlp.vocab, catalogue, project)


def load(
    store: str | Path | None = None, names: Iterable[str] | None = None, *, catalogue: Catalogue | None = None
) -> Language:
    """A pipeline with a tokenizer for titles, and the component.

    `catalogue` takes the place of `store` in a worker, which may not see the store's folder.
    """
    # An empty Vocab works out no attributes for each new word, which would take longer than all the rest.
    nlp = Language(Vocab(), create_tokenizer=lambda nlp: Tokenizer(nlp.vocab))
    config = {"store": str(store) if store else None, "names": None if names is None else list(names)}
    component = cast(OperatorComponent, nlp.add_pipe("tensor_operators", config=config))
    if catalogue is not None:
        component.catalogue = catalogue
    return nlp


def make_line_doc(nlp: Language, line: str, settings: TextSettings) -> Doc:
    """A Doc for a pipeline from `load` to run on: one line that has passed the screen, and how to search it."""
    doc = nlp.make_doc(line)
    doc.user_data[_LINE_SETTINGS] = settings
    return doc
