"""A project's operators, back ends and answers of support, from the shape of its code. The projects are invented."""

import pytest
from helpers import pick, triples
from kernels import GROWN, KNOWN, body, converters, kernel, kernel_files, operators, registered_kernels, touched, values
from repositories import Repository

import kg

YEAR = 365 * 24 * 3600


@pytest.fixture(params=[KNOWN, GROWN], ids=["young", "grown"])
def names(request):
    """Plain structure judges a young project, and the scorer a grown one."""
    return request.param


@pytest.fixture
def repo(tmp_path):
    return Repository(tmp_path / "engine")


def for_each(names, template):
    return "".join(template.replace("NAME", name).replace("CAMEL", name.title().replace("_", "")) for name in names)


def in_one_file(path, template, start="", end=""):
    return lambda names: {path: start + for_each(names, template) + end}


def in_own_files(path, template):
    return lambda names: {for_each([name], path): for_each([name], template) for name in names}


def support(store, operator, **filters):
    [row] = store.support(operator, **filters)
    return row


REGISTRIES = {
    "macro": in_one_file("src/ops/all.cc", "QUILL_REGISTER(NAME, Impl);\n"),
    "decorator": in_one_file("quill/ops/rules.py", '@register_rule("NAME")\ndef _(x):\n    return lower(x)\n'),
    "row": in_one_file("quill/ops/table.py", '    "NAME": lower,\n', "TABLE = {\n", "}\n"),
    "rows in a method": in_own_files(
        "src/ops/parse_NAME.cc", 'struct ParseCAMEL : Parser {\n  List names() { return {{"CAMEL"}}; }\n};\n'
    ),
    "field": in_own_files("src/kernels/CAMEL.ts", "export const config = {kernelName: CAMEL, kernelFunc: run};\n"),
    "files": in_own_files("src/ops/NAME_op.cc", "void NAME_compute(Tensor x) {\n  run(x);\n}\n"),
    "bound alternatives": in_one_file(
        "src/ops/run.rs",
        '        op @ ("CAMEL" | "CAMEL") => run_NAME(op),\n',
        "fn run(node: Node) {\n    match node.op {\n",
        "    }\n}\n",
    ),
    "switch": in_one_file(
        "src/ops/run.cc",
        "    case Op::CAMEL:\n      return run_NAME(x);\n",
        "void run(Node x) {\n  switch (x.op) {\n",
        "  }\n}\n",
    ),
}


@pytest.mark.parametrize("shape", REGISTRIES)
def test_registry_of_any_shape_gives_its_listed_names(store, repo, names, shape):
    repo.write("Operators (#1)", REGISTRIES[shape](names))
    store.ingest(repo.path)
    assert operators(store) == sorted(names)


@pytest.mark.parametrize("shape", REGISTRIES)
def test_unlisted_name_is_found_beside_listed_ones(store, repo, names, shape):
    repo.write("Operators (#1)", kernel_files("src/kernels/cpu", names) | REGISTRIES[shape](names))
    more = [*names, "wobble_mix"]
    repo.write("One more (#2)", kernel_files("src/kernels/cpu", more) | REGISTRIES[shape](more))
    store.ingest(repo.path)
    assert operators(store) == sorted(more)
    assert values(store, 2, "kg:addsOperator/kg:name") == ["wobble_mix"]


def test_stray_names_are_no_operators(store, repo, names):
    stray = {
        "src/ops/math_util.cc": f"int log2_ceil(int n) {{\n{body('n')}}}\n",
        "src/ops/registry.cc": "REGISTER_NAMESPACE(aten);\nREGISTER_NAMESPACE(cadence);\n",
        "src/base/buffer.cc": f"void Buffer::resize(int size) {{\n{body('size')}}}\n",
        "src/base/strings.py": "def split(text):\n    return text\ndef pad(text):\n    return text\n",
        "src/passes/fuse_hard_swish.cc": kernel("fuse_hard_swish"),
    }
    repo.write("Operators (#1)", registered_kernels("src/ops", names) | stray)
    store.ingest(repo.path)
    assert operators(store) == sorted(names)


def test_key_leads_to_its_handler_and_to_the_helpers_that_only_it_uses(store, repo, names):
    def importer(edited=""):
        calls = {f"_convert_{number}": "_shared" for number in range(len(names))}
        calls |= {"_convert_1": "_axis", "_axis": "_shared", "_shared": "print"}
        text = "".join(f"def {name}(x):\n    return {call}(x, {int(name == edited)})\n" for name, call in calls.items())
        rows = "".join(f'    "{name}": _convert_{number},\n' for number, name in enumerate(names))
        return {"quill/frontend/onnx.py": f"{text}TABLE = {{\n{rows}}}\n"}

    repo.write("Importer (#1)", kernel_files("src/ops", names) | importer())
    for number, function in enumerate(["_convert_1", "_axis", "_shared"], 2):
        repo.write(f"Handle a corner (#{number})", importer(function))
        repo.write("Take it back", importer())
    store.ingest(repo.path)
    assert [touched(store, number) for number in (2, 3, 4)] == [["softmax"], ["softmax"], []]


def test_own_back_ends_are_found_by_name_and_by_kind_of_hardware(store, repo, names):
    files = registered_kernels("backends/cpu", names) | registered_kernels("backends/zephyr", names[:-1])
    repo.write("Kernels (#1)", files | registered_kernels("backends/qualcomm", names[1:]))
    repo.write("A corner (#2)", {"backends/zephyr/relu.cc": kernel("relu", 4) + "REGISTER_KERNEL(relu, Impl);\n"})
    store.ingest(repo.path)
    assert support_by_backend(store, "softmax") == dict.fromkeys(["cpu", "qualcomm", "zephyr"], "registered")
    assert operators(store, backend="zephyr") == sorted(names[:-1])
    assert operators(store, backend="npu") == operators(store, backend="qualcomm") == sorted(names[1:])
    assert pick(store.history("relu", backend="zephyr"), "pull request")[-1] == ("acme/engine#2",)


def support_by_backend(store, operator):
    return {row["backend"]: row["support"] for row in store.support(operator) if row["backend"] != "any"}


def test_definition_kernel_and_importer_are_told_apart(store, repo, names):
    files = REGISTRIES["macro"](names) | registered_kernels("src/backends/cuda", names)
    repo.write("All (#1)", files | {"quill/frontend/onnx.py": converters(**{name.title(): 3 for name in KNOWN})})
    store.ingest(repo.path)
    assert pick(store.support("softmax"), "role", "backend", "frontend", "code") == [
        ("definition", "any", "", "src/ops/all.cc"),
        ("kernel", "cuda", "", "src/backends/cuda/softmax.cc"),
        ("importer", "", "onnx", "quill/frontend/onnx.py"),
    ]


def test_registry_that_lacks_a_kernel_says_no_unless_its_code_names_it(store, repo, names):
    files = registered_kernels("backends/cpu", [*names, "gelu", "erf"]) | registered_kernels("backends/cuda", names)
    repo.write("Kernels (#1)", files | {"backends/cuda/fused.cc": "void run() {\n  apply(kErf);\n}\n"})
    store.ingest(repo.path)
    assert pick(store.support("gelu", backend="cuda"), "support", "code") == [("no", "backends/cuda")]
    assert pick(store.support(lacks="cuda"), "operator", "support") == [("gelu", "no"), ("erf", "unknown")]


@pytest.mark.parametrize(
    "stubs",
    [
        "NO_GPU_MULTI(SVD)\n",
        "NO_GPU_MULTI(SVD)\nNO_GPU_MULTI(Cholesky)\nNO_GPU_MULTI(Gelu)\nNO_GPU_MULTI(Erf)\n",
        'void SVD::eval_gpu(Tensor x) {\n  throw Error("not implemented");\n}\n',
    ],
    ids=["one macro", "several macros", "method"],
)
def test_stub_that_refuses_says_no(store, repo, names, stubs):
    files = registered_kernels("backends/cpu", [*names, "svd"]) | registered_kernels("backends/metal", names)
    repo.write("Kernels (#1)", files | {"backends/metal/primitives.cc": stubs})
    store.ingest(repo.path)
    row = support(store, "svd", backend="metal")
    assert (row["support"], row["why"], row["code"]) == ("no", "a stub refuses it", "backends/metal/primitives.cc:1")


def test_registration_of_a_handler_that_only_refuses_says_no(store, repo, names):
    files = registered_kernels("backends/cpu", [*names, "svd"]) | registered_kernels("backends/metal", names)
    stub = 'void Decompose() {\n  throw std::runtime_error("not implemented");\n}\n\nREGISTER_KERNEL(svd, Decompose);\n'
    repo.write("Kernels (#1)", files | {"backends/metal/linalg.cc": stub})
    store.ingest(repo.path)
    assert support(store, "svd", backend="metal")["support"] == "no"


def test_decorator_of_a_function_that_only_refuses_gives_no_operator(store, repo, names):
    [(path, rules)] = REGISTRIES["decorator"](names).items()
    stub = '@register_rule("svd")\ndef decompose(x):\n    raise NotImplementedError("not supported yet")\n'
    repo.write("Rules (#1)", {path: rules + stub})
    store.ingest(repo.path)
    assert operators(store) == sorted(names)


def test_operator_whose_entry_took_an_unknown_shape_is_not_removed(store, repo):
    [(path, table)] = REGISTRIES["macro"](GROWN).items()
    repo.write(
        "Operators (#1)", {path: table + "QUILL_REGISTER(softshrink, Impl);\nQUILL_REGISTER(hardshrink, Impl);\n"}
    )
    repo.write("Tidy up (#2)", {path: table + "auto more = Extra() << softshrink;\n"})
    repo.write("Other work (#3)", {"README": "Quill"})
    store.ingest(repo.path)
    assert values(store, 2, "kg:removesOperator/kg:name") == ["hardshrink"]


def test_back_end_in_a_language_that_is_not_read_is_unknown(store, repo, names):
    files = registered_kernels("backends/cpu", [*names, "gelu"]) | registered_kernels("backends/metal", names)
    swift = {f"backends/metal/Shader{number}.swift": "func run() {}\n" for number in range(len(names))}
    repo.write("Kernels (#1)", files | swift | {"backends/vulkan/gelu.go": "func Gelu() {}\n"})
    store.ingest(repo.path)
    row = support(store, "gelu", backend="metal")
    assert (row["support"], "were not read" in row["why"]) == ("unknown", True)
    assert support(store, "gelu", backend="vulkan")["support"] == "unknown"
    unread = [row["note"] for row in store.project() if row["part"] == "not read"]
    assert unread == [f"{len(names)} files, written in Swift", "1 file, written in Go"]


def test_operator_that_no_back_end_has_is_unknown_on_each(store, repo, names):
    files = registered_kernels("backends/cpu", names) | registered_kernels("backends/cuda", names)
    repo.write("Kernels (#1)", files | REGISTRIES["macro"]([*names, "gelu"]))
    store.ingest(repo.path)
    assert support_by_backend(store, "gelu") == {"cpu": "unknown", "cuda": "unknown"}


def test_date_is_that_of_the_code_that_is_cited(store, repo, names):
    importer = {"tools/onnx/import.py": converters(Relu=3, Softmax=3, Sigmoid=3, GridSample=3)}
    repo.write("Start (#1)", registered_kernels("src/layer", names) | importer)
    repo.clock += YEAR
    repo.write("A layer (#2)", registered_kernels("src/layer", ["grid_sample"]))
    store.ingest(repo.path)
    assert [(row["code"], row["change"], str(row["since"])) for row in store.support("grid_sample")] == [
        ("src/layer/grid_sample.cc", "acme/engine#2", "2023-04-15"),
        ("tools/onnx/import.py", "acme/engine#1", "2022-04-15"),
    ]
    assert "acme/engine first had code for it on 2022-04-15: acme/engine#1." in store.support("grid_sample").notes
    assert not any("first had code" in note for note in store.support("relu").notes)


def test_resizing_a_buffer_is_no_touch_of_resize(store, repo, names):
    def buffer(lines):
        return {"src/base/buffer.cc": f"void Buffer::resize(int size) {{\n{body('size', lines=lines)}}}\n"}

    repo.write("Start (#1)", registered_kernels("src/ops", [*names, "resize"]) | buffer(3))
    repo.write("Fix an overflow in resize (#2)", buffer(4))
    repo.write("Fix an overflow in resize (#3)", registered_kernels("src/ops", ["resize"], lines=4))
    store.ingest(repo.path)
    assert (touched(store, 2), touched(store, 3)) == ([], ["resize"])


def test_change_to_log_softmax_is_no_touch_of_softmax(store, repo, names):
    repo.write("Start (#1)", registered_kernels("src/ops", [*names, "log_softmax"]))
    repo.write("Fix log softmax (#2)", registered_kernels("src/ops", ["log_softmax"], lines=4))
    store.ingest(repo.path)
    assert touched(store, 2) == ["log_softmax"]
    assert pick(store.history("softmax"), "pull request") == [("acme/engine#1",)]


def test_stores_own_list_reaches_the_code_of_an_unchanged_clone(store, repo, names, write):
    repo.write("Start (#1)", kernel_files("src/ops", names) | {"src/ops/frob.cc": "int table[] = {1, 2};\n"})
    store.ingest(repo.path)
    assert operators(store) == sorted(names)
    write("store/operators/ours.txt", "frob\n")
    store.ingest(repo.path)
    assert operators(store) == sorted([*names, "frob"])


def test_update_that_changes_the_map_gives_a_fresh_reading(store, repo, tmp_path):
    """The project outgrows plain structure, gains a back end, and loses and moves code, with an ingest after each."""
    steps = [
        registered_kernels("src/ops", [*KNOWN, "wobble_mix"]),
        registered_kernels("src/ops", GROWN, lines=4),
        registered_kernels("src/ops/cuda", GROWN[2:]),
        {"src/ops/wobble_mix.cc": None, "src/ops/relu.cc": None} | registered_kernels("src/ops/cpu", ["relu"], lines=4),
    ]
    for number, files in enumerate(steps, 1):
        repo.write(f"Step (#{number})", files)
        assert not store.ingest(repo.path).failed
    fresh = kg.open(tmp_path / "fresh")
    fresh.ingest(repo.path)
    assert triples(store) == triples(fresh)
    assert list(store.project()) == list(fresh.project())
