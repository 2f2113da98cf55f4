"""The rows of `kg support` as a matrix: an operator in each row, and a project or one of its parts in each column."""

from collections import defaultdict
from enum import StrEnum
from typing import NamedTuple

from extractors.enrich.targets import Axis
from kg.answers.parts.filters import target_names
from kg.answers.parts.parameters import Names
from kg.answers.support.answer import Support
from kg.answers.support.request import find_support
from kg.answers.support.table import SupportTable
from kg.query.computations import computation_key
from kg.query.lookup import find_thing
from kg.store.snapshot import Snapshot


class Verdict(StrEnum):
    YES = "yes"
    INFERRED = "inferred"
    NO = "no"
    UNKNOWN = "unknown"


_VERDICT_BY_SUPPORT = {
    "registered": Verdict.YES,
    "inferred": Verdict.INFERRED,
    "no": Verdict.NO,
    "removed": Verdict.NO,
    "unknown": Verdict.UNKNOWN,
}


class MatrixColumn(NamedTuple):
    """A project as a whole, or one of its back ends or importers."""

    repository: str
    project: str
    """The repository's name."""
    backend: str = ""
    frontend: str = ""


class MatrixRow(NamedTuple):
    operator: str
    other_names: list[str]
    """What the projects call it or how they spell it, where that differs."""
    verdicts: list[Verdict]


class Matrix(NamedTuple):
    listed: Support
    """The answer that chose the rows, with its rule and its notes."""
    columns: list[MatrixColumn]
    rows: list[MatrixRow]


def support_matrix(
    snapshot: Snapshot,
    repo: Names = None,
    backend: Names = None,
    frontend: Names = None,
    lacks: Names = None,
    not_in: str | None = None,
) -> Matrix:
    """The operators that `kg support` lists, each with what `kg support OPERATOR` says of each column."""
    listed = find_support(snapshot, repo=repo, backend=backend, frontend=frontend, lacks=lacks, not_in=not_in)
    table = SupportTable(snapshot, None, (), ())
    repositories = list(listed.repository_iris)
    if not_in:
        repositories.append(find_thing(snapshot, not_in, "Repository"))
    backends = [*target_names(snapshot, Axis.BACKEND, backend), *target_names(snapshot, Axis.BACKEND, lacks)]
    columns = _columns(table, repositories, backends, list(target_names(snapshot, Axis.FRONTEND, frontend)))

    names: dict[str, list[str]] = defaultdict(list)
    for row in listed:
        names[computation_key(str(row["operator"]))] += [str(row["operator"]), *str(row["spelled"]).split(", ")]
    rows = []
    for operator, *others in names.values():
        supports = [table.support_of(operator, each.repository, each.backend, each.frontend) for each in columns]
        other_names = sorted(set(others) - {operator, ""})
        rows.append(MatrixRow(operator, other_names, [_VERDICT_BY_SUPPORT[support] for support in supports]))
    return Matrix(listed, columns, sorted(rows))


def _columns(
    table: SupportTable, repositories: list[str], backends: list[str], frontends: list[str]
) -> list[MatrixColumn]:
    """One project shows all its parts. Several show the chosen parts, or else one column each."""
    columns = []
    for repository in repositories:
        whole = MatrixColumn(repository, table.label(repository))
        own_backends, own_frontends = table.parts_of(repository) if len(repositories) == 1 else ([], [])
        if len(repositories) == 1 or not (backends or frontends):
            columns.append(whole)
        columns += [whole._replace(backend=name) for name in dict.fromkeys([*backends, *own_backends])]
        columns += [whole._replace(frontend=name) for name in dict.fromkeys([*frontends, *own_frontends])]
    return columns
