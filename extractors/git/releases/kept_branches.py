"""What an update needs to know of the releases' branches: whether one of them may carry a new change."""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec import Struct

from extractors.git.changes import Change
from extractors.git.code_reader import CodeReader
from extractors.git.line_edits import LineEdit, added_lines, net_edits
from extractors.git.main_line import MainLine
from extractors.git.releases.branches import Clue, Mentions, title_clue
from extractors.git.releases.overlap import (
    FEWEST_UNNAMED_EDITS,
    SHARE_IF_NAMED,
    SHARE_IF_UNNAMED,
    file_names,
    has_most_files,
)
from extractors.memory import Memory, digest_of


class BranchEdits(Struct, array_like=True):
    file_names: set[str]
    made: set[LineEdit]
    overwritten: set[LineEdit]
    """The lines that its backports remove."""


class _Pair(NamedTuple):
    """A change and a branch that are worth comparing."""

    change: Change
    branch: BranchEdits
    is_named: bool


class KeptBranches:
    def __init__(self, memory: Memory) -> None:
        self._clues = memory.state("clues in release branches", set[bytes])
        self._periods = memory.state("periods of release branches", dict[str, tuple[int, int]])
        self._edits = memory.table("edits of release branches", BranchEdits)

    def note_clues(self, clues: Iterable[Clue]) -> None:
        """Keep all by which the branches' messages may name a change."""
        self._clues.update(map(digest_of, clues))

    def add(self, tip: str, period: tuple[int, int], edits: BranchEdits) -> None:
        """A change that no message names has to land within the period to be compared."""
        self._periods[tip], self._edits[tip] = period, edits

    def may_carry_a_new_change(self, line: MainLine, reader: CodeReader) -> bool:
        """Whether a branch may carry a change that is new, or gone. It errs towards yes."""
        changes = [change for change in line.changes if change.landing.hash in line.commits] + line.old_superseded
        if not self._clues.isdisjoint(map(digest_of, Mentions(line, changes).exact_clues)):
            return True
        pairs = self._named_pairs(changes) + self._unnamed_pairs(changes, reader)
        edits = reader.line_edits(commit for pair in pairs for commit in pair.change.diffed)
        return any(_may_carry(pair, net_edits(edits[each.hash] for each in pair.change.diffed)) for pair in pairs)

    def _named_pairs(self, changes: list[Change]) -> list[_Pair]:
        named = [change for change in changes if digest_of(title_clue(change)) in self._clues]
        return [_Pair(change, self._edits[tip], is_named=True) for change in named for tip in self._periods]

    def _unnamed_pairs(self, changes: list[Change], reader: CodeReader) -> list[_Pair]:
        pairs = [
            _Pair(change, self._edits[tip], is_named=False)
            for tip, (start, end) in self._periods.items()
            for change in changes
            if start <= change.landing.time <= end
        ]
        names = file_names(reader, (commit for pair in pairs for commit in pair.change.diffed))
        return [pair for pair in pairs if has_most_files(pair.change, pair.branch.file_names, names)]


def _may_carry(pair: _Pair, edits: set[LineEdit]) -> bool:
    """It is true whenever the whole comparison could take a change with these edits, whichever others it takes."""
    carried = edits & pair.branch.made
    wanted = carried | (edits - pair.branch.overwritten)
    added = added_lines(wanted)
    share = max((len(carried & each) / len(each) for each in (wanted, added) if each), default=0)
    if pair.is_named:
        return share >= SHARE_IF_NAMED
    return share >= SHARE_IF_UNNAMED and len(carried) >= FEWEST_UNNAMED_EDITS
