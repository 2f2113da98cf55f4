"""Read what some commits do to the product's source code, from a stream of their patches."""

import codecs
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from msgspec import Struct

from extractors.code.history.edits import FileEdits, read_edits
from extractors.code.languages import is_source, language_of, languages
from extractors.errors import SourceError
from extractors.git.clone import Clone, lines_of
from extractors.git.outlines import LARGEST_FILE
from extractors.model.file_roles import folders_outside_the_product
from extractors.model.safe_text import printable

_START = re.compile(r"\n(?![-+@])(?=diff --git |[0-9a-f]{40,64}[ \n])")
_PATH = re.compile(r"\n(--- |\+\+\+ |rename from |rename to )([^\t\n]+)")
_BINARY = re.compile(r"\nBinary files (.+) and (.+) differ")
_DELETED = re.compile(r"\nindex ([0-9a-f]+)\.\.0+(?:\n|$)")
_NO_FILE = "/dev/null"
_OPTIONS = ("--stdin", "--always", "--root", "-r", "-l2000")


class Patch(Struct, array_like=True):
    files: list[FileEdits] = []
    unread: int = 0
    """Source files that are absent from the clone, or huge."""


def whole_tree(clone: Clone, commit: str) -> str:
    """It can be read in place of a commit, and gives a patch that adds all the files."""
    empty = clone.read("hash-object", "-t", "tree", "--stdin").strip()
    return f"{empty} {clone.read('rev-parse', f'{commit}^{{tree}}').strip()}"


def read_patches(path: Path, commits: list[str]) -> list[Patch]:
    """The patch of each commit. One absent blob ends git, which then goes on with that commit and without that file."""
    clone = Clone(path)
    patches: list[Patch] = []
    while len(patches) < len(commits):
        try:
            for patch in _patches(clone, commits[len(patches) :], without=[]):
                patches.append(patch)
        except SourceError:
            patches.append(_read_one(clone, commits[len(patches)]))
    return patches


def _read_one(clone: Clone, commit: str) -> Patch:
    absent = _absent_files(clone, commit)
    [patch] = _patches(clone, [commit], without=absent)
    patch.unread += sum(map(is_source, absent))
    return patch


def _absent_files(clone: Clone, commit: str) -> list[str]:
    listing = clone.read("diff-tree", *_OPTIONS, "--no-renames", "-z", lines=[commit])
    files = re.findall(r":[01]\d{5} (?!16)\d+ (\w+) (\w+) \w\0([^\0]+)", listing)
    missing = absent_blobs(clone, {blob for old, new, _ in files for blob in (old, new)})
    return [path for old, new, path in files if old in missing or new in missing]


def absent_blobs(clone: Clone, blobs: set[str]) -> set[str]:
    """Those that the clone lacks. A hash of zeros stands for no file."""
    answers = lines_of(clone.read("cat-file", "--batch-check", lines=(blob for blob in blobs if blob.strip("0"))))
    return {answer.split()[0] for answer in answers if answer.endswith("missing")}


def _patches(clone: Clone, commits: list[str], without: list[str]) -> Iterator[Patch]:
    settings = [f"core.bigFileThreshold={LARGEST_FILE}", "diff.indentHeuristic=true"]
    settings += [f"diff.kg-{language.name}.xfuncname=" + "\n".join(language.headers) for language in languages()]
    excluded = [f":(top,exclude,literal){path}" for path in without]
    arguments = ["diff-tree", *_OPTIONS, "-M", "-p", "-U0", "--histogram", "--no-prefix", "--full-index"]
    return _parse(split_patches(clone.stream([*arguments, "--", *excluded], commits, settings, _attributes())))


def _attributes() -> Iterator[str]:
    """Git does not compare what it takes for binary. That saves more than a list of paths, which is slow to match."""
    yield "* -diff"
    for language in languages():
        yield from (f"{glob} diff=kg-{language.name}" for glob in language.globs)
    yield from (f"**/{folder}/** -diff" for folder in sorted(folders_outside_the_product()))


def split_patches(blocks: Iterable[bytes]) -> Iterator[str]:
    """Cut git's output into pieces, each of which is a commit's hash or one file's patch."""
    rest = ""
    for block in codecs.iterdecode(blocks, "utf-8", errors="replace"):
        *whole, rest = _START.split(rest + block)
        yield from whole
    yield rest


def _parse(pieces: Iterable[str]) -> Iterator[Patch]:
    patch = None
    for piece in pieces:
        if not piece.startswith("diff --git "):
            if patch:
                yield patch
            patch = Patch()
        elif patch:
            _add_file(patch, piece)
    if patch:
        yield patch


def _add_file(patch: Patch, piece: str) -> None:
    head = piece.partition("\n@@")[0]
    if binary := _BINARY.search(head):
        patch.unread += all(is_source(path) for path in binary.groups() if path != _NO_FILE)
        return
    named = dict(_PATH.findall(head))
    old = _path(named.get("rename from ") or named.get("--- "))
    new = _path(named.get("rename to ") or named.get("+++ "))
    # A file that moves out of the product has left it, and one that moves in has come.
    old, new = (path if path and is_source(path) else None for path in (old, new))
    language = language_of(new or old or "")
    if language:
        file = read_edits(old, new, piece.removesuffix("\n"), language)
        if deleted := _DELETED.search(head):
            file.deleted_blob = deleted[1]
        if language.is_code or file.edits or file.old != file.new:
            patch.files.append(file)


def _path(printed: str | None) -> str | None:
    if printed is None or printed == _NO_FILE:
        return None
    return printable(printed.strip('"'))
