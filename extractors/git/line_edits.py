"""Read what commits do to files, in a form in which a change and its backport can be compared."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from extractors.code.languages import languages
from extractors.git.clone import Clone
from extractors.git.patches import absent_blobs, split_patches
from extractors.model.safe_text import printable

LineEdit = int
"""A checksum of a line and of its file's name. It is positive if the line came, and negative if it went."""

_OPTIONS = ("--stdin", "--always", "--root", "-r", "--no-renames")
_COMMIT_OR_FILE = re.compile(r"([0-9a-f]{40,64})[^\0]*\0|:\d+ \d+ (\w+) (\w+) \w\0([^\0]*)\0")
_INDEX = re.compile(r"\nindex (\w+)\.\.(\w+)")
_ADDED = re.compile(r"\n\+[ \t]*+([^\r\n]+)")
_REMOVED = re.compile(r"\n-[ \t]*+([^\r\n]+)")
_LARGEST_OTHER_FILE = 100_000
"""Bytes. A larger file that is no source code is taken for data."""
_MOST_LINES = 5000
"""A file of which one commit changes more lines is taken for data."""

_Blobs = tuple[str, str]
"""A file's old and new content."""


class _ChangedFile(NamedTuple):
    path: str
    blobs: _Blobs


class _SignedLines(NamedTuple):
    added: list[str]
    removed: list[str]


def read_paths(path: Path, keys: list[str]) -> list[list[str]]:
    """The paths that each commit changes. A key is a commit and its first parent."""
    return [[printable(file.path) for file in files] for files in _changed_files(Clone(path), keys)]


def read_line_edits(path: Path, keys: list[str]) -> list[list[LineEdit]]:
    """The lines that each commit adds and removes. A line that only moves, or is indented anew, is neither."""
    clone = Clone(path)
    commits = _changed_files(clone, keys)
    absent = absent_blobs(clone, {blob for files in commits for file in files for blob in file.blobs})
    lines: dict[_Blobs, _SignedLines] = {}
    whole = []
    for key, files in zip(keys, commits, strict=True):
        unreadable = [file.path for file in files if not absent.isdisjoint(file.blobs)]
        if not unreadable:
            whole.append(key)
        elif len(unreadable) < len(files):  # One absent blob would end git.
            lines |= _read_lines(clone, [key], without=unreadable)
    lines |= _read_lines(clone, whole, without=[])
    return [[edit for file in files for edit in _edits_to(file, lines.get(file.blobs))] for files in commits]


def net_edits(edits: Iterable[list[LineEdit]]) -> set[LineEdit]:
    """What is left of the edits of several commits, where one undoes another."""
    counts = Counter(chain.from_iterable(edits))
    return {edit for edit, count in counts.items() if count > counts.get(-edit, 0)}


def added_lines(edits: set[LineEdit]) -> set[LineEdit]:
    return {edit for edit in edits if edit > 0}


def _changed_files(clone: Clone, keys: list[str]) -> list[list[_ChangedFile]]:
    commits: list[list[_ChangedFile]] = []
    for commit, old, new, path in _COMMIT_OR_FILE.findall(clone.read("diff-tree", *_OPTIONS, "-z", lines=keys)):
        if commit:
            commits.append([])
        else:
            commits[-1].append(_ChangedFile(path, (old, new)))
    return commits


def _read_lines(clone: Clone, keys: list[str], without: list[str]) -> dict[_Blobs, _SignedLines]:
    excluded = [f":(top,exclude,literal){path}" for path in without]
    arguments = ["diff-tree", *_OPTIONS, "-p", "-U0", "--full-index", "--", *excluded]
    found = {}
    always_text = [f"{glob} diff" for language in languages() if language.is_code for glob in language.globs]
    output = clone.stream(arguments, keys, [f"core.bigFileThreshold={_LARGEST_OTHER_FILE}"], always_text)
    for patch in split_patches(output):
        head, _, hunks = patch.partition("\n@@")
        blobs = _INDEX.search(head)
        if blobs and hunks.count("\n") <= _MOST_LINES:
            added, removed = Counter(_ADDED.findall(hunks)), Counter(_REMOVED.findall(hunks))
            found[blobs[1], blobs[2]] = _SignedLines(list(added - removed), list(removed - added))
    return found


def _edits_to(file: _ChangedFile, lines: _SignedLines | None) -> list[LineEdit]:
    """A binary file, a table of data and one that the clone lacks each count as one line, which is their hash."""
    if not lines or not any(lines):
        old, new = ([blob] if blob.strip("0") else [] for blob in file.blobs)
        lines = _SignedLines(new, old)
    # A file may have moved since the branch began, so its folder is left out.
    name = zlib.crc32(file.path.rpartition("/")[2].encode())
    added = [zlib.crc32(line.encode(), name) for line in lines.added]
    return added + [-zlib.crc32(line.encode(), name) for line in lines.removed]
