"""What the explorer's pages ask of the store. Each function is a worker's task."""

import json
from itertools import islice

import pyoxigraph as ox

from kg.query import saved, sparql
from kg.query.search import search
from kg.query.things import find_thing
from kg.rdf.iris import PREFIXES, shorten
from kg.rdf.vocabulary import terms
from kg.server.workers import Reply
from kg.store.snapshot import Snapshot

ROWS = 1000
"""Those that the editor shows of a result."""
_DRAWABLE = ("PullRequest", "Account", "Bot", "Team", "Repository", "Operator")


def view(fields: dict[str, str], snapshot: Snapshot) -> Reply:
    from kg.view import selection  # networkx and pyvis are slow to load, and a query needs neither.
    from kg.view.drawing import draw

    if "query" in fields:
        picture = selection.of_result(snapshot, _run(fields, snapshot))
    elif "thing" in fields:
        picture = selection.around(snapshot, find_thing(snapshot, fields["thing"]))
    elif snapshot.is_empty:
        return Reply('The store is empty. Fill it with "kg ingest PATH", and load this page again.', status=404)
    else:
        picture = selection.of_everything(snapshot)
    return Reply(draw(picture, None), "text/html")


def reserve(fields: dict[str, str], snapshot: Snapshot) -> Reply:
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
    result = _run(fields, snapshot)
    if isinstance(result, ox.QueryBoolean):
        return _json({"columns": ["answer"], "rows": [[{"text": str(bool(result)).lower()}]], "more": False})
    if isinstance(result, ox.QueryTriples):
        columns = ["subject", "predicate", "object"]
    else:
        columns = [variable.value for variable in result.variables]
    rows = [[_cell(term, snapshot) for term in row] for row in islice(result, ROWS + 1)]
    return _json({"columns": columns, "rows": rows[:ROWS], "more": len(rows) > ROWS})


def _run(fields: dict[str, str], snapshot: Snapshot) -> sparql.Result:
    """Each field other than `query` is one of its parameters."""
    parameters = {name: value for name, value in fields.items() if name != "query"}
    return sparql.run(snapshot.graph, saved.bind(snapshot, saved.query_text(fields.get("query", "")), parameters))


def _cell(term: object, snapshot: Snapshot) -> dict[str, str]:
    if isinstance(term, ox.NamedNode):
        return {"text": snapshot.label(term.value), "thing": term.value * (snapshot.kind(term.value) in _DRAWABLE)}
    return {"text": term.value[:2000] if isinstance(term, ox.Literal) else "" if term is None else str(term)}


def _json(value: object) -> Reply:
    return Reply(json.dumps(value), "application/json")
