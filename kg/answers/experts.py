"""`kg experts`: who knows an operator or a path."""

from collections import defaultdict
from dataclasses import dataclass, field
from datetime import date
from math import sqrt
from typing import Annotated

from extractors.model.addresses import repository_url_of
from kg.answers.parts.answer import Answer, day_cell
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
from kg.answers.parts.subject import ABOUT_SUBJECT, operator_or_path
from kg.answers.parts.whom_to_ask import add_statuses, people_to_show, ranked_down
from kg.query.computations import operator_values_clause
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
# A bot that lands somebody's work names them as its co-author.
_QUERY = """SELECT DISTINCT ?pr ?day ?known ?role ?person ?sweeping {{
  {subject}
  {scope}
  OPTIONAL {{ ?pr kg:reviewsKnown ?known }}
  OPTIONAL {{ ?pr kg:mechanical ?mechanical }}
  BIND(COALESCE(?mechanical, ?moved, false) AS ?sweeping)
  OPTIONAL {{
    {{ ?pr kg:author ?person BIND("wrote" AS ?role) }}
    UNION {{ ?pr kg:coAuthor ?person BIND(IF(EXISTS {{ ?pr kg:author/a kg:Bot }}, "wrote", "co-wrote") AS ?role) }}
    UNION {{ ?pr kg:reviewedBy ?person BIND("reviewed" AS ?role) }}
    FILTER NOT EXISTS {{ ?person a kg:Bot }}
  }}
}}"""


@dataclass
class _Work:
    """One person's changes."""

    wrote: set[str] = field(default_factory=set)
    co_wrote: set[str] = field(default_factory=set)
    reviewed: set[str] = field(default_factory=set)

    def latest_first(self, days: dict[str, str]) -> list[str]:
        changes = self.wrote | self.co_wrote | self.reviewed
        return sorted(changes, key=lambda change: (days[change], change), reverse=True)

    def score(self, weights: dict[str, float]) -> float:
        """The sum of the changes' weights, where a change that was only co-written counts for less."""
        wrote_or_reviewed = self.wrote | self.reviewed
        # Sorted, so that the rounding of a sum does not depend on the order of a set.
        in_full = sum(sorted(weights[change] for change in wrote_or_reviewed))
        in_part = sum(sorted(weights[change] for change in self.co_wrote - wrote_or_reviewed))
        return in_full + _CO_AUTHOR_WEIGHT * in_part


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
    about = f"to {topic.name}" if topic.is_path else f"about {topic.name} (by title, or by its code)"
    query = _QUERY.format(subject=topic.pattern, scope=scope.pattern())
    rows = snapshot.select(query)
    days = {row["pr"]: row.get("day", "") for row in rows}
    sweeping = {row["pr"] for row in rows if row["sweeping"] == "true"}
    work = _work_by_person([row for row in rows if row["pr"] not in sweeping and "person" in row])
    unknown_reviews = len(days.keys() - {row["pr"] for row in rows if "known" in row})

    rule = (
        f"People by the changes {about} that they wrote or reviewed. Co-writing counts for a quarter, "
        "and a change three years older than the latest for half. Those who have gone quiet are ranked down, "
        "and bots are left out."
    )
    columns = ["person", "wrote", "reviewed", "last active", "latest pull requests", "co-wrote", "last seen"]
    answer = Answer(columns, rule=rule, queries=[query], notes=[*topic.notes, *scope.notes])
    weights = _weights_by_age(days)
    sizes_query = _LINES_CHANGED.format(operators=operator_values_clause(topic.operators))
    sizes = {row["pr"]: int(row["size"]) for row in snapshot.select(sizes_query) if row.get("pr") in days}
    if sizes:
        weights = {change: weight * _size_weight(sizes.get(change)) for change, weight in weights.items()}
        answer.rule += " A change counts for more the more lines of the operator's code it changed."
        answer.queries.append(sizes_query)
    attendances = attendances_in(snapshot, {repository_url_of(change) for change in days}, last_day_of(scope))
    quiet = {person for person in work if status_of(person, attendances) == QUIET}
    scores = ranked_down({person: did.score(weights) for person, did in work.items()}, quiet, _QUIET_WEIGHT)
    people = people_to_show(list(scores), limit, attendances)
    seen = last_seen(snapshot, people, last_day_of(scope))
    for person in people:
        did = work[person]
        changes = did.latest_first(days)
        name = account_cell(snapshot, person)
        reviewed = None if unknown_reviews and not did.reviewed else len(did.reviewed)
        last_active = day_cell(days[changes[0]])
        latest = _short_labels(snapshot, changes[:_LATEST_CHANGES_SHOWN])
        answer.cells.append([name, len(did.wrote), reviewed, last_active, latest, len(did.co_wrote), seen.get(person)])
    answer.add_logins("person")
    set_basis(answer, days, snapshot)
    if not days:
        answer.notes.append(search_hint(topic.name))
    if sweeping:
        answer.notes.append(f"{len(sweeping):,} of them only moved it or swept over it, and count for nobody.")
    if unknown_reviews:
        answer.notes.append(
            f'The reviews of {unknown_reviews:,} of them are unknown: git holds none, and "kg sync" fetches them.'
        )
    answer.note_limit(limit, len(work), " people; --limit shows more")
    add_statuses(snapshot, answer, people, limit, attendances)
    return answer


def _work_by_person(rows: list[dict[str, str]]) -> dict[str, _Work]:
    work: dict[str, _Work] = defaultdict(_Work)
    for row in rows:
        did = work[row["person"]]
        if row["role"] == "wrote":
            did.wrote.add(row["pr"])
        elif row["role"] == "co-wrote":
            did.co_wrote.add(row["pr"])
        else:
            did.reviewed.add(row["pr"])
    return work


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
