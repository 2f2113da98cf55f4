"""The Python interface: `kg.open` and the `Store` that it returns.

Each call sees the store as it is at that moment, so there is nothing to close.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

import pyoxigraph as ox

from kg.answers.questions import Questions
from kg.errors import QueryError
from kg.ingest.report import Report
from kg.query.arguments import only_value
from kg.query.cells import Cell, as_value, terms_of
from kg.query.sparql import execution
from kg.query.sparql.user_query import ParameterValue, Query, to_day
from kg.rdf.source_names import shareable_triples
from kg.store.snapshot import Snapshot, reading

if TYPE_CHECKING:
    import networkx
    import rdflib

DEFAULT_STORE = Path(".kg")


class Store(Questions):
    """A folder that holds a graph. Get one from `kg.open`."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).absolute()

    def __repr__(self) -> str:
        return f"kg.open({str(self.path)!r})"

    def ingest(
        self,
        *paths: str | os.PathLike[str],
        repo: str | None = None,
        jobs: int | None = None,
        commits: bool | None = None,
        ref: str | None = None,
        diffs: bool | None = None,
        encoding: str | None = None,
    ) -> Report:
        """Read files, folders and git clones. A source that fails raises nothing: see the report's `failed`."""
        from kg.ingest.planning import IngestOptions, checked_encoding, parse_repo_option
        from kg.ingest.run import ingest
        from kg.pool import Pool

        repo, ref, encoding = only_value("repo", repo), only_value("ref", ref), only_value("encoding", encoding)
        ingest_options = IngestOptions(parse_repo_option(repo), ref, commits, diffs, checked_encoding(encoding))
        return ingest(self.path, paths, ingest_options, pool=Pool(jobs))

    def clone(
        self,
        repository: str,
        *,
        repo: str | None = None,
        jobs: int | None = None,
        ref: str | None = None,
        diffs: bool | None = None,
    ) -> Report:
        """Keep a bare copy of a repository in the store, and read all of it. Called again, it reads what is new."""
        from kg.ingest.cloning import clone
        from kg.ingest.planning import IngestOptions, parse_repo_option
        from kg.pool import Pool

        repo, ref = only_value("repo", repo), only_value("ref", ref)
        ingest_options = IngestOptions(parse_repo_option(repo), ref, diffs=diffs)
        return clone(self.path, repository, ingest_options, pool=Pool(jobs))

    def sync(self, repository: str, *, since: date | str | None = None, quick: bool = False) -> Report:
        """Read what is new from the GitHub API. The report's `read` counts pull requests.

        `quick` leaves out comments, labels and timelines.
        """
        from kg.ingest.github.sync import sync

        return sync(self.path, repository, since=to_day("since", since) if since else None, quick=quick)

    def forget(self, *paths: str | os.PathLike[str]) -> list[str]:
        """Take out the sources at or under these paths, and return their names."""
        from kg.ingest.run import forget

        return forget(self.path, paths)

    def query(self, query: str, /, **parameters: ParameterValue) -> list[dict[str, Cell]]:
        """The rows of a SELECT query, given as text or as the name of a saved query."""
        with self._result(query, parameters) as result:
            if not isinstance(result, ox.QuerySolutions):
                raise QueryError(
                    "query() is for SELECT. Use ask() for ASK, and construct() for CONSTRUCT and DESCRIBE."
                )
            columns, rows = terms_of(result)
            return [dict(zip(columns, map(as_value, row), strict=True)) for row in rows]

    def ask(self, query: str, /, **parameters: ParameterValue) -> bool:
        """The result of an ASK query, given as text or as the name of a saved query."""
        with self._result(query, parameters) as result:
            if not isinstance(result, ox.QueryBoolean):
                raise QueryError("ask() is for ASK queries.")
            return bool(result)

    def construct(self, query: str, /, **parameters: ParameterValue) -> "rdflib.Graph":
        """The triples of a CONSTRUCT or DESCRIBE query, as an rdflib graph."""
        from kg.export.rdflib_graph import to_rdflib

        with self._result(query, parameters) as result:
            if not isinstance(result, ox.QueryTriples):
                raise QueryError("construct() is for CONSTRUCT and DESCRIBE queries.")
            return to_rdflib(result)

    def to_rdflib(self) -> "rdflib.Graph":
        """A copy of the whole graph, as an rdflib graph. Like an export, it has no folders of sources."""
        from kg.export.rdflib_graph import to_rdflib

        with self._reading() as snapshot:
            return to_rdflib(shareable_triples(snapshot.graph, snapshot.graph))

    def to_networkx(self) -> "networkx.MultiDiGraph[str]":
        """A networkx graph of the pull requests, accounts, repositories and operators.

        Nodes are IRIs, and an edge's key is its property.
        """
        from kg.export.networks import to_networkx

        with self._reading() as snapshot:
            return to_networkx(snapshot)

    @contextmanager
    def _result(self, query: str, parameters: Mapping[str, ParameterValue]) -> Iterator[execution.QueryResult]:
        with self._reading() as snapshot:
            yield Query(query, parameters).run(snapshot)

    def _reading(self) -> AbstractContextManager[Snapshot]:
        return reading(self.path)


class SnapshotStore(Store):
    """A store that answers from one open snapshot, for an interface that opens its own. It is not public."""

    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__(snapshot.folder)
        self._snapshot = snapshot

    def _reading(self) -> AbstractContextManager[Snapshot]:
        return nullcontext(self._snapshot)


def open(path: str | os.PathLike[str] | None = None) -> Store:
    """The store at `path`, at $KG_STORE, or in `.kg`. The first ingest creates it."""
    return Store(path or os.environ.get("KG_STORE") or DEFAULT_STORE)
