"""The triples of the things that pull requests share: accounts, repositories, operators and sources.

Each pull request makes claims about the things that it names. A thing's triples follow from all the claims together.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from extractors.operators import equivalents
from extractors.operators.catalogue import Catalogue
from kg.rdf import iris
from kg.rdf.iris import PREFIXES
from kg.rdf.terms import LABEL, TYPE, Triple, literal, term

_SKOS = PREFIXES["skos"]
_ONE_VALUE = {LABEL, *map(term, ("login", "name", "fullName", "forkOf"))}


class Claims(NamedTuple):
    """Those of one pull request."""

    triples: set[Triple]
    operators: set[str]
    """Each stands for the many triples of its catalogue entry."""


class ClaimCounts:
    """How many pull requests make each claim. A count below zero withdraws it."""

    def __init__(self) -> None:
        self.triples: Counter[Triple] = Counter()
        self.operators: Counter[str] = Counter()

    def add(self, claims: "Claims | ClaimCounts") -> None:
        self.triples.update(claims.triples)
        self.operators.update(claims.operators)

    def withdraw(self, claims: Claims) -> None:
        self.triples.subtract(claims.triples)
        self.operators.subtract(claims.operators)

    def spelled_out(self, catalogue: Catalogue) -> Counter[Triple]:
        counts = self.triples.copy()
        for name, count in self.operators.items():
            counts.update(dict.fromkeys(_catalogue_entry(name, catalogue), count))
        return counts


def settle(claims: Iterable[tuple[Triple, int]]) -> list[Triple]:
    """A thing's triples, from what its pull requests claim and how many claim it."""
    chosen: dict[object, Triple] = {}
    for triple, _ in sorted(claims, key=_merit):
        subject, predicate, _ = triple
        chosen[(subject, predicate) if predicate in _ONE_VALUE else triple] = triple
    return list(chosen.values())


def _merit(claim: tuple[Triple, int]) -> tuple[bool, int, str]:
    """Of several spellings, one with capitals wins, since an address has lost them; then the commonest."""
    (_, _, value), count = claim
    return not value.islower(), count, value


@lru_cache(maxsize=2**14)
def naming(iri: str, kind: str, label: str, **properties: str) -> list[Triple]:
    node = f"<{iri}>"
    triples = [(node, TYPE, term(kind)), (node, LABEL, literal(label))]
    triples += [(node, term(name), literal(value)) for name, value in properties.items() if value]
    return triples


@lru_cache(maxsize=2**12)
def _catalogue_entry(name: str, catalogue: Catalogue) -> list[Triple]:
    """Names that it links to are only concepts until a pull request names them too."""
    node = _operator(name)
    triples = list(_concept(name))
    if operator := catalogue.get(name):
        triples += [(node, term("framework"), literal(framework)) for framework in operator.frameworks]
        triples += [(node, f"<{_SKOS}altLabel>", literal(other)) for other in operator.spellings]
    triples += [(node, f"<{_SKOS}closeMatch>", _operator(other)) for other in equivalents.close_matches(name)]
    for meaning in equivalents.meanings(name):
        computation = iris.digest("computation", meaning.computation)
        triples += naming(computation, "Computation", meaning.computation)
        for other in meaning.names:
            triples += _concept(other)
            triples += _meaning(other, meaning, computation)
    return triples


def _concept(name: str) -> Iterator[Triple]:
    node = _operator(name)
    yield node, TYPE, f"<{_SKOS}Concept>"
    for predicate in (LABEL, term("name"), f"<{_SKOS}prefLabel>"):
        yield node, predicate, literal(name)


def _meaning(name: str, meaning: equivalents.Meaning, computation: str) -> Iterator[Triple]:
    frameworks = []
    if equivalents.is_ambiguous(name):
        frameworks = [framework for framework in meaning.names[name] if framework != equivalents.ANY]
    label = f"{meaning.computation} (in {', '.join(frameworks)})" if frameworks else meaning.computation
    iri = iris.digest("meaning", name, meaning.computation)
    yield from naming(iri, "Meaning", label)
    yield _operator(name), term("meaning"), f"<{iri}>"
    yield f"<{iri}>", term("computation"), f"<{computation}>"
    for framework in frameworks:
        yield f"<{iri}>", term("holdsIn"), literal(framework)


def _operator(name: str) -> str:
    return f"<{iris.operator(name)}>"
