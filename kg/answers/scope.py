"""Which pull requests count for an answer."""

from datetime import date
from typing import NamedTuple

from kg.query.asking import to_day
from kg.query.things import find_thing
from kg.store.snapshot import Snapshot


class Scope(NamedTuple):
    repository: str = ""
    """An IRI."""
    since: date | None = None
    until: date | None = None

    @classmethod
    def of(cls, snapshot: Snapshot, repo: str | None, since: str | date | None, until: str | date | None) -> "Scope":
        """From what a user typed."""
        return cls(
            find_thing(snapshot, repo, "Repository") if repo else "",
            to_day("since", since) if since else None,
            to_day("until", until) if until else None,
        )

    def pattern(self) -> str:
        """It narrows `?pr`, and binds `?day` to the day of its merge, or else of its opening."""
        lines = []
        if self.repository:
            lines.append(f"?pr kg:repository <{self.repository}> .")
        lines += ["OPTIONAL { ?pr kg:mergedOn ?merged }", "OPTIONAL { ?pr kg:createdOn ?created }"]
        lines.append("BIND(COALESCE(?merged, ?created) AS ?day)")
        lines += [f"FILTER({condition})" for condition in self.conditions("?day")]
        return "\n  ".join(lines)

    def conditions(self, day: str) -> list[str]:
        """What an expression for a day has to meet."""
        conditions = []
        if self.since:
            conditions.append(f'{day} >= "{self.since}"^^xsd:date')
        if self.until:
            conditions.append(f'{day} <= "{self.until}"^^xsd:date')
        return conditions

    def describe(self, snapshot: Snapshot) -> str:
        parts = [snapshot.label(self.repository) if self.repository else "All repositories"]
        if self.since:
            parts.append(f"since {self.since}")
        if self.until:
            parts.append(f"until {self.until}")
        return ", ".join(parts)
