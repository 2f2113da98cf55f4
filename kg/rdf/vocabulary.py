"""The terms of `data/ontology.ttl`. Oxigraph reads it, since every query asks and rdflib is slow to load."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

import pyoxigraph as ox

from extractors.data import data_path
from kg.rdf.iris import KG, shorten


class Term(NamedTuple):
    name: str
    subject: str
    """The class that has this property. Empty for a class, and for a property of several."""
    value: str
    meaning: str


@cache
def terms() -> dict[str, Term]:
    """By local name, in the order of the file."""
    about: dict[str, dict[str, str]] = defaultdict(dict)
    for quad in ox.parse(path=data_path("ontology.ttl"), format=ox.RdfFormat.TURTLE):
        if isinstance(quad.subject, ox.NamedNode) and isinstance(quad.object, ox.NamedNode | ox.Literal):
            about[quad.subject.value.removeprefix(KG)][shorten(quad.predicate.value)] = shorten(quad.object.value)
    return {
        name: Term(f"kg:{name}", said.get("rdfs:domain", ""), said.get("rdfs:range", "a class"), said["rdfs:comment"])
        for name, said in about.items()
    }
