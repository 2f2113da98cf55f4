"""Find a server's endpoints from whichever of its addresses a user gives."""

import re
from typing import NamedTuple

import httpx

from kg.endpoints import results
from kg.endpoints.connection import PASSWORD_VARIABLE, USER_VARIABLE, Connection, NoEndpointError, is_html
from kg.errors import UsageError


class Endpoints(NamedTuple):
    """Where a server takes Graph Store requests, updates and queries: as URLs, or as paths below its root."""

    store: str
    update: str
    query: str


_OXIGRAPH = Endpoints("store", "update", "query")
_VIRTUOSO = Endpoints("sparql-graph-crud-auth", "sparql-auth", "sparql-auth")
_OPEN_VIRTUOSO = Endpoints("sparql-graph-crud", "sparql", "sparql")
_LAYOUTS = (_OXIGRAPH, _VIRTUOSO, _OPEN_VIRTUOSO)


def find_push_endpoints(connection: Connection, url: str, update: str | None, query: str | None) -> Endpoints:
    """Find the three endpoints that a push needs, by trying the paths of Oxigraph and Virtuoso.

    With both `update` and `query`, `url` is the Graph Store itself, and nothing is derived.
    """
    _check_url(url)
    for given in (update, query):
        if given:
            _check_url(given)
    if update and query:
        return Endpoints(url, update, query)
    root, last = _split_endpoint(url)
    is_open = last == _OPEN_VIRTUOSO.store and not connection.has_login
    layouts = [_OPEN_VIRTUOSO] if is_open else [_OXIGRAPH, _VIRTUOSO]
    for layout in layouts:
        found = Endpoints(*(f"{root}/{path}" for path in layout))
        if _answers_queries(connection, found.query):
            return Endpoints(found.store, update or found.update, query or found.query)
    raise NoEndpointError(
        f"Neither Oxigraph nor Virtuoso answers at {url}. Check the path. "
        "For another server, give the address of its Graph Store, with --update-endpoint and --query-endpoint."
    )


def find_query_endpoint(connection: Connection, url: str) -> str:
    """The URL that answers queries, given a server's root or any of its endpoints."""
    _check_url(url)
    root, last = _split_endpoint(url)
    siblings = [f"{root}/{layout.query}" for layout in _LAYOUTS if last in layout]
    for candidate in siblings or [url, f"{root}/{_OXIGRAPH.query}", f"{root}/{_OPEN_VIRTUOSO.query}"]:
        if _answers_queries(connection, candidate):
            return candidate
    raise NoEndpointError(f"No SPARQL endpoint answers at {url}. Check the path: it often ends in /sparql or /query.")


def time_limit(connection: Connection, endpoints: Endpoints) -> int:
    """The seconds that a Virtuoso allows an update. 0 where it has no limit, and for any other server."""
    if _OPEN_VIRTUOSO.store not in endpoints.store:
        return 0
    settings = connection.post(endpoints.update, {"ini": "1"}, {"Accept": "text/csv"}, seconds=30).text
    found = re.search(r'#MaxQueryExecutionTime","?([0-9]+)', settings)
    return int(found[1]) if found else 0


def _check_url(url: str) -> None:
    """Raise UsageError unless this is a plain HTTP address. The messages do not repeat it: it may hold a secret."""
    try:
        parts = httpx.URL(url)
    except (httpx.InvalidURL, UnicodeError):
        parts = httpx.URL()
    if parts.scheme not in ("http", "https") or not parts.host or (parts.port or 0) > 65535:
        raise UsageError("That is not the address of a server. Write it as http://HOST:PORT or https://HOST/PATH.")
    if parts.userinfo:
        raise UsageError(
            f"Leave the login out of the address, where others can see it. Set {USER_VARIABLE} and {PASSWORD_VARIABLE}."
        )
    if "?" in url or "#" in url:
        raise UsageError('Leave out the part of the address from "?" or "#" on. --graph names the graph.')


def _split_endpoint(url: str) -> tuple[str, str]:
    """Split a URL into the server's root and a known endpoint such as "sparql", or "" if it ends in none.

    The root may have a path of its own, where a proxy has moved it.
    """
    url = url.rstrip("/")
    root, _, last = url.rpartition("/")
    is_known = httpx.URL(url).path != "/" and any(last in layout for layout in _LAYOUTS)
    return (root, last) if is_known else (url, "")


def _answers_queries(connection: Connection, url: str) -> bool:
    try:
        return not is_html(connection.post(url, {"query": "ASK {}"}, {"Accept": results.JSON_TYPE}, seconds=30))
    except NoEndpointError:
        return False
