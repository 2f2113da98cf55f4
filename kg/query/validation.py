"""Validate the graph against `data/shapes.ttl`.

pySHACL is too slow for a large store, so this implements the parts of SHACL that the file uses. The tests compare the
two.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple, TypeGuard

import pyoxigraph as ox

from extractors.data_files import data_path
from kg.progress import Progress, silent
from kg.query.cells import as_value
from kg.rdf.iris import PREFIXES, shorten
from kg.store.snapshot import Snapshot

_SH = "http://www.w3.org/ns/shacl#"
_TYPE = ox.NamedNode(f"{PREFIXES['rdf']}type")
_CONSTRAINTS_QUERY = """SELECT ?property ?class ?path ?constraint ?value {
  ?shape sh:targetClass ?class ; sh:property ?property .
  ?property sh:path ?path ; ?constraint ?given FILTER(?constraint != sh:path)
  OPTIONAL { ?given rdf:rest*/rdf:first ?member }
  BIND(COALESCE(?member, ?given) AS ?value)
}"""

_Term = Any


class Violation(NamedTuple):
    thing: str
    property: str
    message: str


class _Constraint(NamedTuple):
    target: ox.NamedNode
    kind: str
    """Its name in SHACL, such as "minCount"."""
    values: list[_Term]
    """What the shape gives for it. Only `sh:in` has several values."""


def check(snapshot: Snapshot, progress: Progress = silent) -> list[Violation]:
    """All violations of the shapes, sorted."""
    validator = _Validator(snapshot.graph)
    by_path = _constraints_by_path()
    violations = []
    for done, (path, constraints) in enumerate(by_path.items()):
        progress("Checking the properties", done, len(by_path))
        values = validator.values_of(path)
        for constraint in constraints:
            for thing, message in validator.violations_of(constraint, values):
                violations.append(Violation(snapshot.label(thing.value), shorten(path.value), message))
    return sorted(violations)


def _constraints_by_path() -> dict[ox.NamedNode, list[_Constraint]]:
    shapes = ox.Store()
    shapes.load(path=data_path("shapes.ttl"))
    rows = shapes.query(_CONSTRAINTS_QUERY, prefixes=PREFIXES | {"sh": _SH})
    assert isinstance(rows, ox.QuerySolutions)
    values = defaultdict(list)
    # Two shapes may limit one path in the same way, and both hold.
    for shape, target, path, constraint, value in rows:
        values[shape, path, target, constraint.value.removeprefix(_SH)].append(value)
    constraints = defaultdict(list)
    for (_, path, target, constraint), given in values.items():
        constraints[path].append(_Constraint(target, constraint, given))
    return constraints


class _Validator:
    """Checks constraints on a graph. One scan of a property is many times quicker than a lookup for each thing."""

    def __init__(self, graph: ox.Store) -> None:
        self._graph = graph
        self._members = cache(self._read_members)

    def _read_members(self, kind: _Term) -> set[_Term]:
        return {quad.subject for quad in self._graph.quads_for_pattern(None, _TYPE, kind)}

    def values_of(self, path: ox.NamedNode) -> dict[_Term, list[_Term]]:
        values = defaultdict(list)
        for quad in self._graph.quads_for_pattern(None, path, None):
            values[quad.subject].append(quad.object)
        return values

    def violations_of(self, constraint: _Constraint, values: dict[_Term, list[_Term]]) -> Iterator[tuple[_Term, str]]:
        """Each thing that breaks the constraint, with the reason."""
        things, given = self._members(constraint.target), constraint.values[0]
        if constraint.kind == "minCount":
            least = int(given.value)
            for thing in things:
                if len(values.get(thing, ())) < least:
                    yield thing, "a value is missing"
        elif constraint.kind == "maxCount":
            most = int(given.value)
            for thing in things & values.keys():
                if len(values[thing]) > most:
                    yield thing, f"it has {len(values[thing])} values, and may have {most}"
        elif constraint.kind == "disjoint":
            others = self.values_of(given)
            for thing in things & values.keys() & others.keys():
                for value in set(values[thing]) & set(others[thing]):
                    yield thing, f"{value} is also its {shorten(given.value)}"
        else:
            faults = cache(lambda value: self._fault(constraint, value))
            for thing in things & values.keys():
                for value in values[thing]:
                    if fault := faults(value):
                        yield thing, f"{value} {fault}"

    def _fault(self, constraint: _Constraint, value: _Term) -> str:
        """What is wrong with one value, such as "is not an xsd:date". Empty if the value is fine."""
        given = constraint.values[0]
        match constraint.kind:
            case "class":
                is_fine, fault = value in self._members(given), f"is not a {shorten(given.value)}"
            case "in":
                is_fine, fault = value in constraint.values, "is not one of the allowed values"
            case "pattern":
                is_fine, fault = bool(re.search(given.value, value.value)), f"does not match {given.value}"
            case "datatype":
                is_fine, fault = _has_datatype(value, given), f"is not an {shorten(given.value)}"
            case "minInclusive":
                number = as_value(value)
                is_fine = _is_number(number) and number >= int(given.value)
                fault = f"is not a number of at least {given.value}"
            case unknown:
                raise NotImplementedError(f"sh:{unknown}")
        return "" if is_fine else fault


def _is_number(value: object) -> TypeGuard[float]:
    """Whether SHACL takes the value for a number. Python would count true and false too."""
    return isinstance(value, int | float) and not isinstance(value, bool)


def _has_datatype(value: _Term, datatype: ox.NamedNode) -> bool:
    """Whether the value is a valid literal of this type, which "soon"^^xsd:date is not."""
    if not isinstance(value, ox.Literal) or value.datatype != datatype:
        return False
    return datatype.value.endswith("#string") or not isinstance(as_value(value), str)
