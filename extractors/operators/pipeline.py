"""The spaCy pipeline that finds operators. It needs no model.

Each span in `doc.spans["operators"]` has the operator's name as its label, and the rule that found it as its id.
"""

import re
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from extractors.operators.catalogue import Catalogue
from extractors.operators.project_names import ProjectNames
from extractors.operators.recogniser import TOKEN, recogniser

_SPACED_TOKEN = re.compile(rf"({TOKEN.pattern}|\s)( ?)")


class Tokenizer:
    def __init__(self, vocab: Vocab) -> None:
        self.vocab = vocab

    def __call__(self, text: str) -> Doc:
        tokens = _SPACED_TOKEN.findall(text)
        return Doc(self.vocab, words=[word for word, _ in tokens], spaces=[bool(space) for _, space in tokens])


def find_operators(doc: Doc, catalogue: Catalogue | None = None, own: ProjectNames | None = None) -> Doc:
    """It reads the text with its own tokenizer, so it fits into any pipeline."""
    spans = (
        doc.char_span(found.start, found.end, found.name, alignment_mode="expand", span_id=found.rule.value)
        for found in recogniser(catalogue or Catalogue()).find(doc.text, own=own)
    )
    doc.spans["operators"] = [span for span in spans if isinstance(span, Span)]
    return doc


@Language.factory("tensor_operators", default_config={"store": None, "names": None})
def create_component(
    nlp: Language, name: str, store: str | None = None, names: list[str] | None = None
) -> Callable[[Doc], Doc]:
    """`store` is the folder of a store with lists of its own, and `names` are the operators of one project's code."""
    catalogue = Catalogue.of(Path(store)) if store else Catalogue()
    return partial(find_operators, catalogue=catalogue, own=None if names is None else ProjectNames.of(names))


def load(store: str | Path | None = None, names: Iterable[str] | None = None) -> Language:
    """A pipeline with a tokenizer for titles, and the component."""
    # An empty Vocab works out no attributes for each new word, which would take longer than all the rest.
    nlp = Language(Vocab(), create_tokenizer=lambda nlp: Tokenizer(nlp.vocab))
    config = {"store": str(store) if store else None, "names": None if names is None else list(names)}
    nlp.add_pipe("tensor_operators", config=config)
    return nlp
