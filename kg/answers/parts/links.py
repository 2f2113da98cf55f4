"""The links of changes in both directions, and which changes were reverted."""

from collections import defaultdict
from collections.abc import Collection, Container, Iterable
from typing import NamedTuple

from extractors.model.addresses import match_thing, repository_url_of
from extractors.model.fields import FIELDS
from kg.answers.parts.named_cells import NameCell, join_cells, link_cell
from kg.store.index.summaries.changes import LINK_PROPERTIES, ChangeRow, LinkRow
from kg.store.snapshot import Snapshot

_SHOWN_BACKWARD = ("causedBy", "reverts")
_UNDATED = "9"
"""It sorts after any instant."""


class ChangeLink(NamedTuple):
    words: str
    """Such as "fixed by"."""
    other: str
    """The IRI of an issue, a change or a release."""


def links_of(snapshot: Snapshot, changes: Iterable[str]) -> dict[str, list[ChangeLink]]:
    """What each change closes, was caused by, reverts and was backported to, and what fixed or reverted it."""
    wanted = set(changes)
    links = defaultdict(list)
    for change, name, other in sorted(snapshot.changes.links_of(wanted), key=_order_of_link):
        if change in wanted:
            links[change].append(ChangeLink(FIELDS[name].words, other))
        if name in _SHOWN_BACKWARD and other in wanted and snapshot.value(change, "state") in (None, "merged"):
            links[other].append(ChangeLink(FIELDS[name].reverse, change))
    return links


def _order_of_link(link: LinkRow) -> tuple[int, str, str]:
    return LINK_PROPERTIES.index(link.property), link.other, link.change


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

    def __init__(self, snapshot: Snapshot, among: Container[str] | None = None) -> None:
        """With `among`, only the reverts that are among those changes."""
        links = [link for link in snapshot.changes.reverts() if among is None or link.change in among]
        ends = {end for link in links for end in (link.change, link.other)}
        rows = {row.iri: row for row in snapshot.changes.rows(ends)}
        standing = [link for link in links if _stands(rows[link.change], rows.get(link.other))]
        standing.sort(key=lambda link: (rows[link.change].merged_at or _UNDATED, link.change), reverse=True)
        self._targets: dict[str, list[str]] = defaultdict(list)
        for link in standing:
            self._targets[link.change].append(link.other)

    def targets_of(self, revert: str) -> list[str]:
        return self._targets.get(revert, [])

    def undone(self, by: Collection[str] | None = None) -> dict[str, str]:
        """Each change that stays reverted, with its revert. With `by`, only those reverts count."""
        undone: dict[str, str] = {}
        for revert, targets in self._targets.items():  # The latest first, since a reverted revert undoes nothing.
            if revert not in undone and (by is None or revert in by):
                undone |= dict.fromkeys(targets, revert)
        return undone


def _stands(revert: ChangeRow, target: ChangeRow | None) -> bool:
    """Whether a revert has landed, and no merge bot has landed its target again since."""
    if revert.state not in ("", "merged"):
        return False
    return target is None or target.merged_at <= (revert.merged_at or _UNDATED)
