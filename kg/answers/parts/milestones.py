"""The commits with which operators came to a repository or to one of its back ends, and went."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from extractors.model.addresses import repository_at
from kg.merge.entity import commit_label
from kg.rdf import iris
from kg.store.snapshot import Snapshot


class MilestoneKind(StrEnum):
    """Each starts the names of its properties."""

    ADDED = "added"
    PORTED = "ported"
    REMOVED = "removed"


class Milestone(NamedTuple):
    step: MilestoneKind
    operator: str
    repository: str
    """An IRI, or "" for a clone whose repository is unknown."""
    backend: str
    commit: str
    at: str
    change: str
    """The IRI of its pull request, or else of the commit."""
    label: str
    release: str | None
    path: str
    is_registered: bool
    """Both are of a port's code today."""

    @property
    def day(self) -> str:
        return self.at[:10]


_QUERY = """SELECT ?name ?home ?backend ?commit ?at ?pr ?release ?path ?registered {{
  {operators}
  ?it kg:{of} ?operator ; kg:{step}ByCommit ?commit ; kg:{step}At ?at . ?operator kg:name ?name .
  OPTIONAL {{ ?it kg:{home} ?home }}
  OPTIONAL {{ ?it kg:portedTo ?backend ; kg:portDefinedIn ?path }}
  OPTIONAL {{ ?it kg:portRegistered ?registered }}
  OPTIONAL {{ ?it kg:{step}With ?pr }}
  OPTIONAL {{ ?it kg:{step}InRelease/kg:version ?release }}
}}"""


def among(names: Iterable[str] | None) -> str:
    """A line that binds `?operator`. Without names it is free."""
    if names is None:
        return ""
    return f"VALUES ?operator {{ {' '.join(f'<{iris.operator(name)}>' for name in names)} }}"


def milestones(snapshot: Snapshot, names: list[str] | None) -> tuple[list[Milestone], list[str]]:
    """Of some operators or of all, the oldest first, and the queries."""
    queries = []
    for step in MilestoneKind:
        of, home = ("portOf", "portedIn") if step is MilestoneKind.PORTED else ("implements", "implementedIn")
        queries.append(_QUERY.format(operators=among(names), of=of, home=home, step=step))
    results = zip(MilestoneKind, snapshot.select_all(queries), strict=True)
    found = [_milestone(snapshot, step, row) for step, rows in results for row in rows]
    return sorted(found, key=lambda each: (each.at, each.operator, each.backend)), queries


def _milestone(snapshot: Snapshot, step: MilestoneKind, row: dict[str, str]) -> Milestone:
    home, commit = row.get("home", ""), row["commit"]
    if "pr" in row:
        change, label = row["pr"], snapshot.label(row["pr"])
    else:
        change = repository_at(home).commit_url(commit) if home else commit
        label = commit_label(snapshot.label(home) if home else "", commit)
    return Milestone(
        step=step,
        operator=row["name"],
        repository=home,
        backend=row.get("backend", ""),
        commit=commit,
        at=row["at"],
        change=change,
        label=label,
        release=row.get("release"),
        path=row.get("path", ""),
        is_registered="registered" in row,
    )
