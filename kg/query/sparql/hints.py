"""Say which names in a query match nothing. That is no error, but it would pass for an empty answer."""

import difflib
from collections.abc import Iterator

from kg.query.lookup import Lookup
from kg.query.sparql.tokens import words_in
from kg.rdf.iris import PREFIXES, shorten
from kg.store.snapshot import Snapshot
from kg.words import did_you_mean, search_hint

_KIND_BY_PREFIX = {"op:": "Operator", "gh:": "Account"}


def hints(graph: Lookup, query: str) -> Iterator[str]:
    """A sentence for each operator, account, address or named graph in the query that the store lacks."""
    words = words_in(query)
    if isinstance(graph, Snapshot) and any(word.upper() in ("FROM", "GRAPH") for word in words):
        yield "The store has no named graphs, so FROM and GRAPH match nothing. Leave them out."
    for word in dict.fromkeys(words):
        prefix, name = word[:3], word[3:]
        is_redeclared = prefix in words  # As in "PREFIX op: <...>".
        if prefix in _KIND_BY_PREFIX and name and not is_redeclared:
            if not _is_there(graph, PREFIXES[prefix.removesuffix(":")] + name):
                yield f"The store has no {word}.{_advice(graph, prefix, name)}"
        elif word.startswith(f"<{PREFIXES['gh']}") and _is_only_there_in_lower_case(graph, word[1:-1]):
            yield f"The store has no {word}.{did_you_mean([word.lower()])}"


def _advice(graph: Lookup, prefix: str, name: str) -> str:
    rows = graph.select(f"SELECT ?thing {{ ?thing a kg:{_KIND_BY_PREFIX[prefix]} }}")
    known = [shorten(row["thing"]).removeprefix(prefix) for row in rows]
    near = [name.lower()] if name.lower() in known else difflib.get_close_matches(name.lower(), known, n=2)
    return did_you_mean([prefix + each for each in near]) or f" {search_hint(name)}"


def _is_there(graph: Lookup, iri: str) -> bool:
    return bool(graph.select(f"SELECT ?class {{ <{iri}> a ?class }} LIMIT 1"))


def _is_only_there_in_lower_case(graph: Lookup, iri: str) -> bool:
    return not iri.islower() and not _is_there(graph, iri) and _is_there(graph, iri.lower())
