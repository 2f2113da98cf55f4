"""The triples of the things that entities share: accounts, repositories, operators and sources.

Each entity gives *shared triples* about the things that it names, such as an account's login. Entities may disagree,
so the shared triples are counted, and a thing's triples in the graph are chosen from all of them together.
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
_SINGLE_VALUED = {LABEL, *map(term, ("login", "name", "fullName", "forkOf", "issueTitle"))}


class SharedTriples(NamedTuple):
    """The triples that one entity gives about the shared things that it names."""

    triples: set[Triple]
    operators: set[str]
    """The names of its operators. Each name stands for the many triples of its catalogue entry."""


class SharedTripleCounts:
    """How many entities give each shared triple. A negative count means that so many no longer give it."""

    def __init__(self) -> None:
        self.triples: Counter[Triple] = Counter()
        self.operators: Counter[str] = Counter()

    def add(self, shared: "SharedTriples | SharedTripleCounts") -> None:
        self.triples.update(shared.triples)
        self.operators.update(shared.operators)

    def withdraw(self, shared: SharedTriples) -> None:
        self.triples.subtract(shared.triples)
        self.operators.subtract(shared.operators)

    def spelled_out(self, catalogue: Catalogue) -> Counter[Triple]:
        """Return the count of each triple, with each operator's name expanded to its catalogue entry."""
        counts = self.triples.copy()
        for name, count in self.operators.items():
            counts.update(dict.fromkeys(_catalogue_entry(name, catalogue), count))
        return counts


def choose_triples(counts: Iterable[tuple[Triple, int]]) -> list[Triple]:
    """Choose a thing's triples from its shared triples and their counts. A label, login or name gets one value."""
    chosen: dict[object, Triple] = {}
    for triple, _ in sorted(counts, key=_preference):
        subject, predicate, _ = triple
        if predicate in _SINGLE_VALUED:
            chosen[subject, predicate] = triple  # The preferred value comes last, and replaces the others.
        else:
            chosen[triple] = triple
    return list(chosen.values())


def _preference(counted: tuple[Triple, int]) -> tuple[bool, int, str]:
    """Sort key for the spellings of a value. One with capitals wins, since a URL has lost them; then the commonest."""
    (_, _, value), count = counted
    return not value.islower(), count, value


@lru_cache(maxsize=2**14)
def naming_triples(iri: str, kind: str, label: str, **properties: str) -> list[Triple]:
    """The triples that give a thing its class, its label and those of the properties that are not empty."""
    node = f"<{iri}>"
    triples = [(node, TYPE, term(kind)), (node, LABEL, literal(label))]
    triples += [(node, term(name), literal(value)) for name, value in properties.items() if value]
    return triples


@lru_cache(maxsize=2**12)
def _catalogue_entry(name: str, catalogue: Catalogue) -> list[Triple]:
    """The triples that the catalogue gives about an operator.

    The other operators that it links to are only `skos:Concept`s, until a pull request names them too.
    """
    node = _operator(name)
    triples = list(_concept(name))
    if operator := catalogue.get(name):
        triples += [(node, term("framework"), literal(framework)) for framework in operator.frameworks]
        triples += [(node, f"<{_SKOS}altLabel>", literal(other)) for other in operator.spellings]
    triples += [(node, f"<{_SKOS}closeMatch>", _operator(other)) for other in equivalents.close_matches(name)]
    for meaning in equivalents.meanings(name):
        computation = iris.digest("computation", meaning.computation)
        triples += naming_triples(computation, "Computation", meaning.computation)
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
    """The triples that link an operator's name to a computation, and to the frameworks in which it means that."""
    frameworks = []
    if equivalents.is_ambiguous(name):
        frameworks = [framework for framework in meaning.names[name] if framework != equivalents.ANY_FRAMEWORK]
    label = f"{meaning.computation} (in {', '.join(frameworks)})" if frameworks else meaning.computation
    iri = iris.digest("meaning", name, meaning.computation)
    yield from naming_triples(iri, "Meaning", label)
    yield _operator(name), term("meaning"), f"<{iri}>"
    yield f"<{iri}>", term("computation"), f"<{computation}>"
    for framework in frameworks:
        yield f"<{iri}>", term("holdsIn"), literal(framework)


def _operator(name: str) -> str:
    return f"<{iris.operator(name)}>"
