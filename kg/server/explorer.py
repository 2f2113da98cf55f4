"""What the picture and the search box ask of the store. Each function is a worker's task."""

from kg.answers.parts.named_cells import links_in, marked
from kg.api import SnapshotStore
from kg.errors import NotFoundError, UsageError
from kg.query.arguments import refuse_unknown
from kg.query.distinct_names import where_and_when
from kg.query.lookup import find_thing
from kg.query.sparql import saved
from kg.query.sparql.tokens import words_in
from kg.query.sparql.user_query import Query
from kg.server import pages
from kg.server.fields import Fields
from kg.server.workers import Reply, json_reply
from kg.store.snapshot import Snapshot
from kg.view.pages import render_panel_answers
from kg.view.period import Period
from kg.view.thing_page import build_thing_page

MATCHES_SHOWN = 10
_PERIOD_FIELDS = ("since", "until")


def picture_page(fields: Fields, snapshot: Snapshot) -> Reply:
    """The HTML page with the picture of a thing, a query or the whole store."""
    from kg.view.drawing import draw_live  # networkx and pyvis are slow to load, and a query needs neither.
    from kg.view.selection import Selection

    subject = _subject(fields)
    if subject is None and snapshot.is_empty:
        raise NotFoundError('The store is empty. Fill it with "kg ingest PATH", and load this page again.')
    if isinstance(subject, str) and (unknown := pages.suggestions_if_unknown(snapshot, subject)):
        return unknown
    period = _period(snapshot, fields)
    return Reply(draw_live(snapshot, Selection(snapshot, period).picture_of(subject), period), "text/html")


def picture_json(fields: Fields, snapshot: Snapshot) -> Reply:
    """The nodes and edges of a picture, for a page whose dates have changed. A bad date is an ordinary reply."""
    from kg.view.drawing import laid_out_json
    from kg.view.selection import Selection

    try:
        period = _period(snapshot, fields)
    except (UsageError, NotFoundError) as error:
        return json_reply({"periodError": str(error)})
    return json_reply(laid_out_json(Selection(snapshot, period).picture_of(_subject(fields))))


def undrawn_pulls(fields: Fields, snapshot: Snapshot) -> Reply:
    """The next pull requests that a double click on a `node` of the picture of `thing` can add, after `skip`."""
    from kg.view.scene import as_json, build_scene
    from kg.view.selection import Selection

    skip = int(fields["skip"][:9]) if fields.get("skip", "").isdecimal() else 0
    thing = find_thing(snapshot, fields.get("node", ""))
    pulls = Selection(snapshot, _period(snapshot, fields)).next_around(thing, skip)
    return json_reply(as_json(build_scene(snapshot, pulls)) | {"order": pulls})


def panel_answers(fields: Fields, snapshot: Snapshot) -> Reply:
    """The answers about a `node` of the picture of `thing`, for the panel: an HTML fragment in a JSON string."""
    node = find_thing(snapshot, fields.get("node", ""))
    page = build_thing_page(snapshot, node, _period(snapshot, fields).as_filters, brief=True)
    return json_reply(render_panel_answers(page, live=True))


def search_matches(fields: Fields, snapshot: Snapshot) -> Reply:
    """The best matches for the `text` in the search box with their total, the clear one, and other spellings."""
    try:
        answer = SnapshotStore(snapshot).search(fields.get("text", ""), limit=MATCHES_SHOWN)
    except UsageError:  # Only "@" or "#" has been typed so far.
        return json_reply({"matches": [], "total": 0, "clearMatch": None, "spellings": []})
    found = []
    for row in answer:
        iri = links_in(row["match"])[0].iri
        shown = row | {"id": iri, "match": marked(row["match"]), "day": str(row["day"] or "")}
        if row["kind"] == "account":  # Several may have one name.
            shown["detail"] = where_and_when(snapshot, iri)
        found.append(shown)
    total = len(answer) + answer.left_out
    return json_reply(
        {"matches": found, "total": total, "clearMatch": answer.clear_match, "spellings": answer.suggestions}
    )


def _period(snapshot: Snapshot, fields: Fields) -> Period:
    return Period.of(snapshot, fields.get("since"), fields.get("until"), fields.get("thing"))


def _subject(fields: Fields) -> Query | str | None:
    """What a request asks to draw: a query, one thing, or None for everything.

    The other fields are the query's parameters, but `since` and `until` only if the query uses them.
    """
    if "query" not in fields:
        refuse_unknown("The picture", fields, ("thing", "query", *_PERIOD_FIELDS))
        return fields.get("thing")
    used = words_in(saved.query_text(fields["query"]))
    unused_days = [name for name in _PERIOD_FIELDS if f"${name}" not in used]
    parameters = {name: value for name, value in fields.lists.items() if name not in ("query", *unused_days)}
    return Query(fields["query"], parameters)
