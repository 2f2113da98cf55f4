"""`kg mcp`"""

from contextlib import suppress
from importlib.util import find_spec

from kg.api import DEFAULT_STORE
from kg.cli.options import StoreOption, TimeoutOption, opened
from kg.errors import UsageError


def mcp(timeout: TimeoutOption = 30, store: StoreOption = DEFAULT_STORE) -> None:
    """Give an assistant the answers as tools, over standard input and output."""
    if not find_spec("mcp"):
        raise UsageError("kg mcp needs an extra. In kg's clone, run: pip install '.[mcp]'")
    from kg.mcp.tools import create_server

    with opened(store):  # A store that is absent is refused now, and one whose index is stale is mended now.
        server = create_server(store.absolute(), timeout)
    with suppress(KeyboardInterrupt):
        server.run("stdio")
