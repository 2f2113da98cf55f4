"""The values that the editor suggests for a query's parameters. The query accepts each of them as it stands."""

from collections.abc import Iterable
from itertools import islice

from kg.query.distinct_names import name_to_type, where_and_when
from kg.query.lookup import broad_kind, count_changes_naming, similarly_named_things
from kg.query.search import search
from kg.query.sparql.user_query import THING_PARAMETERS
from kg.rdf import iris
from kg.server.fields import Fields
from kg.server.workers import Reply, json_reply
from kg.store.snapshot import Snapshot
from kg.words import counted

VALUES_SUGGESTED = 15

_PULLS_OF_KIND = {
    "Account": "?pr kg:author ?thing",
    "Operator": "?pr kg:operator ?thing",
    "Repository": "?pr kg:repository ?thing",
}


def suggestions(fields: Fields, snapshot: Snapshot) -> Reply:
    """Suggest values for the query's parameter `name`, each with a label that says who or what it is."""
    name, text = fields.get("name", ""), fields.get("text", "").strip()
    if name == "version":
        rows = snapshot.select("SELECT ?version { ?r kg:version ?version ; kg:releasedAt ?at } ORDER BY DESC(?at)")
        return json_reply([{"value": version} for version in dict.fromkeys(row["version"] for row in rows)])
    if name not in THING_PARAMETERS:
        return json_reply([])
    return json_reply(choices(snapshot, THING_PARAMETERS[name], text))


def choices(snapshot: Snapshot, kind: str, text: str) -> list[dict[str, str]]:
    """The things of a kind that match the text, or else are spelled almost like it. Without a text, the busiest."""

    def of_the_kind(things: Iterable[str]) -> list[str]:
        return list(islice((iri for iri in things if broad_kind(snapshot, iri) == kind), VALUES_SUGGESTED))

    things = []
    if text:
        matches = search(snapshot, f"@{text}" if _is_login(kind, text) else text)
        things = [match.iri for match in matches if match.kind == kind][:VALUES_SUGGESTED]
        things = things or of_the_kind(similarly_named_things(snapshot, text))
    elif kind in _PULLS_OF_KIND:
        rows = snapshot.select(f"SELECT ?thing {{ {_PULLS_OF_KIND[kind]} }} GROUP BY ?thing ORDER BY DESC(COUNT(*))")
        things = of_the_kind(row["thing"] for row in rows)
    return [{"value": name_to_type(snapshot, iri, kind), "label": _describe(snapshot, iri, kind)} for iri in things]


def _is_login(kind: str, text: str) -> bool:
    """Whether to search with an "@", which looks only at accounts and is much quicker."""
    return kind == "Account" and text.replace("-", "").isalnum()


def _describe(snapshot: Snapshot, iri: str, kind: str) -> str:
    """Some browsers show and match only this label, so it starts with the name."""
    label = snapshot.label(iri)
    if kind == "PullRequest":
        return f"{label} {snapshot.value(iri, 'title') or ''}".strip()
    changes = counted(count_changes_naming(snapshot, iri), "change")
    if kind != "Account":
        return f"{label} · {changes}"
    names = [f"@{label}", snapshot.value(iri, "name")] if iris.is_address(iri) else [label, "no login"]
    return " · ".join(filter(None, [*names, changes, where_and_when(snapshot, iri)]))
