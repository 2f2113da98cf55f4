"""The changes between two releases, without those that were reverted on the way."""

import re
from typing import NamedTuple

from kg.answers.parts.links import Reverts
from kg.answers.parts.scope import Scope
from kg.store.snapshot import Snapshot

_CHANGES = """SELECT ?pr ?at ?title ?author ?breaking (BOUND(?bot) AS ?by_bot)
  (GROUP_CONCAT(DISTINCT ?kind) AS ?kinds) {{
  {scope}
  OPTIONAL {{ ?pr kg:mergedAt ?at }} OPTIONAL {{ ?pr kg:title ?title }} OPTIONAL {{ ?pr kg:breaking ?breaking }}
  OPTIONAL {{ ?pr kg:author ?author OPTIONAL {{ ?author a ?bot FILTER(?bot = kg:Bot) }} }}
  OPTIONAL {{ ?pr kg:changeKind ?known }} BIND(COALESCE(?known, "") AS ?kind)
}} GROUP BY ?pr ?at ?title ?author ?breaking ?bot"""
_DEPENDENCY_BUMP = re.compile(r"(?i)\(deps[^()]*\):|\b(?:bump|update|upgrade) \S+ (?:requirement )?from \S*\d\S* to ")
_UPDATE = re.compile(r"(?i)\b(?:bump|update|upgrade|autoupdate)\b")
_VERSION_BUMP = re.compile(
    r"(?i)\b(?:bump|set|update)\b.{0,30}\bversion(?:_number)?\b(?: number)?(?: (?:to|for) .{0,20}\d|$)"
    r"|^(?:\S+ ){0,3}v?\d+\.\d+\S* release$|^release v?\d+\.\d+\S*$"
)


class ShippedChange(NamedTuple):
    iri: str
    at: str
    title: str
    author: str | None
    kinds: frozenset[str]
    is_breaking: bool
    is_by_a_bot: bool

    @property
    def is_a_dependency_bump(self) -> bool:
        is_by_an_updater = self.is_by_a_bot and bool(_UPDATE.search(self.title)) and self.kinds <= {"built"}
        return is_by_an_updater or bool(_DEPENDENCY_BUMP.search(self.title))

    @property
    def is_a_version_bump(self) -> bool:
        return bool(_VERSION_BUMP.search(self.title))


class ReleaseChanges:
    def __init__(self, snapshot: Snapshot, scope: Scope) -> None:
        self.query = _CHANGES.format(scope=scope.pattern())
        shipped = sorted(map(_change, snapshot.select(self.query)), key=lambda change: (change.at, change.iri))
        self.all = {change.iri: change for change in shipped}
        """The oldest first."""
        self.reverts = Reverts(snapshot)
        self.undone = self.reverts.undone(by=self.all)
        """Each change that the release's own reverts undo, with its revert. It may be of an earlier release."""
        self.net = {iri: change for iri, change in self.all.items() if not self._cancels_out(iri)}

    def _cancels_out(self, iri: str) -> bool:
        targets = self.reverts.targets_of(iri)
        return iri in self.undone or (bool(targets) and all(target in self.all for target in targets))


def _change(row: dict[str, str]) -> ShippedChange:
    kinds = frozenset(row.get("kinds", "").split())
    about = row["pr"], row.get("at", ""), row.get("title", ""), row.get("author")
    return ShippedChange(*about, kinds, is_breaking="breaking" in row, is_by_a_bot=row["by_bot"] == "true")
