"""The terms of `data/ontology.ttl`. Oxigraph reads it, since every query asks and rdflib is slow to load."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import pyoxigraph as ox

from extractors.data_files import data_path
from kg.rdf.iris import KG, shorten


class OntologyTerm(NamedTuple):
    """A class or a property of the ontology."""

    name: str
    subject: str
    """The class that has this property. Empty for a class, and for a property of several."""
    value: str
    meaning: str


@cache
def _statements() -> dict[str, dict[str, list[str]]]:
    """What the ontology says of each term, by local name and in the order of the file."""
    about: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for quad in ox.parse(path=data_path("ontology.ttl"), format=ox.RdfFormat.TURTLE):
        if isinstance(quad.subject, ox.NamedNode) and isinstance(quad.object, ox.NamedNode | ox.Literal):
            name = quad.subject.value.removeprefix(KG)
            about[name][shorten(quad.predicate.value)].append(shorten(quad.object.value))
    return dict(about)


@cache
def terms() -> dict[str, OntologyTerm]:
    """All terms by their local names, such as "author"."""
    table = {}
    for name, said in _statements().items():
        subject = ", ".join(said["rdfs:domain"])
        value = ", ".join(said["rdfs:range"]) or "a class"
        table[name] = OntologyTerm(f"kg:{name}", subject, value, " ".join(said["rdfs:comment"]))
    return table


def narrowest_class(classes: Iterable[str]) -> str:
    """Pick the most specific `kg:` class from some IRIs, such as "Bot" over "Account". Empty if there is none."""
    names = [iri.removeprefix(KG) for iri in classes if iri.startswith(KG)]
    if len(names) > 1:
        broader = {parent for name in names for parent in _statements()[name]["rdfs:subClassOf"]}
        names = [name for name in names if f"kg:{name}" not in broader]
    return names[0] if names else ""
