"""`kg experts`: who knows an operator or a path."""

from datetime import date
from math import sqrt
from typing import Annotated

from extractors.model.addresses import repository_url_of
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
from kg.answers.parts.whom_to_ask import add_statuses, people_to_show, ranked_down
from kg.query.computations import operator_values_clause
from kg.query.contributions import Contributions, contributions_by_person, roles_pattern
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
"""`LATERAL` makes the engine start from the subject's changes. Without it, it reads the people of every change."""


class ExpertRanking:
    """The people who worked on an operator or a path, the best to ask first."""

    def __init__(self, snapshot: Snapshot, topic: Subject, scope: Scope) -> None:
        self.queries = [_QUERY.format(subject=topic.pattern, scope=scope.pattern(), roles=roles_pattern())]
        rows = snapshot.select(self.queries[0])
        self.days = {row["pr"]: row.get("day", "") for row in rows}
        """The day of each change, or "" if it is unknown."""
        self.sweeping = {row["pr"] for row in rows if row["sweeping"] == "true"}
        self.unknown_reviews = len(self.days.keys() - {row["pr"] for row in rows if "known" in row})
        self.work = contributions_by_person(row for row in rows if row["pr"] not in self.sweeping and "person" in row)
        repositories = {repository_url_of(change) for change in self.days}
        self.attendances = attendances_in(snapshot, repositories, last_day_of(scope))

        weights = _weights_by_age(self.days)
        sizes_query = _LINES_CHANGED.format(operators=operator_values_clause(topic.operators))
        sizes = {row["pr"]: int(row["size"]) for row in snapshot.select(sizes_query) if row.get("pr") in self.days}
        self.is_weighed_by_size = bool(sizes)
        if sizes:
            weights = {change: weight * _size_weight(sizes.get(change)) for change, weight in weights.items()}
            self.queries.append(sizes_query)
        quiet = {person for person in self.work if status_of(person, self.attendances) == QUIET}
        scores = {person: _score(did, weights) for person, did in self.work.items()}
        self.people = list(ranked_down(scores, quiet, _QUIET_WEIGHT))

    def latest_changes_of(self, person: str) -> list[str]:
        changes = self.work[person].wrote_or_reviewed | self.work[person].co_wrote
        return sorted(changes, key=lambda change: (self.days[change], change), reverse=True)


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
    people = people_to_show(ranking.people, limit, ranking.attendances)
    seen = last_seen(snapshot, people, last_day_of(scope))
    for person in people:
        did = ranking.work[person]
        changes = ranking.latest_changes_of(person)
        name = account_cell(snapshot, person)
        reviewed = None if ranking.unknown_reviews and not did.reviewed else len(did.reviewed)
        last_active = day_cell(ranking.days[changes[0]])
        latest = _short_labels(snapshot, changes[:_LATEST_CHANGES_SHOWN])
        answer.cells.append([name, len(did.wrote), reviewed, last_active, latest, len(did.co_wrote), seen.get(person)])
    answer.add_logins("person")
    set_basis(answer, ranking.days, snapshot)
    if not ranking.days:
        answer.notes.append(search_hint(topic.name))
    if swept := len(ranking.sweeping):
        answer.notes.append(Detail(f"{swept:,} of them only moved it or swept over it, and count for nobody."))
    if unknown := ranking.unknown_reviews:
        note = f'The reviews of {unknown:,} of them are unknown: git holds none, and "kg sync" fetches them.'
        # Where all are unknown, the column says so itself. Where only some are, its counts would pass for whole.
        answer.notes.append(Detail(note) if unknown == len(ranking.days) else note)
    answer.note_limit(limit, len(ranking.people), " people; --limit shows more")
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


def _score(did: Contributions, weights: dict[str, float]) -> float:
    """The sum of the changes' weights, where a change that was only co-written counts for less."""
    # Sorted, so that the rounding of a sum does not depend on the order of a set.
    in_full = sum(sorted(weights[change] for change in did.wrote_or_reviewed))
    in_part = sum(sorted(weights[change] for change in did.co_wrote - did.wrote_or_reviewed))
    return in_full + _CO_AUTHOR_WEIGHT * in_part


def _weights_by_age(days: dict[str, str]) -> dict[str, float]:
    """What each change counts for: 1 for the latest, and less the older it is. An undated one counts for half."""
    latest = max(days.values(), default="")
    weights = {}
    for change, day in days.items():
        age = (date.fromisoformat(latest) - date.fromisoformat(day)).days if day else _HALF_WEIGHT_DAYS
        weights[change] = _HALF_WEIGHT_DAYS / (_HALF_WEIGHT_DAYS + age)
    return weights


def _size_weight(lines: int | None) -> float:
    """What a change counts for by its size. One that no diff shows in the operator's code counts for half."""
    if lines is None:
        return 0.5
    return min(_MOST_SIZE_WEIGHT, max(_LEAST_SIZE_WEIGHT, sqrt(lines / _USUAL_LINES)))


def _short_labels(snapshot: Snapshot, changes: list[str]) -> NameCell:
    """A cell that names changes without their repository's owner, such as "tvm#12 tvm#9"."""
    return join_cells([link_cell(snapshot.label(change).rpartition("/")[2], change) for change in changes], " ")
