"""Which pull requests and commits count for an answer."""

import difflib
import re
from datetime import date
from typing import NamedTuple

from kg.answers.parts.filters import Filters
from kg.errors import QueryError, UsageError
from kg.query.lookup import find_thing
from kg.query.sparql.user_query import to_day
from kg.store.snapshot import Snapshot
from kg.words import did_you_mean

When = str | int | date | None


class ReleaseBound(NamedTuple):
    version: str
    repository: str
    when: str


class Scope(NamedTuple):
    repository: str = ""
    """An IRI."""
    since: date | None = None
    until: date | None = None
    after: ReleaseBound | None = None
    """Only what this release lacks, as in `git log v1..`."""
    up_to: ReleaseBound | None = None
    """Only what this release or an older one first shipped."""
    filters: Filters = Filters()
    narrowing: tuple[str, ...] = ()
    """The patterns of the filters."""

    @classmethod
    def of(cls, snapshot: Snapshot, repo: str | None, since: When, until: When) -> "Scope":
        """From what a user typed. A version implies its repository."""
        scope = cls(find_thing(snapshot, repo, "Repository") if repo else "")
        if since and (release := _release(snapshot, str(since), scope.repository)):
            scope = scope._replace(repository=release.repository, after=release)
        elif since:
            scope = scope._replace(since=_day(snapshot, "since", since))
        if until and (release := _release(snapshot, str(until), scope.repository)):
            scope = scope._replace(repository=release.repository, up_to=release)
        elif until:
            scope = scope._replace(until=_day(snapshot, "until", until))
        return scope

    def narrowed(self, snapshot: Snapshot, filters: Filters) -> "Scope":
        checked = filters.checked()
        return self._replace(filters=checked, narrowing=checked.patterns(snapshot))

    @property
    def notes(self) -> list[str]:
        return [f"Only changes with {self.filters.describe()}."] if self.narrowing else []

    def covers(self, repository: str, day: str) -> bool:
        """For what is no change in the graph."""
        first = self.after.when[:10] if self.after else str(self.since or "")
        last = self.up_to.when[:10] if self.up_to else str(self.until or day)
        return self.repository in ("", repository) and first <= day <= last

    def pattern(self) -> str:
        """It narrows `?pr`, and binds `?day` to the day of its merge, or else of its opening."""
        lines = list(self.narrowing)
        if self.repository:
            lines.append(f"?pr kg:repository <{self.repository}> .")
        lines += ["OPTIONAL { ?pr kg:mergedOn ?merged }", "OPTIONAL { ?pr kg:createdOn ?created }"]
        lines.append("BIND(COALESCE(?merged, ?created) AS ?day)")
        return "\n  ".join([*lines, *self.period()])

    def period(self) -> list[str]:
        """Lines of a query in which `?pr`, `?merged` and `?created` are bound as far as they are known."""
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
        parts = [snapshot.label(self.repository) if self.repository else "All repositories"]
        if self.since or self.after:
            parts.append(f"since {self.after.version if self.after else self.since}")
        if self.until or self.up_to:
            parts.append(f"until {self.up_to.version if self.up_to else self.until}")
        if self.narrowing:
            parts.append(self.filters.describe())
        return ", ".join(parts)


def _releases(snapshot: Snapshot) -> list[ReleaseBound]:
    rows = snapshot.select(
        "SELECT ?version ?home ?when { ?r kg:version ?version ; kg:releaseOf ?home ; kg:releasedAt ?when }"
    )
    return sorted(ReleaseBound(row["version"], row["home"], row["when"]) for row in rows)


def _release(snapshot: Snapshot, text: str, repository: str) -> ReleaseBound | None:
    """By its tag, or by its numbers: 0.25 is v0.25.0."""
    if re.fullmatch(r"\d{4}(?:-\d\d-\d\d.*)?", text):
        return None
    releases = [release for release in _releases(snapshot) if repository in ("", release.repository)]
    exact = [release for release in releases if release.version == text]
    alike = [release for release in releases if _numbers(text) and _numbers(release.version) == _numbers(text)]
    homes = sorted({snapshot.label(release.repository) for release in exact or alike})
    if len(homes) > 1:
        raise UsageError(f"{text} is a release of {' and of '.join(homes)}. Name one with --repo.")
    return next(iter(exact or alike), None)


def _numbers(version: str) -> str:
    plain = re.fullmatch(r"\D*(\d[\d.]*)", version)
    return re.sub(r"(?:\.0)+$", "", plain[1]) if plain else ""


def _day(snapshot: Snapshot, name: str, value: str | int | date) -> date:
    try:
        return to_day(name, value)
    except QueryError as error:
        near = difflib.get_close_matches(str(value), {release.version for release in _releases(snapshot)})
        message = f'{name}: "{value}" is not a day such as 2024-12-31, a year, or a release in the store.'
        raise UsageError(message + did_you_mean(near)) from error


def repositories_in(snapshot: Snapshot) -> list[str]:
    rows = snapshot.select("SELECT DISTINCT ?repository { ?pr kg:repository ?repository }")
    return sorted(row["repository"] for row in rows)
