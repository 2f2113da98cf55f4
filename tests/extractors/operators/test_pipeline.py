import pytest
import spacy

from extractors.operators import pipeline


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


def test_span_has_its_place_on_a_later_line_and_its_rule_as_id(nlp):
    doc = nlp("Thanks @softmax\n\nFix\tlayer  norm and batch_nrom")
    assert [(span.text, span.label_, span.id_) for span in doc.spans["operators"]] == [
        ("layer  norm", "layer_norm", "several words"),
        ("batch_nrom", "batch_norm", "a typing mistake"),
    ]


def test_names_of_a_project_and_lists_of_a_store_count(nlp, write):
    store = write("store/operators/ours.txt", "quux_blend\n").parents[1]
    pipelines = (nlp, pipeline.load(names=["quux_blend"]), pipeline.load(store=store))
    docs = [each("Speed up quux_blend") for each in pipelines]
    assert [[span.id_ for span in doc.spans["operators"]] for doc in docs] == [
        [],
        ["in the project's code"],
        ["in the catalogue"],
    ]
