"""Replace a named graph on a server with the local one: fill a staging graph, count it, and swap it in."""

from itertools import islice

import httpx
import pyoxigraph as ox

from kg.progress import Progress
from kg.remote import results
from kg.remote.connection import Connection, NoAnswerError, ServerError
from kg.remote.endpoints import Endpoints
from kg.remote.graph import RemoteGraph
from kg.store import iris


class Push:
    def __init__(self, connection: Connection, endpoints: Endpoints, target: str) -> None:
        self._connection, self._endpoints, self._target = connection, endpoints, target
        # The same name each time, so that a push finds what a killed one left.
        self._staging = iris.digest("staging", target)

    def run(self, graph: ox.Store, chunk: int, progress: Progress) -> int:
        """The number of triples pushed. `progress` may raise to stop it: it is not called once the swap is sent."""
        size = len(graph)
        progress("Preparing the server", 0, 0)
        self._drop(self._staging)
        try:
            self._send(graph, size, chunk, progress)
            self._verify(self._staging, size)
            progress("Replacing the graph", 0, 0)
        except ServerError as error:
            raise self._abandon(error) from error
        except BaseException:
            self._drop(self._staging)
            raise
        try:
            self._swap(size)
        except NoAnswerError as error:  # Dropping the staging graph under a running swap could empty the target.
            raise ServerError(
                f"{error}\nThe server may still replace the graph. Push again when it is idle."
            ) from error
        except ServerError as error:
            raise self._abandon(error) from error
        self._verify(self._target, size)
        return size

    def _send(self, graph: ox.Store, size: int, chunk: int, progress: Progress) -> None:
        url = str(httpx.URL(self._endpoints.store, params={"graph": self._staging}))
        triples = (quad.triple for quad in graph)
        for done in range(0, size, chunk):
            progress("Sending triples", done, size)
            body = ox.serialize(islice(triples, chunk), format=ox.RdfFormat.N_TRIPLES) or b""
            self._connection.post(url, body, {"Content-Type": results.N_TRIPLES})

    def _verify(self, iri: str, size: int) -> None:
        """A server may answer 200 and yet have failed."""
        found = RemoteGraph(self._connection, self._endpoints.query, iri).count("?s ?p ?o")
        if found != size:
            raise ServerError(
                f"The server has {found:,} triples in <{iri}>, and {size:,} were sent. "
                "See its log, check that no other push is running, and push again."
            )

    def _swap(self, size: int) -> None:
        if size:
            self._update(f"MOVE GRAPH <{self._staging}> TO GRAPH <{self._target}>")
        else:  # There is no staging graph to move.
            self._drop(self._target)

    def _abandon(self, cause: ServerError) -> ServerError:
        left = ""
        try:
            self._drop(self._staging)
        except ServerError:
            left = f" The staging graph <{self._staging}> could not be removed: the next push does that."
        return ServerError(f"{cause}\nThe graph <{self._target}> was not replaced.{left}")

    def _drop(self, iri: str) -> None:
        self._update(f"DROP SILENT GRAPH <{iri}>")

    def _update(self, update: str) -> None:
        self._connection.post(self._endpoints.update, {"update": update}, {"Accept": f"{results.JSON}, */*;q=0.1"})
