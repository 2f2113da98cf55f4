"""The days that a picture covers."""

from datetime import date
from typing import NamedTuple

from kg.query.sparql.user_query import to_day


class Period(NamedTuple):
    since: date | None = None
    until: date | None = None

    @classmethod
    def of(cls, since: str | None, until: str | None) -> "Period":
        return cls(to_day("since", since) if since else None, to_day("until", until) if until else None)

    def filter(self) -> str:
        """It narrows `?pr` by the day of its merge, or else of its opening, wherever it stands in a group."""
        if self == Period():
            return ""
        within = f'FILTER(?on >= "{self.since or date.min}"^^xsd:date && ?on <= "{self.until or date.max}"^^xsd:date)'
        merged, opened = (f"EXISTS {{ ?pr kg:{name} ?on {within} }}" for name in ("mergedOn", "createdOn"))
        return f"FILTER({merged} || (NOT EXISTS {{ ?pr kg:mergedOn [] }} && {opened}))"
