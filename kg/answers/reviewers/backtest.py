"""How well the reviewers of a repository's past pull requests would have been ranked."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

from extractors.errors import KgError
from kg.answers.parts.answer import Answer, check_limit
from kg.answers.parts.renames import Renames
from kg.answers.parts.scope import Scope, repositories_in
from kg.answers.reviewers.past_changes import day_of, fetch_changes, start_of
from kg.answers.reviewers.ranking import PastChange, ReviewHistory
from kg.answers.reviewers.similarity import terms_of
from kg.store.snapshot import Snapshot


@dataclass
class Backtest(Answer):
    predictions: list[dict[str, object]] = field(default_factory=list)
    """The repository, number and ranking of each pull request that was replayed."""

    def as_json(self) -> dict[str, object]:
        return {"scores": self.rows, "predictions": self.predictions}


class _Trial(NamedTuple):
    """A reviewed change, with two rankings as they were when it was opened."""

    change: PastChange
    ranking: list[str]
    most_active: list[str]


def replay_history(snapshot: Snapshot, scope: Scope, limit: int | None) -> Backtest:
    """Rank the reviewers of each past pull request as of its opening, and score that against who reviewed it.

    `since` narrows what is predicted, and not what was known. Only the first `limit` people of a ranking count.
    """
    rule = "Each reviewed pull request is ranked from what was known when it was opened."
    if limit is not None:
        check_limit(limit)
        rule += f" Each ranking is cut after place {limit}."
    answer = Backtest(["repository", "method", "pull requests", "mean reciprocal rank", "top 1"], rule=rule)
    since = scope.after.when if scope.after else scope.since
    first = start_of(str(since)) if since else -inf
    for repository in scope.repositories or repositories_in(snapshot):
        changes, queries = fetch_changes(snapshot, scope.within(repository)._replace(since=None, after=None))
        answer.queries += queries
        trials = list(_trials(changes, first, Renames(snapshot, repository), limit))
        name = snapshot.label(repository)
        if not trials:
            if scope.repositories:
                answer.notes.append(f"{name} has no reviewed pull request with a day of opening to replay.")
            continue
        for trial in trials:
            ranking = list(map(snapshot.label, trial.ranking))
            answer.predictions.append({"repository": name, "number": trial.change.number, "ranking": ranking})
        methods = {
            "kg reviewers": [reciprocal_rank(trial.change, trial.ranking) for trial in trials],
            "most active in 90 days": [reciprocal_rank(trial.change, trial.most_active) for trial in trials],
        }
        for method, ranks in methods.items():
            mean, top = sum(ranks) / len(ranks), ranks.count(1) / len(ranks)
            answer.cells.append([name, method, len(ranks), round(mean, 3), round(top, 3)])
    if not answer.cells:
        raise KgError("A backtest needs pull requests with a day of opening and reviews. Git holds neither.")
    answer.basis = len(answer.predictions)
    return answer


def _trials(changes: list[PastChange], first: float, renames: Renames, limit: int | None) -> Iterator[_Trial]:
    """A trial for each reviewed pull request that was opened at the time `first` or later."""
    history = ReviewHistory(changes)
    reviews = sorted((when, who) for change in changes for who, when in change.reviews.items())
    times, reviewers = [when for when, _ in reviews], [who for _, who in reviews]
    for change in sorted(changes, key=lambda change: (change.opened or 0, change.number)):
        now = change.opened
        if not change.reviews or now is None or now < first:
            continue
        recent = Counter(reviewers[bisect_left(times, now - 90) : bisect_left(times, now)])
        del recent[change.author]
        most_active = [who for who, _ in recent.most_common(limit)]
        files = renames.with_former_names(change.files, before=day_of(now).isoformat())
        terms = change.terms if files == change.files else terms_of(change.title, files)
        yield _Trial(change, list(history.rank(change.author, terms, now, limit=limit)), most_active)


def reciprocal_rank(change: PastChange, ranking: list[str]) -> float:
    """1 if the first in the ranking really reviewed the change, 1/2 if the second did, and so on. 0 if none did."""
    return next((1 / rank for rank, who in enumerate(ranking, 1) if who in change.reviews), 0)
