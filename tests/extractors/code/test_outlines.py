"""What is kept of a source file in each language."""

import pytest
from repositories import Repository

from extractors.code.languages import language_of, languages
from extractors.code.outline.files import outline_of
from extractors.code.outline.model import Shape
from extractors.data_files import load_table
from extractors.git.clone import Clone
from extractors.git.code_reader import CodeReader, run_here
from extractors.git.outlines import list_sources

SOURCES = {
    "a.cc": """\
REGISTER_OP(relu, ReluKernel);
class Gelu : public ops::Layer {
  int run() { return helper(); }
};
void Pad::eval(Tensor x) {
  switch (x.kind) { case Kind::Tile: tile(x); }
}
Table table = {{"Erf", make_erf}};
enum Kind { Sin };
""",
    "a.cu": """\
template <typename T>
__global__ void relu_kernel(T* x) {
  x[threadIdx.x] = 0;
}
void launch(float* x) { relu_kernel<<<1, 32>>>(x); }
DISPATCH_KERNEL(relu, launch);
""",
    "a.py": """\
@converts("relu")
def _convert(x):
    def inner():
        pass
class Gelu(ops.Layer):
    target = "aten.gelu"
    def run(self):
        pass
TABLE = {"erf": make_erf}
""",
    "a.rs": """\
unary_op!(relu, Relu);
impl Operator for Gelu {
    fn run(&self) { match self.kind { "Tile" => tile(), _ => () } }
}
enum Kind { Sin }
mod tests {
    fn softmax() {}
}
""",
    "a.ts": """\
export const config: KernelConfig = {kernelName: Relu, kernelFunc: relu};
export class Gelu implements Program {
  run(x: Tensor): void { switch (x.kind) { case 'Tile': tile(x); } }
}
""",
    "a.js": """\
registerOp('Relu', relu);
function relu(x) {
  return new Map([['Erf', makeErf]]);
}
""",
    "a.td": 'def Q_ReluOp : Q_Op<"relu"> {\n}\ndef Q_GeluOp : Q_Op<"gelu">;\n',
    "a.yaml": "- func: relu(Tensor self) -> Tensor\n  variants: method\n- op : 'gelu'\n",
    "CMakeLists.txt": "add_layer(Relu)\nset(LAYERS\n    gelu\n)\n",
}
DEFINITIONS = {
    "a.cc": [("Gelu", "", 2, 4), ("run", "Gelu", 3, 3), ("eval", "Pad", 5, 7)],
    "a.cu": [("relu_kernel", "", 2, 4), ("launch", "", 5, 5)],
    "a.py": [("_convert", "", 2, 4), ("Gelu", "", 5, 8), ("run", "Gelu", 7, 8)],
    "a.rs": [("Gelu", "", 2, 4), ("run", "Gelu", 3, 3)],
    "a.ts": [("config", "", 1, 1), ("Gelu", "", 2, 4), ("run", "Gelu", 3, 3)],
    "a.js": [("relu", "", 2, 4)],
}


def outline(path, content):
    return outline_of(content.encode() if isinstance(content, str) else content, language_of(path))


def keys(path, content):
    return [(key.shape, key.position, key.text, key.line) for key in outline(path, content).keys]


def definitions(path, content):
    return [(each.name, each.owner, each.first_line, each.last_line) for each in outline(path, content).definitions]


@pytest.mark.parametrize("path", DEFINITIONS)
def test_definitions_have_their_class_and_lines(path):
    assert definitions(path, SOURCES[path]) == DEFINITIONS[path]


@pytest.mark.parametrize(
    ("path", "key"),
    [
        ("a.cc", (Shape.ARGUMENT, "REGISTER_OP", "relu", 1)),
        ("a.cc", (Shape.CLASS, "Layer", "Gelu", 2)),
        ("a.cc", (Shape.CLASS, "::eval", "Pad", 5)),
        ("a.cc", (Shape.CASE, "", "Kind::Tile", 6)),
        ("a.cc", (Shape.ROW, "", "Erf", 8)),
        ("a.cc", (Shape.MEMBER, "Kind", "Sin", 9)),
        ("a.cu", (Shape.ARGUMENT, "DISPATCH_KERNEL", "relu", 6)),
        ("a.py", (Shape.DECORATOR, "converts", "relu", 1)),
        ("a.py", (Shape.CLASS, "Layer", "Gelu", 5)),
        ("a.py", (Shape.FIELD, "target", "aten.gelu", 6)),
        ("a.py", (Shape.ROW, "", "erf", 9)),
        ("a.rs", (Shape.ARGUMENT, "unary_op", "relu", 1)),
        ("a.rs", (Shape.CLASS, "Operator", "Gelu", 2)),
        ("a.rs", (Shape.CASE, "", "Tile", 3)),
        ("a.rs", (Shape.MEMBER, "Kind", "Sin", 5)),
        ("a.ts", (Shape.FIELD, "kernelName", "Relu", 1)),
        ("a.ts", (Shape.CLASS, "Program", "Gelu", 2)),
        ("a.ts", (Shape.CASE, "", "Tile", 3)),
        ("a.js", (Shape.ARGUMENT, "registerOp", "Relu", 1)),
        ("a.js", (Shape.ROW, "", "Erf", 3)),
        ("a.td", (Shape.CLASS, "Q_Op", "Q_GeluOp", 3)),
        ("a.yaml", (Shape.FIELD, "func", "relu", 1)),
        ("a.yaml", (Shape.FIELD, "op", "gelu", 3)),
        ("CMakeLists.txt", (Shape.ARGUMENT, "add_layer", "Relu", 1)),
        ("CMakeLists.txt", (Shape.ITEM, "", "gelu", 3)),
    ],
)
def test_key_is_found_once_with_its_shape_position_and_line(path, key):
    assert keys(path, SOURCES[path]).count(key) == 1


@pytest.mark.parametrize("language", [each for each in languages() if each.key_patterns], ids=lambda each: each.name)
def test_each_key_pattern_reads_its_example(language):
    [row] = [row for row in load_table("code/languages.toml")["language"] if row["name"] == language.name]
    for pattern in row["key"]:
        found = outline_of(pattern["example"].encode(), language).keys
        assert [(key.shape, key.text) for key in found] == [(pattern["shape"], "foo")]


@pytest.mark.parametrize("path", SOURCES)
def test_windows_line_ends_and_a_byte_order_mark_change_nothing(path):
    assert outline(path, SOURCES[path].replace("\n", "\r\n")) == outline(path, SOURCES[path])
    assert outline(path, "\ufeff" + SOURCES[path]) == outline(path, SOURCES[path])


@pytest.mark.parametrize("path", SOURCES)
def test_comment_that_is_not_utf8_changes_nothing(path):
    start = b"# " if path.endswith(("py", "yaml", "txt")) else b"// "
    source = SOURCES[path].encode()
    assert outline(path, start + "激活".encode("gb18030") + b"\xff\n" + source) == outline(path, start + b"\n" + source)


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.cc", "void relu() { x = = 1; }\nvoid gelu() {}\n"),
        ("a.py", "def relu():\n    x = = 1\ndef gelu():\n    pass\n"),
        ("a.rs", "fn relu() { let = = 1; }\nfn gelu() {}\n"),
        ("a.ts", "function relu() { x = = 1; }\nfunction gelu() {}\n"),
    ],
)
def test_syntax_error_does_not_hide_the_definitions(path, source):
    assert [name for name, *_ in definitions(path, source)] == ["relu", "gelu"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_comment_and_parameter_of_a_macro_are_no_keys(line_end):
    source = "/*\nREGISTER_OP(relu)\n*/\n#define OURS(kind) \\\n  REGISTER_OP(kind)\nOURS(gelu)\n"
    found = keys("a.cc", source.replace("\n", line_end))
    assert [text for shape, _, text, _ in found if shape is Shape.ARGUMENT] == ["gelu"]


@pytest.mark.parametrize(
    ("path", "source", "refuses"),
    [
        ("a.cc", 'void svd() { throw Error("no luck"); }', True),
        ("a.cc", 'void svd() { if (empty) throw Error("not supported"); run(); }', False),
        ("a.py", "def svd():\n    raise NotImplementedError\n", True),
        ("a.py", "def svd():\n    return run()\n", False),
        ("a.rs", "fn svd() { todo!() }", True),
    ],
)
def test_body_that_only_throws_is_a_refusal(path, source, refuses):
    assert [each.refuses for each in outline(path, source).definitions] == [refuses]


def test_generated_file_keeps_only_its_words():
    found = outline("a.cc", "// @generated\n" + SOURCES["a.cc"])
    assert (found.is_generated, found.definitions, found.keys) == (True, [], [])
    assert "Gelu" in found.words.split()


def test_one_blob_is_outlined_in_the_language_of_each_of_its_paths(tmp_path):
    repo = Repository(tmp_path / "clone")
    (repo.path / "link.py").symlink_to("a.py")
    head = repo.write("Files", dict.fromkeys(["a.py", "a.yaml", "a.go"], SOURCES["a.py"]) | {"empty.py": ""})
    clone = Clone(repo.path)
    tree = list_sources(clone, head)
    outlines = CodeReader(clone, run_here).outlines(tree.blobs)
    assert {path: len(each.definitions) for path, each in outlines.items()} == {"a.py": 3, "a.yaml": 0, "empty.py": 0}
    assert tree.other_languages == {"a.go": "Go"}
