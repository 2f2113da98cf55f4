"""The spaCy pipeline that finds operators. It needs no model.

Each span in `doc.spans["operators"]` has the operator's name as its label, and the rule that found it as its id.
"""

import re
from collections.abc import Callable

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from extractors.operators.catalogue import Catalogue
from extractors.operators.recogniser import TOKEN, recogniser

_SPACED_TOKEN = re.compile(rf"({TOKEN.pattern}|\s)( ?)")


class Tokenizer:
    def __init__(self, vocab: Vocab) -> None:
        self.vocab = vocab

    def __call__(self, text: str) -> Doc:
        tokens = _SPACED_TOKEN.findall(text)
        return Doc(self.vocab, words=[word for word, _ in tokens], spaces=[bool(space) for _, space in tokens])


def find_operators(doc: Doc) -> Doc:
    """It reads the text with its own tokenizer, so it fits into any pipeline."""
    spans = (
        doc.char_span(found.start, found.end, found.name, alignment_mode="expand", span_id=found.rule.value)
        for found in recogniser(Catalogue()).find(doc.text)
    )
    doc.spans["operators"] = [span for span in spans if isinstance(span, Span)]
    return doc


@Language.factory("tensor_operators")
def create_component(nlp: Language, name: str) -> Callable[[Doc], Doc]:
    return find_operators


def load() -> Language:
    """A pipeline with a tokenizer for titles, and the component."""
    # An empty Vocab works out no attributes for each new word, which would take longer than all the rest.
    nlp = Language(Vocab(), create_tokenizer=lambda nlp: Tokenizer(nlp.vocab))
    nlp.add_pipe("tensor_operators")
    return nlp
