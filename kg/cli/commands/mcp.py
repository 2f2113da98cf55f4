"""`kg mcp`"""

from contextlib import suppress
from importlib.util import find_spec

from kg.api import DEFAULT_STORE
from kg.cli.options import StoreOption, TimeoutOption, served
from kg.errors import UsageError


def mcp(timeout: TimeoutOption = 30, store: StoreOption = DEFAULT_STORE) -> None:
    """Give an assistant the answers as tools, over standard input and output."""
    if not find_spec("mcp"):
        raise UsageError("kg mcp needs an extra. In kg's clone, run: pip install '.[mcp]'")
    from kg.mcp.tools import create_server
    from kg.server.workers import Workers

    with served(store) as ready, suppress(KeyboardInterrupt):
        create_server(Workers(ready, timeout)).run("stdio")
