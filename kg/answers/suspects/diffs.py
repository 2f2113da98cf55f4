"""Read the files, definitions and words that some commits change, straight from a clone."""

import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from extractors.code.history.edits import read_edits
from extractors.code.languages import ChangedName, is_source, language_of, languages
from extractors.git.clone import Clone
from extractors.git.commits import Commit
from extractors.git.patches import absent_blobs, split_patches
from extractors.model.safe_text import printable
from kg.answers.suspects.terms import names_in

_OPTIONS = ("--stdin", "--always", "--root", "-r")
_COMMIT_OR_FILE = re.compile(r"([0-9a-f]{40,64})[^\0]*\0|:\d+ (\d+) (\w+) (\w+) \w\0([^\0]*)\0")
_PATH = re.compile(r"\n(?:--- |\+\+\+ )(?!/dev/null)([^\t\n]+)")
_GITS_AT_ONCE = 4
_SUBMODULE = "160000"
_LARGEST_OTHER_FILE = 100_000
"""Bytes. A larger file that is no source code is taken for data, and git does not compare it."""
_MOST_LINES = 5000
"""A file of which one commit changes more lines is taken for data, and its words are not read."""


class FileDiff(NamedTuple):
    """What one commit does to one file. Only the path is known if the file is binary, moved or absent."""

    path: str
    lines: int = 0
    """How many were added or removed."""
    definitions: tuple[ChangedName, ...] = ()
    """The functions, classes and registry entries that it edits."""
    names: frozenset[str] = frozenset()
    """Every name and word in the changed lines."""


class Diffs(NamedTuple):
    by_commit: dict[str, list[FileDiff]]
    incomplete: set[str]
    """The commits with a file whose content the clone lacks."""


def read_diffs(clone: Clone, commits: list[Commit]) -> Diffs:
    """Each commit is compared with its first parent."""
    blobs = _changed_blobs(clone, commits)
    absent = absent_blobs(clone, {blob for files in blobs.values() for pair in files.values() for blob in pair})
    files = {commit: {printable(path): FileDiff(printable(path)) for path in its} for commit, its in blobs.items()}
    whole, incomplete = [], set()
    patches: list[tuple[str, FileDiff]] = []
    for commit in commits:
        unreadable = [path for path, pair in blobs[commit.hash].items() if not absent.isdisjoint(pair)]
        if not unreadable:
            whole.append(commit)
            continue
        incomplete.add(commit.hash)
        if len(unreadable) < len(blobs[commit.hash]):  # One absent blob would end git.
            patches += _patches(clone, [commit], without=unreadable)
    size = len(whole) // _GITS_AT_ONCE + 1  # Neighbours stay together, since git keeps the blobs that they share.
    shares = [whole[start : start + size] for start in range(0, len(whole), size)]
    with ThreadPoolExecutor() as threads:
        for share in threads.map(lambda share: list(_patches(clone, share, without=[])), shares):
            patches += share
    for commit_hash, file in patches:
        files[commit_hash][file.path] = file
    return Diffs({commit: list(its.values()) for commit, its in files.items()}, incomplete)


def _changed_blobs(clone: Clone, commits: list[Commit]) -> dict[str, dict[str, tuple[str, ...]]]:
    """For each commit and each path that it changes, the old and the new blob. A submodule has none."""
    pairs = [commit.with_first_parent for commit in commits]
    listing = clone.read("diff-tree", *_OPTIONS, "--no-renames", "-z", "--ignore-submodules=none", lines=pairs)
    changed: dict[str, dict[str, tuple[str, ...]]] = {commit.hash: {} for commit in commits}
    files: dict[str, tuple[str, ...]] = {}
    for commit, mode, old, new, path in _COMMIT_OR_FILE.findall(listing):
        if commit:
            files = changed[commit]
        else:
            files[path] = () if mode == _SUBMODULE else (old, new)
    return changed


def _patches(clone: Clone, commits: list[Commit], without: list[str]) -> Iterator[tuple[str, FileDiff]]:
    settings = [f"core.bigFileThreshold={_LARGEST_OTHER_FILE}", "diff.indentHeuristic=true"]
    attributes = []
    for language in languages():
        if language.is_code:
            settings.append(f"diff.kg-{language.name}.xfuncname=" + "\n".join(language.headers))
            settings.append(f"diff.kg-{language.name}.binary=false")
            attributes += [f"{glob} diff=kg-{language.name}" for glob in language.globs]
    excluded = [f":(top,exclude,literal){path}" for path in without]
    arguments = ["diff-tree", *_OPTIONS, "-M", "-l500", "-p", "-U0", "--no-prefix", "--", *excluded]
    pairs = [commit.with_first_parent for commit in commits]
    commit_hash = ""
    for piece in split_patches(clone.stream(arguments, pairs, settings, attributes)):
        if not piece.startswith("diff --git "):
            commit_hash = piece.strip().partition(" ")[0]
        elif file := _file_diff(piece.removesuffix("\n")):
            yield commit_hash, file


def _file_diff(patch: str) -> FileDiff | None:
    """None for a patch without lines."""
    head, at, hunks = patch.partition("\n@@")
    if not at:
        return None
    path = printable(_PATH.findall(head)[-1].strip('"'))
    lines = hunks.count("\n+") + hunks.count("\n-")
    if lines > _MOST_LINES:
        return FileDiff(path, lines)
    definitions: tuple[ChangedName, ...] = ()
    language = language_of(path)
    if language and language.is_code and is_source(path):
        definitions = tuple(edit.changed for edit in read_edits(path, path, patch, language).edits)
    return FileDiff(path, lines, definitions, names_in(hunks))
