"""The links of changes in both directions, and which changes were reverted."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from extractors.model.addresses import match_thing, repository_url_of
from extractors.model.fields import FIELDS
from kg.answers.parts.named_cells import NameCell, join_cells, link_cell
from kg.store.snapshot import Snapshot

_FORWARD = ("closes", "causedBy", "reverts", "backportedTo")
_BACKWARD = ("causedBy", "reverts")
_REVERTS = """SELECT ?revert ?target ?at ?landed {
  ?revert kg:reverts ?target OPTIONAL { ?revert kg:mergedAt ?at } OPTIONAL { ?target kg:mergedAt ?landed }
  FILTER NOT EXISTS { ?revert kg:state ?state FILTER(?state != "merged") }
}"""


class ChangeLink(NamedTuple):
    words: str
    """Such as "fixed by"."""
    other: str
    """The IRI of an issue, a change or a release."""


def links_of(snapshot: Snapshot, changes: Iterable[str]) -> dict[str, list[ChangeLink]]:
    """What each change closes, was caused by, reverts and was backported to, and what fixed or reverted it."""
    wanted = set(changes)
    links = defaultdict(list)
    for name in _FORWARD:
        for row in snapshot.select(f"SELECT ?pr ?other {{ ?pr kg:{name} ?other }} ORDER BY ?other ?pr"):
            if row["pr"] in wanted:
                links[row["pr"]].append(ChangeLink(FIELDS[name].words, row["other"]))
            is_backward = name in _BACKWARD and row["other"] in wanted
            if is_backward and snapshot.value(row["pr"], "state") in (None, "merged"):
                links[row["other"]].append(ChangeLink(FIELDS[name].reverse, row["pr"]))
    return links


def links_cell(snapshot: Snapshot, change: str, links: list[ChangeLink]) -> NameCell:
    """A cell such as "closes #12; fixed by #14"."""
    cells = []
    for words, other in links:
        name = short_name(snapshot, other, beside=change)
        cells.append(NameCell(f"{words} {name}", links=link_cell(name, other).links if snapshot.kind(other) else ()))
    return join_cells(cells, "; ")


def short_name(snapshot: Snapshot, iri: str, beside: str) -> str:
    """The name of a change, an issue or a release, without its repository if that is the one of `beside`."""
    thing = match_thing(iri)
    if not thing:
        return snapshot.value(iri, "version") or snapshot.label(iri)
    sign = "@" if thing.page == "commit" else "#"
    name = snapshot.label(iri) if snapshot.kind(iri) else f"{thing.name}{sign}{thing.key[:10]}"
    return name[len(thing.name) :] if repository_url_of(iri) == repository_url_of(beside) else name


class Reverts:
    """The reverts that have landed."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._targets: dict[str, list[str]] = defaultdict(list)
        # A merge bot may have landed a pull request again since.
        rows = [row for row in snapshot.select(_REVERTS) if row.get("landed", "") <= row.get("at", "9")]
        for row in sorted(rows, key=lambda row: (row.get("at", "9"), row["revert"]), reverse=True):
            self._targets[row["revert"]].append(row["target"])

    def targets_of(self, revert: str) -> list[str]:
        return self._targets.get(revert, [])

    def undone(self, by: Collection[str] | None = None) -> dict[str, str]:
        """Each change that stays reverted, with its revert. With `by`, only those reverts count."""
        undone: dict[str, str] = {}
        for revert, targets in self._targets.items():  # The latest first, since a reverted revert undoes nothing.
            if revert not in undone and (by is None or revert in by):
                undone |= dict.fromkeys(targets, revert)
        return undone
