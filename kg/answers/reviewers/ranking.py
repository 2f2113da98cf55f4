"""Rank reviewers by their reviews, from what was known at one moment."""

from bisect import bisect_left
from math import inf
from typing import NamedTuple

import numpy as np

from kg.answers.reviewers.similarity import Floats, TermMatrix, Terms

REMEMBERED_PULLS = 2000
"""How many of the latest pull requests count. More add little to the accuracy, and take long to fetch."""
_PRIOR_REVIEWS = 10
"""Each person starts with this many reviews of unrelated changes, so that one review does not make a specialist."""


class Signal(NamedTuple):
    """How much one kind of evidence counts.

    A person's score is the product of (share + floor) ** weight over all the signals, where the share is their part of
    everybody's evidence of that kind.
    """

    weight: float
    floor: float = 0.01
    """Keeps a person in the running who has nothing of this signal."""
    prior: float = 0.05
    """Evidence that is added to the total and belongs to nobody, so that faint evidence is not a large share."""


REVIEW_SIGNALS = {
    "reviewed similar changes": Signal(0.5),
    "specialises in similar changes": Signal(0.5),
    "wrote similar changes": Signal(0.2),
    "reviewed the author": Signal(0.3, floor=0.02, prior=5),
    "reviewed just now": Signal(0.3),
    "wrote just now": Signal(0.1),
}


class PastChange(NamedTuple):
    """A pull request or a commit, as the ranking sees it. All times are in days since 1970."""

    number: int
    """0 for a commit."""
    opened: float | None
    known: float
    """The time by which it surely existed."""
    author: str
    terms: Terms
    reviews: dict[str, float]
    """The time of each reviewer's first review."""
    title: str = ""
    files: tuple[str, ...] = ()
    landed: float | None = None
    reviews_listed: bool = False
    """Whether a source lists all its reviews, even if there are none."""

    def as_of(self, now: float) -> "PastChange":
        """A copy with only the reviews that came before `now`."""
        return self._replace(reviews={who: when for who, when in self.reviews.items() if when < now})


class ReviewHistory:
    """Ranks reviewers from a repository's changes. Nothing that is dated at or after `now` bears on an answer."""

    def __init__(self, changes: list[PastChange]) -> None:
        changes = sorted(changes, key=lambda change: (change.known, change.number))
        self._matrix = TermMatrix([change.terms for change in changes])
        self._people = sorted({who for change in changes for who in (change.author, *change.reviews)})
        self._index = {who: index for index, who in enumerate(self._people)}
        self._known = np.array([change.known for change in changes])
        self._authors = np.array([self._index[change.author] for change in changes], np.intp)
        self._is_pull = np.array([change.number > 0 for change in changes], bool)
        self._listed = np.array([change.reviews_listed for change in changes], bool)
        self._first_review = np.array([min(change.reviews.values(), default=inf) for change in changes])
        self._reviews = np.array(
            [
                (position, self._index[who], when)
                for position, change in enumerate(changes)
                for who, when in change.reviews.items()
            ],
            [("change", np.intp), ("who", np.intp), ("when", np.float64)],
        )

    def rank(self, author: str, terms: Terms, now: float, limit: int | None = 10) -> dict[str, float]:
        """The best reviewers for a change, each with their share of all the scores.

        Only people who had reviewed before `now` are candidates.
        """
        people, evidence = self._evidence(author, terms, now)
        return rank_by_signals(REVIEW_SIGNALS, people, evidence, limit)

    def authorship(self, terms: Terms, now: float) -> dict[str, dict[str, float]]:
        """How much each author has of the signals that need no reviews and no older changes."""
        past = self._remembered(now)
        authors = self._authors[past]
        age = now - self._known[past]
        # A maintainer is there week after week, whereas a visitor may send twenty changes in one.
        weeks = (age // 7).astype(np.intp)
        _, one_a_week = np.unique(weeks * len(self._people) + authors, return_index=True)
        evidence = {
            "wrote similar changes": np.bincount(
                authors, self._matrix.similarity_to(terms, past) ** 2 * _fade(age, 365)
            ),
            "writes every week": np.bincount(authors[one_a_week], _fade(age[one_a_week], 180)),
            "wrote lately": np.bincount(authors, _fade(age, 14) ** 2),
        }
        writers = np.unique(authors)
        names = [self._people[index] for index in writers]
        return {name: dict(zip(names, amounts[writers].tolist(), strict=True)) for name, amounts in evidence.items()}

    def share_reviewed(self, now: float) -> float:
        """The share of the remembered pull requests that had a review before `now`."""
        past = self._remembered(now)
        return float((self._first_review[past] < now).sum() / max(1, self._is_pull[past].sum()))

    def share_with_known_reviews(self, now: float) -> float:
        """The share of the remembered pull requests whose reviews are known. The latest weigh the most."""
        past = self._remembered(now)
        weights = self._is_pull[past] * _fade(now - self._known[past], 30) ** 2
        known = self._listed[past] | (self._first_review[past] < now)
        return float(weights[known].sum() / weights.sum()) if weights.any() else 0

    def _remembered(self, now: float) -> slice:
        """The positions of the latest changes that were known before `now`."""
        end = bisect_left(self._known, now)
        return slice(max(0, end - REMEMBERED_PULLS), end)

    def _evidence(self, author: str, terms: Terms, now: float) -> tuple[list[str], dict[str, Floats]]:
        """The candidates, and how much each has of each signal."""
        past = self._remembered(now)
        author_index = self._index.get(author, -1) if author else -1

        # These arrays have an entry for each remembered change.
        similarity = self._matrix.similarity_to(terms, past)
        authors = self._authors[past]
        age = now - self._known[past]

        # These have an entry for each review of those changes. `change` is the position in the arrays above.
        first, end = np.searchsorted(self._reviews["change"], [past.start, past.stop])
        reviews = self._reviews[first:end]
        reviews = reviews[reviews["when"] < now]
        change = reviews["change"] - past.start
        reviewers = reviews["who"]
        review_age = now - reviews["when"]
        # Being one of six reviewers says less than being the only one.
        credit = 1 / np.bincount(change)[change]

        candidates = np.flatnonzero(np.bincount(reviewers[reviewers != author_index]))

        def by_reviewer(amounts: Floats | None = None) -> Floats:
            return np.bincount(reviewers, amounts, len(self._people))[candidates].astype(float)

        def by_author(amounts: Floats) -> Floats:
            return np.bincount(authors, amounts, len(self._people))[candidates].astype(float)

        # Squaring lets one close match outweigh many changes that share only a top folder.
        evidence = {
            "reviewed similar changes": by_reviewer(similarity[change] ** 2 * credit * _fade(review_age, 30)),
            "specialises in similar changes": by_reviewer(similarity[change]) / (by_reviewer() + _PRIOR_REVIEWS),
            "wrote similar changes": by_author((similarity * _fade(age, 30)) ** 2),
            "reviewed the author": by_reviewer((authors[change] == author_index) * _fade(review_age, 60)),
            "reviewed just now": by_reviewer(credit * _fade(review_age, 3) ** 2),
            "wrote just now": by_author(_fade(age, 1) ** 2),
        }
        return [self._people[index] for index in candidates], evidence


def rank_by_signals(
    signals: dict[str, Signal], people: list[str], evidence: dict[str, Floats], limit: int | None
) -> dict[str, float]:
    """The `limit` people with the highest scores, the best first, each with their share of all the scores."""
    scores = np.ones(len(people))
    for name, (weight, floor, prior) in signals.items():
        shares = evidence[name] / (evidence[name].sum() + prior)
        scores *= (shares + floor) ** weight
    scores /= scores.sum()
    best_first = np.argsort(-scores, kind="stable")
    return {people[index]: float(scores[index]) for index in best_first[:limit]}


def _fade(age: Floats, days: float) -> Floats:
    """A weight that falls with age, from 1 to a half after `days`.

    Unlike a half-life it has a long tail, which a seldom changed file needs.
    """
    return days / (days + age)
