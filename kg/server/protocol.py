"""The query operation of the SPARQL 1.1 Protocol."""

import io
import re
from collections.abc import Mapping
from typing import Any
from urllib.parse import parse_qsl

import mimeparse
import pyoxigraph as ox
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request

from kg.export.spreadsheets import spreadsheet_text, write_csv
from kg.query.cells import as_text, terms_of
from kg.query.sparql import execution
from kg.rdf.iris import DEFAULT_GRAPH, PREFIXES
from kg.server.workers import Reply, TooLargeError
from kg.store.snapshot import Snapshot

MAX_REQUEST_BYTES = 2**20
"""The limit applies to a request's address, and to its body."""

_Rows, _Rdf = ox.QueryResultsFormat, ox.RdfFormat
# The first of each is the default.
_ROW_FORMATS = {
    "application/sparql-results+json": _Rows.JSON,
    "application/sparql-results+xml": _Rows.XML,
    "text/csv": _Rows.CSV,
    "text/tab-separated-values": _Rows.TSV,
    "application/json": _Rows.JSON,
    "application/xml": _Rows.XML,
}
_TRIPLE_FORMATS = {
    "text/turtle": _Rdf.TURTLE,
    "application/n-triples": _Rdf.N_TRIPLES,
    "application/rdf+xml": _Rdf.RDF_XML,
    "application/ld+json": _Rdf.JSON_LD,
    "application/json": _Rdf.JSON_LD,
}
_BARE_IN_TSV = {"integer": r"-?[0-9]+", "decimal": r"-?[0-9]*\.[0-9]+", "boolean": "true|false"}
"""The values that Turtle, and so TSV, writes without quotes or a datatype."""


async def query_in(request: Request) -> str | None:
    """The query that a request sends, or None for a GET without one. An update or a named graph is refused."""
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
            if len(body) > MAX_REQUEST_BYTES:
                raise HTTPException(413, f"The request is above the limit of {MAX_REQUEST_BYTES >> 20} MB.")
    except ClientDisconnect as error:
        raise HTTPException(400, "The request ended early.") from error
    return body


def _fields(encoded: bytes) -> list[tuple[str, str]]:
    """The names and values of a query string or a form. Latin-1 keeps the bytes for `_text` to check."""
    pairs = parse_qsl(encoded.decode("latin-1"), keep_blank_values=True, encoding="latin-1")
    return [(name, _text(value.encode("latin-1"))) for name, value in pairs]


def _text(data: bytes) -> str:
    try:
        return data.decode("utf-8-sig")
    except UnicodeError as error:
        raise HTTPException(400, "The request is not UTF-8.") from error


def answer(query: str, accept: str, megabytes: float, snapshot: Snapshot) -> Reply:
    """Run a query. The whole result is made before any of it is sent, so that a failure can have its status."""
    result = execution.run(snapshot.graph, query)
    return _serialise(result, accept, megabytes)


def _serialise(result: execution.QueryResult, accept: str, megabytes: float) -> Reply:
    """Write a result in the format that the Accept header prefers."""
    offers: Mapping[str, object] = _TRIPLE_FORMATS if isinstance(result, ox.QueryTriples) else _ROW_FORMATS
    try:
        # Of equals, mimeparse takes the last.
        chosen = mimeparse.best_match(reversed(list(offers)), accept or "*/*")
    except mimeparse.MimeTypeParseException:
        return Reply("The Accept header is not a list of media types.", status=400)
    if not chosen:
        return Reply(f"This result can be had as: {', '.join(offers)}.", status=406)
    output = BoundedBuffer(megabytes)
    if isinstance(result, ox.QueryTriples):
        ox.serialize(result, output, _TRIPLE_FORMATS[chosen], prefixes=PREFIXES if chosen == "text/turtle" else None)
    elif isinstance(result, ox.QuerySolutions) and chosen == "text/csv":
        _write_csv_result(result, output)
    elif isinstance(result, ox.QuerySolutions) and chosen == "text/tab-separated-values":
        _write_tsv_result(result, output)
    else:
        result.serialize(output, _ROW_FORMATS[chosen])
    return Reply(output.getvalue(), chosen)


def _write_csv_result(result: ox.QuerySolutions, output: "BoundedBuffer") -> None:
    """Write the W3C's CSV, with no cell that a spreadsheet would run."""
    columns, rows = terms_of(result)
    text = io.TextIOWrapper(output, encoding="utf-8", newline="", write_through=True)
    write_csv(columns, ([as_text(term, {}) for term in row] for row in rows), text, line_end="\r\n")
    text.detach()  # Otherwise the wrapper would close the buffer.


def _write_tsv_result(result: ox.QuerySolutions, output: "BoundedBuffer") -> None:
    """Write the W3C's TSV likewise. Its texts stand in quotes, but a spreadsheet takes those off."""
    columns, rows = terms_of(result)
    output.write(("\t".join(f"?{name}" for name in columns) + "\n").encode())
    for row in rows:
        output.write(("\t".join(map(_tsv_term, row)) + "\n").encode())


def _tsv_term(term: object) -> str:
    if not isinstance(term, ox.Literal):
        return "" if term is None else str(term)
    bare = _BARE_IN_TSV.get(term.datatype.value.removeprefix(PREFIXES["xsd"]))
    if bare and re.fullmatch(bare, term.value):
        return term.value
    language_or_type = str(term).rpartition('"')[2]
    return str(ox.Literal(spreadsheet_text(term.value))) + language_or_type


def describe_service(address: str, accept: str, snapshot: Snapshot) -> Reply:
    """A SPARQL service description, which the protocol recommends for a GET with no query."""
    description = f"""PREFIX sd: <http://www.w3.org/ns/sparql-service-description#> CONSTRUCT {{
        [] a sd:Service ; sd:endpoint {ox.NamedNode(address)} ; sd:supportedLanguage sd:SPARQL11Query }} {{}}"""
    return _serialise(snapshot.graph.query(description), accept, 1)


class BoundedBuffer(io.BytesIO):
    """A buffer that raises `TooLargeError` when it would grow beyond some megabytes."""

    def __init__(self, megabytes: float) -> None:
        super().__init__()
        self.megabytes = megabytes

    def write(self, data: Any, /) -> int:
        if self.tell() + len(data) > self.megabytes * 2**20:
            raise TooLargeError(
                f"The result is above the limit of {self.megabytes:g} MB. Add a LIMIT, or raise kg serve --max-size."
            )
        return super().write(data)
