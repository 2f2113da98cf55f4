"""The query operation of the SPARQL 1.1 Protocol."""

import io
from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qsl

import mimeparse
import pyoxigraph as ox
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request

from kg.query.sparql import execution
from kg.rdf.iris import DEFAULT_GRAPH, PREFIXES
from kg.server.workers import Reply, TooLargeError
from kg.store.snapshot import Snapshot

REQUEST_LIMIT = 2**20
"""Bytes in a request's address, or in its body."""

_Rows, _Rdf = ox.QueryResultsFormat, ox.RdfFormat
# The first of each is the default.
_ROWS = {
    "application/sparql-results+json": _Rows.JSON,
    "application/sparql-results+xml": _Rows.XML,
    "text/csv": _Rows.CSV,
    "text/tab-separated-values": _Rows.TSV,
    "application/json": _Rows.JSON,
    "application/xml": _Rows.XML,
}
_TRIPLES = {
    "text/turtle": _Rdf.TURTLE,
    "application/n-triples": _Rdf.N_TRIPLES,
    "application/rdf+xml": _Rdf.RDF_XML,
    "application/ld+json": _Rdf.JSON_LD,
    "application/json": _Rdf.JSON_LD,
}


async def query_in(request: Request) -> str | None:
    """None for a GET that asks nothing."""
    fields = _fields(request.scope["query_string"])
    kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if request.method == "POST":
        body = await _body(request)
        if kind == "application/x-www-form-urlencoded":
            fields += _fields(body)
        elif kind in ("application/sparql-query", "application/sparql-update"):
            fields.append((kind.removeprefix("application/sparql-"), _text(body)))
        else:
            raise HTTPException(415, "Send application/sparql-query or application/x-www-form-urlencoded.")
    names = {name for name, value in fields if value}
    if "update" in names:
        raise HTTPException(403, 'This endpoint only reads. Change the graph with "kg ingest" and "kg forget".')
    graphs = {value for name, value in fields if value and name == "default-graph-uri"}
    if "named-graph-uri" in names or graphs - {DEFAULT_GRAPH}:
        raise HTTPException(400, "The store is one default graph. Leave out default-graph-uri and named-graph-uri.")
    queries = [value for name, value in fields if name == "query"]
    if len(queries) > 1 or (not queries and request.method == "POST"):
        raise HTTPException(400, 'Give exactly one "query".')
    return queries[0] if queries else None


async def _body(request: Request) -> bytes:
    body = b""
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > REQUEST_LIMIT:
                raise HTTPException(413, f"The request is above the limit of {REQUEST_LIMIT >> 20} MB.")
    except ClientDisconnect as error:
        raise HTTPException(400, "The request ended early.") from error
    return body


def _fields(encoded: bytes) -> list[tuple[str, str]]:
    pairs = parse_qsl(encoded.decode("latin-1"), keep_blank_values=True, encoding="latin-1")
    return [(name, _text(value.encode("latin-1"))) for name, value in pairs]


def _text(data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeError as error:
        raise HTTPException(400, "The request is not UTF-8.") from error


def answer(query: str, accept: str, megabytes: float, snapshot: Snapshot) -> Reply:
    """The whole result is made before any of it is sent, so that a failure can have its status."""
    result = execution.run(snapshot.graph, query)
    return serialised(result, accept, megabytes)


def serialised(result: execution.Result, accept: str, megabytes: float) -> Reply:
    offers: Mapping[str, object] = _TRIPLES if isinstance(result, ox.QueryTriples) else _ROWS
    try:
        # Of equals, mimeparse takes the last.
        chosen = mimeparse.best_match(reversed(list(offers)), accept or "*/*")
    except mimeparse.MimeTypeParseException:
        return Reply("The Accept header is not a list of media types.", status=400)
    if not chosen:
        return Reply(f"This result can be had as: {', '.join(offers)}.", status=406)
    output = Bounded(megabytes)
    if isinstance(result, ox.QueryTriples):
        ox.serialize(result, output, _TRIPLES[chosen], prefixes=PREFIXES if chosen == "text/turtle" else None)
    else:
        result.serialize(output, _ROWS[chosen])
    return Reply(output.getvalue(), chosen)


def describe_service(address: str, accept: str, snapshot: Snapshot) -> Reply:
    """What the protocol recommends for a GET with no query."""
    description = f"""PREFIX sd: <http://www.w3.org/ns/sparql-service-description#> CONSTRUCT {{
        [] a sd:Service ; sd:endpoint {ox.NamedNode(address)} ; sd:supportedLanguage sd:SPARQL11Query }} {{}}"""
    return serialised(snapshot.graph.query(description), accept, 1)


class Bounded(io.BytesIO):
    def __init__(self, megabytes: float) -> None:
        super().__init__()
        self.megabytes = megabytes

    def write(self, data: Any, /) -> int:
        if self.tell() + len(data) > self.megabytes * 2**20:
            raise TooLargeError(
                f"The result is above the limit of {self.megabytes:g} MB. Add a LIMIT, or raise kg serve --max-size."
            )
        return super().write(data)
