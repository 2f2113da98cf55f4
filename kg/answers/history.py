"""`kg history`: what happened to an operator or a path, across repositories."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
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
from kg.query.contributions import counted_names_in
from kg.store.index.summaries.changes import ChangeRow, LinkRow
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
"""What `--sparql` shows. The answer reads the same from the rows of the subject's changes."""


class HistoryEntry(NamedTuple):
    """One row of the answer, before its cells are made. What is unknown is ""."""

    day: str
    at: str
    change: str
    """An IRI."""
    label: str
    author: str
    title: str
    release: str
    """A version, or `NOT_RELEASED`."""
    verbs: list[str]
    """What was done, such as "fixed"."""
    remark: str = ""
    """Why that does not stand: "open", "closed" or "reverted"."""
    backends: str = ""
    """The back ends that got the operator with this change."""

    def order(self) -> tuple[bool, str, str, str]:
        """The key that sorts entries by time, with the undated ones last."""
        return not self.day, self.day, self.at, self.change

    def in_words(self) -> str:
        """Such as "added, fixed (open)"."""
        verbs = ", ".join(self.verbs)
        return f"{verbs} ({self.remark})".strip() if self.remark else verbs


@dataclass
class History(Answer):
    entries: list[HistoryEntry] = field(default_factory=list)
    """One for each row, whatever the limit."""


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
) -> History:
    """List what added, fixed, reverted and removed an operator, a file or a folder, in order."""
    filters = Filters.of(snapshot, backend, frontend, dtype, path, kind)
    scope = Scope.of(snapshot, repo, since, until).narrowed(snapshot, filters)
    subject = operator_or_path(snapshot, operator, framework)
    query = _QUERY.format(subject=subject.pattern, scope=scope.pattern())
    timeline = _Timeline(snapshot, subject, scope)
    entries = sorted([*timeline.entries(), *timeline.other_milestones()], key=HistoryEntry.order)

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
    answer = History(columns, rule=rule, queries=[query], notes=[*subject.notes, *scope.notes], entries=entries)
    set_basis(answer, timeline.changes, snapshot)
    snapshot.load_names(entry.author for entry in entries)
    author_cell = cache(partial(account_cell, snapshot))
    for entry in entries:
        day, label = day_cell(entry.day), link_cell(entry.label, entry.change)
        author = author_cell(entry.author) if entry.author else None
        what = [entry.in_words() or None, author, entry.title or None]
        answer.cells.append([day, label, *what, entry.release or None, entry.backends])
    answer.add_logins("author")
    links = links_of(snapshot, (entry.change for entry in entries))
    cells = {change: links_cell(snapshot, change, its_links) for change, its_links in links.items()}
    answer.add_column("links", [cells.get(entry.change, "") for entry in entries])
    if inferred := sum(change.is_release_inferred for change in timeline.changes):
        answer.notes.append(f'The release of {inferred:,} of them is inferred. "kg show --why" says from what.')
    if not entries:
        answer.notes.append(search_hint(subject.name))
    return answer.shortened(limit)


class _Timeline:
    """Works out what each change did to one operator, from milestones, reverts and titles."""

    def __init__(self, snapshot: Snapshot, subject: Subject, scope: Scope) -> None:
        self._snapshot, self._subject, self._scope = snapshot, subject, scope
        self._version_of = cache(lambda release: snapshot.value(release, "version") or "")
        self._with_diffs = {coverage.repository for coverage in snapshot.coverages if coverage.diffs is Diffs.READ}
        reverts = snapshot.changes.reverts()
        self._reverts = {link.change: link.other for link in reverts}
        related = _with_their_reverts([change.iri for change in subject.changes(snapshot)], reverts)
        self._undone = Reverts(snapshot, among=related).undone()
        self.changes = scope.kept(snapshot, list(filter(self._is_shown, snapshot.changes.rows(related))))
        self._milestones = _milestones_by_change(snapshot, subject)

    def _is_shown(self, change: ChangeRow) -> bool:
        """Bots are left out, unless they revert or change an operator's code."""
        return change.author not in self._snapshot.bots or change.iri in self._reverts or bool(change.touched_operators)

    def entries(self) -> Iterator[HistoryEntry]:
        """An entry for each change. One that a merge bot reverted and landed again has one for each step."""
        listed = {change.merge_commit for change in self.changes}
        for change in self.changes:
            entry = self._entry(change, change.state)
            for landing in change.landings:
                if landing.commit in listed:
                    continue
                # The pull request's release and state do not hold for an earlier landing.
                step = self._entry(change, "")._replace(
                    day=landing.at[:10], at=landing.at, author=landing.actor, release=""
                )
                if landing.kind == "landed":
                    entry = _only_saying(entry, "relanded")
                    yield step
                else:
                    yield _only_saying(step, "reverted")._replace(title=f"Reverted by {landing.commit[:10]}")
            yield entry

    def other_milestones(self) -> Iterator[HistoryEntry]:
        """Entries for the milestones that are not among the changes.

        An operator may have come with a commit that no pull request claims, and that the store leaves out.
        """
        filters = self._scope.filters
        if filters._replace(backend=()) != Filters():  # A milestone knows its back end, and nothing else.
            return
        listed = {change.iri for change in self.changes}
        for change, own_milestones in self._milestones.items():
            first = own_milestones[0]
            is_wanted = not filters.backend or any(each.backend in filters.backend for each in own_milestones)
            if change not in listed and is_wanted and self._is_in_scope(first):
                release = self._version_of(first.release) if first.release else ""
                verbs = self._sure_verbs(change)
                outcome = verbs, self._remark(change, verbs, ""), self._backends(change)
                yield HistoryEntry(first.day, first.at, change, first.label, "", "", release, *outcome)

    def _is_in_scope(self, milestone: Milestone) -> bool:
        if rows := self._snapshot.changes.rows([milestone.change]):
            return bool(self._scope._replace(filter_patterns=()).kept(self._snapshot, rows))
        return self._scope.covers(milestone.repository, milestone.day, milestone.release)

    def _entry(self, change: ChangeRow, state: str) -> HistoryEntry:
        verbs = self._sure_verbs(change.iri) or self._title_verbs(change, state)
        return HistoryEntry(
            change.day,
            change.merged_at,
            change.iri,
            change.label,
            change.author,
            change.title,
            self._release_of(change),
            verbs,
            self._remark(change.iri, verbs, state),
            self._backends(change.iri),
        )

    def _release_of(self, change: ChangeRow) -> str:
        if change.is_unreleased:
            return NOT_RELEASED
        return self._version_of(change.first_release) if change.first_release else ""

    def _remark(self, change: str, verbs: list[str], state: str) -> str:
        if state in ("open", "closed"):
            return state
        return "reverted" if change in self._undone and verbs != ["reverted"] else ""

    def _backends(self, change: str) -> str:
        if change not in self._milestones:
            return ""
        return ", ".join(sorted({each.backend for each in self._milestones[change] if each.backend}))

    def _sure_verbs(self, change: str) -> list[str]:
        """The verbs that reverts and milestones give, which outrank a title's."""
        if change in self._reverts and (verb := _revert_verb(change, self._reverts)):
            return [verb]
        return self._milestone_verbs(self._milestones[change]) if change in self._milestones else []

    def _milestone_verbs(self, own_milestones: list[Milestone]) -> list[str]:
        """Verbs such as "added", or "added as NAME" for an equivalent. "ported" only if nothing more happened."""
        whole = [each for each in own_milestones if each.kind is not MilestoneKind.PORTED]
        if not whole:
            return [MilestoneKind.PORTED.value]
        own = [each.kind.value for each in whole if each.operator == self._subject.name]
        return own or [f"{each.kind} as {each.operator}" for each in whole]

    def _title_verbs(self, change: ChangeRow, state: str) -> list[str]:
        if self._subject.is_path:
            return list(change.kinds)
        has_diff = change.repository in self._with_diffs and state in ("", "merged")
        is_touched = not set(change.touched_operators).isdisjoint(self._subject.operators)
        names = counted_names_in(change, self._subject.names)
        return verbs_for(change, names, is_touched=is_touched, has_diff=has_diff)


def _only_saying(entry: HistoryEntry, verb: str) -> HistoryEntry:
    return entry._replace(verbs=[verb], remark="", backends="")


def _with_their_reverts(changes: Iterable[str], reverts: list[LinkRow]) -> set[str]:
    """Some changes, and whatever undoes or redoes them. A revert's title may not name the operator."""
    related = set(changes)
    while more := {link.change for link in reverts if link.other in related} - related:
        related |= more
    return related


def _milestones_by_change(snapshot: Snapshot, subject: Subject) -> dict[str, list[Milestone]]:
    by_change = defaultdict(list)
    seen = set()
    for milestone in find_milestones(snapshot, list(subject.operators))[0]:
        # An equivalent name brings nothing new to a back end that has the operator.
        place = milestone.repository, milestone.backend
        if milestone.kind is not MilestoneKind.PORTED or place not in seen:
            by_change[milestone.change].append(milestone)
        seen.add(place)
    return dict(by_change)


def _revert_verb(iri: str, reverts: dict[str, str]) -> str:
    """The verb "reverted" for a revert, or "relanded" for the revert of a revert. Empty for any other change."""
    chain = [iri]
    while chain[-1] in reverts and reverts[chain[-1]] not in chain:
        chain.append(reverts[chain[-1]])
    if len(chain) == 1:
        return ""
    return "reverted" if len(chain) % 2 == 0 else "relanded"
