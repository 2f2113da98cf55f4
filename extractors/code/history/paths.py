"""Follow each file of a history through its renames, to today or to its deletion."""

from bisect import bisect_right, insort
from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from msgspec import Struct

from extractors.code.history.edits import FileEdits
from extractors.memory import Memory

CommitOrder = tuple[int, int]
"""A commit's time, and its position on the main line. The oldest sorts first."""


class CommitEdits(NamedTuple):
    order: CommitOrder
    files: list[FileEdits]


class Move(Struct, array_like=True, gc=False):
    """A renaming or a deletion."""

    order: CommitOrder
    commit: str
    file: FileEdits
    """Only that of a deletion has its edits."""


class FileMoves:
    def __init__(self, memory: Memory) -> None:
        self._moves = memory.state("moves", list[Move])
        self._from: dict[str, list[Move]] = defaultdict(list)
        for move in sorted(self._moves, key=_order_of):
            self._from[move.file.old or ""].append(move)

    def add(self, commits: Mapping[str, CommitEdits]) -> set[str]:
        """Add the moves of new commits. Returns what the moved files had for their last paths so far."""
        moves = [
            Move(order, commit, FileEdits(file.old, file.new) if file.new else file)
            for commit, (order, files) in commits.items()
            for file in files
            if file.old and file.old != file.new
        ]
        outdated = {self._followed(move.file.old or "", move.order) for move in moves}
        self._moves += moves
        for move in moves:
            insort(self._from[move.file.old or ""], move, key=_order_of)
        return outdated

    def last_path(self, file: FileEdits, order: CommitOrder) -> str:
        """What a file that some commit changed was called in the end."""
        return self._followed(file.new, order) if file.new else file.path

    def _followed(self, path: str, order: CommitOrder) -> str:
        while moves := self._from.get(path):
            following = bisect_right(moves, order, key=_order_of)
            if following == len(moves) or not moves[following].file.new:
                break
            path, order = moves[following].file.path, moves[following].order
        return path

    def deletions(self, today: Collection[str]) -> dict[str, Move]:
        """The last deletion of each file that is gone, by its path, the latest first."""
        deletions: dict[str, Move] = {}
        for move in sorted(self._moves, key=_order_of, reverse=True):
            if not move.file.new and move.file.path not in today:
                deletions.setdefault(move.file.path, move)
        return deletions


def _order_of(move: Move) -> CommitOrder:
    return move.order
