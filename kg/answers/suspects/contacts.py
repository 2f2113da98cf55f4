"""Whom to ask about a suspect: its author, or else somebody who is still there and knows it."""

from datetime import date
from typing import NamedTuple

from kg.answers.parts.named_cells import NameCell, account_cell
from kg.answers.parts.quiet import ACTIVE, attendances_in, meaning_of_quiet, status_of
from kg.answers.suspects.candidates import Candidate
from kg.store.snapshot import Snapshot

_ROLES = {"author": "author", "coAuthor": "co-author", "reviewedBy": "reviewer", "mergedBy": "merged it"}
_OTHER_AUTHORS = """SELECT ?who (COUNT(DISTINCT ?other) AS ?count) {{
  <{change}> kg:file ?file . LATERAL {{ ?other kg:file ?file }}
  LATERAL {{ ?other kg:repository <{repository}> ; kg:mergedAt ?at ; kg:author ?who }}
  FILTER(?at <= "{until}"^^xsd:dateTime)
}} GROUP BY ?who ORDER BY DESC(?count) ?who"""


class Contact(NamedTuple):
    name: NameCell | None
    role: str | None
    status: str | None


class Contacts:
    """Who is active is judged at the bad end, like everything else."""

    def __init__(self, snapshot: Snapshot, repository: str, until: str) -> None:
        self._snapshot, self._repository, self._until = snapshot, repository, until
        self._attendances = attendances_in(snapshot, [repository], date.fromisoformat(until[:10]))
        self.has_met_quiet_people = False

    def contact_for(self, candidate: Candidate) -> Contact:
        people = self._people_of(candidate.iri)
        for who, role in people:
            if self._status(who) == ACTIVE:
                return Contact(account_cell(self._snapshot, who), role, ACTIVE)
        if people and self._repository:
            query = _OTHER_AUTHORS.format(change=candidate.iri, repository=self._repository, until=self._until)
            for row in self._snapshot.select(query):
                if self._status(row["who"]) == ACTIVE:
                    return Contact(account_cell(self._snapshot, row["who"]), "works on its files", ACTIVE)
        for who, role in people:
            return Contact(account_cell(self._snapshot, who), role, self._status(who))
        if candidate.author_name:
            return Contact(NameCell(candidate.author_name), "author", None)
        return Contact(None, None, None)

    def note_on_quiet(self) -> str:
        return meaning_of_quiet(self._snapshot, self._attendances)

    def _people_of(self, change: str) -> list[tuple[str, str]]:
        if ":" not in change:  # A bare hash.
            return []
        people = []
        for name, role in _ROLES.items():
            rows = self._snapshot.select(f"SELECT ?who {{ <{change}> kg:{name} ?who }} ORDER BY ?who")
            people += [(row["who"], role) for row in rows]
        return people

    def _status(self, who: str) -> str | None:
        status = status_of(who, self._attendances)
        self.has_met_quiet_people |= status not in (None, ACTIVE)
        return status
