"""Which pull requests and commits count for an answer."""

import difflib
import re
from datetime import date
from typing import NamedTuple

from kg.answers.parts.filters import Filters, having_any
from kg.answers.parts.parameters import Names
from kg.errors import QueryError, UsageError
from kg.query.arguments import all_values
from kg.query.lookup import find_thing
from kg.query.sparql.user_query import to_day
from kg.store.snapshot import Snapshot
from kg.words import did_you_mean

When = str | int | date | None


class ReleaseBound(NamedTuple):
    """A release that was given as `since` or `until`."""

    version: str
    repository: str
    when: str


class Scope(NamedTuple):
    """The changes that count for an answer, by repository, period and filters. The default is all of them."""

    repositories: tuple[str, ...] = ()
    """Their IRIs. With none, all count."""
    since: date | None = None
    until: date | None = None
    after: ReleaseBound | None = None
    """Only the changes that this release lacks count, as in `git log v1..`."""
    up_to: ReleaseBound | None = None
    """Only the changes that this release or an older one first shipped count."""
    filters: Filters = Filters()
    filter_patterns: tuple[str, ...] = ()
    """The filters as lines of SPARQL."""

    @classmethod
    def of(cls, snapshot: Snapshot, repo: Names, since: When, until: When) -> "Scope":
        """The scope for what a user typed as `repo`, `since` and `until`. A version implies its repository."""
        repositories = (find_thing(snapshot, name, "Repository") for name in all_values(repo))
        scope = cls(tuple(dict.fromkeys(repositories)))
        if since and (release := _find_release(snapshot, str(since), scope.repositories)):
            scope = scope.within(release.repository)._replace(after=release)
        elif since:
            scope = scope._replace(since=_parse_day(snapshot, "since", since))
        if until and (release := _find_release(snapshot, str(until), scope.repositories)):
            scope = scope.within(release.repository)._replace(up_to=release)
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

    def covers(self, repository: str, day: str) -> bool:
        """Whether a day in a repository is in scope. This is for a commit that the graph does not hold as a change."""
        first = self.after.when[:10] if self.after else str(self.since or "")
        last = self.up_to.when[:10] if self.up_to else str(self.until or day)
        return self.includes(repository) and first <= day <= last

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
        if self.after or self.up_to:
            lines.append("OPTIONAL { ?pr kg:firstRelease/kg:releasedAt ?shipped }")
        if self.since:
            lines.append(f'FILTER({day} >= "{self.since}"^^xsd:date)')
        if self.until:
            lines.append(f'FILTER({day} <= "{self.until}"^^xsd:date)')
        if self.after:
            unshipped = f'BOUND(?merged) || ?created >= "{self.after.when[:10]}"^^xsd:date'
            lines.append(f'FILTER(IF(BOUND(?shipped), ?shipped > "{self.after.when}"^^xsd:dateTime, {unshipped}))')
        if self.up_to:
            lines.append(f'FILTER(?shipped <= "{self.up_to.when}"^^xsd:dateTime)')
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


def _releases(snapshot: Snapshot) -> list[ReleaseBound]:
    rows = snapshot.select(
        "SELECT ?version ?repository ?when { ?r kg:version ?version ; kg:releaseOf ?repository ; kg:releasedAt ?when }"
    )
    return sorted(ReleaseBound(row["version"], row["repository"], row["when"]) for row in rows)


def _find_release(snapshot: Snapshot, text: str, within: tuple[str, ...]) -> ReleaseBound | None:
    """The release that a text names by its tag or by its numbers: 0.25 is v0.25.0. None if it names none."""
    if re.fullmatch(r"\d{4}(?:-\d\d-\d\d.*)?", text):  # A year or a day.
        return None
    releases = [release for release in _releases(snapshot) if not within or release.repository in within]
    matching = [release for release in releases if release.version == text]
    if not matching and (numbers := _numbers(text)):
        matching = [release for release in releases if _numbers(release.version) == numbers]
    repositories = sorted({snapshot.label(release.repository) for release in matching})
    if matching and len(within) > 1:
        raise UsageError(
            f"{text} is a release of {' and of '.join(repositories)}, and a release bounds only its own repository. "
            "For several repositories, give a day."
        )
    if len(repositories) > 1:
        raise UsageError(f"{text} is a release of {' and of '.join(repositories)}. Name one with --repo.")
    return matching[0] if matching else None


def _numbers(version: str) -> str:
    """A version without its prefix and trailing zeros: "v0.25.0" gives "0.25". Empty for "v1.0rc1"."""
    plain = re.fullmatch(r"\D*(\d[\d.]*)", version)
    return re.sub(r"(?:\.0)+$", "", plain[1]) if plain else ""


def _parse_day(snapshot: Snapshot, name: str, value: str | int | date) -> date:
    try:
        return to_day(name, value)
    except QueryError as error:
        near = difflib.get_close_matches(str(value), {release.version for release in _releases(snapshot)})
        message = f'{name}: "{value}" is not a day such as 2024-12-31, a year, or a release in the store.'
        raise UsageError(message + did_you_mean(near)) from error


def repositories_in(snapshot: Snapshot) -> list[str]:
    """The IRIs of all the repositories that have a change in the store."""
    rows = snapshot.select("SELECT DISTINCT ?repository { ?pr kg:repository ?repository }")
    return sorted(row["repository"] for row in rows)
