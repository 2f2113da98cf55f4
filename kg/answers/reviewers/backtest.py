"""How well the reviewers of a repository's past pull requests would have been ranked."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from math import inf
from typing import NamedTuple

from extractors.errors import KgError
from kg.answers.parts.answer import Answer, check_limit
from kg.answers.parts.quiet import ProjectRhythm, rhythm_of
from kg.answers.parts.renames import Renames
from kg.answers.parts.scope import Scope, repositories_in
from kg.answers.reviewers.combined_ranking import PastAttendance, ReviewWanted, rank_people, written_by_people
from kg.answers.reviewers.past_changes import day_of, fetch_changes, start_of
from kg.answers.reviewers.ranking import PastChange, ReviewHistory
from kg.answers.reviewers.ranking_by_authorship import AuthorHistory
from kg.answers.reviewers.similarity import terms_of
from kg.store.snapshot import Snapshot
from kg.words import counted

OURS, MOST_ACTIVE, SAME_FILES = "kg reviewers", "most active in 90 days", "recent authors of the same files"
_MOST_ACTIVE_DAYS = 90
_SAME_FILES_DAYS = 365


@dataclass
class Backtest(Answer):
    predictions: list[dict[str, object]] = field(default_factory=list)
    """The repository, number and ranking of each pull request that was replayed."""

    def as_json(self) -> dict[str, object]:
        return {"scores": self.rows, "predictions": self.predictions, "rule": self.rule, "notes": self.notes}


class Trial(NamedTuple):
    """A reviewed pull request, with the ranking that each method would have given."""

    change: PastChange
    rankings: dict[str, list[str]]


class Replay:
    """Ranks people for past pull requests of one repository. `known` has the changes that the methods may see."""

    def __init__(self, snapshot: Snapshot, repository: str, known: list[PastChange], rhythm: ProjectRhythm) -> None:
        self._renames = Renames(snapshot, repository)
        self._reviews = ReviewHistory(known)
        self._authors = AuthorHistory(written_by_people(known, snapshot.bots))
        self._attendance = PastAttendance(rhythm, known)
        self._review_times = sorted((when, who) for change in known for who, when in change.reviews.items())

    def trials(self, changes: list[PastChange], limit: int | None) -> Iterator[Trial]:
        """A trial for each of these changes, in the order of time."""
        for change in sorted(changes, key=lambda change: (_moment_of(change), change.number)):
            now = _moment_of(change)
            files = self._renames.with_former_names(change.files, before=day_of(now).isoformat())
            terms = change.terms if files == change.files else terms_of(change.title, files)
            wanted = ReviewWanted(change.author, files, terms, now)
            rankings = {
                OURS: list(rank_people(self._reviews, self._authors, wanted, self._attendance.before(now).quiet)),
                MOST_ACTIVE: self._most_active(wanted),
                SAME_FILES: self._recent_authors(wanted),
            }
            yield Trial(change, {method: ranking[:limit] for method, ranking in rankings.items()})

    def _most_active(self, wanted: ReviewWanted) -> list[str]:
        first = bisect_left(self._review_times, (wanted.now - _MOST_ACTIVE_DAYS,))
        end = bisect_left(self._review_times, (wanted.now,))
        counts = Counter(who for _, who in self._review_times[first:end])
        return [who for who, _ in counts.most_common() if who != wanted.author]

    def _recent_authors(self, wanted: ReviewWanted) -> list[str]:
        """What `git shortlog -s -n --since=1.year -- FILES` lists. In a tie, the latest author comes first."""
        changes = {
            (change.known, change.number, change.author)
            for file in wanted.files
            for change in self._authors.changes_to(file, wanted.now)
            if change.known >= wanted.now - _SAME_FILES_DAYS
        }
        counts = Counter(author for _, _, author in sorted(changes, reverse=True))
        return [who for who, _ in counts.most_common() if who != wanted.author]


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
        name = snapshot.label(repository)
        if tested := [change for change in changes if change.reviews and _moment_of(change) >= first]:
            replay = Replay(snapshot, repository, changes, rhythm_of(snapshot, repository))
            _add_trials(snapshot, answer, name, list(replay.trials(tested, limit)))
        elif scope.repositories:
            answer.notes.append(f"{name} has no reviewed pull request to replay.")
    if not answer.cells:
        raise KgError('A backtest needs dated pull requests whose reviewers are known. "kg sync" fetches them.')
    answer.basis = len(answer.predictions)
    return answer


def _add_trials(snapshot: Snapshot, answer: Backtest, name: str, trials: list[Trial]) -> None:
    """Add the predictions and the scores of the repository with this name."""
    for trial in trials:
        ranking = list(map(snapshot.label, trial.rankings[OURS]))
        answer.predictions.append({"repository": name, "number": trial.change.number, "ranking": ranking})
    methods = [OURS, MOST_ACTIVE]
    if any(trial.change.author and trial.change.files for trial in trials):  # Otherwise its score is unknown, not 0.
        methods.append(SAME_FILES)
    for method in methods:
        ranks = [reciprocal_rank(trial.change, trial.rankings[method]) for trial in trials]
        mean, top = sum(ranks) / len(ranks), ranks.count(1) / len(ranks)
        answer.cells.append([name, method, len(ranks), round(mean, 3), round(top, 3)])
    if unopened := sum(trial.change.opened is None for trial in trials):
        answer.notes.append(
            f"{name} has no day of opening for {counted(unopened, 'pull request')}, so the order of landing is used. "
            "Every method then also sees what landed while the pull request was open, which raises its score."
        )


def _moment_of(change: PastChange) -> float:
    """When a change is ranked: at its opening, or else at its landing. It is never after its own first review."""
    if change.opened is not None:
        return change.opened
    return min(change.known, inf if change.landed is None else change.landed)


def reciprocal_rank(change: PastChange, ranking: list[str]) -> float:
    """1 if the first in the ranking really reviewed the change, 1/2 if the second did, and so on. 0 if none did."""
    return next((1 / rank for rank, who in enumerate(ranking, 1) if who in change.reviews), 0)
