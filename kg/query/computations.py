"""What each repository's code computes. Equivalent names, such as `abs` and `abs_val`, are one computation."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

from extractors.model.addresses import repository_at
from extractors.operators.equivalents import close_matches
from kg.merge.entity import commit_label
from kg.rdf import iris
from kg.store.snapshot import Snapshot, remembered

_ROLES = ["definition", "kernel", "importer", ""]
_NAMES = "SELECT DISTINCT ?name { [] kg:implements/kg:name ?name }"

_DATED = """OPTIONAL {{ ?it kg:{verb}ByCommit ?commit ; kg:{verb}On ?day
    OPTIONAL {{ ?it kg:{verb}With ?pr }} OPTIONAL {{ ?it kg:{verb}InRelease/kg:version ?release }} }}"""
# Without `LATERAL`, Oxigraph reads the dates of all operators' code to give those of one.
_IMPLEMENTATIONS = """SELECT * {{
  {operators}
  ?it kg:implements ?operator .
  LATERAL {{
    ?it kg:definedIn ?path . ?operator kg:name ?name .
    OPTIONAL {{ ?it kg:implementedIn ?home }} OPTIONAL {{ ?it kg:registered ?registered }}
    OPTIONAL {{ ?it kg:codeRole ?role }} OPTIONAL {{ ?it kg:spelling ?spelling }}
    {dated}
    {condition}
  }}
}}"""
_TARGETS = """SELECT * {{
  {operators}
  ?it kg:{noun}Of ?operator .
  LATERAL {{
    ?it kg:{target} ?target ; kg:{noun}DefinedIn ?path . ?operator kg:name ?name .
    OPTIONAL {{ ?it kg:{noun}edIn ?home }} OPTIONAL {{ ?it kg:{noun}Registered ?registered }}
    {dated}
  }}
}}"""
_BACKENDS = """SELECT * {{
  {operators}
  ?it kg:implements ?operator ; kg:{property} ?target . ?operator kg:name ?name .
  OPTIONAL {{ ?it kg:implementedIn ?home }}
}}"""

_Row = dict[str, str]


class CitedCode(NamedTuple):
    """Some code that has an operator, and the change that brought it. For removed code, the one that took it away."""

    role: str
    """definition, kernel or importer. Empty if it is not known."""
    path: str | None
    is_registered: bool = False
    day: str | None = None
    release: str | None = None
    change: str | None = None
    """The IRI of the pull request, or else of the commit."""
    change_label: str = ""
    names: tuple[str, ...] = ()
    """For a back end or an importer, those of the computation's names that it has."""

    def rank(self) -> tuple[int, bool, str]:
        """The code that shows an operator best sorts first."""
        return _ROLES.index(self.role), not self.is_registered, self.day or "9999"


@dataclass
class Computation:
    """One computation in one repository, under all the names that it has there."""

    repository: str
    """An IRI, or "" for a clone whose repository is unknown."""
    name: str
    """The name under which the project defines it."""
    code: CitedCode
    is_removed: bool
    names: list[str] = field(default_factory=list)
    spellings: dict[str, str] = field(default_factory=dict)
    """How the project writes each of those names."""
    kernels: dict[str, CitedCode] = field(default_factory=dict)
    """By back end."""
    importers: dict[str, CitedCode] = field(default_factory=dict)
    """By front end."""
    not_on: set[str] = field(default_factory=set)
    """The back ends that surely have no kernel for it."""

    def spellings_of(self, code: CitedCode) -> list[str]:
        """How the project writes the names that some of its code has."""
        return list(dict.fromkeys(self.spellings[name] for name in self.names if name in (code.names or self.names)))


@cache
def computation_key(name: str) -> str:
    """What equivalent names have in common."""
    return min([name, *close_matches(name)])


def names_of_computation(snapshot: Snapshot, name: str) -> list[str]:
    """This name, and the others that some repository's code has for the same computation."""
    in_code = _names_in_code(snapshot)
    return sorted({name, *(other for other in in_code if computation_key(other) == computation_key(name))})


@remembered
def _names_in_code(snapshot: Snapshot) -> list[str]:
    return [row["name"] for row in snapshot.select(_NAMES)]


@remembered
def find_computations(snapshot: Snapshot, name: str | None = None) -> tuple[list[Computation], list[str]]:
    """The computations of all repositories, or only that of one operator; and the queries that found them."""
    queries = _queries(names_of_computation(snapshot, name) if name else None)
    present, removed, ports, imports, on_backends, not_on_backends = snapshot.select_all(queries)
    found: dict[tuple[str, str], Computation] = {}
    for rows, is_removed in ((present, False), (removed, True)):
        cited = [(_cited(snapshot, row, row.get("role", "")), row) for row in rows]
        for code, row in sorted(cited, key=lambda each: (each[0].rank(), each[1]["name"])):
            computation = found.setdefault(_key(row), Computation(row.get("home", ""), row["name"], code, is_removed))
            if computation.is_removed == is_removed:
                computation.names.append(row["name"])
                computation.spellings[row["name"]] = row.get("spelling", row["name"])
    for row in ports:
        _keep_the_best(found[_key(row)].kernels, row, _cited(snapshot, row, "kernel"))
    for row in imports:
        _keep_the_best(found[_key(row)].importers, row, _cited(snapshot, row, "importer"))
    for row in on_backends:  # Version 0.1 wrote no port where it knew no date.
        found[_key(row)].kernels.setdefault(row["target"], CitedCode("kernel", None))
    for row in not_on_backends:
        if row["target"] not in found[_key(row)].kernels:
            found[_key(row)].not_on.add(row["target"])
    return sorted(found.values(), key=lambda each: (each.name, each.repository)), queries


def first_code_of(snapshot: Snapshot, computation: Computation) -> CitedCode | None:
    """The change that brought a repository's first code for a computation, whether or not that code is still there."""
    operators = operator_values_clause(computation.names)
    query = _IMPLEMENTATIONS.format(operators=operators, dated=_DATED.format(verb="added"), condition="")
    rows = [row for row in snapshot.select(query) if row.get("home", "") == computation.repository and "day" in row]
    return _cited(snapshot, min(rows, key=lambda row: row["day"]), "") if rows else None


def _queries(names: Iterable[str] | None) -> list[str]:
    operators = operator_values_clause(names)
    is_removed = "EXISTS { ?it kg:removedByCommit [] }"
    # An implementation of version 0.1 has no role, and only the date of its first code.
    cited = f"{_DATED.format(verb='defined')}\n  {_DATED.format(verb='added')[:-1]} FILTER(!BOUND(?role)) }}"
    removal = _DATED.format(verb="removed")
    return [
        _IMPLEMENTATIONS.format(operators=operators, dated=cited, condition=f"FILTER NOT {is_removed}"),
        _IMPLEMENTATIONS.format(operators=operators, dated=removal, condition=f"FILTER {is_removed}"),
        _TARGETS.format(operators=operators, noun="port", target="portedTo", dated=_DATED.format(verb="ported")),
        _TARGETS.format(
            operators=operators, noun="import", target="importedFrom", dated=_DATED.format(verb="imported")
        ),
        _BACKENDS.format(operators=operators, property="onBackend"),
        _BACKENDS.format(operators=operators, property="notOnBackend"),
    ]


def operator_values_clause(names: Iterable[str] | None) -> str:
    """A line of SPARQL that binds `?operator` to each of these operators. With None it is empty, so any will do."""
    if names is None:
        return ""
    return f"VALUES ?operator {{ {' '.join(f'<{iris.operator(name)}>' for name in names)} }}"


def _key(row: _Row) -> tuple[str, str]:
    return row.get("home", ""), computation_key(row["name"])


def _keep_the_best(by_target: dict[str, CitedCode], row: _Row, code: CitedCode) -> None:
    earlier = by_target.get(row["target"], code)
    best = min(code, earlier, key=lambda each: (each.rank(), each.path))
    by_target[row["target"]] = best._replace(names=(*earlier.names, row["name"]))


def _cited(snapshot: Snapshot, row: _Row, role: str) -> CitedCode:
    code = CitedCode(role, row["path"], "registered" in row)
    if "commit" not in row:
        return code
    change, label = change_of(snapshot, row.get("home", ""), row["commit"], row.get("pr"))
    return code._replace(day=row["day"], release=row.get("release"), change=change, change_label=label)


def change_of(snapshot: Snapshot, repository: str, commit: str, pull: str | None) -> tuple[str, str]:
    """The IRI and the name of a commit's pull request, or else of the commit itself."""
    if pull:
        return pull, snapshot.label(pull)
    iri = repository_at(repository).commit_url(commit) if repository else commit
    return iri, commit_label(snapshot.label(repository) if repository else "", commit)
