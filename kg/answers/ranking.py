"""Rank reviewers from what was known at one moment. `kg reviewers` and its backtest both use this, and only this."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

HALF_LIVES = {"path": 80.0, "author": 60.0, "any": 20.0}
"""Days after which a review counts half, as a sign of knowing a path, of reviewing an author, and of being around."""
WEIGHTS = {"path": 1.0, "author": 0.8, "any": 0.4}
PRIOR = 1.0
"""Reviews by nobody that each path and author starts with, so that a single review does not settle it."""
AWAY = 30.0
"""Days without a review after which a person's score is halved."""
FILES = 30
"""Of a larger change, an even sample of this many files is used."""

Topic = tuple[str, str]


class Change(NamedTuple):
    pull: str
    number: int
    opened: float | None
    """In days, like every time here."""
    author: str
    files: tuple[str, ...]
    reviews: dict[str, float]
    """Each reviewer's first review."""


class Suggestion(NamedTuple):
    who: str
    score: float
    topic: Topic
    """What speaks most for them."""


class Experience:
    """Who has reviewed what. Reviews must be added in the order of their times."""

    def __init__(self) -> None:
        self._counts: dict[Topic, dict[str, tuple[float, float]]] = defaultdict(dict)
        self.last: dict[str, float] = {}

    def add(self, change: Change, who: str, when: float) -> None:
        self.last[who] = when
        for topic in topics(change.author, change.files):
            count, then = self._counts[topic].get(who, (0.0, when))
            self._counts[topic][who] = count * 0.5 ** ((when - then) / HALF_LIVES[topic[0]]) + 1, when

    def rank(self, author: str, files: tuple[str, ...], now: float, limit: int = 10) -> list[Suggestion]:
        """A person's score is their share of the recent reviews of each topic, summed by the topics' weights."""
        scores: dict[str, float] = defaultdict(float)
        best: dict[str, tuple[float, Topic]] = {}
        for topic, weight in topics(author, files).items():
            half_life, known = HALF_LIVES[topic[0]], self._counts.get(topic, {})
            counts = {
                who: count * 0.5 ** ((now - then) / half_life) for who, (count, then) in known.items() if who != author
            }
            scale = weight / (sum(counts.values()) + PRIOR)
            for who, count in counts.items():
                scores[who] += count * scale
                best[who] = max(best.get(who, (0, topic)), (count * scale, topic))
        ranked = (
            Suggestion(who, score / (1 + (now - self.last[who]) / AWAY), best[who][1]) for who, score in scores.items()
        )
        return heapq.nsmallest(limit, ranked, key=lambda each: (-each.score, each.who))


def topics(author: str, files: tuple[str, ...]) -> dict[Topic, float]:
    """Each file and the folders above it, the author, and anything at all, with their weights."""
    weights: dict[Topic, float] = defaultdict(float, {("any", ""): WEIGHTS["any"]})
    if author:
        weights["author", author] = WEIGHTS["author"]
    sample = files[:: -(-len(files) // FILES) or 1]
    for file in sample:
        parts = file.split("/")
        share = 2 * WEIGHTS["path"] / (len(sample) * len(parts))
        for depth in range(1, len(parts) + 1):
            weights["path", "/".join(parts[:depth])] += share
    return weights


def reviews_in_order(changes: Iterable[Change]) -> list[tuple[float, str, Change]]:
    return sorted((when, who, change) for change in changes for who, when in change.reviews.items())


def replay(changes: list[Change]) -> Iterator[tuple[Change, list[str], list[str]]]:
    """Each reviewed change, with the ranking and the most active reviewers as they were when it was opened."""
    reviews, experience = reviews_in_order(changes), Experience()
    recent: Counter[str] = Counter()
    known = forgotten = 0
    for opened, change in sorted((change.opened, change) for change in changes if change.opened and change.reviews):
        while known < len(reviews) and reviews[known][0] < opened:
            when, who, reviewed = reviews[known]
            experience.add(reviewed, who, when)
            recent[who] += 1
            known += 1
        while forgotten < known and reviews[forgotten][0] < opened - 90:
            recent[reviews[forgotten][1]] -= 1
            forgotten += 1
        active = [who for who, count in recent.most_common(11) if count and who != change.author][:10]
        yield change, [each.who for each in experience.rank(change.author, change.files, opened)], active
