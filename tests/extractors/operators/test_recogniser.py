import subprocess
import sys

import pytest
from spacy.language import Language

from extractors.enrich.operators import with_operators
from extractors.model.record import Evidence, Fact, Passage, Record
from extractors.operators.catalogue import Catalogue
from extractors.operators.recogniser import Recogniser, recogniser


@Language.component("prefix_operator_labels")
def prefix_labels(doc):
    doc.spans["operators"] = [
        doc.char_span(span.start_char, span.end_char, f"our_{span.label_}", span_id=span.id_)
        for span in doc.spans["operators"]
    ]
    return doc


def test_operators_of_a_record_are_the_spans_of_the_pipeline():
    catalogue = Catalogue(learned=(("ours", "quux_blend"),))
    seen = Evidence("line 1", "", "")
    description = Passage("description", "Thanks.\nIt is like relu.", seen)
    record = Record("page", (Fact("title", "Fix quux_blend", seen),), passages=(description,))
    nlp = recogniser(catalogue).nlp
    assert nlp.pipe_names == ["tensor_operators"]
    nlp.add_pipe("prefix_operator_labels")
    try:
        enriched = with_operators(record, catalogue)
    finally:
        nlp.remove_pipe("prefix_operator_labels")
    assert (enriched.text("operator"), enriched.text("mentionsOperator")) == ("our_quux_blend", "our_relu")


def test_prose_needs_a_cue_that_a_title_does_not():
    find = recogniser(Catalogue()).find
    text = "Fix slice in softmax"
    assert [mention.name for mention in find(text)] == ["slice", "softmax"]
    assert [mention.name for mention in find(text, prose=True)] == ["softmax"]


def test_text_may_be_longer_than_spacy_allows():
    text = "Nothing here.\n" * 100_000 + "It fixes softmax."
    [mention] = recogniser(Catalogue()).find(text, prose=True)
    assert text[mention.start : mention.end] == "softmax"


def test_pipeline_is_replaced_before_its_vocabulary_fills_the_memory():
    finder = Recogniser(Catalogue())
    for number in range(150_000):
        finder.nlp.vocab[f"word{number}"]
    assert [mention.name for mention in finder.find("Fix layer norm")] == ["layer_norm"]
    assert len(finder.nlp.vocab) < 10_000


def imports_spacy(code):
    script = f"import sys\n{code}\nprint('spacy' in sys.modules)"
    return subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "True"


@pytest.mark.slow
@pytest.mark.parametrize(("title", "expected"), [("Update the changelog", False), ("Fix softmax", True)])
def test_spacy_is_imported_only_for_a_text_that_may_name_an_operator(title, expected):
    code = f"""
from extractors.operators.catalogue import Catalogue
from extractors.operators.recogniser import recogniser
list(recogniser(Catalogue()).find({title!r}))"""
    assert imports_spacy(code) is expected


@pytest.mark.slow
def test_query_does_not_import_spacy(samples):
    code = f"import kg; assert kg.open({str(samples.path)!r}).ask('ASK {{ ?pr kg:operator ?operator }}')"
    assert not imports_spacy(code)
