"""The days that a picture covers."""

from datetime import date
from typing import NamedTuple

from kg.query.sparql.user_query import to_day


class Period(NamedTuple):
    since: date | None = None
    until: date | None = None

    @classmethod
    def of(cls, since: str | None, until: str | None) -> "Period":
        """Parse the two ends as a user typed them: each a year, a month, a day, or nothing."""
        return cls(to_day("since", since) if since else None, to_day("until", until) if until else None)

    def sparql_filter(self) -> str:
        """A SPARQL filter that keeps `?pr` if it was merged in the period, or, with no day of merging, opened in it.

        It may stand anywhere in a group.
        """
        if self == Period():
            return ""
        within = f'FILTER(?on >= "{self.since or date.min}"^^xsd:date && ?on <= "{self.until or date.max}"^^xsd:date)'
        merged, opened = (f"EXISTS {{ ?pr kg:{name} ?on {within} }}" for name in ("mergedOn", "createdOn"))
        return f"FILTER({merged} || (NOT EXISTS {{ ?pr kg:mergedOn [] }} && {opened}))"
