"""Read the names of operators from a framework's own source, or from a plain list."""

import re
from collections.abc import Iterator
from pathlib import Path

from extractors.errors import SourceError
from extractors.git.clone import Clone, is_clone
from extractors.git.remotes import find_main_line
from extractors.readers.source import SourceFile

_CODE = (".cc", ".cpp", ".cu", ".h", ".mm", ".yaml", ".yml")
_NAME = r"([A-Za-z_][\w.]*)"
_IN_CODE = re.compile(
    "|".join(
        [
            rf"\b(?:REGISTER_(?:LITE_OP|LITE_KERNEL|OPERATOR|OP_WITHOUT_GRADIENT)|PD_REGISTER_(?:PLUGIN_)?KERNEL|PD_BUILD_OP)\(\s*{_NAME}\s*[,)]",
            rf"\bCINN_REGISTER_(?:OP|OP_MAPPER|UNARY|BINARY|COMPARE|REDUCTION)\w*\(\s*{_NAME}\s*[,)]",
            rf"\b(?:(?:RELAY|RELAX|TVM|NNVM|QNN)_REGISTER_\w*OP\w*|QNN_CREATE_\w*OP|REGISTER_OP)\(\s*\"{_NAME}\"",
            rf"\bRELAX_REGISTER_\w*OP\w*\(\s*{_NAME}\s*[,)]",
            rf"\bONNX_(?:ML_|PREVIEW_)?OPERATOR_SET_SCHEMA\(\s*{_NAME}\s*,",
        ]
    )
)
_IN_YAML = re.compile(rf"(?m)^- *(?:op *: *{_NAME}|func: *(\w+))")
_DEFINITION = re.compile(r"(?m)^[ \t]*#[ \t]*define(?:.*\\\n)*.*")
_NOT_AN_OPERATOR = re.compile(r"(?:tirx?|annotation|parser)\..*|.*(?:_grad|_backward)\w*|test\w*")


def registered_names(path: Path) -> list[str]:
    """Without namespaces, gradients or in-place twins."""
    if not path.exists():
        raise SourceError("no such file or folder")
    if path.is_dir():
        found = {name for file, text in _sources(path) for name in _names_in(file, text)}
    else:
        text = SourceFile(path, str(path)).text()
        found = set(_names_in(path.name, text) if path.suffix in _CODE else _listed(text))
    kept = (name for name in found if not _NOT_AN_OPERATOR.fullmatch(name))
    return sorted({bare for name in kept if (bare := name.rpartition(".")[2].removeprefix("__xpu__").strip("_"))})


def _listed(text: str) -> Iterator[str]:
    for number, line in enumerate(text.split("\n"), 1):
        if name := line.partition("#")[0].strip().replace("::", "."):
            if not re.fullmatch(_NAME, name, re.ASCII):
                raise SourceError(f"line {number} is not a name. A list has one operator a line.")
            yield name


def _names_in(file: str, text: str) -> Iterator[str]:
    # A macro's definition registers its parameter, which is no operator.
    matches = _IN_YAML.finditer(text) if file.endswith("ml") else _IN_CODE.finditer(_DEFINITION.sub("", text))
    return (found[found.lastindex or 0] for found in matches if found[0].isascii())


def _sources(folder: Path) -> Iterator[tuple[str, str]]:
    if is_clone(folder) and not (folder / ".git").exists():
        clone = Clone(folder)
        signs = "REGISTER_|OPERATOR_SET_SCHEMA|PD_BUILD_OP|^- *(op|func) *:"
        listed = clone.ask(
            "grep", "-lzE", signs, find_main_line(clone, None).head, "--", *(f"*{suffix}" for suffix in _CODE)
        )
        yield from ((name, clone.ask("cat-file", "-p", name)) for name in listed.split("\0") if name)
        return
    for path in sorted(folder.rglob("*")):
        vendored = {"third_party", "third-party", "3rdparty", ".git"} & set(path.relative_to(folder).parts)
        if path.suffix in _CODE and not vendored and path.is_file():
            yield path.name, path.read_text("utf-8", "replace")
