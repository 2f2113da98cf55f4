"""Read the names of operators from the registrations in a framework's source, or from a plain list."""

import re
from collections.abc import Iterator
from pathlib import Path

from extractors.code.languages import Form, language_of
from extractors.code.places import is_source
from extractors.code.project import registered_name
from extractors.errors import SourceError
from extractors.git.clone import Clone, is_clone
from extractors.git.patches import UnreadPatches, whole_tree
from extractors.git.remotes import find_default_branch
from extractors.readers.source_file import SourceFile


def registered_names(path: Path) -> list[str]:
    """The sorted names of the operators in a list, a source file, a folder or a bare clone.

    Namespaces are removed, and gradients and in-place variants are not listed as operators of their own.
    """
    if not path.exists():
        raise SourceError("no such file or folder")
    if is_clone(path) and not (path / ".git").exists():
        found = _in_bare_clone(path)
    elif path.is_dir():
        found = _in_folder(path)
    else:
        text = SourceFile(path, str(path)).text()
        found = _in_code(path.name, text) if language_of(path.name) else _in_plain_list(text)
    return sorted(set(map(registered_name, found)) - {""})


def _in_plain_list(text: str) -> Iterator[str]:
    for number, line in enumerate(text.split("\n"), 1):
        if name := line.partition("#")[0].strip().replace("::", "."):
            if not re.fullmatch(r"[A-Za-z_][\w.]*", name, re.ASCII):
                raise SourceError(f"line {number} is not a name. A list has one operator a line.")
            yield name


def _in_code(name: str, text: str) -> Iterator[str]:
    if language := language_of(name):
        definitions = (found.definition for found in language.definitions(f"\n{text}"))
        yield from (definition.name for definition in definitions if definition.form is Form.REGISTRATION)


def _in_folder(folder: Path) -> Iterator[str]:
    for path in sorted(folder.rglob("*")):
        if is_source(path.relative_to(folder).as_posix()) and path.is_file():
            yield from _in_code(path.name, path.read_text("utf-8", "replace"))


def _in_bare_clone(path: Path) -> Iterator[str]:
    clone = Clone(path)
    [tree] = UnreadPatches(clone.path, [whole_tree(clone, find_default_branch(clone, None).head)]).read()
    return (edit.name for file in tree.files for edit in file.edits if edit.form is Form.REGISTRATION)
