"""The graph as flat tables, for DuckDB and pandas. A column that can have several values separates them by spaces."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import date
from typing import NamedTuple

import pyoxigraph as ox

from kg.query.cells import Cell, as_value
from kg.query.computations import CitedCode, Computation, find_computations
from kg.query.contributions import CO_WROTE, REVIEWED, WROTE, count_roles, without_sweeps, work_on_operators
from kg.query.lookup import ANY_CHANGE
from kg.rdf.iris import KG, PREFIXES
from kg.store.snapshot import Snapshot

Rows = Iterator[list[Cell]]

_RELATIONS = {
    "operator": "about",
    "touchesOperator": "touches",
    "addsOperator": "adds",
    "removesOperator": "removes",
    "mentionsOperator": "mentions",
}
_LINKS = {
    "closes": ("closes", ""),
    "causedBy": ("caused by", "fixed by"),
    "reverts": ("reverts", "reverted by"),
    "mentions": ("mentions", ""),
    "landedWith": ("landed with", ""),
    "inRelease": ("in release", ""),
    "backportedTo": ("backported to", ""),
}
"""The words for each link, and for its other direction."""


class FlatTable(NamedTuple):
    columns: dict[str, str]
    """Each column's name and its Arrow type."""
    rows: Callable[[Snapshot], Rows]


def _select(snapshot: Snapshot, query: str) -> Rows:
    solutions = snapshot.graph.query(query, prefixes=PREFIXES)
    assert isinstance(solutions, ox.QuerySolutions)
    return (list(map(as_value, row)) for row in solutions)


def _values_by_subject(snapshot: Snapshot, path: str) -> dict[Cell, list[Cell]]:
    """All values of a property path. One scan for each column is quicker than a query with a dozen optional parts."""
    values = defaultdict(list)
    for subject, value in _select(snapshot, f"SELECT ?x ?value {{ ?x {path} ?value }} ORDER BY ?value"):
        values[subject].append(value)
    return values


class _FlatColumn(NamedTuple):
    type: str
    path: str
    """The SPARQL property path from a row's thing to the value."""


def _table_of_things(key: str, pattern: str, columns: dict[str, _FlatColumn]) -> FlatTable:
    """A table with a row for each `?pr` that the pattern matches, whose IRI is in the column `key`."""

    def rows(snapshot: Snapshot) -> Rows:
        values = [_values_by_subject(snapshot, column.path) for column in columns.values()]
        for [thing] in _select(snapshot, f"SELECT ?pr {{ {pattern} }} ORDER BY ?pr"):
            yield [thing, *(_cell(each.get(thing, [])) for each in values)]

    return FlatTable({key: "string"} | {name: column.type for name, column in columns.items()}, rows)


def _cell(values: list[Cell]) -> Cell:
    """Several strings joined by spaces, or the one value of another type. None if there is no value."""
    if all(isinstance(value, str) for value in values):
        return " ".join(str(value).removeprefix(KG) for value in values) or None
    return values[0]


def _people(snapshot: Snapshot) -> Rows:
    query = """SELECT ?who ?login ?name (EXISTS { ?who a kg:Bot } AS ?bot) (EXISTS { ?who a kg:Team } AS ?team) {
        ?who a kg:Account OPTIONAL { ?who kg:login ?login } OPTIONAL { ?who kg:name ?name } } ORDER BY ?who"""
    return _select(snapshot, query)


def _files(snapshot: Snapshot) -> Rows:
    return _select(snapshot, "SELECT ?pr ?file { ?pr kg:file ?file } ORDER BY ?pr ?file")


def _operators(snapshot: Snapshot) -> Rows:
    relations = " ".join(f'(kg:{name} "{relation}")' for name, relation in _RELATIONS.items())
    query = f"""SELECT ?pr ?name ?relation (EXISTS {{ ?pr kg:inferred ?link }} AS ?inferred) {{
        VALUES (?link ?relation) {{ {relations} }} ?pr ?link ?operator LATERAL {{ ?operator kg:name ?name }}
        }} ORDER BY ?pr ?name ?relation"""
    return _select(snapshot, query)


def _links(snapshot: Snapshot) -> Rows:
    """A row for each link, and one more for its other direction if it leads to a change."""
    forward = " ".join(f'(kg:{name} "{relation}")' for name, (relation, _) in _LINKS.items())
    backward = " ".join(f'(kg:{name} "{relation}")' for name, (_, relation) in _LINKS.items() if relation)
    query = f"""SELECT ?change ?relation ?target (EXISTS {{ ?from kg:inferred ?link }} AS ?inferred) {{
        {{ VALUES (?link ?relation) {{ {forward} }} ?change ?link ?target BIND(?change AS ?from) }}
        UNION {{ VALUES (?link ?relation) {{ {backward} }} ?target ?link ?change BIND(?target AS ?from)
          FILTER EXISTS {{ ?change a [] }} FILTER NOT EXISTS {{ ?target kg:state ?state FILTER(?state != "merged") }} }}
        }} ORDER BY ?change ?relation ?target"""
    return _select(snapshot, query)


def _implementations(snapshot: Snapshot) -> Rows:
    """A row for each computation of each repository, as `kg support` has."""
    computations, _ = find_computations(snapshot)
    for each in computations:
        names = [" ".join(each.names), " ".join(each.spellings_of(each.code))]
        yield [*_computation_key(snapshot, each), *names, each.is_removed, *_code_cells(each.code)]


def _support(snapshot: Snapshot) -> Rows:
    """A row for each back end and importer that has a computation, and for each back end that surely lacks it."""
    computations, _ = find_computations(snapshot)
    for each in computations:
        key = _computation_key(snapshot, each)
        for target, code in sorted([*each.kernels.items(), *each.importers.items()], key=lambda item: item[0]):
            yield [*key, target, True, *_code_cells(code)]
        for backend in sorted(each.not_on):
            yield [*key, backend, False, "kernel", None, None, None, None, None]


def _contributions(snapshot: Snapshot) -> Rows:
    """A row for each person who worked on an operator in a repository, with the counts of `kg experts`."""
    for each in work_on_operators(snapshot, snapshot.changes.in_repositories(())):
        repository = snapshot.value(each.repository, "fullName") if each.repository else None
        are_reviews_known = all(change.are_reviews_known for change in each.changes)
        for person, did in sorted(count_roles(without_sweeps(each.changes), snapshot.bots).items()):
            reviewed = did[REVIEWED] if did[REVIEWED] or are_reviews_known else None
            yield [repository, each.operator, person, did[WROTE], reviewed, did[CO_WROTE]]


def _computation_key(snapshot: Snapshot, computation: Computation) -> list[Cell]:
    return [snapshot.value(computation.repository, "fullName") if computation.repository else None, computation.name]


def _code_cells(code: CitedCode) -> list[Cell]:
    day = date.fromisoformat(code.day) if code.day else None
    return [code.role or None, code.path, code.is_registered, day, code.release, code.change]


_COMPUTATION = {"repository": "string", "operator": "string"}
_CODE = {
    "role": "string",
    "path": "string",
    "registered": "bool",
    "day": "date32",
    "version": "string",
    "change": "string",
}
_CHANGES = {
    "type": _FlatColumn("string", "a"),
    "repository": _FlatColumn("string", "kg:repository/kg:fullName"),
    "number": _FlatColumn("int64", "kg:number"),
    "title": _FlatColumn("string", "kg:title"),
    "state": _FlatColumn("string", "kg:state"),
    "author": _FlatColumn("string", "kg:author"),
    "merged_by": _FlatColumn("string", "kg:mergedBy"),
    "created_on": _FlatColumn("date32", "kg:createdOn"),
    "merged_on": _FlatColumn("date32", "kg:mergedOn"),
    "closed_on": _FlatColumn("date32", "kg:closedOn"),
    "days_to_first_review": _FlatColumn("double", "kg:daysToFirstReview"),
    "days_to_merge": _FlatColumn("double", "kg:daysToMerge"),
    "merge_commit": _FlatColumn("string", "kg:mergeCommit"),
    "release": _FlatColumn("string", "kg:firstRelease"),
    "kinds": _FlatColumn("string", "kg:changeKind"),
    "backends": _FlatColumn("string", "kg:backend"),
    "frontends": _FlatColumn("string", "kg:frontend"),
    "dtypes": _FlatColumn("string", "kg:dtype"),
    "mechanical": _FlatColumn("bool", "kg:mechanical"),
    "reviews_known": _FlatColumn("bool", "kg:reviewsKnown"),
    "inferred": _FlatColumn("string", "kg:inferred"),
    "unreleased": _FlatColumn("bool", "kg:unreleased"),
    "breaking": _FlatColumn("bool", "kg:breaking"),
    "additions": _FlatColumn("int64", "kg:additions"),
    "deletions": _FlatColumn("int64", "kg:deletions"),
}
_REVIEWS = {
    "change": _FlatColumn("string", "^kg:review"),
    "reviewer": _FlatColumn("string", "kg:reviewer"),
    "verdict": _FlatColumn("string", "kg:verdict"),
    "submitted_on": _FlatColumn("date32", "kg:submittedOn"),
}
_RELEASES = {
    "repository": _FlatColumn("string", "kg:releaseOf/kg:fullName"),
    "version": _FlatColumn("string", "kg:version"),
    "released_on": _FlatColumn("date32", "kg:releasedOn"),
}
_ISSUES = {
    "repository": _FlatColumn("string", "kg:issueOf/kg:fullName"),
    "number": _FlatColumn("int64", "kg:issueNumber"),
    "title": _FlatColumn("string", "kg:issueTitle"),
}
FLAT_TABLES = {
    "changes": _table_of_things("change", ANY_CHANGE, _CHANGES),
    "people": FlatTable(
        {"person": "string", "login": "string", "name": "string", "bot": "bool", "team": "bool"}, _people
    ),
    "reviews": _table_of_things("review", "?pr a kg:Review", _REVIEWS),
    "files": FlatTable({"change": "string", "path": "string"}, _files),
    "operators": FlatTable(
        {"change": "string", "operator": "string", "relation": "string", "inferred": "bool"}, _operators
    ),
    "releases": _table_of_things("release", "?pr a kg:Release", _RELEASES),
    "implementations": FlatTable(
        _COMPUTATION | {"names": "string", "spelled": "string", "removed": "bool"} | _CODE, _implementations
    ),
    "support": FlatTable(_COMPUTATION | {"target": "string", "supported": "bool"} | _CODE, _support),
    "links": FlatTable({"change": "string", "relation": "string", "target": "string", "inferred": "bool"}, _links),
    "issues": _table_of_things("issue", "?pr a kg:Issue", _ISSUES),
    "contributions": FlatTable(
        _COMPUTATION | {"person": "string", "wrote": "int64", "reviewed": "int64", "co_wrote": "int64"}, _contributions
    ),
}
