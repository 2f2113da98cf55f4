"""Which operator a change is about, where its diff shows several. The projects are invented."""

import pytest
from kernels import KNOWN, body, kernel, touched, values
from repositories import Repository

from extractors.operators.catalogue import Catalogue


def functions(**lines):
    return "".join(f"Tensor {name}(Tensor x) {{\n{body(name, lines=count)}}}\n" for name, count in lines.items())


@pytest.fixture
def repo(tmp_path):
    repo = Repository(tmp_path / "engine")
    repo.write("First kernels (#1)", {f"src/kernels/{name}.cc": kernel(name) for name in KNOWN})
    return repo


def test_file_with_many_operators_is_not_that_of_the_one_in_its_name(store, repo):
    path = "src/kernels/gather.cc"
    operators = functions(gather=3, cumsum=3, argmax=3, one_hot=3)
    repo.write("Indexing (#2)", {path: operators + functions(prepare=3)})
    repo.write("Check the bounds (#3)", {path: operators + functions(prepare=4)})
    repo.write("An axis (#4)", {path: functions(gather=3, cumsum=4, argmax=3, one_hot=3, prepare=4)})
    store.ingest(repo.path)
    assert (touched(store, 3), touched(store, 4)) == ([], ["cumsum"])


def test_title_says_whose_a_line_is_that_no_definition_claims(store, repo):
    path = "src/kernels/gather.cc"
    repo.write("Indexing (#2)", {path: functions(gather=3, cumsum=3, prepare=3)})
    repo.write("Fix cumsum (#3)", {path: functions(gather=3, cumsum=3, prepare=4)})
    repo.write("Fix the bounds (#4)", {path: functions(gather=3, cumsum=3, prepare=5)})
    store.ingest(repo.path)
    assert (touched(store, 3), touched(store, 4)) == (["cumsum"], ["gather"])


def test_rusts_own_file_of_a_folder_is_not_the_operator_mod(store, repo):
    def module(name):
        return f"pub fn {name}(x: T) {{\n{body(name)}}}\n"

    repo.write("Rust (#2)", {f"src/ops/{name}.rs": module(name) for name in KNOWN})
    repo.write("Remainder (#3)", {"src/ops/binary.rs": "pub struct Mod {\n    exact: bool,\n}\n"})
    repo.write("Plumbing (#4)", {"src/ops/mod.rs": module("prepare")})
    store.ingest(repo.path)
    assert touched(store, 4) == []


def test_file_of_a_family_and_its_class_teach_a_new_name(store, repo):
    def layer(name, base=" : public Layer"):
        return f"class {name}{base} {{\n{body('x')}}};\n"

    repo.write("Classes (#2)", {f"src/kernels/{name}.cc": layer(name.title()) for name in KNOWN})
    files = {"src/kernels/wobble_mix.cc": layer("WobbleMix"), "src/kernels/runner.cc": layer("Runner", base="")}
    repo.write("More (#3)", files)
    store.ingest(repo.path)
    assert values(store, 3, "kg:addsOperator/kg:name") == ["wobble_mix"]


def test_method_named_like_an_operator_belongs_to_its_file(store, repo):
    path = "src/kernels/softmax.cc"
    repo.write("Reshape (#2)", {"src/kernels/reshape.cc": kernel("reshape")})
    repo.write("Shapes (#3)", {path: f"Status Base::Reshape(Tensor x) {{\n{body('x')}}}\n"})
    store.ingest(repo.path)
    assert touched(store, 3) == ["softmax"]


def test_check_of_an_operator_does_not_add_it(store, repo):
    checks = [f"LogicalResult {name.title()}Op::verify() {{\n{body('x')}}}\n" for name in (*KNOWN, "gelu")]
    repo.write("Checks (#2)", {"src/kernels/checks.cc": kernel("erf") + "".join(checks)})
    repo.write("Kernel (#3)", {"src/kernels/gelu.cc": kernel("gelu")})
    store.ingest(repo.path)
    assert values(store, 2, "kg:addsOperator/kg:name") == ["erf"]
    assert values(store, 3, "kg:addsOperator/kg:name") == ["gelu"]


def test_shape_function_is_its_operators_code(store, repo):
    shapes = {f"{name}_compute_shape": 3 for name in (*KNOWN, "split")}
    repo.write("Split (#2)", {"src/kernels/split.cc": kernel("split"), "src/ops/shapes.cc": functions(**shapes)})
    repo.write("Shapes (#3)", {"src/ops/shapes.cc": functions(**shapes | {"split_compute_shape": 4})})
    store.ingest(repo.path)
    assert touched(store, 3) == ["split"]


def test_file_that_brings_all_of_a_frameworks_names_adds_none(store, repo):
    names = [operator.name for operator in Catalogue().entries.values() if "paddle" in operator.frameworks]
    repo.write("Schema (#2)", {"src/ops/schema.cc": functions(**dict.fromkeys(names, 3))})
    repo.write("Kernel (#3)", {"src/kernels/gelu.cc": kernel("gelu")})
    store.ingest(repo.path)
    assert values(store, 2, "kg:addsOperator/kg:name") == []
    assert values(store, 3, "kg:addsOperator/kg:name") == ["gelu"]


def test_new_importer_touches_every_operator_that_it_converts(store, repo):
    names = [f"{kind}_pool{size}d" for kind in ("max", "avg", "adaptive_avg", "adaptive_max") for size in (1, 2, 3)]
    repo.write("An importer (#2)", {"src/importer/all.cc": functions(**dict.fromkeys([*names, *KNOWN], 3))})
    store.ingest(repo.path)
    assert touched(store, 2) == sorted([*names, *KNOWN])


def test_sweep_does_not_take_the_titles_verb_for_an_operator(store, repo):
    pools = [f"{kind}_pool{size}d" for kind in ("max", "avg", "adaptive_avg") for size in (1, 2, 3)]
    names = (*KNOWN, *pools, "add", "and", "expand")
    repo.write("More (#2)", {f"src/kernels/{name}.cc": kernel(name) for name in names})
    repo.write("Add a context and a stream (#3)", {f"src/kernels/{name}.cc": kernel(name, 4) for name in names})
    store.ingest(repo.path)
    assert touched(store, 3) == []


def test_line_in_a_table_is_too_little_of_a_large_change(store, repo):
    def table(names):
        return "Table table = {\n" + "".join(f'    {{"{name}", make<Impl>()}},\n' for name in names) + "};\n"

    repo.write("Table (#2)", {"src/ops/table.cc": table([*KNOWN[1:], "gelu"])})
    repo.write("A pool (#3)", {"src/ops/table.cc": table([*KNOWN, "gelu"]), "src/pool.cc": functions(grow=60)})
    repo.write("One more (#4)", {"src/ops/table.cc": table([*KNOWN[1:], "gelu"])})
    store.ingest(repo.path)
    assert (touched(store, 3), touched(store, 4)) == ([], ["relu"])


def test_title_adds_no_operator_where_the_diff_shows_one_that_it_names(store, repo):
    files = {"src/kernels/softmax.cc": kernel("softmax", 4), "src/kernels/rest.cc": functions(gelu=3, prepare=3)}
    repo.write("All (#2)", {"src/kernels/rest.cc": functions(gelu=3, prepare=2)})
    repo.write("Compute softmax with matmul (#3)", files)
    repo.write("Larger tiles for matmul (#4)", {"src/kernels/rest.cc": functions(gelu=3, prepare=4)})
    store.ingest(repo.path)
    assert (touched(store, 3), touched(store, 4)) == (["softmax"], ["matmul"])


@pytest.mark.parametrize(
    ("project", "title", "path", "frontends"),
    [
        ("acme/tensorflow-onnx", "Read ONNX (#1)", "tools/converter/onnx/relu.py", []),
        ("acme/coremltools", "More (#1)", "converters/coreml/relu.py", []),
        ("acme/coremltools", "More (#1)", "converters/keras/relu.py", ["keras"]),
        ("pytorch/quill", "Follow PyTorch (#1)", "src/kernels/relu.cc", []),
        ("acme/quill", "Follow PyTorch (#1)", "src/kernels/relu.cc", ["pytorch"]),
    ],
)
def test_what_a_project_writes_or_who_made_it_is_no_front_end(store, tmp_path, project, title, path, frontends):
    repo = Repository(tmp_path / "clone", f"https://github.com/{project}")
    repo.write(title, {path: kernel("relu")})
    store.ingest(repo.path)
    assert values(store, 1, "kg:frontend") == frontends
