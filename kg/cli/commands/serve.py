"""`kg serve`"""

import re
import socket
import sys
from contextlib import suppress
from typing import Annotated

import typer

from extractors.errors import KgError
from kg.api import DEFAULT_STORE
from kg.cli.options import StoreOption, TimeoutOption, served
from kg.cli.output.terminal import say
from kg.errors import UsageError


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="On 127.0.0.1. 0 takes a free one.")] = 8734,
    allow_origin: Annotated[
        list[str] | None,
        typer.Option(metavar="ORIGIN", help="A site whose pages may use the endpoint, such as https://example.org."),
    ] = None,
    timeout: TimeoutOption = 30,
    max_size: Annotated[float, typer.Option(min=0.001, metavar="MB", help="The largest result.")] = 100,
    store: StoreOption = DEFAULT_STORE,
) -> None:
    """Explore the graph in a browser, and answer SPARQL over HTTP."""
    from kg.server.app import run
    from kg.server.workers import Workers

    origins = [origin.lower().removesuffix("/") for origin in allow_origin or []]
    for origin in origins:
        if not re.fullmatch(r"https?://[\w.:\[\]-]+", origin):
            raise UsageError(f'"{origin}" is not an origin. Give a scheme and a host, such as https://example.org.')
    with served(store) as ready, _listen(port) as listener, suppress(KeyboardInterrupt):
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        say(f"Explorer:        {address}/\nSPARQL editor:   {address}/editor\nSPARQL endpoint: {address}/sparql")
        say("Ctrl-C stops it.")
        sys.stdout.flush()
        run(listener, Workers(ready, timeout), origins, max_size)


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise KgError(f"Cannot listen on port {port}: {error.strerror}. Choose another with --port.") from error
