"""Refuse a query with a term that the vocabulary lacks. It would match nothing, and pass for an empty answer."""

import difflib

import pyoxigraph as ox

from kg.errors import UnknownNameError
from kg.query.sparql.tokens import after_brackets, words_in
from kg.rdf.iris import PREFIXES, shorten
from kg.rdf.vocabulary import terms
from kg.words import did_you_mean


def refuse_unknown_names(graph: ox.Store, query: str) -> None:
    """Raise UnknownNameError with all the unknown `kg:` terms, and the `op:` names that are only other spellings."""
    reasons = {}
    for word in names_matched(query):
        prefix, _, name = word.partition(":")
        if prefix == "kg" and name not in terms():
            reasons[word] = f"{word} is not in the vocabulary.{did_you_mean(similar_terms(name))}"
        elif prefix == "op" and (operator := _operator_also_spelled(graph, name)):
            reasons[word] = f"{word} is another spelling. Did you mean {operator}?"
    if reasons:
        advice = ' "kg schema" lists the vocabulary.' if any(word.startswith("kg:") for word in reasons) else ""
        raise UnknownNameError(" ".join(reasons.values()) + advice, reasons)


def names_matched(query: str) -> list[str]:
    """The different IRIs, and names with one of kg's own prefixes, that the query matches against the graph."""
    words = words_in(query)
    prefixes = set(PREFIXES)
    left_out: set[int] = set()
    for at, word in enumerate(words[:-2]):
        if word.upper() == "PREFIX":
            prefix = words[at + 1].removesuffix(":")
            left_out.update((at + 1, at + 2))
            if words[at + 2] != f"<{PREFIXES.get(prefix)}>":  # The query gives it a meaning of its own.
                prefixes.discard(prefix)
        elif word.upper() == "BASE":
            left_out.add(at + 1)
        elif word.upper() == "CONSTRUCT" and words[at + 1] == "{":  # Its template may coin terms.
            left_out.update(range(at, after_brackets(words, at + 1)))
    names = []
    for at, word in enumerate(words):
        prefix, _, name = word.partition(":")
        if at not in left_out and name and (prefix in prefixes or word.startswith("<")):
            names.append(word)
    return list(dict.fromkeys(names))


def similar_terms(name: str) -> list[str]:
    """Up to three terms of the vocabulary that are spelled almost like the name, with their prefix."""
    by_lower = {known.lower(): known for known in reversed(terms())}
    by_lower |= {known: known for known in terms() if known.islower()}  # kg:review wins over kg:Review.
    return [f"kg:{by_lower[close]}" for close in difflib.get_close_matches(name.lower(), by_lower, n=3)]


def _operator_also_spelled(graph: ox.Store, name: str) -> str | None:
    for quad in graph.quads_for_pattern(None, ox.NamedNode(f"{PREFIXES['skos']}altLabel"), ox.Literal(name)):
        return shorten(str(quad.subject)[1:-1])
    return None
