"""`kg push`"""

import shlex
import signal
from typing import Annotated

import typer

from kg.api import DEFAULT_STORE
from kg.cli.options import StoreOption, opened
from kg.cli.output.terminal import say, showing_progress, warn
from kg.progress import Progress
from kg.rdf.iris import DEFAULT_GRAPH
from kg.words import counted

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def push(
    url: Annotated[str, typer.Argument(metavar="URL", help="The address of an Oxigraph or a Virtuoso server.")],
    graph: Annotated[str, typer.Option(metavar="IRI", help="The named graph to replace.")] = DEFAULT_GRAPH,
    update_endpoint: Annotated[
        str | None, typer.Option(metavar="URL", help="For another server: where it takes SPARQL updates.")
    ] = None,
    query_endpoint: Annotated[
        str | None, typer.Option(metavar="URL", help="For another server: where it takes SPARQL queries.")
    ] = None,
    chunk: Annotated[int, typer.Option(min=1, metavar="N", help="Triples in one request.")] = 50_000,
    store: StoreOption = DEFAULT_STORE,
) -> None:
    """Replace a graph on a SPARQL server with this one.

    The login comes from KG_SPARQL_USER and KG_SPARQL_PASSWORD. For a server other than Oxigraph and Virtuoso, give
    its Graph Store as URL, and both of its other endpoints.
    """
    from kg.endpoints.connection import open_connection
    from kg.endpoints.discovery import find_push_endpoints
    from kg.endpoints.graph import check_graph_iri
    from kg.endpoints.push import Push

    check_graph_iri(graph)
    with open_connection() as connection:
        endpoints = find_push_endpoints(connection, url, update_endpoint, query_endpoint)
        with opened(store) as snapshot, showing_progress() as progress:
            size = Push(connection, endpoints, graph).run(snapshot.graph, chunk, _stopping_between_requests(progress))
    say(f"Pushed {counted(size, 'triple')} to the graph <{graph}>.")
    if size:
        option = "" if graph == DEFAULT_GRAPH else f" --graph {shlex.quote(graph)}"
        say(f"\nNext: kg query pull-requests --endpoint {shlex.quote(query_endpoint or url)}{option}")


def _stopping_between_requests(progress: Progress) -> Progress:
    """Wrap `progress` so that Ctrl-C only takes effect at its next call, which is between two requests.

    A server goes on with a request that was broken off, and would fill the staging graph after its removal.
    """
    stopped = False

    def stop(*_: object) -> None:
        nonlocal stopped
        stopped = True
        for number in _STOP_SIGNALS:
            signal.signal(number, signal.SIG_DFL)
        warn("Stopping once the server has answered. Ctrl-C again stops at once, and the next push cleans up.")

    def checked(task: str, done: int, total: int) -> None:
        progress(task, done, total)
        if stopped:
            raise KeyboardInterrupt

    for number in _STOP_SIGNALS:
        signal.signal(number, stop)
    return checked
