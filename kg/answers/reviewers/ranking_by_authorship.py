"""Rank the people who could review a change where no reviews are known, by what they wrote."""

from bisect import bisect_left
from collections import defaultdict

import numpy as np

from kg.answers.reviewers.ranking import PastChange, ReviewHistory, Signal, rank_by_signals
from kg.answers.reviewers.similarity import Terms, folders_above

AUTHORSHIP_SIGNALS = {
    "owns the files": Signal(1.0, floor=0.05),
    "wrote similar changes": Signal(0.3),
    "writes every week": Signal(0.5, floor=0.001),
    "wrote lately": Signal(0.3, prior=5),
}
_OWNERSHIP_HALF_WEIGHT_DAYS = 730
"""Days after which a change to a file counts for half."""
_FOLDER_CHANGES, _FOLDER_WEIGHT = 100, 0.1
"""A new file has no authors, so this many of the latest changes in its folder stand in, each with this weight."""


class AuthorHistory:
    """Ranks authors from a repository's changes. Nothing that is dated at or after `now` bears on an answer."""

    def __init__(self, changes: list[PastChange]) -> None:
        self._history = ReviewHistory(changes)
        self._by_file: dict[str, list[PastChange]] = defaultdict(list)
        self._by_folder: dict[str, list[PastChange]] = defaultdict(list)
        for change in sorted(changes, key=lambda change: (change.known, change.number)):
            for file in change.files:
                self._by_file[file].append(change)
            for folder in {folder for file in change.files for folder in folders_above(file)}:
                self._by_folder[folder].append(change)

    def rank(
        self, author: str, files: tuple[str, ...], terms: Terms, now: float, limit: int | None = 10
    ) -> dict[str, float]:
        """The best people for a change other than its author, each with their share of all the scores."""
        evidence = self._history.authorship(terms, now) | {"owns the files": self._ownership(files, now)}
        people = sorted({who for by_person in evidence.values() for who in by_person} - {author, ""})
        amounts = {
            name: np.array([by_person.get(who, 0) for who in people], float) for name, by_person in evidence.items()
        }
        return rank_by_signals(AUTHORSHIP_SIGNALS, people, amounts, limit)

    def changes_to(self, file: str, now: float) -> list[PastChange]:
        """The changes to a file that were known before `now`, oldest first."""
        return _before(self._by_file.get(file, []), now)

    def _ownership(self, files: tuple[str, ...], now: float) -> dict[str, float]:
        """How much each person has worked on these files. Older changes, and changes to many files, count for less."""
        ownership: dict[str, float] = defaultdict(float)

        def credit(changes: list[PastChange], weight: float) -> None:
            for change in changes:
                recency = _OWNERSHIP_HALF_WEIGHT_DAYS / (_OWNERSHIP_HALF_WEIGHT_DAYS + now - change.known)
                ownership[change.author] += weight * recency / len(change.files) ** 0.25

        folders = set()
        for file in files:
            if changes := self.changes_to(file, now):
                credit(changes, 1)
            elif folder := self._nearest_folder(file, now):
                folders.add(folder)
        for folder in sorted(folders):
            credit(_before(self._by_folder[folder], now)[-_FOLDER_CHANGES:], _FOLDER_WEIGHT)
        return ownership

    def _nearest_folder(self, path: str, now: float) -> str | None:
        """The path itself if it is a folder with changes before `now`, or else the nearest such folder above it."""
        for folder in (path, *folders_above(path)):
            if folder in self._by_folder and self._by_folder[folder][0].known < now:
                return folder
        return None


def _before(changes: list[PastChange], now: float) -> list[PastChange]:
    return changes[: bisect_left(changes, now, key=lambda change: change.known)]
