"""The version of the cached diffs and outlines. They are slow to read again, so only what shapes them counts."""

import ast
import hashlib
from collections.abc import Iterable
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

from extractors.data_files import data_path

READERS = ("extractors.git.patches", "extractors.git.outlines", "extractors.git.line_edits")
"""The modules whose results are cached."""
DATA_FILES = ("code/languages.toml", "code/queries/*.scm", "file_endings.toml", "paths.toml")
_PARSERS = ("tree-sitter", "tree-sitter-cuda", "tree-sitter-python", "tree-sitter-rust", "tree-sitter-typescript")


@cache
def cache_version() -> str:
    code = meaning_of_code(READERS, Path(str(files("extractors"))).parent)
    data = [path.read_text(encoding="utf-8") for pattern in DATA_FILES for path in sorted(data_path().glob(pattern))]
    return hashlib.sha256(repr((code, data, list(map(version, _PARSERS)))).encode()).hexdigest()[:16]


def meaning_of_code(modules: Iterable[str], root: Path) -> dict[str, str]:
    """Some modules and all that they import from under `root`, each without its comments, docstrings and layout."""
    found: dict[str, str] = {}
    waiting = list(modules)
    packages = {name.partition(".")[0] for name in waiting}  # An installed one stands among other libraries.
    while waiting:
        name = waiting.pop()
        path = root.joinpath(*name.split(".")).with_suffix(".py")
        if name in found or name.partition(".")[0] not in packages or not path.is_file():
            continue
        tree = _WithoutDocstrings().visit(ast.parse(path.read_bytes()))
        found[name] = ast.unparse(tree)
        for node in ast.walk(tree):
            if isinstance(node, ast.ImportFrom) and node.module:
                waiting += [node.module, *(f"{node.module}.{each.name}" for each in node.names)]
            elif isinstance(node, ast.Import):
                waiting += [each.name for each in node.names]
    return dict(sorted(found.items()))


class _WithoutDocstrings(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if isinstance(node.value, ast.Constant) else node
