"""The rows of data/code/ and data/targets.toml, and how one patch is read."""

import pytest
from repositories import Repository

from extractors.code.history.edits import Fate
from extractors.code.languages import Form, languages
from extractors.code.map.names import KnownNames, split_identifier, unqualified
from extractors.data_files import load_table
from extractors.enrich.targets import Axis, WordPlace, targets_in_path, targets_named_in
from extractors.git.patches import read_patches
from extractors.model.file_roles import FileRole, role_of
from extractors.operators.catalogue import Catalogue

LANGUAGES = {language.name: language for language in languages()}
DEFINITIONS = [
    (row["name"], definition)
    for row in load_table("code/languages.toml")["language"]
    for definition in row["definition"]
]


def definitions(language, text):
    return [found.changed for found in LANGUAGES[language].names_in(f"\n{text}")]


def edits_of(repo, name, before, after):
    repo.write("Before", {name: before})
    [patch] = read_patches(repo.path, [repo.write("After", {name: after})])
    return {edit.name: edit for file in patch.files for edit in file.edits}


@pytest.fixture
def repo(tmp_path):
    return Repository(tmp_path / "clone")


@pytest.mark.parametrize(
    ("language", "line"),
    [
        ("c", "QUILL_REGISTER_OP(foo, FooKernel);"),
        ("c", 'QUILL_OP("quill.nn.foo")'),
        ("c", "REGISTER_KERNEL(\n    foo, kARM, Impl)"),
        ("python", '@registry.converts("foo")'),
        ("python", "@converts(torch.ops.aten.foo)"),
        ("python", 'table.register_lowering("foo", lower)'),
        ("rust", "binary_op!(foo, Foo);"),
    ],
)
def test_registration_in_a_diff_is_read_by_its_shape(language, line):
    definition = definitions(language, line)[-1]  # The lines below count for the last.
    assert (definition.form, definition.name.rpartition(".")[2]) == (Form.MACRO, "foo")


@pytest.mark.parametrize(("language", "row"), DEFINITIONS, ids=[row["example"] for _, row in DEFINITIONS])
def test_each_definition_reads_its_example_and_encloses_a_hunk(repo, language, row):
    [definition] = definitions(language, row["example"])
    assert definition.form == row["form"]
    assert unqualified(definition.name).lower().startswith("foo")
    if definition.form not in (Form.ENTRY, Form.MACRO):
        body = f"{row['example']}\n{' ' * 12}one()\n{' ' * 12}"
        edits = edits_of(repo, f"a.{LANGUAGES[language].suffixes[0]}", f"{body}two()\n", f"{body}three()\n")
        assert {name: (edit.fate, edit.line) for name, edit in edits.items()} == {definition.name: (Fate.EDITED, 3)}


def test_body_of_a_macro_registers_nothing():
    assert definitions("c", "#define OURS(kind) \\\n  REGISTER_LITE_OP(kind, Foo)") == []


@pytest.mark.parametrize("setting", ["mode", "param->pad_mode", "attr.name()", "act_type"])
def test_choice_of_a_setting_is_no_operators_branch(setting):
    assert definitions("c", f'    if ({setting} == "max") {{') == []


@pytest.mark.parametrize(
    ("identifier", "name"),
    [
        ("relu_grad", "relu"),
        ("no_grad", "no_grad"),
        ("relax.nn.relu", "relu"),
        ("aten::add.Tensor", "add"),
        ("torch.ops.aten.gelu.default", "gelu"),
        ("CTCWobble", "ctc_wobble"),
        ("CTCDip", "ctc_dip"),
        ("WobbleLSTM2D", "wobble_lstm2d"),
        ("DipReLU", "dip_relu"),
    ],
)
def test_name_that_a_key_gives(identifier, name):
    assert KnownNames(Catalogue()).name_for(split_identifier(identifier)) == name


@pytest.mark.parametrize("handler", ["partial(self.unary, 'Foo')", "['paddle.foo', {}]"])
def test_entry_of_an_importers_table(handler):
    assert [definition.name for definition in definitions("python", f"    'Foo': {handler},")] == ["Foo"]


@pytest.mark.parametrize(
    "after",
    [
        "def relu(x):\n    x: the input, of any shape.\n    Keeps `x` (if positive).\n    return maximum(x, 0)\n",
        "def relu(x):\n    # A comment.\n    return maximum(x, 0)\n",
        "def relu(x):\n    return maximum(\n        x, 0\n    )\n",
        "import os\ndef relu(x):\n    return maximum(x, 0)\n",
        "def relu(x):\n    return maximum(x, 0)\nLIMIT = 6\n",
    ],
)
def test_comments_layout_imports_and_lines_after_it_are_no_work_on_a_definition(repo, after):
    assert edits_of(repo, "ops.py", "def relu(x):\n    return maximum(x, 0)\n", after) == {}


def test_projects_own_attributes_change_nothing(repo):
    (repo.path / ".gitattributes").write_text("*.py -diff\n")
    assert list(edits_of(repo, "ops.py", "def relu(x):\n    a()\n", "def relu(x):\n    b()\n")) == ["relu"]


def test_path_with_spaces_and_windows_line_ends(repo):
    edits = edits_of(repo, "my ops/é a.py", "def relu(x):\r\n    a()\r\n", "def relu(x):\r\n    b()\r\n")
    assert list(edits) == ["relu"]


@pytest.mark.parametrize(
    ("path", "role"),
    [
        ("src/ops/latest.cc", FileRole.PRODUCT),
        ("src/ops/relu_test.cc", FileRole.TEST),
        ("lib/OperatorTest.cpp", FileRole.TEST),
        ("crates/quill-tests/src/relu.rs", FileRole.TEST),
        ("tests/README.md", FileRole.DOCS),
        ("tutorials/relu.py", FileRole.DOCS),
        ("quill-examples/src/relu.rs", FileRole.DOCS),
        ("CODEOWNERS", FileRole.BUILD),
        ("src/CMakeLists.txt", FileRole.BUILD),
        (".github/workflows/test.yml", FileRole.BUILD),
        ("third_party/lib/relu.cc", FileRole.FOREIGN),
        ("src/schema_generated.h", FileRole.FOREIGN),
        ("src/graph.pb.cc", FileRole.FOREIGN),
    ],
)
def test_role_of_a_path(path, role):
    assert role_of(path) is role


@pytest.mark.parametrize(
    ("path", "axis", "expected"),
    [
        ("topi/arm_cpu/conv.py", Axis.BACKEND, ["arm"]),
        ("kernels/relu.cu", Axis.BACKEND, ["cuda"]),
        ("src/warm_start.cc", Axis.BACKEND, []),
        ("tools/onnx/onnx2quill.cpp", Axis.FRONTEND, ["onnx"]),
        ("lib/Importer/Caffe2ModelLoader.cpp", Axis.FRONTEND, ["caffe"]),
        ("src/onnx/relu.cpp", Axis.FRONTEND, ["onnx"]),
        ("quill-onnx/src/eval.rs", Axis.FRONTEND, ["onnx"]),
        ("torch_quill/src/Runner.cpp", Axis.FRONTEND, ["pytorch"]),
        ("paddle/kernels/relu.cc", Axis.FRONTEND, []),
        ("kernels/xtensa/conv.cc", Axis.BACKEND, ["npu"]),
        ("layer/gemm_bf16s.h", Axis.DTYPE, ["bf16"]),
    ],
)
def test_targets_in_a_path(path, axis, expected):
    assert list(targets_in_path(path, axis)) == expected


def test_two_words_are_one_name_and_the_longer_wins():
    assert targets_named_in("[RISC-V] faster", Axis.BACKEND, WordPlace.TITLE) == ("riscv",)
    assert targets_named_in("Import from TensorFlow Lite", Axis.FRONTEND, WordPlace.TITLE) == ("tflite",)
