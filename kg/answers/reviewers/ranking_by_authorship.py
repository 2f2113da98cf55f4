"""Rank the people who could review a change where no reviews are known, by what they wrote."""

from collections import defaultdict

import numpy as np

from kg.answers.reviewers.ranking import PastChange, ReviewHistory, Signal, rank_by_signals
from kg.answers.reviewers.similarity import Terms

AUTHORSHIP_SIGNALS = {
    "owns the files": Signal(1.0, floor=0.05),
    "wrote similar changes": Signal(0.3),
    "writes much": Signal(0.7, floor=0.001),
}
_OWNERSHIP_HALF_WEIGHT_DAYS = 730
"""Days after which a change to a file counts for half."""


class AuthorHistory:
    """Ranks authors from a repository's changes. Nothing that is dated at or after `now` bears on an answer."""

    def __init__(self, changes: list[PastChange]) -> None:
        self._history = ReviewHistory(changes)
        self._by_file: dict[str, list[PastChange]] = defaultdict(list)
        for change in changes:
            for file in change.files:
                self._by_file[file].append(change)

    def rank(
        self, author: str, files: tuple[str, ...], terms: Terms, now: float, limit: int | None = 10
    ) -> dict[str, float]:
        """The best people for a change other than its author, each with their share of all the scores."""
        owned = self._ownership(files, now)
        similar, active = self._history.authorship(terms, now)
        people = sorted((owned.keys() | active.keys()) - {author, ""})
        evidence = {"owns the files": owned, "wrote similar changes": similar, "writes much": active}
        amounts = {
            name: np.array([by_person.get(who, 0) for who in people], float) for name, by_person in evidence.items()
        }
        return rank_by_signals(AUTHORSHIP_SIGNALS, people, amounts, limit)

    def _ownership(self, files: tuple[str, ...], now: float) -> dict[str, float]:
        """How much each person has worked on these files. Older changes, and changes to many files, count for less."""
        ownership: dict[str, float] = defaultdict(float)
        for file in files:
            for change in self._by_file.get(file, ()):
                if change.known < now:
                    recency = _OWNERSHIP_HALF_WEIGHT_DAYS / (_OWNERSHIP_HALF_WEIGHT_DAYS + now - change.known)
                    ownership[change.author] += recency / len(change.files) ** 0.25
        return ownership
