"""Match a project's diffs against its maps."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from typing import NamedTuple

from extractors.code.history.edits import FileEdits
from extractors.code.history.files import FileOwnership, FileTable
from extractors.code.history.lifetimes import CommitTouches, Lifetimes
from extractors.code.history.maps import TodayAndPast, Trees
from extractors.code.history.paths import CommitEdits, FileMoves
from extractors.code.history.touches import Touch, touches_in
from extractors.code.map.names import KnownNames, update_words
from extractors.code.map.owners import CodeOwnership
from extractors.code.map.scorer import is_own_code
from extractors.corrections import Corrections
from extractors.memory import Memory
from extractors.operators.catalogue import key
from extractors.operators.equivalents import close_matches

_FEWEST_IN_A_LIST = 10

EditReader = Callable[[Iterable[str]], Mapping[str, CommitEdits]]
"""Gives the edits of some commits, by their hashes."""


class ChangedFile(NamedTuple):
    """What one commit did to one file."""

    commit: str
    edits: FileEdits
    ownership: FileOwnership


class ProjectHistory:
    def __init__(
        self,
        today: CodeOwnership,
        new: Mapping[str, CommitEdits],
        read_edits: EditReader,
        trees: Trees,
        known: KnownNames,
        corrections: Corrections,
        memory: Memory,
    ) -> None:
        self.today, self._read_edits = today.project_map, read_edits
        self._moves = FileMoves(memory)
        moved = self._moves.add(new)
        self._maps = TodayAndPast(today, self._moves.deletions(self.today.outlines), trees, known, corrections)
        self._file_table = files = FileTable(self._maps, memory)
        words = update_words(memory.state("words of the map", set[tuple[str, bytes]]), self._maps.today.meanings())
        self.outdated_commits = files.commits_of([*moved, *files.ask_again(words)])
        """The old commits of whose diffs something else may be true now."""

        self.files: dict[str, list[ChangedFile]] = {}
        self.touches: dict[str, list[Touch]] = {}
        """Both have the new commits, and the old ones that have been matched again."""
        self.lifetimes = Lifetimes(lambda path: files[path].parts, memory)
        redated = self.lifetimes.update(self._match({**read_edits(self.outdated_commits), **new}))
        # `has_had_code_of` goes by that date where the map says no.
        asked = [path for operator, path in redated if files[path].answers.has_code_of.get(operator) is False]
        self.outdated_commits |= files.commits_of(asked)

    def match_old(self, commits: Iterable[str]) -> None:
        """Add old commits to `files` and `touches`."""
        self._match(self._read_edits(commit for commit in commits if commit not in self.files))

    def _match(self, commits: Mapping[str, CommitEdits]) -> dict[str, CommitTouches]:
        for commit, (order, its_edits) in commits.items():
            self.files[commit], self.touches[commit] = [], []
            for edits in its_edits:
                ownership = self._file_table[self._moves.last_path(edits, order)]
                self._file_table.note_commit(ownership.path, commit)
                self.files[commit].append(ChangedFile(commit, edits, ownership))
                self.touches[commit] += touches_in(edits, commit, ownership)
        return {commit: CommitTouches(order, self.touches[commit]) for commit, (order, _) in commits.items()}

    def keep(self) -> None:
        """Put the map's answers into the memory, once all questions have been asked."""
        self._file_table.keep()

    def ownership_of(self, last_path: str) -> FileOwnership:
        return self._file_table[last_path]

    def has_had_code_of(self, operator: str, file: FileOwnership) -> bool:
        return file.has_code_of(operator) or file.path in self.lifetimes.of(operator).since

    def candidate_names(self) -> set[str]:
        """Every name that a registry has or had, whether or not it is taken for an operator."""
        former = self.operators - self.today.operators
        past = self._maps.past.project_map
        return {*self.today.inventory.candidates.entries, *past.inventory.candidates.entries, *former}

    @cached_property
    def _first_code(self) -> dict[str, Touch]:
        return {name: each.added for name, each in sorted(self.lifetimes.by_operator.items()) if each.added}

    @cached_property
    def operators(self) -> set[str]:
        """Those that the project has, or once had."""
        return self.today.operators | self._first_code.keys()

    @cached_property
    def added(self) -> dict[str, Touch]:
        """The commit that brought each operator's first code, for those that are there or are known to have gone."""
        known = self.today.operators | self.removed.keys()
        return {name: touch for name, touch in self._first_code.items() if name in known}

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
            for name in self._first_code
            if (touch := self.lifetimes.of(name).last_removal)
            and named_today.isdisjoint(map(key, [name, *close_matches(name)]))
        }

    def _words_beside_todays_lists(self) -> set[str]:
        names_in = defaultdict(set)
        for name, entries in self.today.inventory.entries.items():
            for entry in entries:
                if not entry.key.shape.is_a_name and is_own_code(entry):
                    names_in[entry.path].add(name)
        lists = [path for path, names in names_in.items() if len(names) >= _FEWEST_IN_A_LIST]
        return {word for path in lists for word in self.today.outlines[path].words.split()}
