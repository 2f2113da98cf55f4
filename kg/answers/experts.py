"""`kg experts`: who knows an operator or a path."""

from collections import Counter, defaultdict
from datetime import date
from math import sqrt
from typing import Annotated

from kg.answers.parts.answer import Answer, Detail, day_cell
from kg.answers.parts.basis import set_basis
from kg.answers.parts.filters import Filters
from kg.answers.parts.last_seen import last_day_of, last_seen
from kg.answers.parts.named_cells import NameCell, account_cell, join_cells, link_cell
from kg.answers.parts.parameters import (
    Backend,
    ChangeKind,
    Day,
    Dtype,
    Framework,
    Frontend,
    InPath,
    Limit,
    Repo,
)
from kg.answers.parts.quiet import QUIET, attendances_in, status_of
from kg.answers.parts.scope import Scope
from kg.answers.parts.subject import ABOUT_SUBJECT, Subject, operator_or_path
from kg.answers.parts.whom_to_ask import add_statuses, contenders, people_to_show, ranked_down
from kg.query.computations import operator_values_clause
from kg.query.contributions import CO_WROTE, REVIEWED, WROTE, count_roles, roles_pattern, workers_on
from kg.store.index.summaries.changes import ChangeRow
from kg.store.snapshot import Snapshot
from kg.words import search_hint

_LATEST_CHANGES_SHOWN = 3
_CO_AUTHOR_WEIGHT = 0.25
"""What a co-author's trailer counts for. GitHub adds one for an accepted suggestion, or a merge from the main line."""
_QUIET_WEIGHT = 0.25
"""What the work of somebody who has gone quiet counts for. They still know the code, but may not answer."""
_HALF_WEIGHT_DAYS = 3 * 365
"""A change that is this much older than the latest one counts for half."""
_USUAL_LINES = 30
"""An edit of this many lines of an operator's code counts for one. Four times as many count for two."""
_LEAST_SIZE_WEIGHT, _MOST_SIZE_WEIGHT = 0.25, 4

_LINES_CHANGED = """SELECT ?pr (SUM(?lines) AS ?size) {{
  {operators}
  ?edit kg:editOf ?operator LATERAL {{ ?edit kg:linesChanged ?lines . ?pr kg:operatorEdit ?edit }}
}} GROUP BY ?pr"""
_QUERY = """SELECT DISTINCT ?pr ?day ?known ?role ?person ?sweeping {{
  {{ SELECT DISTINCT ?pr ?moved {{ {subject} }} }}
  LATERAL {{
    {scope}
    OPTIONAL {{ ?pr kg:reviewsKnown ?known }}
    OPTIONAL {{ ?pr kg:mechanical ?mechanical }}
    OPTIONAL {{
      {roles}
      FILTER NOT EXISTS {{ ?person a kg:Bot }}
    }}
  }}
  BIND(COALESCE(?mechanical, ?moved, false) AS ?sweeping)
}}"""
"""What `--sparql` shows. The ranking reads the same from the rows of the subject's changes."""


class ExpertRanking:
    """The people who worked on an operator or a path."""

    def __init__(self, snapshot: Snapshot, topic: Subject, scope: Scope) -> None:
        self.queries = [_QUERY.format(subject=topic.pattern, scope=scope.pattern(), roles=roles_pattern())]
        self.changes = scope.kept(snapshot, topic.changes(snapshot))
        moves = topic.only_moved_by(snapshot)
        counted = [change for change in self.changes if not change.is_mechanical and change.iri not in moves]
        self.sweeps = len(self.changes) - len(counted)
        self.unknown_reviews = sum(not change.are_reviews_known for change in self.changes)
        repositories = {change.repository for change in self.changes}
        self.attendances = attendances_in(snapshot, repositories, last_day_of(scope))

        weights = _weights_by_age(self.changes)
        sizes = _sizes(self.changes, topic.operators)
        self.is_weighed_by_size = bool(sizes)
        if sizes:
            weights = {change: weight * _size_weight(sizes.get(change)) for change, weight in weights.items()}
            self.queries.append(_LINES_CHANGED.format(operators=operator_values_clause(topic.operators)))

        self._worked_on: dict[str, list[ChangeRow]] = defaultdict(list)
        self._only_co_wrote: dict[str, list[ChangeRow]] = defaultdict(list)
        for change in counted:
            workers = workers_on(change, snapshot.bots)
            for person in workers:
                self._worked_on[person].append(change)
            for person in change.co_authors:
                if person not in workers and person not in snapshot.bots:
                    self._only_co_wrote[person].append(change)
        self.scores = {person: _total(changes, weights) for person, changes in self._worked_on.items()}
        """Before the quiet are ranked down."""
        for person, changes in self._only_co_wrote.items():
            self.scores[person] = self.scores.get(person, 0) + _CO_AUTHOR_WEIGHT * _total(changes, weights)

    def best(self, limit: int | None) -> list[str]:
        """The best to ask first. Only the first `limit` are sure to be there, and the best one who can be reached."""
        scores = {person: self.scores[person] for person in contenders(self.scores, limit, self.attendances)}
        quiet = {person for person in scores if status_of(person, self.attendances) == QUIET}
        return list(ranked_down(scores, quiet, _QUIET_WEIGHT))

    def latest_changes_of(self, person: str) -> list[ChangeRow]:
        changes = [*self._worked_on[person], *self._only_co_wrote[person]]
        return sorted(changes, key=lambda change: (change.day, change.iri), reverse=True)


def find_experts(
    snapshot: Snapshot,
    subject: Annotated[str, ABOUT_SUBJECT],
    *,
    repo: Repo = None,
    since: Day = None,
    until: Day = None,
    framework: Framework = None,
    backend: Backend = None,
    frontend: Frontend = None,
    dtype: Dtype = None,
    path: InPath = None,
    kind: ChangeKind = None,
    limit: Limit = 10,
) -> Answer:
    """Say who knows an operator, a file or a folder, from writing and reviewing."""
    filters = Filters.of(snapshot, backend, frontend, dtype, path, kind)
    scope = Scope.of(snapshot, repo, since, until).narrowed(snapshot, filters)
    topic = operator_or_path(snapshot, subject, framework)
    ranking = ExpertRanking(snapshot, topic, scope)
    columns = ["person", "wrote", "reviewed", "last active", "latest pull requests", "co-wrote", "last seen"]
    answer = Answer(columns, rule=_rule(topic, ranking), queries=ranking.queries, notes=[*topic.notes, *scope.notes])
    people = people_to_show(ranking.best(limit), limit, ranking.attendances)
    seen = last_seen(snapshot, people, last_day_of(scope))
    for person in people:
        changes = ranking.latest_changes_of(person)
        did = count_roles(changes, snapshot.bots)[person]
        name = account_cell(snapshot, person)
        reviewed = None if ranking.unknown_reviews and not did[REVIEWED] else did[REVIEWED]
        latest = _short_labels(changes[:_LATEST_CHANGES_SHOWN])
        answer.cells.append(
            [name, did[WROTE], reviewed, day_cell(changes[0].day), latest, did[CO_WROTE], seen.get(person)]
        )
    answer.add_logins("person")
    set_basis(answer, ranking.changes, snapshot)
    if not ranking.changes:
        answer.notes.append(search_hint(topic.name))
    if swept := ranking.sweeps:
        answer.notes.append(Detail(f"{swept:,} of them only moved it or swept over it, and count for nobody."))
    if unknown := ranking.unknown_reviews:
        note = f'The reviews of {unknown:,} of them are unknown: git holds none, and "kg sync" fetches them.'
        # Where all are unknown, the column says so itself. Where only some are, its counts would pass for whole.
        answer.notes.append(Detail(note) if unknown == len(ranking.changes) else note)
    answer.note_limit(limit, len(ranking.scores), " people; --limit shows more")
    add_statuses(snapshot, answer, people, limit, ranking.attendances)
    return answer


def _rule(topic: Subject, ranking: ExpertRanking) -> str:
    rule = f"People by the changes to {topic.name} that they wrote or reviewed. "
    if not topic.is_path:
        rule += "A change counts by its title, or by the operator's code. "
    rule += (
        "Co-writing counts for a quarter, and a change three years older than the latest for half. "
        "Those who have gone quiet are ranked down, and bots are left out."
    )
    if ranking.is_weighed_by_size:
        rule += " A change counts for more the more lines of the operator's code it changed."
    return rule


def _total(changes: list[ChangeRow], weights: dict[str, float]) -> float:
    # Sorted, so that the rounding of a sum does not depend on the order of the changes.
    return sum(sorted([weights[change.iri] for change in changes]))


def _weights_by_age(changes: list[ChangeRow]) -> dict[str, float]:
    """What each change counts for: 1 for the latest, and less the older it is. An undated one counts for half."""
    days = {change.day for change in changes}
    latest = max(days, default="")
    by_day = {}
    for day in days:
        age = (date.fromisoformat(latest) - date.fromisoformat(day)).days if day else _HALF_WEIGHT_DAYS
        by_day[day] = _HALF_WEIGHT_DAYS / (_HALF_WEIGHT_DAYS + age)
    return {change.iri: by_day[change.day] for change in changes}


def _sizes(changes: list[ChangeRow], operators: tuple[str, ...]) -> dict[str, int]:
    """How many lines of these operators' code each change edited, if it is known to have edited any."""
    sizes: Counter[str] = Counter()
    for change in changes:
        for operator, lines in change.lines_changed.items():
            if operator in operators:
                sizes[change.iri] += lines
    return sizes


def _size_weight(lines: int | None) -> float:
    """What a change counts for by its size. One that no diff shows in the operator's code counts for half."""
    if lines is None:
        return 0.5
    return min(_MOST_SIZE_WEIGHT, max(_LEAST_SIZE_WEIGHT, sqrt(lines / _USUAL_LINES)))


def _short_labels(changes: list[ChangeRow]) -> NameCell:
    """A cell that names changes without their repository's owner, such as "tvm#12 tvm#9"."""
    return join_cells([link_cell(change.label.rpartition("/")[2], change.iri) for change in changes], " ")
