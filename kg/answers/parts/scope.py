"""Which pull requests and commits count for an answer."""

import difflib
import re
from datetime import date
from typing import NamedTuple

from kg.answers.parts.filters import Filters, having_any
from kg.answers.parts.parameters import Names
from kg.answers.parts.releases import ReleaseContents, find_release, releases_in
from kg.errors import QueryError, UsageError
from kg.query.arguments import all_values
from kg.query.lookup import find_thing
from kg.query.sparql.user_query import to_day
from kg.rdf.terms import literal
from kg.store.index.summaries.changes import ChangeRow
from kg.store.snapshot import Snapshot, remembered
from kg.words import did_you_mean

When = str | int | date | None


class Scope(NamedTuple):
    """The changes that count for an answer, by repository, period and filters. The default is all of them."""

    repositories: tuple[str, ...] = ()
    """Their IRIs. With none, all count."""
    since: date | None = None
    until: date | None = None
    after: ReleaseContents | None = None
    """Only the changes that this release lacks count, as in `git log v1..`."""
    up_to: ReleaseContents | None = None
    """Only the changes that this release has count."""
    filters: Filters = Filters()
    filter_patterns: tuple[str, ...] = ()
    """The filters as lines of SPARQL."""

    @classmethod
    def of(cls, snapshot: Snapshot, repo: Names, since: When, until: When) -> "Scope":
        """The scope for what a user typed as `repo`, `since` and `until`. A version implies its repository."""
        repositories = (find_thing(snapshot, name, "Repository") for name in all_values(repo))
        scope = cls(tuple(dict.fromkeys(repositories)))
        if since and (after := _release_named(snapshot, since, scope.repositories)):
            scope = scope.within(after.repository)._replace(after=after)
        elif since:
            scope = scope._replace(since=_parse_day(snapshot, "since", since))
        if until and (up_to := _release_named(snapshot, until, scope.repositories)):
            scope = scope.within(up_to.repository)._replace(up_to=up_to)
        elif until:
            scope = scope._replace(until=_parse_day(snapshot, "until", until))
        return scope

    def narrowed(self, snapshot: Snapshot, filters: Filters) -> "Scope":
        """A copy that also applies these filters."""
        return self._replace(filters=filters, filter_patterns=filters.patterns(snapshot))

    def within(self, repository: str) -> "Scope":
        """A copy for this one repository."""
        return self._replace(repositories=(repository,))

    @property
    def repository(self) -> str:
        """The IRI of the repository, for an answer that has made sure that there is exactly one."""
        [only] = self.repositories
        return only

    def includes(self, repository: str) -> bool:
        return not self.repositories or repository in self.repositories

    @property
    def notes(self) -> list[str]:
        """A note for the answer that names the filters, if there are any."""
        return [f"Only changes with {self.filters.describe()}."] if self.filter_patterns else []

    def covers(self, repository: str, day: str, release: str | None) -> bool:
        """Whether a commit that the graph does not hold as a change is in scope. `release` is an IRI, of its first."""
        if self.after and release in (*self.after.ancestors, *self.after.followed):
            return False
        if self.up_to and release not in (*self.up_to.ancestors, *self.up_to.followed):
            return False
        return self.includes(repository) and str(self.since or "") <= day <= str(self.until or day)

    def changes(self, snapshot: Snapshot) -> list[ChangeRow]:
        """All the changes in scope."""
        return self.kept(snapshot, snapshot.changes.in_repositories(self.repositories))

    def kept(self, snapshot: Snapshot, changes: list[ChangeRow]) -> list[ChangeRow]:
        """Those of some changes that `pattern` keeps. Only filters and releases take a query."""
        if self.repositories:
            changes = [change for change in changes if change.repository in self.repositories]
        if self.since or self.until:
            first, last = str(self.since or date.min), str(self.until or date.max)
            changes = [change for change in changes if first <= change.day <= last]
        for pattern in self.filter_patterns:
            passing = _changes_matching(snapshot, pattern)
            changes = [change for change in changes if change.iri in passing]
        if self.after or self.up_to:
            listed = " ".join(f"<{change.iri}>" for change in changes)
            between = Scope(after=self.after, up_to=self.up_to).pattern()
            rows = snapshot.select(f"SELECT ?pr {{ VALUES ?pr {{ {listed} }} LATERAL {{ {between} }} }}")
            passing = {row["pr"] for row in rows}
            changes = [change for change in changes if change.iri in passing]
        return changes

    def pattern(self) -> str:
        """SPARQL that keeps the `?pr` in scope, and binds `?day` to the day of its merge, or else of its opening."""
        lines = list(self.filter_patterns)
        if self.repositories:
            lines.append(having_any("repository", [f"<{iri}>" for iri in self.repositories]))
        lines += ["OPTIONAL { ?pr kg:mergedOn ?merged }", "OPTIONAL { ?pr kg:createdOn ?created }"]
        lines.append("BIND(COALESCE(?merged, ?created) AS ?day)")
        return "\n  ".join([*lines, *self.period()])

    def period(self) -> list[str]:
        """Lines of SPARQL that keep the `?pr` between `since` and `until`.

        The query must already have bound `?merged` and `?created`, as far as they are known.
        """
        day = "COALESCE(?merged, ?created)"
        lines = []
        if self.since:
            lines.append(f'FILTER({day} >= "{self.since}"^^xsd:date)')
        if self.until:
            lines.append(f'FILTER({day} <= "{self.until}"^^xsd:date)')
        return lines + self.release_filters(day)

    def release_filters(self, day: str) -> list[str]:
        """The filters for the releases at either end. `day` is an expression for the day of `?pr`."""
        lines = []
        if self.after:
            release = self.after
            # Git does not know every change: one may be open, or have gone into another branch.
            is_placed = "EXISTS { ?pr kg:inRelease|kg:unreleased [] }"
            is_later = f'{day} >= "{release.when[:10]}"^^xsd:date'
            lines.append(f"FILTER(IF({is_placed}, !{self.after.is_past_change()}, {is_later}))")
            if release.package:
                folder = literal(f"{release.package}/")
                lines.append(f"FILTER EXISTS {{ ?pr kg:file ?packaged FILTER(STRSTARTS(?packaged, {folder})) }}")
        if self.up_to:
            lines.append(f"FILTER({self.up_to.has_change()})")
        return lines

    def describe(self, snapshot: Snapshot) -> str:
        """The scope in words, such as "apache/tvm, since v0.8.0, backend arm"."""
        parts = [", ".join(map(snapshot.label, self.repositories)) or "All repositories"]
        if self.since or self.after:
            parts.append(f"since {self.after.version if self.after else self.since}")
        if self.until or self.up_to:
            parts.append(f"until {self.up_to.version if self.up_to else self.until}")
        if self.filter_patterns:
            parts.append(self.filters.describe())
        return ", ".join(parts)


@remembered
def _changes_matching(snapshot: Snapshot, pattern: str) -> set[str]:
    return {row["pr"] for row in snapshot.select(f"SELECT ?pr {{ {pattern} }}") if "pr" in row}


def _release_named(snapshot: Snapshot, when: When, within: tuple[str, ...]) -> ReleaseContents | None:
    if re.fullmatch(r"\d{4}(?:-\d\d-\d\d.*)?", str(when)):  # A year or a day.
        return None
    release = find_release(snapshot, str(when), within)
    return ReleaseContents.of(snapshot, release) if release else None


def _parse_day(snapshot: Snapshot, name: str, value: str | int | date) -> date:
    try:
        return to_day(name, value)
    except QueryError as error:
        near = difflib.get_close_matches(str(value), {release.version for release in releases_in(snapshot)})
        message = f'{name}: "{value}" is not a day such as 2024-12-31, a year, or a release in the store.'
        raise UsageError(message + did_you_mean(near)) from error


def repositories_in(snapshot: Snapshot) -> list[str]:
    """The IRIs of all the repositories that have a change in the store."""
    return snapshot.tallies.repositories()
