"""Read a clone's patches and outlines through a cache, in batches that workers can take."""

import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec

from extractors.code.outline.model import Outline
from extractors.git.clone import Clone
from extractors.git.commits import Commit
from extractors.git.line_edits import LineEdit, read_line_edits, read_paths
from extractors.git.outlines import outline_key, read_outlines
from extractors.git.patches import Patch, read_patches, whole_tree

OUTLINES = "source files"
"""The name of the task that outlines them."""

_PATCH = msgspec.msgpack.Decoder(Patch)
_OUTLINE = msgspec.msgpack.Decoder(Outline | None)
_PATHS = msgspec.msgpack.Decoder(list[str])
_LINE_EDITS = msgspec.msgpack.Decoder(list[LineEdit])


class CodeTask(NamedTuple):
    """A way to read something for each of some keys, such as the patch of each commit."""

    what: str
    """Its name in the progress line and in the cache, such as "diffs"."""
    function: Callable[[Path, list[str]], Sequence[object]]
    clone: Path
    keys_per_batch: int

    def run(self, keys: list[str]) -> list[bytes]:
        """The results, packed for the cache."""
        return [zlib.compress(msgspec.msgpack.encode(result), 1) for result in self.function(self.clone, keys)]


TaskRunner = Callable[[CodeTask, list[str]], list[bytes]]
"""Gives what `CodeTask.run` would, perhaps from a cache or from workers."""


def run_here(task: CodeTask, keys: list[str]) -> list[bytes]:
    return task.run(keys) if keys else []


class CodeReader:
    def __init__(self, clone: Clone, runner: TaskRunner) -> None:
        self._clone, self._runner = clone, runner

    def patches(self, commits: list[str]) -> list[Patch]:
        """The patch of each commit, in their order.

        For the end of a shallow clone, its whole tree is read. The two are alike today, but the commit's patch changes
        when its parent arrives, so no cache may keep it.
        """
        ends = set(self._clone.shallow_ends.split())
        keys = [whole_tree(self._clone, commit) if commit in ends else commit for commit in commits]
        # Git keeps an old version of a file as a change to a newer one, so it is quicker from the newest down.
        bodies = self._run(CodeTask("diffs", read_patches, self._clone.path, 300), keys[::-1])
        return [_PATCH.decode(zlib.decompress(bodies[key])) for key in keys]

    def outlines(self, blobs: Mapping[str, str]) -> dict[str, Outline]:
        """The outline of each file that can be read. `blobs` has each file's blob, by its path."""
        keys = {path: outline_key(path, blob) for path, blob in blobs.items()}
        bodies = self._run(CodeTask(OUTLINES, read_outlines, self._clone.path, 60), list(keys.values()))
        outlines = {path: _OUTLINE.decode(zlib.decompress(bodies[key])) for path, key in keys.items()}
        return {path: outline for path, outline in outlines.items() if outline is not None}

    def paths(self, commits: Iterable[Commit]) -> dict[str, list[str]]:
        """The paths that each commit changes against its first parent, by its hash."""
        bodies = self._run_on_commits(CodeTask("lists of files", read_paths, self._clone.path, 1000), commits)
        return {commit: _PATHS.decode(zlib.decompress(body)) for commit, body in bodies.items()}

    def line_edits(self, commits: Iterable[Commit]) -> dict[str, list[LineEdit]]:
        """The lines that each commit adds and removes against its first parent, by its hash."""
        bodies = self._run_on_commits(CodeTask("backports", read_line_edits, self._clone.path, 100), commits)
        return {commit: _LINE_EDITS.decode(zlib.decompress(body)) for commit, body in bodies.items()}

    def _run_on_commits(self, task: CodeTask, commits: Iterable[Commit]) -> dict[str, bytes]:
        keys = {commit.hash: commit.with_first_parent for commit in commits}
        bodies = self._run(task, list(keys.values()))
        return {commit: bodies[key] for commit, key in keys.items()}

    def _run(self, task: CodeTask, keys: list[str]) -> dict[str, bytes]:
        distinct = list(dict.fromkeys(keys))
        return dict(zip(distinct, self._runner(task, distinct), strict=True))
