"""The one ranking that `kg reviewers` shows and its backtest measures: reviews, authorship, and who is still there."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Container
from datetime import timedelta
from functools import lru_cache
from math import floor
from typing import NamedTuple

from kg.answers.parts.quiet import Attendance, PeopleWho, ProjectRhythm
from kg.answers.parts.whom_to_ask import ranked_down
from kg.answers.reviewers.past_changes import day_of
from kg.answers.reviewers.ranking import PastChange, ReviewHistory
from kg.answers.reviewers.ranking_by_authorship import AuthorHistory
from kg.answers.reviewers.similarity import Terms

_MIN_SHARE_REVIEWED = 0.01
"""Fewer reviews than this are stray ones, such as a trailer that was copied from another project."""
_LEAST_REVIEW_WEIGHT = 0.5
"""Even a few known reviews say as much as all the authorship."""
_QUIET_REVIEWER_WEIGHT, _QUIET_AUTHOR_WEIGHT = 0.5, 0.1
"""What a quiet person's score is multiplied by. Reviews fade in weeks anyway, but authorship lasts for years."""


class ReviewWanted(NamedTuple):
    """A change that needs a reviewer at the time `now`, which is in days since 1970."""

    author: str
    files: tuple[str, ...]
    terms: Terms
    now: float


def review_weight(reviews: ReviewHistory, now: float) -> float:
    """How much of a score comes from reviews, from 0 to 1. The rest comes from authorship.

    A clone may name the reviewers of a few pull requests, who are then not all the people who review.
    """
    if reviews.share_reviewed(now) < _MIN_SHARE_REVIEWED:
        return 0
    return min(1, _LEAST_REVIEW_WEIGHT + reviews.share_with_known_reviews(now))


def rank_people(
    reviews: ReviewHistory, authors: AuthorHistory, wanted: ReviewWanted, quiet: Container[str]
) -> dict[str, float]:
    """All the candidates, the best first, with scores that add up to 1."""
    author, files, terms, now = wanted
    weight = review_weight(reviews, now)
    scores: dict[str, float] = defaultdict(float)
    if weight > 0:
        for who, score in reviews.rank(author, terms, now, limit=None).items():
            scores[who] += weight * score
    if weight < 1:
        for who, score in authors.rank(author, files, terms, now, limit=None).items():
            scores[who] += (1 - weight) * score
    lowered = ranked_down(scores, quiet, weight * _QUIET_REVIEWER_WEIGHT + (1 - weight) * _QUIET_AUTHOR_WEIGHT)
    total = sum(lowered.values())
    return {who: score / total for who, score in lowered.items()}


def written_by_people(changes: list[PastChange], bots: Collection[str]) -> list[PastChange]:
    """The changes for an `AuthorHistory`: none by a bot or an unknown author, and without their reviews."""
    return [change._replace(reviews={}) for change in changes if change.author and change.author not in bots]


class PastAttendance:
    """Who was around at a moment. The rhythm knows whole days, so the changes tell who came back on that very day."""

    def __init__(self, rhythm: ProjectRhythm, changes: list[PastChange]) -> None:
        self._at_end_of = lru_cache(maxsize=1)(rhythm.attendance)  # A backtest asks about one day after another.
        written = [(change.known, change.author) for change in changes]
        self._work = sorted(written + [(when, who) for change in changes for who, when in change.reviews.items()])

    def before(self, now: float) -> Attendance:
        yesterday = self._at_end_of(day_of(now) - timedelta(1))
        first, end = bisect_left(self._work, (floor(now),)), bisect_left(self._work, (now,))
        today = {who for _, who in self._work[first:end]}
        quiet = PeopleWho(lambda who: who not in today and who in yesterday.quiet)
        return yesterday._replace(active=yesterday.active | today, quiet=quiet)
