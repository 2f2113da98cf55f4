"""What the SPARQL editor asks of the store. Each function is a worker's task."""

import io
import re
from collections.abc import Iterable
from itertools import islice
from math import inf

import pyoxigraph as ox

from extractors.errors import KgError
from kg.errors import QuerySyntaxError, UsageError
from kg.export.spreadsheets import write_csv
from kg.query.cells import as_text, as_value, terms_of
from kg.query.lookup import THING_KINDS, broad_kind
from kg.query.search import search
from kg.query.sparql import saved
from kg.query.sparql.user_query import THING_PARAMETERS, Query
from kg.rdf.iris import PREFIXES, shorten
from kg.rdf.vocabulary import terms
from kg.server.fields import Fields
from kg.server.protocol import BoundedBuffer
from kg.server.workers import Reply, json_reply
from kg.store.snapshot import Snapshot
from kg.view.pages import render

ROWS_SHOWN = 1000
"""How many rows of a result the editor shows."""
MAX_ROWS_COUNTED = 500_000
"""How many rows of a result are counted and sorted. Without a limit, a cross product would never end."""
VALUES_SUGGESTED = 30

_SORT_FIELDS = ("sort-by", "sort-down")
_PULLS_OF_KIND = {
    "Account": "?pr kg:author ?thing",
    "Operator": "?pr kg:operator ?thing",
    "Repository": "?pr kg:repository ?thing",
}


def editor_page(fields: Fields, snapshot: Snapshot) -> Reply:
    """The editor's HTML, with the saved queries and the words that it completes."""
    fields.refuse_repeats()  # It has one box for each parameter.
    operators = snapshot.select("SELECT ?operator { ?operator a kg:Operator } ORDER BY ?operator")
    words = {term.name: term.meaning for term in terms().values()}
    words |= {shorten(row["operator"]): "" for row in operators} | {f"{name}:": iri for name, iri in PREFIXES.items()}
    data = {"queries": [query._asdict() for query in saved.saved_queries().values()], "words": list(words.items())}
    return Reply(render("editor.html", title="SPARQL", data=data), "text/html")


def table(fields: Fields, snapshot: Snapshot) -> Reply:
    """Run a query and return its first rows as JSON. A mistake in it is an ordinary reply, with its position."""
    query = _query(fields)
    try:
        result = query.run(snapshot)
    except QuerySyntaxError as error:
        return json_reply({"error": str(error), "start": error.start, "stop": error.stop})
    except KgError as error:
        return json_reply({"error": str(error)})
    hints = query.hints(snapshot)
    if isinstance(result, ox.QueryBoolean):
        cell = {"text": "true" if result else "false"}
        return json_reply({"columns": ["answer"], "rows": [[cell]], "total": 1, "hints": hints})
    columns, all_rows = terms_of(result)
    counted = _sorted(list(islice(all_rows, MAX_ROWS_COUNTED)), columns, fields, snapshot)
    rows = [[_cell(term, snapshot) for term in row] for row in counted[:ROWS_SHOWN]]
    total = {"total": len(counted), "isTruncated": len(counted) == MAX_ROWS_COUNTED}
    return json_reply({"columns": columns, "rows": rows, "hints": hints} | total)


def download(megabytes: float, fields: Fields, snapshot: Snapshot) -> Reply:
    """All rows of a result as CSV, with names in place of IRIs."""
    result = _query(fields).run(snapshot)
    if isinstance(result, ox.QueryBoolean):
        raise UsageError("ASK has no rows to download.")
    columns, rows = terms_of(result)
    if "sort-by" in fields:
        rows = _sorted(list(rows), columns, fields, snapshot)
    output = BoundedBuffer(megabytes)
    text = io.TextIOWrapper(output, encoding="utf-8-sig", newline="", write_through=True)  # Excel needs the BOM.
    write_csv(columns, ([_text(term, snapshot) for term in row] for row in rows), text)
    return Reply(output.getvalue(), "text/csv")


def suggestions(fields: Fields, snapshot: Snapshot) -> Reply:
    """Suggest values for the query's parameter `name`: those that match the typed `text`, or else the busiest."""
    name, text = fields.get("name", ""), fields.get("text", "").strip()
    kind = THING_PARAMETERS.get(name)
    if name == "version":
        rows = snapshot.select("SELECT ?version { ?r kg:version ?version ; kg:releasedAt ?at } ORDER BY DESC(?at)")
        return json_reply(list(dict.fromkeys(row["version"] for row in rows)))
    things: Iterable[str] = []
    if kind and text:
        things = (match.iri for match in search(snapshot, text) if broad_kind(snapshot, match.iri) == kind)
    elif kind in _PULLS_OF_KIND:
        rows = snapshot.select(f"SELECT ?thing {{ {_PULLS_OF_KIND[kind]} }} GROUP BY ?thing ORDER BY DESC(COUNT(*))")
        things = (row["thing"] for row in rows)
    return json_reply([snapshot.label(thing) for thing in islice(things, VALUES_SUGGESTED)])


def _query(fields: Fields) -> Query:
    """The query of a request. Every field but `query` and the sort order is one of its parameters."""
    parameters = {name: value for name, value in fields.lists.items() if name not in ("query", *_SORT_FIELDS)}
    return Query(fields.get("query", ""), parameters)


def _sorted(
    rows: list[Iterable[object]], columns: list[str], fields: Fields, snapshot: Snapshot
) -> list[Iterable[object]]:
    """Sort rows by the text that the column `sort-by` shows, with #9 before #10. Empty cells come last either way."""
    if fields.get("sort-by") not in columns:
        return rows
    position = columns.index(fields["sort-by"])

    def key(row: Iterable[object]) -> tuple[float, list[str | int]]:
        term = list(row)[position]
        value = as_value(term)
        if isinstance(value, int | float):
            return value, []
        # Every second part is a run of digits.
        parts = re.split("([0-9]{1,18})", _text(term, snapshot).casefold())
        return inf, [int(part) if at % 2 else part for at, part in enumerate(parts)]

    filled = [row for row in rows if list(row)[position] is not None]
    empty = [row for row in rows if list(row)[position] is None]
    return [*sorted(filled, key=key, reverse="sort-down" in fields), *empty]


def _text(term: object, snapshot: Snapshot) -> str:
    return snapshot.label(term.value) if isinstance(term, ox.NamedNode) else as_text(term, {}) or ""


def _cell(term: object, snapshot: Snapshot) -> dict[str, str]:
    """A cell of the table: its text, and the IRI to link to if it is a thing with a page."""
    has_a_page = isinstance(term, ox.NamedNode) and broad_kind(snapshot, term.value) in THING_KINDS
    return {"text": _text(term, snapshot)[:2000], "thing": str(as_value(term)) if has_a_page else ""}
