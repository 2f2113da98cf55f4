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
from kg.query.sparql.user_query import THINGS, Query
from kg.rdf.iris import PREFIXES, shorten
from kg.rdf.vocabulary import terms
from kg.server.protocol import Bounded
from kg.server.workers import Reply, json_reply
from kg.store.snapshot import Snapshot
from kg.view.pages import render

ROWS = 1000
"""Those that the editor shows of a result."""
COUNTED = 500_000
"""Those that it counts and sorts. A cross product would never end."""
SUGGESTIONS = 30

_SORTING = ("sort-by", "sort-down")
_BUSIEST = {
    "Account": "?pr kg:author ?thing",
    "Operator": "?pr kg:operator ?thing",
    "Repository": "?pr kg:repository ?thing",
}


def editor(fields: dict[str, str], snapshot: Snapshot) -> Reply:
    operators = snapshot.select("SELECT ?operator { ?operator a kg:Operator } ORDER BY ?operator")
    words = {term.name: term.meaning for term in terms().values()}
    words |= {shorten(row["operator"]): "" for row in operators} | {f"{name}:": iri for name, iri in PREFIXES.items()}
    data = {"queries": [query._asdict() for query in saved.saved_queries().values()], "words": list(words.items())}
    return Reply(render("editor.html", title="SPARQL", data=data), "text/html")


def table(fields: dict[str, str], snapshot: Snapshot) -> Reply:
    """A mistake in the query is an ordinary result here, with its place in the text."""
    query = _query(fields)
    try:
        result = query.run(snapshot)
    except QuerySyntaxError as error:
        return json_reply({"error": str(error), "start": error.start, "stop": error.stop})
    except KgError as error:
        return json_reply({"error": str(error)})
    hints = query.hints(snapshot)
    if isinstance(result, ox.QueryBoolean):
        return json_reply(
            {"columns": ["answer"], "rows": [[{"text": str(bool(result)).lower()}]], "total": 1, "hints": hints}
        )
    columns, all_rows = terms_of(result)
    counted = _sorted(list(islice(all_rows, COUNTED)), columns, fields, snapshot)
    rows = [[_cell(term, snapshot) for term in row] for row in counted[:ROWS]]
    total = {"total": len(counted), "goesOn": len(counted) == COUNTED}
    return json_reply({"columns": columns, "rows": rows, "hints": hints} | total)


def download(megabytes: float, fields: dict[str, str], snapshot: Snapshot) -> Reply:
    """All rows, with names in place of IRIs."""
    result = _query(fields).run(snapshot)
    if isinstance(result, ox.QueryBoolean):
        raise UsageError("ASK has no rows to download.")
    columns, rows = terms_of(result)
    if "sort-by" in fields:
        rows = _sorted(list(rows), columns, fields, snapshot)
    output = Bounded(megabytes)
    text = io.TextIOWrapper(output, encoding="utf-8-sig", newline="", write_through=True)  # Excel needs the mark.
    write_csv(columns, ([_text(term, snapshot) for term in row] for row in rows), text)
    return Reply(output.getvalue(), "text/csv")


def suggestions(fields: dict[str, str], snapshot: Snapshot) -> Reply:
    """Values for a parameter, by its name."""
    name, text = fields.get("name", ""), fields.get("text", "").strip()
    kind = THINGS.get(name)
    if name == "version":
        rows = snapshot.select("SELECT ?version { ?r kg:version ?version ; kg:releasedAt ?at } ORDER BY DESC(?at)")
        return json_reply(list(dict.fromkeys(row["version"] for row in rows)))
    things: Iterable[str] = []
    if kind and text:
        things = (match.iri for match in search(snapshot, text) if broad_kind(snapshot, match.iri) == kind)
    elif kind in _BUSIEST:
        rows = snapshot.select(f"SELECT ?thing {{ {_BUSIEST[kind]} }} GROUP BY ?thing ORDER BY DESC(COUNT(*))")
        things = (row["thing"] for row in rows)
    return json_reply([snapshot.label(thing) for thing in islice(things, SUGGESTIONS)])


def _query(fields: dict[str, str]) -> Query:
    """Each other field is one of its parameters."""
    parameters = {name: value for name, value in fields.items() if name not in ("query", *_SORTING)}
    return Query(fields.get("query", ""), parameters)


def _sorted(
    rows: list[Iterable[object]], columns: list[str], fields: dict[str, str], snapshot: Snapshot
) -> list[Iterable[object]]:
    """By what the table shows. Empty cells come last either way."""
    if fields.get("sort-by") not in columns:
        return rows
    position = columns.index(fields["sort-by"])

    def key(row: Iterable[object]) -> tuple[float, list[str | int]]:
        term = list(row)[position]
        value = as_value(term)
        if isinstance(value, int | float):
            return value, []
        stretches = re.split("([0-9]{1,18})", _text(term, snapshot).casefold())
        return inf, [int(stretch) if at % 2 else stretch for at, stretch in enumerate(stretches)]

    filled = [row for row in rows if list(row)[position] is not None]
    empty = [row for row in rows if list(row)[position] is None]
    return [*sorted(filled, key=key, reverse="sort-down" in fields), *empty]


def _text(term: object, snapshot: Snapshot) -> str:
    return snapshot.label(term.value) if isinstance(term, ox.NamedNode) else as_text(term, {}) or ""


def _cell(term: object, snapshot: Snapshot) -> dict[str, str]:
    has_a_page = isinstance(term, ox.NamedNode) and broad_kind(snapshot, term.value) in THING_KINDS
    return {"text": _text(term, snapshot)[:2000], "thing": str(as_value(term)) if has_a_page else ""}
