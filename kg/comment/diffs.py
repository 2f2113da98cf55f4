"""Find the operators that an open pull request's diff touches. Its files are only parsed, and never checked out."""

from pathlib import Path
from typing import NamedTuple, Self

from extractors.code.history import changes
from extractors.code.history.maps import Trees
from extractors.code.history.paths import CommitEdits
from extractors.code.history.project_history import ProjectHistory
from extractors.code.map.names import KnownNames
from extractors.code.map.owners import CodeOwnership
from extractors.code.map.project_map import ProjectMap
from extractors.corrections import Corrections, load_corrections
from extractors.git.clone import Clone
from extractors.git.code_reader import CodeReader, CodeTask
from extractors.git.coverage import Diffs
from extractors.git.outlines import list_sources
from extractors.git.patches import read_patches
from extractors.memory import Memory
from extractors.model.addresses import Repository
from extractors.operators.catalogue import Catalogue
from kg.comment.github import OpenPull
from kg.ingest.bare_clones import clone_of_source
from kg.store.snapshot import Snapshot


class CommitRange(NamedTuple):
    start: str
    head: str


class DiffReader:
    """Reads from a clone whose main line has the name `ref`."""

    def __init__(self, folder: Path, repository: Repository, clone: Clone, ref: str) -> None:
        self._clone, self._ref, self._project = clone, ref, repository.project
        self._known = KnownNames(Catalogue.of(folder))
        self._corrections = load_corrections(folder).get(repository.name.lower(), Corrections())
        self._parsed: dict[str, bytes] = {}

    @classmethod
    def of(cls, snapshot: Snapshot, repository: Repository) -> Self | None:
        """A reader for the store's clone of a repository, or None if it has none whose diffs have been read."""
        for source in sorted(snapshot.records.sources.all_paths()):
            coverage = snapshot.records.sources.coverage_of(source)
            if not coverage or coverage.repository != repository.url or coverage.diffs is not Diffs.READ:
                continue
            if clone := clone_of_source(snapshot.folder, source):
                return cls(snapshot.folder, repository, clone, coverage.ref)
        return None

    def range_of(self, pull: OpenPull) -> CommitRange | None:
        """Where a pull request branched off, and its last commit. None if the clone lacks either."""
        is_for_main_line = self._ref == pull.base_branch or self._ref.endswith(f"/{pull.base_branch}")
        base = self._clone.commit_at(self._ref if is_for_main_line else pull.base_commit)
        head = self._clone.commit_at(pull.head_commit)
        start = self._clone.ask("merge-base", base, head) if base and head else ""
        return CommitRange(start, head) if start else None

    def operators(self, commits: CommitRange, title: str) -> list[str]:
        """The map is made from the pull request's own tree, so that it has the operators which this adds."""
        trees = self._clone.read("rev-parse", *(f"{commit}^{{tree}}" for commit in commits)).split()
        [patch] = read_patches(self._clone.path, [" ".join(trees)])
        if not patch.files:
            return []
        reader = CodeReader(self._clone, self._parse_once)
        outlines = reader.outlines(list_sources(self._clone, commits.head).blobs)
        project = CodeOwnership(ProjectMap(outlines, self._known, self._project, self._corrections), self._known)
        edits = {commits.head: CommitEdits((0, 0), patch.files)}
        versions = Trees(lambda commit: list_sources(self._clone, commit).blobs, reader.outlines)
        history = ProjectHistory(project, edits, lambda _: {}, versions, self._known, self._corrections, Memory())
        titled = changes.operators_in_title(title, history.operators, self._known.with_own(history.operators))
        meant = changes.meant_as_operators(titled)
        touches = [each for each in history.touches[commits.head] if not changes.is_a_neighbours(each, meant, history)]
        return list(changes.touched_operators(touches, meant, sum(file.size for file in patch.files)))

    def _parse_once(self, task: CodeTask, keys: list[str]) -> list[bytes]:
        """The trees of two pull requests share nearly all their files."""
        if new := [key for key in keys if key not in self._parsed]:
            self._parsed.update(zip(new, task.run(new), strict=True))
        return [self._parsed[key] for key in keys]
