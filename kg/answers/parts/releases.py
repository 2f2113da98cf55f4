"""Find the release that a user names, and the changes that it has."""

from typing import NamedTuple

from kg.errors import NotFoundError, UsageError
from kg.query.versions import hint_for_unknown_version, releases_called
from kg.store.snapshot import Snapshot, remembered

NOT_RELEASED = "not released yet"
"""Stands in place of a version, where an empty cell would mean that the release is unknown."""

_RELEASES = """SELECT ?iri ?version ?repository ?when ?package {
  ?iri kg:version ?version ; kg:releaseOf ?repository ; kg:releasedAt ?when OPTIONAL { ?iri kg:package ?package }
}"""


class KnownRelease(NamedTuple):
    """A release in the store."""

    version: str
    repository: str
    when: str
    iri: str
    package: str
    """The folder that it releases, or "" for the whole project."""


class ReleaseContents(NamedTuple):
    """A release, with the earlier ones that it builds on. A change names only the first release of each line."""

    version: str
    repository: str
    when: str
    package: str
    ancestors: tuple[str, ...]
    """Itself and the releases that its tag descends from. It has all that they have."""
    followed: tuple[str, ...]
    """The other releases whose changes from the main line it has. It lacks what only their branches have."""

    @classmethod
    def of(cls, snapshot: Snapshot, release: KnownRelease) -> "ReleaseContents":
        ancestors = _reached(snapshot, release, "kg:descendsFrom*")
        followed = _reached(snapshot, release, "(kg:descendsFrom|kg:follows)*") - ancestors
        about = release.version, release.repository, release.when, release.package
        return cls(*about, tuple(sorted(ancestors)), tuple(sorted(followed)))

    def has_change(self) -> str:
        """A SPARQL expression for whether the release has `?pr`."""
        from_main_line = "NOT EXISTS { ?pr kg:backportedTo ?had } && NOT EXISTS { ?pr kg:onReleaseBranch true }"
        return self._has_change_if(from_main_line)

    def is_past_change(self) -> str:
        """The same, but also true for work that was done only for the branch of an older line."""
        return self._has_change_if("NOT EXISTS { ?pr kg:backportedTo ?had }")

    def _has_change_if(self, counts_if_followed: str) -> str:
        condition = f"?had IN ({_listed(self.ancestors)})"
        if self.followed:
            condition += f" || (?had IN ({_listed(self.followed)}) && {counts_if_followed})"
        return f"EXISTS {{ ?pr kg:inRelease ?had FILTER({condition}) }}"


def _reached(snapshot: Snapshot, release: KnownRelease, path: str) -> set[str]:
    return {row["earlier"] for row in snapshot.select(f"SELECT ?earlier {{ <{release.iri}> {path} ?earlier }}")}


def _listed(iris: tuple[str, ...]) -> str:
    return ", ".join(f"<{iri}>" for iri in iris)


@remembered
def releases_in(snapshot: Snapshot) -> list[KnownRelease]:
    rows = snapshot.select(_RELEASES)
    return sorted(KnownRelease(**{"package": "", **row}) for row in rows)


def named_release(snapshot: Snapshot, text: str, within: tuple[str, ...]) -> KnownRelease:
    """As `find_release`, but a text that names no release is a NotFoundError."""
    release = find_release(snapshot, text, within)
    if release:
        return release
    raise NotFoundError(f'The store has no release "{text}".{hint_for_unknown_version(snapshot, text, within)}')


def find_release(snapshot: Snapshot, text: str, within: tuple[str, ...]) -> KnownRelease | None:
    """The release that a text names by its tag or by its numbers: 0.25 is v0.25.0. None if it names none.

    `within` are the repositories to look in, or none for all.
    """
    called = {release.iri for release in releases_called(snapshot, text, within)}
    matching = [release for release in releases_in(snapshot) if release.iri in called]
    repositories = sorted({snapshot.label(release.repository) for release in matching})
    if matching and len(within) > 1:
        raise UsageError(
            f"{text} is a release of {' and of '.join(repositories)}, and a release bounds only its own repository. "
            "For several repositories, give a day."
        )
    if len(repositories) > 1:
        raise UsageError(f"{text} is a release of {' and of '.join(repositories)}. Name one with --repo.")
    if len({snapshot.value(release.iri, "taggedCommit") for release in matching}) > 1:
        raise UsageError(f"{text} may be {' or '.join(each.version for each in matching)}. Give the whole tag.")
    return matching[0] if matching else None
