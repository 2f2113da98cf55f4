"""The public API. Each call sees the store as it is at that moment, so there is nothing to close."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING

import pyoxigraph as ox

from kg.errors import QueryError
from kg.ingest.summary import Report
from kg.query import saved, sparql
from kg.rdf.iris import PREFIXES
from kg.store.snapshot import reading

if TYPE_CHECKING:
    import networkx
    import rdflib

Cell = str | int | float | bool | date | datetime | None
"""An IRI is a string, and an unbound variable is None."""

_READERS = {
    "integer": int,
    "decimal": float,
    "double": float,
    "boolean": "true".__eq__,
    "date": date.fromisoformat,
    "dateTime": datetime.fromisoformat,
}


class Store:
    """A folder that holds a graph. Get one from `kg.open`."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).absolute()

    def __repr__(self) -> str:
        return f"kg.open({str(self.path)!r})"

    def ingest(self, *paths: str | os.PathLike[str], repo: str | None = None, jobs: int | None = None) -> Report:
        """Read files, folders and git clones. A source that fails raises nothing: see the report's `failed`."""
        from kg.ingest.run import ingest
        from kg.pool import Pool

        return ingest(self.path, paths, repo, pool=Pool(jobs))

    def sync(self, repository: str) -> Report:
        """Read what is new from the GitHub API. The report's `read` counts pull requests."""
        from kg.ingest.github.sync import sync

        return sync(self.path, repository)

    def forget(self, *paths: str | os.PathLike[str]) -> list[str]:
        """Take out the sources at or under these paths, and return their names."""
        from kg.ingest.run import forget

        return forget(self.path, paths)

    def query(self, query: str, /, **parameters: str) -> list[dict[str, Cell]]:
        """The rows of a SELECT query, given as text or as the name of a saved query."""
        with self._result(query, parameters) as result:
            if not isinstance(result, ox.QuerySolutions):
                raise QueryError(
                    "query() is for SELECT. Use ask() for ASK, and construct() for CONSTRUCT and DESCRIBE."
                )
            names = [variable.value for variable in result.variables]
            return [dict(zip(names, map(_cell, row), strict=True)) for row in result]

    def ask(self, query: str, /, **parameters: str) -> bool:
        with self._result(query, parameters) as result:
            if not isinstance(result, ox.QueryBoolean):
                raise QueryError("ask() is for ASK queries.")
            return bool(result)

    def construct(self, query: str, /, **parameters: str) -> "rdflib.Graph":
        from kg.query.rdf import to_rdflib

        with self._result(query, parameters) as result:
            if not isinstance(result, ox.QueryTriples):
                raise QueryError("construct() is for CONSTRUCT and DESCRIBE queries.")
            return to_rdflib(result)

    def to_rdflib(self) -> "rdflib.Graph":
        """A copy of the whole graph."""
        from kg.query.rdf import to_rdflib

        with reading(self.path) as snapshot:
            return to_rdflib(snapshot.graph)

    def to_networkx(self) -> "networkx.MultiDiGraph[str]":
        """Pull requests, accounts, repositories and operators. Nodes are IRIs, and an edge's key is its property."""
        from kg.query.network import to_networkx

        with reading(self.path) as snapshot:
            return to_networkx(snapshot)

    @contextmanager
    def _result(self, query: str, parameters: Mapping[str, str]) -> Iterator[sparql.Result]:
        with reading(self.path) as snapshot:
            yield sparql.run(snapshot.graph, saved.bind(snapshot, saved.query_text(query), parameters))


def open(path: str | os.PathLike[str] | None = None) -> Store:
    """The store at `path`, at $KG_STORE, or in `.kg`. The first ingest creates it."""
    return Store(path or os.environ.get("KG_STORE") or ".kg")


def _cell(term: object) -> Cell:
    if not isinstance(term, ox.Literal):
        return term.value if isinstance(term, ox.NamedNode) else None if term is None else str(term)
    try:
        value: Cell = _READERS.get(term.datatype.value.removeprefix(PREFIXES["xsd"]), str)(term.value)  # type: ignore[operator]
    except ValueError:  # A query can make "soon"^^xsd:date.
        return term.value
    return value
