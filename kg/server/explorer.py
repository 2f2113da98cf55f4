"""What the explorer's pages ask of the store. Each function is a worker's task."""

import json
from itertools import islice

import pyoxigraph as ox

from kg.query import saved
from kg.query.asking import Query
from kg.query.cells import as_text, terms_of
from kg.query.search import search
from kg.query.things import find_thing
from kg.rdf.iris import PREFIXES, shorten
from kg.rdf.vocabulary import terms
from kg.server.workers import Reply
from kg.store.snapshot import Snapshot

ROWS = 1000
"""Those that the editor shows of a result."""
_DRAWABLE = ("PullRequest", "Commit", "Account", "Bot", "Team", "Repository", "Operator")


def view(fields: dict[str, str], snapshot: Snapshot) -> Reply:
    from kg.view import selection  # networkx and pyvis are slow to load, and a query needs neither.
    from kg.view.drawing import draw

    subject = _query(fields) if "query" in fields else fields.get("thing")
    if subject is None and snapshot.is_empty:
        return Reply('The store is empty. Fill it with "kg ingest PATH", and load this page again.', status=404)
    picture = selection.choose(snapshot, subject)
    return Reply(draw(picture, None), "text/html")


def undrawn(fields: dict[str, str], snapshot: Snapshot) -> Reply:
    from kg.view import scene, selection

    skip = int(fields["skip"][:9]) if fields.get("skip", "").isdecimal() else 0
    return _json(scene.as_json(selection.next_around(snapshot, find_thing(snapshot, fields.get("thing", "")), skip)))


def matches(fields: dict[str, str], snapshot: Snapshot) -> Reply:
    return _json([match._asdict() for match in search(snapshot, fields.get("text", ""))])


def editor(fields: dict[str, str], snapshot: Snapshot) -> Reply:
    from kg.view.pages import render_editor

    operators = snapshot.select("SELECT ?operator { ?operator a kg:Operator } ORDER BY ?operator")
    words = {term.name: term.meaning for term in terms().values()}
    words |= {shorten(row["operator"]): "" for row in operators} | {f"{name}:": iri for name, iri in PREFIXES.items()}
    return Reply(render_editor([query._asdict() for query in saved.saved_queries().values()], words), "text/html")


def table(fields: dict[str, str], snapshot: Snapshot) -> Reply:
    result = _query(fields).run(snapshot)
    if isinstance(result, ox.QueryBoolean):
        return _json({"columns": ["answer"], "rows": [[{"text": str(bool(result)).lower()}]], "more": False})
    columns, all_rows = terms_of(result)
    rows = [[_cell(term, snapshot) for term in row] for row in islice(all_rows, ROWS + 1)]
    return _json({"columns": columns, "rows": rows[:ROWS], "more": len(rows) > ROWS})


def _query(fields: dict[str, str]) -> Query:
    """Each field other than `query` is one of its parameters."""
    parameters = {name: value for name, value in fields.items() if name != "query"}
    return Query(fields.get("query", ""), parameters)


def _cell(term: object, snapshot: Snapshot) -> dict[str, str]:
    if not isinstance(term, ox.NamedNode):
        return {"text": (as_text(term, {}) or "")[:2000]}
    is_drawable = snapshot.kind(term.value) in _DRAWABLE
    return {"text": snapshot.label(term.value), "thing": term.value if is_drawable else ""}


def _json(value: object) -> Reply:
    return Reply(json.dumps(value), "application/json")
