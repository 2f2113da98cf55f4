"""Say which parts of a query match nothing. That is no error, but it would pass for an empty answer."""

import difflib
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import pyoxigraph as ox

from kg.query.lookup import Lookup
from kg.query.sparql.tokens import tokens_of
from kg.query.sparql.unbound_variables import unbound_variables
from kg.query.sparql.unknown_names import names_matched, similar_terms
from kg.rdf.iris import PREFIXES, shorten
from kg.store.snapshot import Snapshot
from kg.words import did_you_mean, search_hint

_KIND_BY_PREFIX = {"op": "Operator", "gh": "Account"}
_STANDARD_TERMS = ("rdf:type", "rdfs:label", "skos:altLabel", "skos:closeMatch")
"""The terms of other vocabularies that the graph uses."""
_DATATYPES = """anyURI boolean byte date dateTime dateTimeStamp dayTimeDuration decimal double duration float gDay
    gMonth gMonthDay gYear gYearMonth int integer long negativeInteger nonNegativeInteger nonPositiveInteger
    positiveInteger short string time unsignedByte unsignedInt unsignedLong unsignedShort
    yearMonthDuration"""

Place = tuple[int, int]
"""Where a stretch of a query's text starts and stops."""


class Hint(NamedTuple):
    text: str
    places: list[Place]
    sought: str = ""
    """Words to search for, if the hint has no better advice."""


def hints(graph: Lookup, query: str) -> Iterator[str]:
    """The hints as sentences for the terminal."""
    for hint in placed_hints(graph, query):
        yield f"{hint.text} {search_hint(hint.sought)}" if hint.sought else hint.text


def placed_hints(graph: Lookup, query: str) -> Iterator[Hint]:
    """A hint for each name or named graph that the store lacks, and for each variable that nothing binds."""
    graphs = [token.span() for token in tokens_of(query) if token[0].upper() in ("FROM", "GRAPH")]
    if isinstance(graph, Snapshot) and graphs:
        yield Hint("The store has no named graphs, so FROM and GRAPH match nothing. Leave them out.", graphs)
    for word in names_matched(query):
        if hint := _about_name(graph, word):
            yield hint._replace(places=places_of(query, word))
    unbound = defaultdict(list)
    for token, reason in unbound_variables(query):
        unbound[reason].append(token.span())
    for reason, places in unbound.items():
        yield Hint(reason, places)


def places_of(query: str, word: str) -> list[Place]:
    return [token.span() for token in tokens_of(query) if token[0] == word]


def _about_name(graph: Lookup, word: str) -> Hint | None:
    prefix, _, name = word.replace("\\", "").partition(":")
    if prefix == "xsd":
        if name in _DATATYPES.split():
            return None
        near = difflib.get_close_matches(name, _DATATYPES.split(), n=1)
        return Hint(f"{word} is no datatype of SPARQL.{did_you_mean([f'xsd:{each}' for each in near])}", [])
    iri = word[1:-1] if word.startswith("<") else PREFIXES[prefix] + name
    is_checked = prefix != "kg" and iri.startswith(tuple(PREFIXES.values())) and not iri.startswith(PREFIXES["xsd"])
    if not is_checked or word in (*_STANDARD_TERMS, "rdf:langString") or _is_there(graph, iri):
        return None
    near = _similar_names(graph, word, iri)
    is_thing = shorten(iri).partition(":")[0] in _KIND_BY_PREFIX
    sought = shorten(iri).partition(":")[2] if is_thing and not near else ""
    return Hint(f"The store has no {word}.{did_you_mean(near)}", [], sought)


def _similar_names(graph: Lookup, word: str, iri: str) -> list[str]:
    prefix, _, name = shorten(iri).partition(":")
    if prefix not in _KIND_BY_PREFIX:
        return difflib.get_close_matches(shorten(iri), _STANDARD_TERMS, n=1, cutoff=0.75) or similar_terms(name)[:1]
    if _is_there(graph, iri.lower()):
        return [word.lower()]
    if name.count("/") > 1:  # A pull request with a similar number is no help.
        return []
    kinds = "kg:Operator" if prefix == "op" else "kg:Account kg:Repository"
    rows = graph.select(f"SELECT ?thing {{ VALUES ?kind {{ {kinds} }} ?thing a ?kind }}")
    known = [row["thing"].removeprefix(PREFIXES[prefix]) for row in rows if row["thing"].startswith(PREFIXES[prefix])]
    repositories = [other for other in known if other.endswith(f"/{name.lower()}")]
    near = sorted(repositories)[:2] or difflib.get_close_matches(name.lower(), known, n=2)
    return [f"<{PREFIXES[prefix]}{other}>" if "/" in other else f"{prefix}:{other}" for other in near]


def _is_there(graph: Lookup, iri: str) -> bool:
    try:
        node = ox.NamedNode(iri)
    except ValueError:  # The parser has not seen a name in a condition that was left out.
        return False
    return any(
        graph.select(f"SELECT * {{ {pattern} }} LIMIT 1")
        for pattern in (f"{node} ?p ?o", f"?s {node} ?o", f"?s ?p {node}")
    )
