"""`kg history`: what happened to an operator or a path, across repositories."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Annotated, NamedTuple

from extractors.git.coverage import Diffs
from kg.answers.parts.answer import Answer, day_cell
from kg.answers.parts.basis import set_basis
from kg.answers.parts.change_verbs import verbs_for
from kg.answers.parts.filters import Filters
from kg.answers.parts.links import Reverts, links_cell, links_of
from kg.answers.parts.milestones import Milestone, MilestoneKind, find_milestones
from kg.answers.parts.named_cells import account_cell, link_cell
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
from kg.answers.parts.releases import NOT_RELEASED
from kg.answers.parts.scope import Scope
from kg.answers.parts.subject import ABOUT_SUBJECT, Subject, operator_or_path
from kg.query.computations import operator_values_clause
from kg.store.snapshot import Snapshot
from kg.words import search_hint

# A revert's title may not name the operator, so whatever undoes or redoes a change about it is included.
_QUERY = """SELECT ?pr ?day ?at ?state ?title ?author ?release ?unreleased ?commit ?home
  (GROUP_CONCAT(DISTINCT COALESCE(?operator, "")) AS ?operators) (GROUP_CONCAT(DISTINCT ?kind) AS ?kinds) {{
  {{ SELECT ?pr ?operator {{
    {{ SELECT (?pr AS ?about) ?operator {{ {subject} }} }}
    LATERAL {{ ?pr kg:reverts* ?about }}
  }} }}
  {scope}
  OPTIONAL {{ ?pr kg:title ?title }}
  OPTIONAL {{ ?pr kg:state ?state }}
  OPTIONAL {{ ?pr kg:author ?author }}
  OPTIONAL {{ ?pr kg:repository ?home }}
  OPTIONAL {{ ?pr kg:changeKind ?known }}
  BIND(COALESCE(?known, "") AS ?kind)
  OPTIONAL {{ ?pr kg:mergedAt ?at }}
  OPTIONAL {{ ?pr kg:mergeCommit ?commit }}
  OPTIONAL {{ ?pr kg:firstRelease/kg:version ?release }}
  OPTIONAL {{ ?pr kg:unreleased ?unreleased }}
  FILTER NOT EXISTS {{ ?pr kg:author/a kg:Bot MINUS {{ ?pr kg:reverts|kg:touchesOperator [] }} }}
}}
GROUP BY ?pr ?day ?at ?state ?title ?author ?release ?unreleased ?commit ?home"""
_TOUCHING = "SELECT DISTINCT ?pr {{ {operators} ?pr kg:touchesOperator ?operator }}"
_REVERTS = "SELECT ?pr ?target { ?pr kg:reverts ?target }"
_WITH_INFERRED_RELEASE = "SELECT ?pr { ?pr kg:inferred kg:firstRelease }"
_LANDINGS_AND_REVERTS = """SELECT ?pr ?kind ?day ?at ?commit ?author {
  VALUES ?kind { "landed" "reverted" }
  ?event kg:kind ?kind ; kg:happenedOn ?day ; kg:happenedAt ?at ; kg:commit ?commit ; kg:actor ?author .
  ?pr kg:event ?event
}"""

_ONLY_OF_THE_LAST_LANDING = ("release", "unreleased", "state")
"""What a pull request's row says that does not hold for an earlier landing, which was reverted."""

_QueryRow = dict[str, str]


class _HistoryRow(NamedTuple):
    """One row of the answer, before its cells are made."""

    row: _QueryRow
    change: str
    """What was done, such as "fixed" or "added (open)"."""
    backends: str = ""
    """The back ends that got the operator with this change."""

    def order(self) -> tuple[bool, str, str, str]:
        """The key that sorts rows by time, with the undated ones last."""
        return "day" not in self.row, self.row.get("day", ""), self.row.get("at", ""), self.row["pr"]


def trace_history(
    snapshot: Snapshot,
    operator: Annotated[str, ABOUT_SUBJECT],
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
    limit: Limit = None,
) -> Answer:
    """List what added, fixed, reverted and removed an operator, a file or a folder, in order."""
    filters = Filters.of(snapshot, backend, frontend, dtype, path, kind)
    scope = Scope.of(snapshot, repo, since, until).narrowed(snapshot, filters)
    subject = operator_or_path(snapshot, operator, framework)
    query = _QUERY.format(subject=subject.pattern, scope=scope.pattern())
    changes = {row["pr"]: row for row in snapshot.select(query) if "pr" in row}
    timeline = _Timeline(snapshot, subject)
    entries = [*timeline.entries(changes), *timeline.other_milestones(changes, scope)]

    rule = (
        f"The changes about {subject.name} or to its code, in order. A day is that of the merge, or else "
        "of the opening. "
        'Where diffs were read, "added", "ported" and "removed" say that its code came or went. '
        "Other kinds of change are inferred. Bots are left out, unless they revert or change its code."
    )
    if subject.is_path:
        rule = (
            f"The changes to {subject.name}, in order. A day is that of the merge, or else of the opening. Their kinds "
            "are inferred. Bots are left out, unless they revert or change an operator's code."
        )
    columns = ["day", "pull request", "change", "author", "title", "release", "new on"]
    answer = Answer(columns, rule=rule, queries=[query], notes=[*subject.notes, *scope.notes])
    set_basis(answer, changes, snapshot)
    entries.sort(key=_HistoryRow.order)
    for row, change, backends in entries:
        author = account_cell(snapshot, row["author"]) if "author" in row else None
        label = link_cell(row.get("label") or snapshot.label(row["pr"]), row["pr"])
        day = day_cell(row.get("day"))
        release = NOT_RELEASED if "unreleased" in row else row.get("release")
        answer.cells.append([day, label, change or None, author, row.get("title"), release, backends])
    answer.add_logins("author")
    links = links_of(snapshot, (entry.row["pr"] for entry in entries))
    answer.columns.append("links")
    for cells, entry in zip(answer.cells, entries, strict=True):
        cells.append(links_cell(snapshot, entry.row["pr"], links.get(entry.row["pr"], [])))
    inferred = {row["pr"] for row in snapshot.select(_WITH_INFERRED_RELEASE) if row["pr"] in changes}
    if inferred:
        answer.notes.append(f'The release of {len(inferred):,} of them is inferred. "kg show --why" says from what.')
    if not entries:
        answer.notes.append(search_hint(subject.name))
    return answer.shortened(limit)


class _Timeline:
    """Works out what each change did to one operator, from milestones, reverts and titles."""

    def __init__(self, snapshot: Snapshot, subject: Subject) -> None:
        self._snapshot, self._name = snapshot, subject.name
        self._is_of_a_path = subject.is_path
        self._undone = Reverts(snapshot).undone()
        self._reverts = {row["pr"]: row["target"] for row in snapshot.select(_REVERTS)}
        self._touching = {
            row["pr"] for row in snapshot.select(_TOUCHING.format(operators=operator_values_clause(subject.operators)))
        }
        coverages = snapshot.records.sources.coverages()
        self._with_diffs = {coverage.repository for coverage in coverages if coverage.diffs is Diffs.READ}
        self._milestones: dict[str, list[Milestone]] = defaultdict(list)
        """The milestones of each change, by its IRI."""
        found, _ = find_milestones(snapshot, list(subject.operators))
        seen = set()
        for milestone in found:
            # An equivalent name brings nothing new to a back end that has the operator.
            place = milestone.repository, milestone.backend
            if milestone.kind is not MilestoneKind.PORTED or place not in seen:
                self._milestones[milestone.change].append(milestone)
            seen.add(place)

    def entries(self, changes: dict[str, _QueryRow]) -> Iterator[_HistoryRow]:
        """A row for each change. One that a merge bot reverted and landed again has a row for each step."""
        listed = {row.get("commit") for row in changes.values()}
        relanded = set()
        for event in self._snapshot.select(_LANDINGS_AND_REVERTS):
            change = changes.get(event["pr"])
            if not change or event["commit"] in listed:
                continue
            if event["kind"] == "landed":
                relanded.add(event["pr"])
                earlier = {name: value for name, value in change.items() if name not in _ONLY_OF_THE_LAST_LANDING}
                yield self._entry(earlier | event)
            else:
                yield _HistoryRow(event | {"title": f"Reverted by {event['commit'][:10]}"}, "reverted")
        for iri, row in changes.items():
            yield _HistoryRow(row, "relanded") if iri in relanded else self._entry(row)

    def other_milestones(self, changes: dict[str, _QueryRow], scope: Scope) -> Iterator[_HistoryRow]:
        """Rows for the milestones that are not among the changes.

        An operator may have come with a commit that no pull request claims, and that the store leaves out.
        """
        if scope.filters._replace(backend=()) != Filters():  # A milestone knows its back end, and nothing else.
            return
        backends = scope.filters.backend
        for change, own_milestones in self._milestones.items():
            first = own_milestones[0]
            is_wanted = not backends or any(each.backend in backends for each in own_milestones)
            if change not in changes and is_wanted and self._is_in_scope(first, scope):
                row = {"pr": change, "label": first.label, "day": first.day, "at": first.at}
                if first.release:
                    row["release"] = self._snapshot.value(first.release, "version") or ""
                yield self._entry(row)

    def _is_in_scope(self, milestone: Milestone, scope: Scope) -> bool:
        if not self._snapshot.kind(milestone.change):
            return scope.covers(milestone.repository, milestone.day, milestone.release)
        unfiltered = scope._replace(filter_patterns=())
        return self._snapshot.has(f"VALUES ?pr {{ <{milestone.change}> }} {unfiltered.pattern()}")

    def _entry(self, row: _QueryRow) -> _HistoryRow:
        own_milestones = self._milestones.get(row["pr"], [])
        change = _revert_verb(row["pr"], self._reverts)
        if not change:
            change = ", ".join(self._milestone_verbs(own_milestones) or self._title_verbs(row))
        if row.get("state") in ("open", "closed"):
            change += f" ({row['state']})"
        elif row["pr"] in self._undone and change != "reverted":
            change += " (reverted)"
        backends = sorted({each.backend for each in own_milestones if each.backend})
        return _HistoryRow(row, change.strip(), ", ".join(backends))

    def _milestone_verbs(self, own_milestones: list[Milestone]) -> list[str]:
        """Verbs such as "added", or "added as NAME" for an equivalent. "ported" only if nothing more happened."""
        whole = [each for each in own_milestones if each.kind is not MilestoneKind.PORTED]
        if not whole:
            return [MilestoneKind.PORTED.value] if own_milestones else []
        own = [each.kind.value for each in whole if each.operator == self._name]
        return own or [f"{each.kind} as {each.operator}" for each in whole]

    def _title_verbs(self, row: _QueryRow) -> list[str]:
        if self._is_of_a_path:
            return sorted(row.get("kinds", "").split())
        has_diff = row.get("home", "") in self._with_diffs and row.get("state", "merged") == "merged"
        names, kinds = row.get("operators", "").split(), row.get("kinds", "").split()
        return verbs_for(row.get("title", ""), names, kinds, is_touched=row["pr"] in self._touching, has_diff=has_diff)


def _revert_verb(iri: str, reverts: dict[str, str]) -> str:
    """The verb "reverted" for a revert, or "relanded" for the revert of a revert. Empty for any other change."""
    chain = [iri]
    while chain[-1] in reverts and reverts[chain[-1]] not in chain:
        chain.append(reverts[chain[-1]])
    if len(chain) == 1:
        return ""
    return "reverted" if len(chain) % 2 == 0 else "relanded"
