"""The commits that added an operator to a repository, ported it to a back end, or removed it."""

from enum import StrEnum
from typing import NamedTuple

from kg.query.computations import change_of, operator_values_clause
from kg.store.snapshot import Snapshot


class MilestoneKind(StrEnum):
    """What happened to an operator's code. Each value starts the names of properties, as in `kg:addedByCommit`."""

    ADDED = "added"
    PORTED = "ported"
    REMOVED = "removed"


class Milestone(NamedTuple):
    """One commit that added, ported or removed an operator in one repository."""

    kind: MilestoneKind
    operator: str
    repository: str
    """An IRI, or "" for a clone whose repository is unknown."""
    backend: str
    commit: str
    at: str
    change: str
    """The IRI of the commit's pull request, or else of the commit."""
    label: str
    """The name of that change, such as "apache/tvm#9724"."""
    release: str | None
    """The IRI of its first release."""

    @property
    def day(self) -> str:
        return self.at[:10]


_QUERY = """SELECT ?name ?home ?backend ?commit ?at ?pr ?release {{
  {operators}
  ?it kg:{to_operator} ?operator ; kg:{kind}ByCommit ?commit ; kg:{kind}At ?at . ?operator kg:name ?name .
  OPTIONAL {{ ?it kg:{to_repository} ?home }}
  OPTIONAL {{ ?it kg:portedTo ?backend }}
  OPTIONAL {{ ?it kg:{kind}With ?pr }}
  OPTIONAL {{ ?it kg:{kind}InRelease ?release }}
}}"""


def find_milestones(snapshot: Snapshot, names: list[str] | None) -> tuple[list[Milestone], list[str]]:
    """The milestones of these operators, or of all with None, the oldest first; and the queries that found them."""
    queries = []
    for kind in MilestoneKind:
        if kind is MilestoneKind.PORTED:
            to_operator, to_repository = "portOf", "portedIn"
        else:
            to_operator, to_repository = "implements", "implementedIn"
        queries.append(
            _QUERY.format(
                operators=operator_values_clause(names), to_operator=to_operator, to_repository=to_repository, kind=kind
            )
        )
    found = []
    for kind, rows in zip(MilestoneKind, snapshot.select_all(queries), strict=True):
        found += [milestone_of(snapshot, kind, row) for row in rows]
    return sorted(found, key=lambda each: (each.at, each.operator, each.backend)), queries


def milestone_of(snapshot: Snapshot, kind: MilestoneKind, row: dict[str, str]) -> Milestone:
    repository, commit = row.get("home", ""), row["commit"]
    change, label = change_of(snapshot, repository, commit, row.get("pr"))
    return Milestone(
        kind=kind,
        operator=row["name"],
        repository=repository,
        backend=row.get("backend", ""),
        commit=commit,
        at=row["at"],
        change=change,
        label=label,
        release=row.get("release"),
    )
