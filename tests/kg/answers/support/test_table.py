import shutil

import pytest
from backends import definitions, kernels, three_backends
from helpers import ROOT, pick
from repositories import Repository

import kg


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    """A store of `three_backends`. Tests must not change it."""
    folder = tmp_path_factory.mktemp("engine")
    store = kg.open(folder / "store")
    store.ingest(three_backends(folder / "clone").path)
    return store


@pytest.fixture
def clone(tmp_path):
    return three_backends(tmp_path / "clone")


def test_each_row_cites_its_own_code_and_is_dated_by_it(engine):
    assert pick(engine.support("gelu"), "backend", "support", "role", "release", "code") == [
        ("any", "registered", "definition", "v0.1.0", "core/ops/registry.cc"),
        ("cpu", "registered", "kernel", "v0.1.0", "backends/cpu/kernels/Gelu.cc"),
        ("qualcomm", "registered", "kernel", "v0.2.0", "backends/qualcomm/kernels/Gelu.cc"),
        ("xnnpack", "no", "", None, "backends/xnnpack/kernels"),
    ]


@pytest.mark.parametrize(
    ("operator", "backend", "reason"),
    [
        ("erf", "xnnpack", "may be computed by other code"),
        ("cumsum", "xnnpack", "no back end has a kernel for it"),
        ("hard_swish", "xnnpack", "only an importer has this name"),
        ("relu", "cuda", "no back end cuda was found"),
    ],
)
def test_without_proof_the_answer_is_unknown_with_the_reason(engine, operator, backend, reason):
    [row] = engine.support(operator, backend=backend)
    assert (row["support"], row["code"]) == ("unknown", None)
    assert reason in row["why"]


def test_stub_that_refuses_is_a_no(store, clone):
    stubs = "".join(f"NO_KERNEL({name})\n" for name in ("Gelu", "Erf", "CumSum", "TopK"))
    clone.write("Refuse some (#7)", definitions("TopK") | {"backends/xnnpack/kernels/missing.cc": stubs})
    store.ingest(clone.path)
    assert pick(store.support("erf", backend="xnnpack"), "support", "why", "code") == [
        ("no", "a stub refuses it", "backends/xnnpack/kernels/missing.cc:2")
    ]
    assert pick(store.support("cumsum", backend=["xnnpack", "cpu"]), "support") == [("no",), ("unknown",)]


def test_list_tells_kernels_importers_and_bare_definitions_apart(engine):
    rows = {row["operator"]: (row["role"], row["backend"], row["frontend"]) for row in engine.support()}
    assert rows["cumsum"] == ("definition", "", "")
    assert rows["hard_swish"] == ("importer", "", "onnx")
    assert rows["relu"] == ("definition", "cpu, qualcomm, xnnpack", "onnx")


def test_back_end_goes_by_its_own_name_and_by_its_hardware(engine):
    assert len(engine.support(backend="XNNPACK")) == 7
    on_npu = engine.support("gelu", backend="npu")
    assert pick(on_npu, "backend", "code") == [("npu", "backends/qualcomm/kernels/Gelu.cc")]
    assert on_npu.notes == ["In acme/engine, npu stands for qualcomm."]
    assert pick(engine.history("gelu", backend="qualcomm"), "pull request") == [("acme/engine#6",)]
    with pytest.raises(kg.UsageError, match=r'no backend "xnpack"\. Choose one of: .*xnnpack'):
        engine.support(backend="xnpack")


def test_frontend_lists_what_its_importer_takes(engine):
    taken = engine.support(frontend="onnx")
    assert [row["operator"] for row in taken] == ["erf", "hard_swish", "matmul", "relu", "sigmoid", "softmax", "tanh"]
    assert set(pick(taken, "role", "code", "change")) == {("importer", "frontend/onnx/importer.py", "acme/engine#4")}
    assert pick(engine.support("gelu", frontend=["onnx", "pytorch"]), "frontend", "support") == [
        ("onnx", "no"),
        ("pytorch", "unknown"),
    ]
    assert "no importer for pytorch was found" in engine.support(frontend="pytorch").notes[0]


def test_lacks_lists_the_sure_ones_first(engine):
    assert pick(engine.support(lacks="xnnpack"), "operator", "support") == [
        ("gelu", "no"),
        ("cumsum", "unknown"),
        ("erf", "unknown"),
        ("hard_swish", "unknown"),
    ]
    assert pick(engine.support(backend="qualcomm", lacks="xnnpack"), "operator") == [("gelu",)]
    assert "no back end cuda was found" in engine.support(lacks="cuda").notes[0]
    with pytest.raises(kg.UsageError, match="only one of them"):
        engine.support("gelu", lacks="xnnpack")


@pytest.mark.parametrize(
    ("defined", "other", "names"),
    [("AbsVal", "Abs", ["abs_val", "abs"]), ("Gather", "GatherV2", ["gather", "gather_v2"])],
)
def test_equivalent_and_versioned_names_are_one_computation(store, clone, defined, other, names):
    clone.write("Extend cpu (#7)", definitions(defined) | kernels("cpu", defined))
    clone.write("Extend xnnpack (#8)", kernels("xnnpack", other))
    clone.write(
        "Tune xnnpack (#9)", {path: code.replace("run", "fly") for path, code in kernels("xnnpack", other).items()}
    )
    store.ingest(clone.path)

    listed = [row for row in store.support() if row["operator"] in names]
    assert pick(listed, "operator", "backend", "spelled") == [(names[0], "cpu, xnnpack", f"{defined}, {other}")]
    for name in names:
        assert pick(store.support(name, backend=["cpu", "xnnpack"]), "operator", "support", "spelled") == [
            (names[0], "registered", defined),
            (names[0], "registered", other),
        ]
        assert [row["pull request"][-2:] for row in store.history(name)] == ["#7", "#8", "#9"]
    assert [row for row in store.support(lacks="xnnpack") if row["operator"] in names] == []
    risks = [row for row in store.report(section="risks") if row["operator"] in names]
    assert pick(risks, "operator", "contributions") == [(names[0], 3)]


def test_not_in_says_what_the_other_repository_has_in_its_place(store, clone, tmp_path):
    clone.write("Add two (#7)", definitions("AbsVal", "TopK") | kernels("cpu", "AbsVal", "TopK"))
    wheel = Repository(tmp_path / "wheel", remote="git@github.com:acme/wheel.git")
    wheel.write("Define the operators (#1)", definitions("Abs", "HardSwish"))
    store.ingest(clone.path, wheel.path)
    assert pick(store.support(not_in="wheel"), "operator", "there") == [("topk", "no"), ("abs_val", "equivalent: abs")]
    assert pick(store.support("abs_val", repo="wheel"), "operator", "support") == [("abs", "equivalent")]


def test_terminal_leaves_out_the_only_repository_and_the_dates_of_what_is_absent(engine, cli):
    heading, *_, last = cli("support", "gelu", "--store", engine.path).stdout.partition("\n\n")[0].splitlines()
    assert heading.split()[:4] == ["operator", "support", "backend", "role"]
    assert last.split()[:4] == ["gelu", "no", "xnnpack", "backends/xnnpack/kernels"]


def test_store_without_a_map_says_yes_or_unknown_and_never_no(store):
    shutil.copytree(ROOT / "tests/stores/release-2e4c535", store.path)
    assert pick(store.support("gelu"), "backend", "release") == [("any", "v1.0"), ("cuda", "v2.0")]
    lacking = store.support(lacks="cuda")
    assert [row["operator"] for row in lacking] == ["conv2d", "relu", "sigmoid", "softmax"]
    assert set(pick(lacking, "support", "why")) == {
        ("unknown", "an older kg read it, and made no map; ingest it again")
    }
    assert "Ingest it again" in store.support(frontend="onnx").notes[0]
