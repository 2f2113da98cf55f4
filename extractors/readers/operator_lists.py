"""Read the names of operators from the registrations in a framework's source, or from a plain list."""

import re
from collections.abc import Iterator
from pathlib import Path

from extractors.code.languages import is_source, language_of
from extractors.code.map.inventory import Inventory
from extractors.code.map.names import KnownNames, unqualified
from extractors.code.outline.files import outline_of
from extractors.code.outline.model import Outline, Shape
from extractors.corrections import Corrections
from extractors.errors import SourceError
from extractors.git.clone import Clone, is_clone
from extractors.git.code_reader import CodeReader, run_here
from extractors.git.outlines import LARGEST_FILE, list_sources
from extractors.git.remotes import find_default_branch
from extractors.operators.catalogue import Catalogue
from extractors.readers.source_file import SourceFile

_FIELDS_OF_AN_OPERATOR = ("op", "func")
_REGISTERS_AN_OPERATOR = re.compile(r"(?i)(?=.*regist).*(?:op|operator|kernel|layer)s?(?:_[a-z_]+)?")


def registered_names(path: Path) -> list[str]:
    """The sorted names of the operators in a list, a source file, a folder or a bare clone.

    Namespaces are removed, and gradients and in-place variants are not listed as operators of their own.
    """
    if not path.exists():
        raise SourceError("no such file or folder")
    if is_clone(path) and not (path / ".git").exists():
        found = _in_code(_outlines_of_bare_clone(path))
    elif path.is_dir():
        found = _in_code(_outlines_of_folder(path))
    elif language := language_of(path.name):
        found = _in_code({path.name: outline_of(SourceFile(path, str(path)).text().encode(), language)})
    else:
        found = _in_plain_list(SourceFile(path, str(path)).text())
    return sorted({unqualified(name).strip("_").removesuffix("_grad") for name in found} - {""})


def _in_plain_list(text: str) -> Iterator[str]:
    for number, line in enumerate(text.split("\n"), 1):
        if name := line.partition("#")[0].strip().replace("::", "."):
            if not re.fullmatch(r"[A-Za-z_][\w.]*", name, re.ASCII):
                raise SourceError(f"line {number} is not a name. A list has one operator a line.")
            yield name


def _in_code(outlines: dict[str, Outline]) -> Iterator[str]:
    """The operators of the code's map. The user says that it has operators, so a lone registration counts too."""
    yield from Inventory(outlines, KnownNames(Catalogue()), Corrections()).entries
    for outline in outlines.values():
        for key in outline.keys:
            is_a_call = key.shape in (Shape.ARGUMENT, Shape.DECORATOR) and not key.inside
            is_a_listed_operator = key.shape is Shape.FIELD and key.position in _FIELDS_OF_AN_OPERATOR
            if is_a_listed_operator or (is_a_call and _REGISTERS_AN_OPERATOR.fullmatch(key.position)):
                yield key.text


def _outlines_of_folder(folder: Path) -> dict[str, Outline]:
    outlines = {}
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder).as_posix()
        language = language_of(name)
        if language and is_source(name) and path.is_file() and path.stat().st_size <= LARGEST_FILE:
            outlines[name] = outline_of(path.read_bytes(), language)
    return outlines


def _outlines_of_bare_clone(path: Path) -> dict[str, Outline]:
    clone = Clone(path)
    return CodeReader(clone, run_here).outlines(list_sources(clone, find_default_branch(clone, None).head).blobs)
