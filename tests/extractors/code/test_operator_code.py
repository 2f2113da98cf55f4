"""What the diffs of a clone say about operators. The projects are invented."""

import shutil

import pytest
from helpers import triples
from kernels import KNOWN, body, converters, kernel, touched, values
from repositories import Repository, input_of_git

import kg
from extractors.operators import pipeline


def cells(answer, *columns):
    return [tuple(row[column] for column in columns) for row in answer]


@pytest.fixture
def repo(tmp_path):
    repo = Repository(tmp_path / "engine")
    repo.write("First kernels (#1)", {f"src/kernels/{name}.cc": kernel(name) for name in KNOWN})
    return repo


@pytest.fixture
def lived(repo):
    """gelu comes, reaches two back ends, is fixed, and erf comes and goes."""
    repo.write("New activation (#2)", {"src/kernels/gelu.cc": kernel("gelu"), "src/kernels/erf.cc": kernel("erf")})
    repo.git("tag", "v1.0")
    repo.write("Add an example for gelu (#3)", {"examples/gelu.cc": kernel("gelu")})
    repo.write("Faster on phones (#4)", {"src/kernels/arm/gelu_fp16.cc": kernel("gelu")})
    repo.write("Direct push", {"src/kernels/cuda/gelu.cu": kernel("gelu")})
    repo.write("Fix an overflow (#5)", {"src/kernels/arm/gelu_fp16.cc": kernel("gelu", 4)})
    repo.write("Remove GELU example (#6)", {"examples/gelu.cc": None})
    repo.write("Add an axis to gelu (#7)", {"src/kernels/gelu.cc": kernel("gelu", 5)})
    repo.write("Tidy (#8)", {"src/kernels/erf.cc": None})
    repo.git("tag", "v2.0")
    return repo


def test_hunk_belongs_to_the_definition_that_encloses_it(store, repo):
    path = "py/frontend/onnx.py"
    repo.write("Importer (#2)", {path: converters(Relu=3, LayerNormalization=3, Softmax=3)})
    commit = repo.write("Bias is optional (#3)", {path: converters(Relu=3, LayerNormalization=4, Softmax=3)})
    store.ingest(repo.path)
    assert touched(store, 3) == ["layer_normalization"]
    assert values(store, 3, "kg:frontend") == ["onnx"]
    [evidence] = [row for row in store.show("#3", why=True) if row["property"] == "touches"]
    assert (evidence["place"], evidence["status"]) == (f"commit {commit[:10]}, {path}:13", "inferred")
    assert cells(store.history("layer norm", frontend="ONNX"), "pull request", "change") == [
        ("acme/engine#2", "added as layer_normalization"),
        ("acme/engine#3", "fixed"),
    ]


@pytest.mark.parametrize(
    ("path", "text", "support"),
    [
        ("tests/gelu.cc", kernel("gelu"), "no"),
        ("third_party/lib/kernels/gelu.cc", kernel("gelu"), "no"),
        ("src/passes/fuse_gelu_pass.cc", kernel("fuse_gelu"), "no"),
        ("src/kernels/gelu.cc", "// This file is generated. Do not edit.\n" + kernel("gelu"), "unknown"),
        ("src/kernels/more.cc", 'void gelu(Tensor x) {\n  throw Error("not implemented");\n}\n', "unknown"),
        ("src/kernels/names.cc", 'const char* names[] = {\n  "gelu", "erf",\n};\n', "unknown"),
        ("src/kernels/more.cc", "".join(f"NO_GPU({name})\n" for name in (*KNOWN, "gelu")), "unknown"),
    ],
    ids=["test", "vendored", "pass", "generated", "stub", "list", "refusal"],
)
def test_what_only_names_an_operator_does_not_implement_it(store, repo, path, text, support):
    """A mention among the kernels is enough to withhold a "no"."""
    repo.write("More (#2)", {path: text})
    store.ingest(repo.path)
    assert touched(store, 2) == []
    assert cells(store.support("gelu"), "support") == [(support,)]


@pytest.mark.parametrize(
    "files_for",
    [
        lambda names: {"src/all.cc": "".join(f"QUILL_REGISTER_NODE({name}, Impl);\n" for name in names)},
        lambda names: {"py/table.py": "".join(f'@register_rule("{name}")\ndef _(x):\n    pass\n' for name in names)},
        lambda names: (
            {f"src/ops/{name}.rs": f"pub fn {name}(x: T) {{\n{body(name)}}}\n" for name in names}
            | {
                "src/ops/api.rs": "".join(
                    f"    fn float_{name}(x: T) {{\n{body(name, ' ' * 8)}    }}\n" for name in names
                )
            }
        ),
        lambda names: (
            {"ir/Ops.td": "".join(f"def Q_{name.title()}Op : Op {{\n{body(name)}}}\n" for name in names)}
            | {f"lib/Lowering/{name.title()}.cpp": kernel("run") for name in names}
        ),
    ],
    ids=["C++", "Python", "Rust", "TableGen"],
)
def test_project_that_no_row_knows_teaches_its_own_operators(store, tmp_path, files_for):
    repo = Repository(tmp_path / "quill")
    repo.write("Start (#1)", files_for(KNOWN))
    repo.write("One more (#2)", files_for([*KNOWN, "wobble_mix"]))
    repo.write("wobble_mix and enable_memory_pool op: notes (#3)", {"README.md": "Notes\n"})
    store.ingest(repo.path)
    assert values(store, 2, "kg:addsOperator/kg:name") == ["wobble_mix"]
    assert values(store, 3, "kg:operator/kg:name") == ["wobble_mix"]
    names = [row["operator"] for row in store.support()]
    assert sorted(names) == sorted([*KNOWN, "wobble_mix"])
    doc = pipeline.load(names=names)("wobble_mix and enable_memory_pool op: notes")
    assert [span.label_ for span in doc.spans["operators"]] == ["wobble_mix"]


def test_history_says_added_and_removed_only_where_code_came_or_went(store, lived):
    store.ingest(lived.path)
    pushed = lived.git("log", "--grep=Direct", "--format=%H")[:10]
    assert cells(store.history("gelu"), "pull request", "change", "release", "new on") == [
        ("acme/engine#2", "added", "v1.0", ""),
        ("acme/engine#3", "documented", "v2.0", ""),
        ("acme/engine#4", "ported", "v2.0", "arm"),
        (f"acme/engine@{pushed}", "ported", "v2.0", "cuda"),
        ("acme/engine#5", "fixed", "v2.0", ""),
        ("acme/engine#6", "documented", "v2.0", ""),
        ("acme/engine#7", "extended", "v2.0", ""),
    ]
    assert cells(store.history("erf"), "pull request", "change") == [
        ("acme/engine#2", "added"),
        ("acme/engine#8", "removed"),
    ]
    [life] = store.query("SELECT * { [] kg:implements op:erf ; kg:addedByCommit ?from ; kg:removedByCommit ?to }")
    assert [life["from"], life["to"]] == lived.git("rev-parse", "v1.0", "v2.0").split()


def test_without_a_diff_a_verb_needs_the_operator_as_its_object(store, lived):
    lived.commit("Remove gelu op (#9)", "src/a.cc")
    lived.commit("Remove the gelu flag (#10)", "src/a.cc")
    lived.commit("Remove a flag (#11)\n\nThis adds the gelu op.", "src/a.cc")
    summary = store.ingest(lived.path, diffs=False)
    assert "diffs were not read" in str(summary.remarks)
    changes = dict(cells(store.history("gelu"), "pull request", "change"))
    assert [changes[f"acme/engine#{number}"] for number in (7, 9, 10, 11)] == ["extended", "removed", "trimmed", None]
    assert touched(store, 2) == ["erf", "gelu"]
    with pytest.raises(kg.KgError, match="no code with operators"):
        store.support()


def test_renamed_operator_is_neither_added_nor_removed(store, repo):
    first = repo.write("More (#2)", {"src/kernels/prelu.cc": f"void run(Tensor x) {{\n{body('x', lines=9)}}}\n"})
    repo.git("mv", "src/kernels/prelu.cc", "src/kernels/leaky_relu.cc")
    repo.commit("A better name (#3)")
    store.ingest(repo.path)
    assert values(store, 3, "kg:addsOperator|kg:removesOperator") == []
    assert [row["c"] for row in store.query("SELECT ?c { [] kg:implements op:leaky_relu ; kg:addedByCommit ?c }")] == [
        first
    ]


def test_filters_narrow_experts_history_and_the_report(store, lived, cli):
    store.ingest(lived.path)
    for filters in ({"backend": "neon"}, {"dtype": "float16"}, {"path": "src/kernels/arm"}):
        assert cells(store.history("gelu", **filters), "pull request") == [("acme/engine#4",), ("acme/engine#5",)]
    assert cells(store.experts("gelu", backend="arm", kind="fixed"), "wrote") == [(1,)]
    assert "backend arm" in cli("report", "--backend", "arm").stdout
    assert "Choose one of: arm, x86" in cli("history", "gelu", "--backend", "z80", status=2).stderr


def test_support_names_an_equivalent_as_one(store, lived, tmp_path):
    other = Repository(tmp_path / "other", "https://github.com/acme/wheel")
    other.write("Kernels (#1)", {f"ops/{name}.cc": kernel(name) for name in ("relu", "index_put", "layer_norm")})
    lived.write("More (#9)", {"src/kernels/scatter_nd.cc": kernel("scatter_nd")})
    store.ingest(lived.path, other.path)
    rows = [row for row in store.support("ScatterND") if row["backend"] == "any"]
    assert cells(rows, "repository", "operator", "support") == [
        ("acme/engine", "scatter_nd", "inferred"),
        ("acme/wheel", "index_put", "equivalent"),
    ]
    assert cells(store.support("gelu", repo="engine"), "backend", "release", "code") == [
        ("any", "v1.0", "src/kernels/gelu.cc"),
        ("arm", "v2.0", "src/kernels/arm/gelu_fp16.cc"),
        ("cuda", "v2.0", "src/kernels/cuda/gelu.cu"),
    ]
    assert cells(store.support("erf", repo="engine"), "support", "change") == [("removed", "acme/engine#8")]
    assert cells(store.support(backend="cuda"), "operator") == [("gelu",)]
    lacking = dict(cells(store.support(repo="engine", not_in="wheel"), "operator", "there"))
    assert "relu" not in lacking
    assert (lacking["gelu"], lacking["scatter_nd"]) == ("unknown", "equivalent: index_put")


def test_registered_kernels_are_told_from_a_file_that_only_has_the_name(store, repo):
    registered = {
        f"lite/kernels/arm/{name}.cc": f"REGISTER_LITE_KERNEL(\n    {name}, kARM, kFloat, Impl, def)\n"
        for name in KNOWN
    }
    repo.write("Arm (#2)", registered | {"lite/kernels/arm/gelu.cc": kernel("gelu")})
    store.ingest(repo.path)
    support = dict(cells(store.support(backend="arm"), "operator", "support"))
    assert support == dict.fromkeys(KNOWN, "registered") | {"gelu": "inferred"}


def test_sweep_is_about_no_operator_but_those_that_it_names(store, repo):
    names = [f"{kind}_pool{size}d" for kind in ("max", "avg", "adaptive_avg") for size in (1, 2, 3)] + list(KNOWN)
    repo.write("Pools (#2)", {f"src/kernels/{name}.cc": kernel(name) for name in names})
    repo.write("Pass a context, for softmax (#3)", {f"src/kernels/{name}.cc": kernel(name, 4) for name in names})
    store.ingest(repo.path)
    assert touched(store, 3) == ["softmax"]


@pytest.mark.parametrize(
    ("title", "files", "kind"),
    [
        ("Fix relu", {"tests/relu.py": "check()\n"}, "tested"),
        ("Fix relu", {"docs/relu.md": "Text\n"}, "documented"),
        ("Fix relu", {"CMakeLists.txt": "project(x)\n"}, "built"),
        ("Fix the build with gcc 5", {"src/kernels/relu.cc": kernel("relu", 4)}, "built"),
        ("Fix relu, add a test", {"src/kernels/relu.cc": kernel("relu", 4), "tests/a.py": "a()\n"}, "fixed"),
        ("perf(relu): two lanes", {"src/kernels/relu.cc": kernel("relu", 4)}, "optimised"),
        ("Vulkan gelu", {"src/kernels/vulkan/gelu.cc": kernel("gelu")}, "added"),
        ("Remove a special case", {"src/kernels/relu.cc": kernel("relu", 2)}, "refactored"),
        ("Remove relu", {"src/kernels/relu.cc": None}, "removed"),
        ("Add a missing check", {"src/kernels/relu.cc": kernel("relu", 4)}, "fixed"),
        ("Add the missing gelu", {"src/kernels/gelu.cc": kernel("gelu")}, "added"),
        ("Fix the docstring", {"src/kernels/relu.cc": "// Never negative.\n" + kernel("relu")}, "documented"),
        ("Fix a linker error", {"src/kernels/relu.cc": kernel("relu", 4)}, "built"),
        ("chore: relu again", {"src/kernels/relu.cc": kernel("relu", 4)}, "refactored"),
    ],
)
def test_kind_of_change_follows_the_diff(store, repo, title, files, kind):
    repo.write(f"{title} (#2)", files)
    store.ingest(repo.path)
    assert values(store, 2, "kg:changeKind") == [kind]


def test_absent_or_huge_blob_costs_only_its_file(store, repo):
    files = {f"src/kernels/{name}.cc": kernel(name) for name in ("gelu", "elu")}
    repo.write("Three (#2)", files | {"src/kernels/erf.cc": kernel("erf", lines=80_000)})
    repo.write("Later (#3)", {"src/kernels/relu.cc": kernel("relu", 4)})
    blob = repo.git("rev-parse", "HEAD:src/kernels/elu.cc").strip()
    (repo.path / ".git/objects" / blob[:2] / blob[2:]).unlink()
    summary = store.ingest(repo.path)
    assert (touched(store, 2), touched(store, 3)) == (["gelu"], ["relu"])
    assert "absent or huge were passed over: 2" in str(summary.remarks)


def test_shallow_clone_does_not_know_when_an_older_operator_came(store, lived, tmp_path):
    lived.git("clone", "--depth=2", lived.path.as_uri(), str(tmp_path / "shallow"))
    store.ingest(tmp_path / "shallow", repo="acme/engine")
    assert cells(store.support("relu"), "backend", "support", "since")[0] == ("any", "inferred", None)
    assert not list(store.query("SELECT * { ?pr kg:addsOperator [] }"))


def test_long_history_without_operators_reads_no_diff(store, tmp_path):
    repo = Repository(tmp_path / "shop")
    repo.write("Split the basket (#1)", {"src/ops/split.py": "def split(basket):\n    return basket\n"})
    repo.add_empty_commits(300)
    with input_of_git("-p", tmp_path) as asked:
        assert not store.ingest(repo.path, jobs=1).failed
    assert asked == []
    assert not list(store.query("SELECT * { ?x a kg:Operator }"))


def test_update_reads_only_the_new_diff_and_file_and_equals_a_fresh_reading(store, lived, tmp_path):
    store.ingest(lived.path)
    new = lived.write("Back again (#9)", {"src/kernels/erf.cc": kernel("erf", 4)})
    with input_of_git("-p", tmp_path) as asked:
        store.ingest(lived.path, jobs=1)
    assert asked == [new]
    lived.write("Once more (#10)", {"src/kernels/erf.cc": kernel("erf", 5)})
    with input_of_git("--batch", tmp_path) as asked:
        store.ingest(lived.path, jobs=1)
    sources = {line.split()[2] for line in lived.git("ls-tree", "-r", "HEAD").splitlines()}
    assert sources.intersection(asked) == {lived.git("rev-parse", "HEAD:src/kernels/erf.cc").strip()}
    fresh = kg.open(tmp_path / "fresh")
    fresh.ingest(lived.path)
    assert triples(store) == triples(fresh)
    assert cells(store.support("erf"), "backend", "support")[0] == ("any", "inferred")


def test_facts_from_diffs_outlast_the_clone_and_a_new_catalogue(store, lived, cli, write):
    store.ingest(lived.path)
    before = triples(store)
    shutil.rmtree(lived.path)
    cli("operators", "learn", write("ours.txt", "frobnicate\n"))
    assert triples(store) == before
    cli("check")
