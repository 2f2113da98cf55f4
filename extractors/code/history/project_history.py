"""Put a project's diffs beside its map: today's for the files that are there, and an older one for the rest."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import NamedTuple

from extractors.code.history.edits import FileEdits
from extractors.code.history.lifetimes import trace_lifetimes
from extractors.code.history.paths import follow_files
from extractors.code.history.touches import Touch, touches_in
from extractors.code.map.names import KnownNames, is_telling, split_identifier
from extractors.code.map.owners import CodeOwnership
from extractors.code.map.project_map import ProjectMap
from extractors.code.map.scorer import is_own_code
from extractors.code.outline.model import Outline
from extractors.corrections import Corrections
from extractors.model.file_roles import stem_of
from extractors.operators.catalogue import key
from extractors.operators.equivalents import close_matches

_FEWEST_IN_A_LIST = 10

OutlineReader = Callable[[Mapping[str, str]], dict[str, Outline]]
"""Takes the blob of each of some paths, and returns the outline of each that can be read."""


class ChangedFile(NamedTuple):
    """What one commit did to one file."""

    commit: str
    edits: FileEdits
    last_path: str


class ProjectHistory:
    def __init__(
        self,
        today: ProjectMap,
        commits: Mapping[str, list[FileEdits]],
        read_outlines: OutlineReader,
        known: KnownNames,
        corrections: Corrections,
    ) -> None:
        """`commits` has the changed files of each commit, the oldest first."""
        self.today = today
        followed = follow_files(list(commits.values()), today.outlines)
        known_today = known.with_own(today.operators)
        blobs = {
            path: file.deleted_blob
            for path, file in followed.deleted.items()
            if file.deleted_blob and _names_an_operator(file, known_today)
        }
        self._deleted = read_outlines(blobs)
        self._today_ownership = CodeOwnership(today, known)
        self._past, self._past_ownership = today, self._today_ownership
        if self._deleted:
            # Deleted files may be the only trace of a registry, or single entries of one that is still there.
            paths = {entry.path for entries in today.inventory.entries.values() for entry in entries}
            beside = {path: outline for path, outline in today.outlines.items() if path in paths}
            self._past = ProjectMap(beside | self._deleted, known, today.project, corrections)
            self._past_ownership = CodeOwnership(self._past, known)

        self.files: dict[str, list[ChangedFile]] = {}
        self.touches: dict[str, list[Touch]] = {}
        for (commit, files), last_paths in zip(commits.items(), followed.last_paths, strict=True):
            self.files[commit] = [ChangedFile(commit, *each) for each in zip(files, last_paths, strict=True)]
            self.touches[commit] = [touch for file in self.files[commit] for touch in self._touches_in(file)]
        self.lifetimes = trace_lifetimes(self.touches.values(), lambda path: self.map_of(path).parts_of(path))

    def _touches_in(self, file: ChangedFile) -> list[Touch]:
        return list(touches_in(file.edits, file.commit, file.last_path, self.ownership_of(file.last_path)))

    def ownership_of(self, last_path: str) -> CodeOwnership:
        return self._past_ownership if last_path in self._deleted else self._today_ownership

    def map_of(self, last_path: str) -> ProjectMap:
        return self._past if last_path in self._deleted else self.today

    def has_had_code_of(self, operator: str, last_path: str) -> bool:
        came_once = (operator, last_path) in self.lifetimes.since
        return came_once or self.ownership_of(last_path).has_code_of(operator, last_path)

    def candidate_names(self) -> set[str]:
        """Every name that a registry has or had, whether or not it is taken for an operator."""
        former = self.operators - self.today.operators
        return {*self.today.inventory.candidates.entries, *self._past.inventory.candidates.entries, *former}

    @cached_property
    def operators(self) -> set[str]:
        """Those that the project has, or once had."""
        return self.today.operators | self.lifetimes.added.keys()

    @cached_property
    def added(self) -> dict[str, Touch]:
        """The commit that brought each operator's first code, for those that are there or are known to have gone."""
        known = self.today.operators | self.removed.keys()
        return {name: touch for name, touch in sorted(self.lifetimes.added.items()) if name in known}

    @cached_property
    def removed(self) -> dict[str, Touch]:
        """The commit that took each former operator's last code away.

        An operator is not called removed while it, or an equivalent, is a word in a file that lists several operators.
        Its entry may have a shape that no outline shows.
        """
        named_today = self.today.inventory.candidates.registered_names | self.today.operators
        named_today = set(map(key, named_today | self._words_beside_todays_lists()))
        return {
            name: touch
            for name, touch in sorted(self.lifetimes.last_removal.items())
            if name in self.lifetimes.added and named_today.isdisjoint(map(key, [name, *close_matches(name)]))
        }

    def _words_beside_todays_lists(self) -> set[str]:
        names_in = defaultdict(set)
        for name, entries in self.today.inventory.entries.items():
            for entry in entries:
                if not entry.key.shape.is_a_name and is_own_code(entry):
                    names_in[entry.path].add(name)
        lists = [path for path, names in names_in.items() if len(names) >= _FEWEST_IN_A_LIST]
        return {word for path in lists for word in self.today.outlines[path].words.split()}


def _names_an_operator(file: FileEdits, known: KnownNames) -> bool:
    """Whether a deleted file is worth parsing, by its own name and those of its definitions."""
    if known.bare_reading(split_identifier(stem_of(file.path))):
        return True
    names = [stem_of(file.path), *(edit.name for edit in file.edits)]
    return any(is_telling(reading.name) for name in names for reading in known.readings(split_identifier(name)))
