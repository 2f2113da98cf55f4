"""Find things by some words of their names, titles, labels or descriptions."""

import re
from typing import NamedTuple

from kg.rdf.terms import literal
from kg.store.snapshot import Snapshot

MATCHES = 12

# In the order in which they are tried. Each binds ?thing and ?text.
_PLACES = (
    "VALUES ?kind { kg:Operator kg:Account kg:Repository } ?thing a ?kind ; rdfs:label|kg:name|skos:altLabel ?text",
    "?thing kg:title ?text",
    "?thing kg:label|kg:description ?text",
)


class Match(NamedTuple):
    id: str
    kind: str
    name: str
    more: str
    """A pull request's title, or the name that matched."""


def search(snapshot: Snapshot, text: str) -> list[Match]:
    """The shortest names first, which puts an exact one on top, and then pull requests by their numbers."""
    words = text.lower().split()[:10]
    if not words:
        return []
    condition = " && ".join(f"CONTAINS(?lower, {literal(word)})" for word in words)
    found: dict[str, Match] = {}
    numbered = re.fullmatch(r"(?:\S*#)?([0-9]{1,9})", text.strip())
    by_number = [f"?thing kg:number {int(numbered[1])} ; rdfs:label ?text"] if numbered else []
    for place in (*by_number, *_PLACES):
        rows = snapshot.select(f"""SELECT ?thing ?text ?title ?number {{
            {{ {place} BIND(LCASE(?text) AS ?lower) FILTER({condition}) }}
            LATERAL {{ OPTIONAL {{ ?thing kg:number ?number }} OPTIONAL {{ ?thing kg:title ?title }} }}
            }} ORDER BY DESC(?number) STRLEN(?text) ?thing LIMIT {2 * MATCHES}""")
        for row in rows:
            thing, name = row["thing"], snapshot.label(row["thing"])
            found.setdefault(thing, Match(thing, snapshot.kind(thing), name, _more(row, name)))
        if len(found) >= MATCHES:
            break
    return list(found.values())[:MATCHES]


def _more(row: dict[str, str], name: str) -> str:
    if "number" in row or "title" in row:
        return row.get("title", "")
    return "" if row["text"] == name else row["text"]
