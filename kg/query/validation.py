"""Hold the graph to `data/shapes.ttl`. It knows only the parts of SHACL that the file uses, and pySHACL tests it."""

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
_RULES = """SELECT ?property ?class ?path ?constraint ?value {
  ?shape sh:targetClass ?class ; sh:property ?property .
  ?property sh:path ?path ; ?constraint ?given FILTER(?constraint != sh:path)
  OPTIONAL { ?given rdf:rest*/rdf:first ?member }
  BIND(COALESCE(?member, ?given) AS ?value)
}"""

Term = Any


class Violation(NamedTuple):
    thing: str
    property: str
    message: str


class _Constraint(NamedTuple):
    target: ox.NamedNode
    constraint: str
    values: list[Term]
    """Only `sh:in` has several."""


def check(snapshot: Snapshot, progress: Progress = silent) -> list[Violation]:
    graph, by_path = _PropertyValues(snapshot.graph), _rules_by_path()
    violations = []
    for done, (path, rules) in enumerate(by_path.items()):
        progress("Checking the properties", done, len(by_path))
        values = graph.values_of(path)
        for rule in rules:
            for thing, message in graph.breaking(rule, values):
                violations.append(Violation(snapshot.label(thing.value), shorten(path.value), message))
    return sorted(violations)


def _rules_by_path() -> dict[ox.NamedNode, list[_Constraint]]:
    shapes = ox.Store()
    shapes.load(path=data_path("shapes.ttl"))
    rows = shapes.query(_RULES, prefixes=PREFIXES | {"sh": _SH})
    assert isinstance(rows, ox.QuerySolutions)
    values = defaultdict(list)
    # Two shapes may limit one path in the same way, and both hold.
    for shape, target, path, constraint, value in rows:
        values[shape, path, target, constraint.value.removeprefix(_SH)].append(value)
    rules = defaultdict(list)
    for (_, path, target, constraint), given in values.items():
        rules[path].append(_Constraint(target, constraint, given))
    return rules


class _PropertyValues:
    """Each property is read in one scan, which is many times quicker than a lookup for each thing."""

    def __init__(self, graph: ox.Store) -> None:
        self._graph = graph
        self._members = cache(self._read_members)

    def _read_members(self, kind: Term) -> set[Term]:
        return {quad.subject for quad in self._graph.quads_for_pattern(None, _TYPE, kind)}

    def values_of(self, path: ox.NamedNode) -> dict[Term, list[Term]]:
        values = defaultdict(list)
        for quad in self._graph.quads_for_pattern(None, path, None):
            values[quad.subject].append(quad.object)
        return values

    def breaking(self, rule: _Constraint, values: dict[Term, list[Term]]) -> Iterator[tuple[Term, str]]:
        """Each thing that breaks the rule, with the reason."""
        things, given = self._members(rule.target), rule.values[0]
        if rule.constraint == "minCount":
            least = int(given.value)
            yield from ((it, "a value is missing") for it in things if len(values.get(it, ())) < least)
        elif rule.constraint == "maxCount":
            most = int(given.value)
            crowded = (it for it in things & values.keys() if len(values[it]) > most)
            yield from ((it, f"it has {len(values[it])} values, and may have {most}") for it in crowded)
        elif rule.constraint == "disjoint":
            others = self.values_of(given)
            for it in things & values.keys() & others.keys():
                for value in set(values[it]) & set(others[it]):
                    yield it, f"{value} is also its {shorten(given.value)}"
        else:
            faults = cache(lambda value: self._fault(rule, value))
            for it in things & values.keys():
                yield from ((it, f"{value} {faults(value)}") for value in values[it] if faults(value))

    def _fault(self, rule: _Constraint, value: Term) -> str:
        """Empty if the value is fine."""
        given = rule.values[0]
        match rule.constraint:
            case "class":
                is_fine, fault = value in self._members(given), f"is not a {shorten(given.value)}"
            case "in":
                is_fine, fault = value in rule.values, "is not one of the allowed values"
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
    """To Python, and not to SHACL, true and false are numbers too."""
    return isinstance(value, int | float) and not isinstance(value, bool)


def _has_datatype(value: Term, datatype: ox.NamedNode) -> bool:
    """A value that cannot be read as its type, such as "soon"^^xsd:date, stays text."""
    if not isinstance(value, ox.Literal) or value.datatype != datatype:
        return False
    return datatype.value.endswith("#string") or not isinstance(as_value(value), str)
