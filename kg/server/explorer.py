"""What the picture and the search box ask of the store. Each function is a worker's task."""

from kg.answers.parts.named_cells import links_in, marked
from kg.api import HeldStore
from kg.errors import NotFoundError, UsageError
from kg.query.lookup import find_thing
from kg.query.sparql import saved
from kg.query.sparql.tokens import words_in
from kg.query.sparql.user_query import Query
from kg.server import pages
from kg.server.workers import Reply, json_reply
from kg.store.snapshot import Snapshot
from kg.view.pages import render_brief
from kg.view.period import Period
from kg.view.thing_page import build_thing_page

MATCHES = 10
_DAYS = ("since", "until")


def view(fields: dict[str, str], snapshot: Snapshot) -> Reply:
    from kg.view.drawing import draw_live  # networkx and pyvis are slow to load, and a query needs neither.
    from kg.view.selection import Selection

    subject = _subject(fields)
    if subject is None and snapshot.is_empty:
        raise NotFoundError('The store is empty. Fill it with "kg ingest PATH", and load this page again.')
    if isinstance(subject, str) and (unknown := pages.if_unknown(snapshot, subject)):
        return unknown
    period = _period(fields)
    return Reply(draw_live(Selection(snapshot, period).picture_of(subject), period), "text/html")


def picture(fields: dict[str, str], snapshot: Snapshot) -> Reply:
    from kg.view.drawing import placed
    from kg.view.selection import Selection

    return json_reply(placed(Selection(snapshot, _period(fields)).picture_of(_subject(fields))))


def undrawn(fields: dict[str, str], snapshot: Snapshot) -> Reply:
    from kg.view.scene import as_json, build_scene
    from kg.view.selection import Selection

    skip = int(fields["skip"][:9]) if fields.get("skip", "").isdecimal() else 0
    pulls = Selection(snapshot, _period(fields)).next_around(find_thing(snapshot, fields.get("thing", "")), skip)
    return json_reply(as_json(build_scene(snapshot, pulls)) | {"order": pulls})


def brief(fields: dict[str, str], snapshot: Snapshot) -> Reply:
    days = {name: fields[name] for name in _DAYS if fields.get(name)}
    page = build_thing_page(snapshot, find_thing(snapshot, fields.get("thing", "")), days, brief=True)
    return json_reply(render_brief(page, live=True))


def matches(fields: dict[str, str], snapshot: Snapshot) -> Reply:
    try:
        answer = HeldStore(snapshot).search(fields.get("text", ""), limit=MATCHES)
    except UsageError:  # Only "@" or "#" has been typed so far.
        return json_reply({"matches": [], "total": 0})
    found = [
        row | {"id": links_in(row["match"])[0].iri, "match": marked(row["match"]), "day": str(row["day"] or "")}
        for row in answer
    ]
    return json_reply({"matches": found, "total": len(answer) + answer.left_out})


def _period(fields: dict[str, str]) -> Period:
    return Period.of(fields.get("since"), fields.get("until"))


def _subject(fields: dict[str, str]) -> Query | str | None:
    """Each field other than `query` is one of its parameters. The days are that only if it uses them."""
    if "query" not in fields:
        return fields.get("thing")
    used = words_in(saved.query_text(fields["query"]))
    unused_days = [name for name in _DAYS if f"${name}" not in used]
    return Query(
        fields["query"], {name: value for name, value in fields.items() if name not in ("query", *unused_days)}
    )
