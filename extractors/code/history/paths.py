"""Follow each file of a history through its renames, to today or to its deletion."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from extractors.code.history.edits import FileEdits


class FollowedFiles(NamedTuple):
    last_paths: list[list[str]]
    """For each commit and each of its files, what that file was called in the end."""
    deleted: dict[str, FileEdits]
    """The deletion of each file that is gone, by its last path."""


def follow_files(commits: Sequence[list[FileEdits]], today: Collection[str]) -> FollowedFiles:
    """`commits` has the files that each commit changes, the oldest commit first."""
    renamed_to: dict[str, str] = {}
    deleted: dict[str, FileEdits] = {}
    last_paths = []
    for files in reversed(commits):
        paths = [renamed_to.get(file.new, file.new) if file.new else file.path for file in files]
        for file, last_path in zip(files, paths, strict=True):
            if file.old and file.old != file.new:
                renamed_to[file.old] = last_path
            if not file.new and last_path not in today:
                deleted.setdefault(last_path, file)
        last_paths.append(paths)
    return FollowedFiles(last_paths[::-1], deleted)
