import pytest
import spacy

from extractors.enrich.title_verbs import clauses
from extractors.operators import equivalents, pipeline
from extractors.operators.catalogue import Catalogue


@pytest.fixture(scope="module")
def nlp():
    return pipeline.load()


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Rewrite ScatterOpPattern", "scatter"),
        ("Import aten::masked_fill_ and aten.cat.default", "masked_fill cat"),
        ("Lower AtenWhereSelfOp", "where"),
        ("Tidy convert_tile", "tile"),
        ("Faster group norm and one-hot", "group_norm one_hot"),
        ("Wider reduce_max/min", "reduce_max reduce_min"),
        ("Fix batch_nrom", "batch_norm"),
        ("修复softmax和gelu算子", "softmax gelu"),
        ("add frobnicate op", "frobnicate"),
        ("新增 frobnicate 算子", "frobnicate"),
        ("Fix scatter_nd_add", "scatter_nd_add"),
        ("Fix HardSwish, hardswish", "hard_swish hard_swish"),
        ("Support where, add and cast ops", "where add cast"),
        ("Fix split with empty inputs", "split"),
        ("Add tests where they lack", ""),
        ("Split the build, and cast the pointer", ""),
        ("Add op tests", ""),
        ("add custom op", ""),
        ("Add shaky op tests", ""),
        ("Add Op UniTest", ""),
        ("Add SoftmaxSinking Pass", ""),
        ("Use allgather in the thread pool", ""),
        ("Script to gather the logs", ""),
        ("Add a script to gather PRs for a release", ""),
        ("Update gather statistics script", ""),
        ("Allow pad=0 in conv2d with ceil mode", "conv2d"),
        ("Use std::any", ""),
        ("[Arith] Simplify floor_mod", ""),
    ],
)
def test_recognition(nlp, title, expected):
    doc = nlp(title)
    assert [span.label_ for span in doc.spans["operators"]] == expected.split()


def test_component_fits_into_another_pipeline():
    nlp = spacy.blank("en")
    nlp.add_pipe("tensor_operators")
    doc = nlp("Fix instance norm,  and GatherOp.")
    spans = doc.spans["operators"]
    assert [(span.text, span.label_) for span in spans] == [("instance norm", "instance_norm"), ("GatherOp", "gather")]


def test_names_of_operators_do_not_drift():
    """An operator's name is its IRI, on which users' queries rely."""
    names = ["argmax", "batch_norm", "conv2d", "gather_nd", "hard_swish", "leaky_relu", "log_softmax", "matmul", "topk"]
    assert [Catalogue().get(name.replace("_", "").upper()).name for name in names] == names


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Add relu op and tests", "added"),
        ("Add unit tests for relu", "tested"),
        ("[BugFix] Wrong shapes in relu", "fixed"),
        ("fix(io): support long names, test=develop", "fixed"),
        ("Fix a typo", "documented"),
        ("[Docs] Add a guide", "documented"),
        ('Revert "Fix relu"', "reverted"),
        ("优化 softmax 性能", "optimised"),
        ("Refactor relu, remove gelu", "refactored removed"),
        ("Relu bug fix", "fixed"),
        ("Update relu", ""),
        ("Do not revert it yet", ""),
        ("Make the passes easier to move around", ""),
    ],
)
def test_kind_of_change(title, expected):
    assert [kind for kind, _ in clauses(title)] == expected.split()


def test_equivalents_are_symmetric_and_never_chained():
    for one, other in (("lookup_table", "embedding"), ("elementwise_max", "maximum"), ("conv", "convolution")):
        assert other in equivalents.close_matches(one)
        assert one in equivalents.close_matches(other)
    assert {"sum", "add_n"}.isdisjoint(equivalents.close_matches("reduce_sum"))
    assert equivalents.close_matches("gather") == []
