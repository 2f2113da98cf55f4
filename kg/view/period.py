"""The days or the releases between which a picture's changes lie."""

from typing import NamedTuple

from kg.answers.parts.scope import Scope
from kg.query.lookup import find_thing
from kg.query.sparql.user_query import Query
from kg.store.snapshot import Snapshot


class Period(NamedTuple):
    scope: Scope = Scope()

    @classmethod
    def of(cls, snapshot: Snapshot, since: str | None, until: str | None, subject: Query | str | None) -> "Period":
        """Parse the two ends as a user typed them: each a year, a month, a day, a version, or nothing.

        A version is looked for in the repository that the picture is of, if it is of one.
        """
        focus = find_thing(snapshot, subject) if isinstance(subject, str) and (since or until) else ""
        repository = focus if focus and snapshot.kind(focus) == "Repository" else None
        scope = Scope.of(snapshot, repository, since, until)
        return cls(scope if scope.after or scope.up_to else scope._replace(repositories=()))

    @property
    def ends(self) -> dict[str, str]:
        """`since` and `until` as days or versions, and empty where the period is open."""
        scope = self.scope
        since = scope.after.version if scope.after else scope.since
        until = scope.up_to.version if scope.up_to else scope.until
        return {"since": str(since or ""), "until": str(until or "")}

    @property
    def as_filters(self) -> dict[str, str]:
        """The same period as the arguments of a question."""
        repository = {"repo": self.scope.repository} if self.scope.repositories else {}
        return {name: end for name, end in self.ends.items() if end} | repository

    def sparql_filter(self) -> str:
        """A SPARQL filter that keeps the `?pr` of the period. It may stand anywhere in a group."""
        if self == Period():
            return ""
        # A FILTER inside EXISTS sees ?pr, but OPTIONAL needs a pattern on its left.
        return f"FILTER EXISTS {{ ?pr rdfs:label [] . {self.scope.pattern()} }}"
