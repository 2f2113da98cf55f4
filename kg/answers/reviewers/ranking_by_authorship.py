"""Rank the people who could review a change where no reviews are known, by what they wrote."""

from collections import defaultdict

import numpy as np

from kg.answers.reviewers.ranking import PastChange, ReviewHistory, Signal, best_by
from kg.answers.reviewers.similarity import Terms

AUTHORSHIP_SIGNALS = {
    "owns the files": Signal(1.0, floor=0.05),
    "wrote the like": Signal(0.3),
    "writes much": Signal(0.7, floor=0.001),
}
OWNED_FOR = 730
"""Days after which a change to a file counts for half."""


class Authors:
    """A repository's changes. Nothing that is dated at or after `now` bears on an answer."""

    def __init__(self, changes: list[PastChange]) -> None:
        self._history = ReviewHistory(changes)
        self._by_file: dict[str, list[PastChange]] = defaultdict(list)
        for change in changes:
            for file in change.files:
                self._by_file[file].append(change)

    def rank(
        self, author: str, files: tuple[str, ...], terms: Terms, now: float, limit: int | None = 10
    ) -> dict[str, float]:
        owned = self._shares(files, now)
        alike, active = self._history.authorship(terms, now)
        people = sorted((owned.keys() | active.keys()) - {author, ""})
        evidence = {"owns the files": owned, "wrote the like": alike, "writes much": active}
        amounts = {
            name: np.array([by_person.get(who, 0) for who in people], float) for name, by_person in evidence.items()
        }
        return best_by(AUTHORSHIP_SIGNALS, people, amounts, limit)

    def _shares(self, files: tuple[str, ...], now: float) -> dict[str, float]:
        """Each person's part in the files. One of a change's many files says less about them than its only one."""
        shares: dict[str, float] = defaultdict(float)
        for file in files:
            for change in self._by_file.get(file, ()):
                if change.known < now:
                    shares[change.author] += OWNED_FOR / (OWNED_FOR + now - change.known) / len(change.files) ** 0.25
        return shares
