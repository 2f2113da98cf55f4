"""Rank reviewers from what was known at one moment. `kg reviewers` and its backtest both use this, and only this."""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from kg.answers.reviewers.similarity import Floats, Likeness, Terms

REMEMBERED_PULLS = 2000
"""How many of the latest pull requests count. More add little to the accuracy, and take long to fetch."""
SETTLED = 10
"""Reviews of unlike changes that each person starts with, so that one review does not make a specialist."""


class Signal(NamedTuple):
    """A score is the product of (share + floor) ** weight, over a person's shares of all the signals."""

    weight: float
    floor: float = 0.01
    """Keeps a person in the running who has nothing of this signal."""
    prior: float = 0.05
    """What nobody holds. It keeps faint evidence from becoming a large share."""


REVIEW_SIGNALS = {
    "reviewed the like": Signal(0.5),
    "specialises in the like": Signal(0.5),
    "wrote the like": Signal(0.2),
    "reviewed the author": Signal(0.3, floor=0.02, prior=5),
    "reviewed just now": Signal(0.3),
    "wrote just now": Signal(0.1),
}


class PastChange(NamedTuple):
    number: int
    opened: float | None
    """In days, like every time here."""
    known: float
    """By when it surely existed."""
    author: str
    terms: Terms
    reviews: dict[str, float]
    """Each reviewer's first review."""
    title: str = ""
    files: tuple[str, ...] = ()

    def as_of(self, now: float) -> "PastChange":
        return self._replace(reviews={who: when for who, when in self.reviews.items() if when < now})


class ReviewHistory:
    """A repository's changes. Nothing that is dated at or after `now` bears on an answer."""

    def __init__(self, changes: list[PastChange]) -> None:
        changes = sorted(changes, key=lambda change: (change.known, change.number))
        self._likeness = Likeness([change.terms for change in changes])
        self._people = sorted({who for change in changes for who in (change.author, *change.reviews)})
        self._index = {who: index for index, who in enumerate(self._people)}
        self._known = np.array([change.known for change in changes])
        self._authors = np.array([self._index[change.author] for change in changes], np.intp)
        self._reviews = np.array(
            [
                (position, self._index[who], when)
                for position, change in enumerate(changes)
                for who, when in change.reviews.items()
            ],
            [("change", np.intp), ("who", np.intp), ("when", np.float64)],
        )

    def rank(self, author: str, terms: Terms, now: float, limit: int | None = 10) -> dict[str, float]:
        """The best of those who had reviewed by then, each with their share of all the scores."""
        people, evidence = self._evidence(author, terms, now)
        return best_by(REVIEW_SIGNALS, people, evidence, limit)

    def authorship(self, terms: Terms, now: float) -> tuple[dict[str, float], dict[str, float]]:
        """How much each person has written of the like, and how much of anything lately."""
        past = self._remembered(now)
        authors, age = self._authors[past], now - self._known[past]
        alike = np.bincount(authors, self._likeness.to(terms, past) ** 2 * _fade(age, 365))
        active = np.bincount(authors, _fade(age, 90))
        writers = np.flatnonzero(active)
        return {self._people[at]: alike[at] for at in writers}, {self._people[at]: active[at] for at in writers}

    def _remembered(self, now: float) -> slice:
        end = bisect_left(self._known, now)
        return slice(max(0, end - REMEMBERED_PULLS), end)

    def _evidence(self, author: str, terms: Terms, now: float) -> tuple[list[str], dict[str, Floats]]:
        """The candidates, and how much each has of each signal."""
        past, own = self._remembered(now), self._index.get(author, -1) if author else -1
        alike, authors, age = self._likeness.to(terms, past), self._authors[past], now - self._known[past]
        reviews = self._reviews[slice(*np.searchsorted(self._reviews["change"], [past.start, past.stop]))]
        reviews = reviews[reviews["when"] < now]
        change, reviewers, review_age = reviews["change"] - past.start, reviews["who"], now - reviews["when"]
        # Being one of six reviewers says less than being the only one.
        credit = 1 / np.bincount(change)[change]
        candidates = np.flatnonzero(np.bincount(reviewers[reviewers != own]))

        def by_reviewer(amounts: Floats | None = None) -> Floats:
            return np.bincount(reviewers, amounts, len(self._people))[candidates].astype(float)

        def by_author(amounts: Floats) -> Floats:
            return np.bincount(authors, amounts, len(self._people))[candidates].astype(float)

        # Squaring lets one close match outweigh many changes that share only a top folder.
        return [self._people[index] for index in candidates], {
            "reviewed the like": by_reviewer(alike[change] ** 2 * credit * _fade(review_age, 30)),
            "specialises in the like": by_reviewer(alike[change]) / (by_reviewer() + SETTLED),
            "wrote the like": by_author((alike * _fade(age, 30)) ** 2),
            "reviewed the author": by_reviewer((authors[change] == own) * _fade(review_age, 60)),
            "reviewed just now": by_reviewer(credit * _fade(review_age, 3) ** 2),
            "wrote just now": by_author(_fade(age, 1) ** 2),
        }


def best_by(
    signals: dict[str, Signal], people: list[str], evidence: dict[str, Floats], limit: int | None
) -> dict[str, float]:
    scores = np.ones(len(people))
    for name, (weight, floor, prior) in signals.items():
        scores *= (evidence[name] / (evidence[name].sum() + prior) + floor) ** weight
    scores /= scores.sum()
    return {people[index]: float(scores[index]) for index in np.argsort(-scores, kind="stable")[:limit]}


def _fade(age: Floats, days: float) -> Floats:
    """A half after that many days. Unlike a half-life it has a long tail, which a seldom changed file needs."""
    return days / (days + age)
