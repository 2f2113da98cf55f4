"""Say which names in a query match nothing. That is no error, but it would pass for an empty answer."""

import difflib
from collections.abc import Iterator

from kg.query.lookup import Lookup
from kg.query.sparql.tokens import words_in
from kg.rdf.iris import PREFIXES, shorten
from kg.store.snapshot import Snapshot
from kg.words import did_you_mean, try_search

_KINDS = {"op:": "Operator", "gh:": "Account"}


def hints(graph: Lookup, query: str) -> Iterator[str]:
    words = words_in(query)
    if isinstance(graph, Snapshot) and any(word.upper() in ("FROM", "GRAPH") for word in words):
        yield "The store has no named graphs, so FROM and GRAPH match nothing. Leave them out."
    for word in dict.fromkeys(words):
        prefix, name = word[:3], word[3:]
        if prefix in _KINDS and name and prefix not in words and not _is_there(graph, PREFIXES[prefix[:2]] + name):
            rows = graph.select(f"SELECT ?thing {{ ?thing a kg:{_KINDS[prefix]} }}")
            known = [shorten(row["thing"]).removeprefix(prefix) for row in rows]
            near = [name.lower()] if name.lower() in known else difflib.get_close_matches(name.lower(), known, n=2)
            advice = did_you_mean([prefix + each for each in near]) or f" {try_search(name)}"
            yield f"The store has no {word}.{advice}"
        elif word.startswith(f"<{PREFIXES['gh']}") and _is_only_there_in_lower_case(graph, word[1:-1]):
            yield f"The store has no {word}.{did_you_mean([word.lower()])}"


def _is_there(graph: Lookup, iri: str) -> bool:
    return bool(graph.select(f"SELECT ?class {{ <{iri}> a ?class }} LIMIT 1"))


def _is_only_there_in_lower_case(graph: Lookup, iri: str) -> bool:
    return not iri.islower() and not _is_there(graph, iri) and _is_there(graph, iri.lower())
