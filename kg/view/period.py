"""The days or the releases between which a picture's changes lie."""

import re
from collections import Counter
from typing import NamedTuple

from kg.answers.parts.releases import find_release, releases_in
from kg.answers.parts.scope import Scope
from kg.errors import UsageError
from kg.query.lookup import find_thing
from kg.query.sparql.user_query import Query
from kg.store.snapshot import Snapshot
from kg.view.thing_page import repository_of


class Period(NamedTuple):
    scope: Scope = Scope()
    repository_name: str = ""
    """The repository that the user named with a version, as in "acme/engine v1.0"."""
    pictured: str = ""
    """The IRI of the repository that the picture is of. Its panel answers for that one alone, as its edges count."""

    @classmethod
    def of(cls, snapshot: Snapshot, since: str | None, until: str | None, subject: Query | str | None) -> "Period":
        """Parse the two ends as a user typed them: each a year, a month, a day, a version, or nothing.

        A repository may stand before a version. Otherwise it is the one that the picture is of, if it is of one.
        """
        since_in, since = _split_off_repository(snapshot, since or "")
        until_in, until = _split_off_repository(snapshot, until or "")
        if since_in and until_in and since_in != until_in:
            raise UsageError("Since and Until are releases of different repositories. Give a day for one of them.")
        repository = since_in or until_in
        name = snapshot.label(repository) if repository else ""
        if not repository and isinstance(subject, str) and (since or until):
            repository = repository_of(snapshot, find_thing(snapshot, subject)) or None
        repository = _repository_with_versions(snapshot, [end for end in (since, until) if end], repository)
        scope = Scope.of(snapshot, repository, since, until)
        focus = find_thing(snapshot, subject) if subject and isinstance(subject, str) else ""
        pictured = focus if focus and snapshot.kind(focus) == "Repository" else ""
        if scope.after or scope.up_to:
            return cls(scope, name, pictured)
        return cls(scope._replace(repositories=()), "", pictured)

    @property
    def ends(self) -> dict[str, str]:
        """`since` and `until` as days or versions that `of` would read, and empty where the period is open."""
        scope = self.scope
        since = f"{self.repository_name} {scope.after.version}".strip() if scope.after else scope.since
        until = f"{self.repository_name} {scope.up_to.version}".strip() if scope.up_to else scope.until
        return {"since": str(since or ""), "until": str(until or "")}

    @property
    def as_filters(self) -> dict[str, str]:
        """The same period as the arguments of a question."""
        within = self.scope.repository if self.scope.repositories else self.pictured
        repository = {"repo": within} if within else {}
        return {name: end.rpartition(" ")[2] for name, end in self.ends.items() if end} | repository

    def sparql_filter(self) -> str:
        """A SPARQL filter that keeps the `?pr` of the period. It may stand anywhere in a group."""
        if self.scope == Scope():
            return ""
        # A FILTER inside EXISTS sees ?pr, but OPTIONAL needs a pattern on its left.
        return f"FILTER EXISTS {{ ?pr rdfs:label [] . {self.scope.pattern()} }}"


def versions_to_type(snapshot: Snapshot, focus: str | None) -> list[dict[str, str]]:
    """The versions that may be an end of a picture's period, the latest first, each with a label."""
    repository = repository_of(snapshot, focus) if focus else ""
    releases = [release for release in releases_in(snapshot) if repository in ("", release.repository)]
    uses = Counter(release.version for release in releases)
    versions = []
    for release in sorted(releases, key=lambda release: release.when, reverse=True):
        whole_name = f"{snapshot.label(release.repository)} {release.version}"
        value = whole_name if uses[release.version] > 1 else release.version
        versions.append({"value": value, "label": f"{whole_name} · {release.when[:10]}"})
    return versions


def _split_off_repository(snapshot: Snapshot, end: str) -> tuple[str | None, str]:
    """The IRI of the repository and the version, for "engine v1.0". Any other text is returned whole."""
    name, _, version = end.rpartition(" ")
    if name:
        labels = {release.repository: snapshot.label(release.repository).lower() for release in releases_in(snapshot)}
        named = [iri for iri, label in labels.items() if name.strip().lower() in (label, label.rpartition("/")[2])]
        if len(named) == 1:
            return named[0], version
    return None, end


def _repository_with_versions(snapshot: Snapshot, ends: list[str], chosen: str | None) -> str | None:
    """The one repository that has those ends that are versions. It must be the `chosen` one, if there is one."""
    homes = [chosen] if chosen else []
    shared = ""
    for version in (end for end in ends if not re.fullmatch(r"\d{4}(-\d\d)*", end)):
        repositories = sorted({release.repository for release in releases_in(snapshot)})
        having = [each for each in repositories if find_release(snapshot, version, (each,))]
        if not having:
            return chosen  # `Scope.of` says what is wrong with it.
        if homes and not set(homes) & set(having):
            there, here = (" and ".join(map(snapshot.label, each)) for each in (having, homes))
            raise UsageError(f"{version} is a release of {there}, and not of {here}. Give a day for it.")
        homes = [each for each in having if each in homes or not homes]
        shared = shared or version
    if len(homes) > 1:
        choices = " or ".join(f'"{snapshot.label(home)} {shared}"' for home in homes)
        raise UsageError(f"{shared} is a release of several repositories. Give {choices}.")
    return homes[0] if homes else None
