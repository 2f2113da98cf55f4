"""The two maps that a history is matched against: today's for the files that are there, and one for the deleted."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import NamedTuple

from extractors.code.history.edits import FileEdits
from extractors.code.history.paths import Move
from extractors.code.map.names import KnownNames, is_telling, split_identifier
from extractors.code.map.owners import CodeOwnership
from extractors.code.map.project_map import ProjectMap
from extractors.code.outline.model import Outline
from extractors.corrections import Corrections
from extractors.memory import digest_of
from extractors.model.file_roles import stem_of


class Trees(NamedTuple):
    """Access to the versions of a project's source files."""

    blobs_at: Callable[[str], dict[str, str]]
    """Takes a commit, and returns the blob of each source file by its path."""
    outlines: Callable[[Mapping[str, str]], dict[str, Outline]]
    """Takes the blob of each of some paths, and returns the outline of each that can be read."""


class TodayAndPast:
    """Deleted files may be the only trace of a registry, or single entries of one that is still there. So their map
    also has the files that have entries today, as they were at the last deletion. Other commits then leave it as it is.
    """

    def __init__(
        self,
        today: CodeOwnership,
        deletions: Mapping[str, Move],
        trees: Trees,
        known: KnownNames,
        corrections: Corrections,
    ) -> None:
        self.today = today
        self._known, self._corrections = known, corrections
        known_today = known.with_own(today.project_map.operators)
        telling = [move for move in deletions.values() if _is_worth_parsing(move.file, known_today)]
        deleted_blobs = {move.file.path: move.file.deleted_blob for move in telling}
        self._deleted = trees.outlines(deleted_blobs)
        beside_blobs = {}
        if self._deleted:
            with_entries = {entry.path for entries in today.project_map.inventory.entries.values() for entry in entries}
            then = trees.blobs_at(telling[0].commit)
            beside_blobs = {path: blob for path, blob in then.items() if path in with_entries}
        self._beside = trees.outlines(beside_blobs)
        self._view_of_past = digest_of(list(beside_blobs.items()), list(deleted_blobs.items()))

    @cached_property
    def past(self) -> CodeOwnership:
        if not self._deleted:
            return self.today
        project = self.today.project_map.project
        return CodeOwnership(
            ProjectMap(self._beside | self._deleted, self._known, project, self._corrections), self._known
        )

    def ownership_of(self, last_path: str) -> CodeOwnership:
        return self.past if last_path in self._deleted else self.today

    def view_of(self, last_path: str, paths: list[str]) -> bytes:
        """A digest of all that the answers on a file and on its earlier `paths` rest on, but for today's words."""
        if last_path in self._deleted:
            return self._view_of_past
        return digest_of(self.today.view_of(last_path), list(map(self.today.of_file, paths)))

    def is_in_past_map(self, last_path: str) -> bool:
        return last_path in self._deleted


def _is_worth_parsing(deleted: FileEdits, known: KnownNames) -> bool:
    """Whether a deleted file names an operator, by its own name or those of its definitions."""
    if not deleted.deleted_blob:
        return False
    if known.bare_reading(split_identifier(stem_of(deleted.path))):
        return True
    names = [stem_of(deleted.path), *(edit.name for edit in deleted.edits)]
    return any(is_telling(reading.name) for name in names for reading in known.readings(split_identifier(name)))
