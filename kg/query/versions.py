"""Find the releases that a user means by a tag or by its numbers: 0.25 is v0.25.0."""

import difflib
import re
from collections.abc import Collection
from typing import NamedTuple

from extractors.git.releases.tags import version_numbers
from kg.query.lookup import Lookup
from kg.words import did_you_mean

_RELEASES = """SELECT ?iri ?version ?repository ?day ?package {
  ?iri kg:version ?version ; kg:releaseOf ?repository ; kg:releasedOn ?day OPTIONAL { ?iri kg:package ?package }
}"""


class TaggedRelease(NamedTuple):
    iri: str
    version: str
    repository: str
    day: str
    package: str = ""


def releases_called(graph: Lookup, text: str, within: Collection[str]) -> list[TaggedRelease]:
    """The releases that a text may name. `within` are the repositories to look in, or none for all."""
    releases = _releases(graph, within)
    matching = [release for release in releases if release.version == text]
    if not matching and re.fullmatch(r"[vV]?\d+(?:\.\d+)*", text):
        matching = [release for release in releases if _numbers(release.version) == _numbers(text)]
        matching = [release for release in matching if not release.package] or matching
    return matching


def hint_for_unknown_version(graph: Lookup, text: str, within: Collection[str]) -> str:
    """The end of an error's message: similar versions, or where releases come from if there are none."""
    versions = {release.version for release in _releases(graph, within)}
    if not versions:
        return ' Releases come from the tags of a clone, which "kg clone OWNER/NAME" reads.'
    return did_you_mean(difflib.get_close_matches(text, sorted(versions)))


def _releases(graph: Lookup, within: Collection[str]) -> list[TaggedRelease]:
    releases = sorted(TaggedRelease(**row) for row in graph.select(_RELEASES))
    return [release for release in releases if not within or release.repository in within]


def _numbers(version: str) -> list[int]:
    """A version's numbers without the zeros at its end: "v0.25.0" gives 0 and 25."""
    numbers = list(version_numbers(version))
    while numbers and numbers[-1] == 0:
        numbers.pop()
    return numbers
