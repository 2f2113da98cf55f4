"""Map a clone's code, match its history against the map, and state what follows as facts."""

from collections import defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from extractors.code.history import changes
from extractors.code.history.edits import FileEdits
from extractors.code.history.maps import Trees
from extractors.code.history.paths import CommitEdits, CommitOrder
from extractors.code.history.project_history import ProjectHistory
from extractors.code.history.touches import Touch
from extractors.code.languages import is_source
from extractors.code.map.absence import summarise
from extractors.code.map.backends import folder_and_ancestors
from extractors.code.map.names import KnownNames, is_telling, split_identifier, squashed, update_words
from extractors.code.map.owners import CodeOwnership
from extractors.code.map.project_map import ProjectMap
from extractors.code.outline.model import Outline
from extractors.corrections import Corrections, mistake
from extractors.git.changes import Change, ChangeKey
from extractors.git.clone import Clone
from extractors.git.code_reader import CodeReader
from extractors.git.commits import read_commits
from extractors.git.main_line import MainLine
from extractors.git.outlines import list_sources
from extractors.git.patches import Patch
from extractors.memory import Memory, Table
from extractors.model.file_roles import folder_of, stem_of
from extractors.model.record import Evidence, Fact, OperatorEdit
from extractors.model.safe_text import without_addresses
from extractors.operators.catalogue import Catalogue, key, parts, words

_LONGEST_SHORT_HISTORY = 300
"""Commits of a history that is read without asking first whether it has operators."""
_FEWEST_TELLING_FILES = 5
_LEAST_TELLING_SHARE = 0.03


def may_have_operators(clone: Clone, head: str) -> bool:
    """Judge from the names of its files or the subjects of its commits, which cost next to nothing."""
    latest = read_commits(clone, [head], limit="--max-count=2000")
    if len(latest) <= _LONGEST_SHORT_HISTORY:
        return True
    subjects = [set(parts(commit.subject)) for commit in latest.values()]
    topical = sum(bool(said & words("topics")) or any(map(is_telling, said)) for said in subjects)
    if topical >= _LEAST_TELLING_SHARE * len(subjects):
        return True
    known = KnownNames(Catalogue())
    stems = set(map(stem_of, list_sources(clone, head).blobs))
    readings = filter(None, (known.bare_reading(split_identifier(stem)) for stem in stems))
    return len({reading.name for reading in readings if is_telling(reading.name)}) >= _FEWEST_TELLING_FILES


class CodeSettings(NamedTuple):
    repository: str
    """OWNER/NAME, or "" if it is unknown."""
    catalogue: Catalogue
    corrections: Corrections
    subtrees: Table[str]
    """The folder into which each commit of another history was merged."""


class _KeptCode(Struct):
    unread_diffs: int = 0
    folders: set[str] = set()
    """All that have ever had a source file."""
    milestones: dict[str, list[Fact]] = {}
    """The operators that each commit has added or removed."""
    words: set[tuple[str, bytes]] = set()
    """The names that a title can have."""


class ProjectCode:
    """What a clone's source files and diffs say about its operators."""

    def __init__(
        self, clone: Clone, line: MainLine, reader: CodeReader, settings: CodeSettings, memory: Memory
    ) -> None:
        self._line, self._reader, self._subtrees = line, reader, settings.subtrees
        self._kept = memory.state("code", _KeptCode)
        self._titles = memory.log("titles as words", list[tuple[ChangeKey, str]])
        known = KnownNames(settings.catalogue)
        tree = list_sources(clone, line.head)
        outlines = reader.outlines(tree.blobs)
        with ThreadPoolExecutor(1) as thread:  # Reading many diffs is mostly waiting for workers.
            mapping = thread.submit(_map_with_owners, outlines, known, settings)
            new = self._read_new_commits()
            today = mapping.result()
        trees = Trees(lambda commit: list_sources(clone, commit).blobs, reader.outlines)
        self.history = ProjectHistory(today, new, self._read_edits, trees, known, settings.corrections, memory)
        _check_corrections(settings, self.history, self._kept.folders | set(map(folder_of, tree.other_languages)))

        unread = {path: f"written in {language}" for path, language in tree.other_languages.items()}
        unread |= dict.fromkeys(sorted(tree.blobs.keys() - outlines.keys()), "absent from the clone, or too large")
        self.summary = summarise(today.project_map, unread, settings.catalogue)
        self.unread_diffs = self._kept.unread_diffs
        self.shallow_ends = set(clone.shallow_ends.split())
        """These commits seem to add all that was there before."""
        self._known = known.with_own(self.history.operators)
        self._milestones: dict[str, list[Fact]] = defaultdict(list)
        for field, touches in (("addsOperator", self.history.added), ("removesOperator", self.history.removed)):
            for name, touch in touches.items():
                self._milestones[touch.commit].append(Fact(field, name, touch.evidence))

    def _read_new_commits(self) -> dict[str, CommitEdits]:
        patches = self._patches(step.commit.hash for step in self._line.steps if not step.commit.is_merge)
        self._kept.unread_diffs += sum(patch.unread for patch in patches.values())
        edits = self._edits_in(patches)
        self._kept.folders.update(folder_of(file.path) for _, files in edits.values() for file in files)
        return edits

    def _read_edits(self, commits: Iterable[str]) -> dict[str, CommitEdits]:
        return self._edits_in(self._patches(commits))

    def _patches(self, commits: Iterable[str]) -> dict[str, Patch]:
        oldest_first = sorted(commits, key=self._order_of)
        return dict(zip(oldest_first, self._reader.patches(oldest_first), strict=True))

    def _edits_in(self, patches: dict[str, Patch]) -> dict[str, CommitEdits]:
        return {
            commit: CommitEdits(self._order_of(commit), _under(self._subtrees.get(commit), patch.files))
            for commit, patch in patches.items()
        }

    def _order_of(self, commit: str) -> CommitOrder:
        place = self._line.place_of(commit)
        return place.time, place.position

    def find_outdated_changes(self) -> list[ChangeKey]:
        """Those of which the code may say something else than at the last reading. This reading becomes the last."""
        before, after = self._kept.milestones, self._milestones
        commits = {commit for commit in before.keys() | after.keys() if before.get(commit) != after.get(commit)}
        self._kept.milestones = dict(after)
        outdated = list(filter(None, map(self._line.key_of, commits | self.history.outdated_commits)))
        if words := update_words(self._kept.words, self._known.own.items()):
            outdated += [key for key, title in self._titles.old() if any(word in title for word in words)]
        return outdated

    @property
    def has_operators(self) -> bool:
        """Any program may have a function `split` in a folder `ops`, so some name has to be deep learning's own."""
        return any(map(is_telling, self.history.operators))

    def describe(self, main_line_changes: list[Change]) -> None:
        """Give some changes the facts that their diffs show."""
        self.history.match_old(commit.hash for change in main_line_changes for commit in change.commits)
        for change in main_line_changes:
            self._describe(change)
        self.history.keep()

    def _describe(self, change: Change) -> None:
        history, title = self.history, without_addresses(change.title)
        if change.landing.hash in self._line.commits:
            self._titles.append((change.key, squashed(title)))
        commits = [commit.hash for commit in change.commits if commit.hash not in self.shallow_ends]
        files = [file for commit in commits for file in history.files[commit]]
        titled = changes.operators_in_title(title, history.operators, self._known)
        meant = changes.meant_as_operators(titled)
        touches = [touch for commit in commits for touch in history.touches[commit]]
        touches = [touch for touch in touches if not changes.is_a_neighbours(touch, meant, history)]
        touched: dict[str, Touch] = {}
        if not change.is_ignored_by_blame:
            touched = changes.touched_operators(touches, meant, sum(file.edits.size for file in files))
        milestones = [fact for commit in commits for fact in self._milestones.get(commit, [])]
        changed = {str(fact.value): fact.evidence for fact in milestones}
        changed |= {name: touch.evidence for name, touch in touched.items()}

        unquoted = Evidence(change.landing.place, "", "")
        facts = [Fact("diffRead", True, unquoted), *milestones]
        facts += [Fact(field, count, unquoted) for field, count in changes.diff_shape(files).items() if count]
        facts += [Fact("projectOperator", name, unquoted) for name in sorted(titled)]
        facts += [Fact("changedOperator", name, evidence) for name, evidence in sorted(changed.items())]
        facts += changes.edits_to_files_of(titled - changed.keys(), files, history)
        on_purpose = [touch for touch in touches if touch.owner.operator in touched]
        change.from_code = facts + _first_of_each_value(changes.targets_of(files, on_purpose, history))
        change.operator_edits = [OperatorEdit(name, touch.size) for name, touch in touched.items() if touch.size]


def _map_with_owners(outlines: dict[str, Outline], known: KnownNames, settings: CodeSettings) -> CodeOwnership:
    project = settings.repository.rpartition("/")[2]
    return CodeOwnership(ProjectMap(outlines, known, project, settings.corrections), known)


def _under(folder: str | None, files: list[FileEdits]) -> list[FileEdits]:
    """The edits with their paths in the project. A history may have been merged into a folder of vendored code."""
    if not folder:
        return files
    moved = [
        replace(file, old=file.old and f"{folder}/{file.old}", new=file.new and f"{folder}/{file.new}")
        for file in files
    ]
    return [file for file in moved if is_source(file.path)]


def _first_of_each_value(facts: Iterable[Fact]) -> list[Fact]:
    first: dict[object, Fact] = {}
    for fact in facts:
        first.setdefault((fact.field, fact.value), fact)
    return list(first.values())


def _check_corrections(settings: CodeSettings, history: ProjectHistory, folders_with_code: Iterable[str]) -> None:
    """Raise SourceError if the user's file names a folder or a name that the project has never had."""
    corrections = settings.corrections
    if not (corrections.ignore or corrections.join or corrections.backends):
        return
    folders = {ancestor for folder in folders_with_code for ancestor in folder_and_ancestors(folder)}
    names = history.candidate_names()
    for folder in (folder.strip("/") for folders in corrections.backends.values() for folder in folders):
        if folder not in folders:
            raise mistake(settings.repository, f'has no source file in the folder "{folder}"', folder, folders)
    for name in (*corrections.ignore, *corrections.join):
        if key(name) not in map(key, names):
            raise mistake(settings.repository, f'has no registry with the name "{name}"', name, names)
    for name in corrections.join.values():
        if key(name) not in map(key, names) and not settings.catalogue.get(name):
            raise mistake(settings.repository, f'has no operator "{name}"', name, names)
    found = history.today.found_backends
    for name, its_folders in corrections.backends.items():
        if not its_folders and name not in found:
            raise mistake(settings.repository, f'has no back end "{name}"', name, found)
