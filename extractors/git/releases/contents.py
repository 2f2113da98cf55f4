"""Read what commits do to files, in a form in which a change and its backport can be compared."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from extractors.git.clone import Clone
from extractors.git.outlines import read_blobs
from extractors.model.safe_text import printable

LineEdit = int
"""A checksum of a line and of its file's name. It is positive if the line came, and negative if it went."""

_OPTIONS = ("--stdin", "--always", "--root", "-r", "-z", "--no-renames", "--no-abbrev")
_COMMIT_OR_FILE = re.compile(r"([0-9a-f]{40,64})[^\0]*\0|:\d+ \d+ (\w+) (\w+) \w\0([^\0]*)\0")
_BLOBS_AT_ONCE = 400


class _ChangedFile(NamedTuple):
    path: str
    old_blob: str
    new_blob: str


def read_paths(path: Path, keys: list[str]) -> list[list[str]]:
    """The paths that each commit changes. A key is a commit and its first parent."""
    return [[printable(file.path) for file in files] for files in _changed_files(Clone(path), keys)]


def read_line_edits(path: Path, keys: list[str]) -> list[list[LineEdit]]:
    """The lines that each commit adds and removes. A line that only moves, or is indented anew, is neither."""
    clone = Clone(path)
    edits: list[list[LineEdit]] = [[] for _ in keys]
    files = [(at, file) for at, its_files in enumerate(_changed_files(clone, keys)) for file in its_files]
    files.sort(key=lambda each: each[1].path)  # One commit's new version of a file is the next one's old version.
    for start in range(0, len(files), _BLOBS_AT_ONCE):
        batch = files[start : start + _BLOBS_AT_ONCE]
        blobs = {blob for _, file in batch for blob in (file.old_blob, file.new_blob)}
        lines = {blob: Counter(map(bytes.strip, text.split(b"\n"))) for blob, text in read_blobs(clone, blobs)}
        for at, file in batch:
            edits[at] += _edits_to(file, lines)
    return edits


def net_edits(edits: Iterable[list[LineEdit]]) -> set[LineEdit]:
    """What is left of the edits of several commits, where one undoes another."""
    counts = Counter(edit for of_one in edits for edit in of_one)
    return {edit for edit, count in counts.items() if count > counts[-edit]}


def _changed_files(clone: Clone, keys: list[str]) -> list[list[_ChangedFile]]:
    commits: list[list[_ChangedFile]] = []
    for commit, old, new, path in _COMMIT_OR_FILE.findall(clone.read("diff-tree", *_OPTIONS, lines=keys)):
        if commit:
            commits.append([])
        else:
            commits[-1].append(_ChangedFile(path, old, new))
    return commits


def _edits_to(file: _ChangedFile, lines: dict[str, Counter[bytes]]) -> Iterator[LineEdit]:
    """A file may have moved since the branch began, so its folder is left out."""
    name = zlib.crc32(file.path.rpartition("/")[2].encode())
    old, new = (_lines_of(blob, lines) for blob in (file.old_blob, file.new_blob))
    for line in {line for line, _ in old.items() ^ new.items()} - {b""}:
        checksum = zlib.crc32(line, name)
        yield checksum if new[line] > old[line] else -checksum


def _lines_of(blob: str, lines: dict[str, Counter[bytes]]) -> Counter[bytes]:
    """A submodule, a huge file and one that the clone lacks each count as one line, which is their hash."""
    if blob in lines:
        return lines[blob]
    return Counter([blob.encode()]) if blob.strip("0") else Counter()
