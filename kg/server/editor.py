"""What the SPARQL editor asks of the store. Each public function is a worker's task.

Run, Draw and Download all get the same reply to a mistake, and the same hints. A mistake is an ordinary reply, with the
places to mark in the text or the parameter to mark in the form.
"""

import io
import re
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from itertools import chain, islice
from math import inf
from typing import Any

import pyoxigraph as ox

from extractors.errors import KgError
from kg.errors import NotFoundError, QuerySyntaxError, UnknownNameError
from kg.export.spreadsheets import write_csv
from kg.query.cells import TermTable, as_text, as_value, terms_of
from kg.query.distinct_names import names_apart
from kg.query.lookup import THING_KINDS, broad_kind, find_thing
from kg.query.sparql import execution, saved
from kg.query.sparql.hints import placed_hints, places_of
from kg.query.sparql.user_query import THING_PARAMETERS, Query
from kg.rdf.iris import PREFIXES, shorten
from kg.rdf.vocabulary import terms
from kg.server.fields import Fields
from kg.server.parameter_values import choices
from kg.server.protocol import BoundedBuffer
from kg.server.workers import Reply, TooLargeError, json_reply
from kg.store.snapshot import Snapshot
from kg.view.pages import render

ROWS_SHOWN = 1000
"""How many rows of a result the editor shows."""
MAX_ROWS_COUNTED = 500_000
"""How many rows of a result are counted and sorted. Without a limit, a cross product would never end."""

_SORT_FIELDS = ("sort-by", "sort-down")

_Json = dict[str, Any]
_Row = list[object]


def editor_page(fields: Fields, snapshot: Snapshot) -> Reply:
    """The editor's HTML, with the saved queries and the words that it completes."""
    fields.refuse_repeats()  # It has one box for each parameter.
    operators = snapshot.select("SELECT ?operator { ?operator a kg:Operator } ORDER BY ?operator")
    words = {term.name: term.meaning for term in terms().values()}
    words |= {shorten(row["operator"]): "" for row in operators} | {f"{name}:": iri for name, iri in PREFIXES.items()}
    data = {"queries": [query._asdict() for query in saved.saved_queries().values()], "words": list(words.items())}
    return Reply(render("editor.html", title="SPARQL", data=data), "text/html")


def table(fields: Fields, snapshot: Snapshot) -> Reply:
    """Run a query, and return its first rows."""
    return _with_hints(fields, snapshot, partial(_table, fields, snapshot, None))


def download(megabytes: float, fields: Fields, snapshot: Snapshot) -> Reply:
    """As `table`, with all the rows as CSV too. Both come from one run, so that they cannot differ."""
    return _with_hints(fields, snapshot, partial(_table, fields, snapshot, megabytes))


def check(fields: Fields, snapshot: Snapshot) -> Reply:
    """Look for mistakes in a query that is about to be drawn, without running it."""

    def check_only(query: Query) -> _Json:
        try:
            execution.check(snapshot.graph, query.bound(snapshot))
        except QuerySyntaxError:
            execution.check_syntax(saved.query_text(query.text))  # Its error points into the text as it was written.
            raise
        return {}

    return _with_hints(fields, snapshot, check_only)


def _with_hints(fields: Fields, snapshot: Snapshot, answer: Callable[[Query], _Json]) -> Reply:
    """Answer the query of a request. Every field but `query` and the sort order is one of its parameters."""
    parameters = {name: value for name, value in fields.lists.items() if name not in ("query", *_SORT_FIELDS)}
    query = Query(fields.get("query", ""), parameters)
    try:
        text = saved.query_text(query.text)
        reply = answer(query)
    except QuerySyntaxError as error:
        reason = str(error).partition("\n")[0]  # The other lines point at the place, as the mark does.
        return json_reply({"error": reason, "places": [(error.start, error.stop)]})
    except UnknownNameError as error:
        places = [place for name in error.reasons for place in places_of(text, name)]
        return json_reply({"error": "\n".join(error.reasons.values()), "places": places})
    except KgError as error:
        return json_reply(_unclear_parameter(snapshot, parameters) or {"error": str(error)})
    return json_reply(reply | {"hints": [hint._asdict() for hint in placed_hints(snapshot, text)]})


def _unclear_parameter(snapshot: Snapshot, parameters: Mapping[str, list[str]]) -> _Json | None:
    """The error of the first parameter that names no thing or several, with what the user may have meant."""
    for name, kind in THING_PARAMETERS.items():
        for value in parameters.get(name, []):
            try:
                find_thing(snapshot, value, kind)
            except KgError as error:
                offered = choices(snapshot, kind, value)
                message = f'"{value}" could be several. Choose one.' if offered else str(error)
                if isinstance(error, NotFoundError):
                    message = f'The store has no {THING_KINDS[kind]} "{value}".'
                return {"error": f"{name}: {message}", "parameter": name, "choices": offered}
    return None


def _table(fields: Fields, snapshot: Snapshot, csv_megabytes: float | None, query: Query) -> _Json:
    result = query.run(snapshot)
    if isinstance(result, ox.QueryBoolean):
        columns, all_rows = TermTable(["answer"], [[ox.Literal(bool(result))]])
    else:
        columns, all_rows = terms_of(result)
    unread = (list(row) for row in all_rows)
    sort_by = fields["sort-by"] if fields.get("sort-by") in columns else None
    sorts_all = sort_by and csv_megabytes
    rows = list(unread if sorts_all else islice(unread, MAX_ROWS_COUNTED))
    names = names_apart(snapshot, {term.value for row in rows for term in row if isinstance(term, ox.NamedNode)})
    text_of = partial(_text, snapshot, names)
    if sort_by:
        rows = _sorted(rows, columns.index(sort_by), text_of, descending="sort-down" in fields)
    reply = {
        "columns": columns,
        "rows": [[_cell(snapshot, term, text_of(term)) for term in row] for row in rows[:ROWS_SHOWN]],
        "total": len(rows),
        "isTruncated": len(rows) == MAX_ROWS_COUNTED,
    }
    if csv_megabytes:
        try:
            reply["csv"] = _csv(columns, (list(map(text_of, row)) for row in chain(rows, unread)), csv_megabytes)
        except TooLargeError as error:
            reply["csvError"] = str(error)
    return reply


def _csv(columns: list[str], rows: Iterable[list[str]], megabytes: float) -> str:
    output = BoundedBuffer(megabytes)
    text = io.TextIOWrapper(output, encoding="utf-8-sig", newline="", write_through=True)  # Excel needs the BOM.
    write_csv(columns, rows, text)
    return output.getvalue().decode()


def _sorted(rows: list[_Row], position: int, text_of: Callable[[object], str], *, descending: bool) -> list[_Row]:
    """Sort rows by the text that one column shows, with #9 before #10. Empty cells come last either way."""

    def key(row: _Row) -> tuple[float, list[str | int]]:
        value = as_value(row[position])
        if isinstance(value, int | float):
            return value, []
        # Every second part is a run of digits.
        parts = re.split("([0-9]{1,18})", text_of(row[position]).casefold())
        return inf, [int(part) if at % 2 else part for at, part in enumerate(parts)]

    filled = [row for row in rows if row[position] is not None]
    empty = [row for row in rows if row[position] is None]
    return [*sorted(filled, key=key, reverse=descending), *empty]


def _text(snapshot: Snapshot, names: Mapping[str, str], term: object) -> str:
    if isinstance(term, ox.NamedNode):
        return names.get(term.value) or snapshot.label(term.value)
    return as_text(term, {}) or ""


def _cell(snapshot: Snapshot, term: object, text: str) -> dict[str, str]:
    """A cell of the table: its text, and the IRI to link to if it is a thing with a page."""
    has_a_page = isinstance(term, ox.NamedNode) and broad_kind(snapshot, term.value) in THING_KINDS
    return {"text": text[:2000], "thing": str(as_value(term)) if has_a_page else ""}
