"""Replace a named graph on a server with the local one: fill a staging graph, count it, and swap it in."""

import time
from itertools import islice

import httpx
import pyoxigraph as ox

from kg.endpoints import results
from kg.endpoints.connection import Connection, NoAnswerError, OutOfTimeError, ServerError
from kg.endpoints.discovery import Endpoints, time_limit
from kg.endpoints.graph import ServedGraph
from kg.progress import Progress
from kg.rdf import iris
from kg.rdf.source_names import shareable_triples


class Push:
    """Replaces the graph `target` on a server. The swap is the one MOVE from the staging graph to the target."""

    def __init__(self, connection: Connection, endpoints: Endpoints, target: str) -> None:
        self._connection, self._endpoints, self._target = connection, endpoints, target
        # The same names each time, so that a push finds what a killed one left.
        self._staging = iris.digest("staging", target)
        self._rehearsed = iris.digest("staging", target, "rehearsed")

    def run(self, graph: ox.Store, chunk: int, progress: Progress) -> int:
        """Push a graph in requests of `chunk` triples, and return the number of its triples.

        `progress` may raise to stop the push. It is not called once the swap is sent.
        """
        size = len(graph)
        progress("Preparing the server", 0, 0)
        self._clean_up()
        try:
            self._send(graph, size, chunk, progress)
            source = self._rehearse(progress) if size else self._staging
            self._verify(source, size)
            progress("Replacing the graph", 0, 0)
        except ServerError as error:
            raise self._abandon(error) from error
        except BaseException:
            self._clean_up()
            raise
        self._swap(source, size)
        self._verify(self._target, size)
        return size

    def _send(self, graph: ox.Store, size: int, chunk: int, progress: Progress) -> None:
        url = str(httpx.URL(self._endpoints.store, params={"graph": self._staging}))
        triples = shareable_triples(graph, graph)
        for done in range(0, size, chunk):
            progress("Sending triples", done, size)
            body = ox.serialize(islice(triples, chunk), format=ox.RdfFormat.N_TRIPLES) or b""
            self._connection.post(url, body, {"Content-Type": results.N_TRIPLES_TYPE})

    def _rehearse(self, progress: Progress) -> str:
        """Time a trial move if the server has a time limit, and return the graph that then holds the triples.

        Virtuoso commits a move that runs out of time, half done, which must not happen to the target.
        """
        limit = time_limit(self._connection, self._endpoints)
        if not limit:
            return self._staging
        progress("Rehearsing the swap", 0, 0)
        start = time.monotonic()
        self._move(self._staging, self._rehearsed)
        seconds = time.monotonic() - start
        if seconds > limit / 2:  # The real one has the old graph to remove too.
            raise ServerError(
                f"A trial of the swap took {seconds:.1f} s, which is too near the server's limit of {limit} s. "
                "Raise MaxQueryExecutionTime in virtuoso.ini."
            )
        return self._rehearsed

    def _verify(self, iri: str, size: int) -> None:
        """Raise ServerError unless a graph has `size` triples. A server may answer 200 and yet have failed."""
        found = ServedGraph(self._connection, self._endpoints.query, iri).count("?s ?p ?o")
        if found != size:
            raise ServerError(
                f"The server has {found:,} triples in <{iri}>, and {size:,} were sent. "
                "See its log, check that no other push is running, and push again."
            )

    def _swap(self, source: str, size: int) -> None:
        try:
            if size:
                self._move(source, self._target)
            else:  # There is no graph to move.
                self._drop(self._target)
        except NoAnswerError as error:  # Dropping the source under a running swap could empty the target.
            raise ServerError(
                f"{error}\nThe server may still replace the graph. Push again when it is idle."
            ) from error
        except OutOfTimeError as error:
            raise self._abandon(error, "may be incomplete until you push again") from error
        except ServerError as error:
            raise self._abandon(error) from error

    def _abandon(self, cause: ServerError, outcome: str = "was not replaced") -> ServerError:
        """Remove the staging graphs if possible, and return an error that says what became of the target."""
        left = ""
        try:
            self._clean_up()
        except ServerError:
            left = " Its staging graph could not be removed: the next push does that."
        return ServerError(f"{cause}\nThe graph <{self._target}> {outcome}.{left}")

    def _clean_up(self) -> None:
        self._drop(self._staging)
        self._drop(self._rehearsed)

    def _move(self, source: str, destination: str) -> None:
        self._update(f"MOVE GRAPH <{source}> TO GRAPH <{destination}>")

    def _drop(self, iri: str) -> None:
        self._update(f"DROP SILENT GRAPH <{iri}>")

    def _update(self, update: str) -> None:
        self._connection.post(self._endpoints.update, {"update": update}, {"Accept": f"{results.JSON_TYPE}, */*;q=0.1"})
