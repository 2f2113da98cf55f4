"""The graph in rdflib: for exports, for SHACL, and for users' own programs."""

from collections.abc import Iterable
from typing import NamedTuple

import pyoxigraph as ox
import rdflib

from extractors.data import data_path
from kg.rdf.iris import PREFIXES, shorten
from kg.store.snapshot import Snapshot


class Violation(NamedTuple):
    thing: str
    property: str
    message: str


def to_rdflib(triples: Iterable[ox.Triple | ox.Quad]) -> rdflib.Graph:
    graph = rdflib.Graph(bind_namespaces="none")
    for prefix, namespace in PREFIXES.items():
        graph.bind(prefix, namespace)
    for triple in triples:
        graph.add((_node(triple.subject), _node(triple.predicate), _node(triple.object)))
    return graph


def _node(term: object) -> rdflib.URIRef | rdflib.BNode | rdflib.Literal:
    if isinstance(term, ox.NamedNode):
        return rdflib.URIRef(term.value)
    if isinstance(term, ox.BlankNode):
        return rdflib.BNode(term.value)
    if not isinstance(term, ox.Literal):
        return rdflib.Literal(str(term))  # A triple term of RDF 1.2, which rdflib does not have.
    plain = term.language or term.datatype.value == f"{PREFIXES['xsd']}string"
    return rdflib.Literal(term.value, term.language, None if plain else term.datatype.value)


def check(snapshot: Snapshot) -> list[Violation]:
    import pyshacl

    shapes = rdflib.Graph().parse(data_path("shapes.ttl"))
    _, results, _ = pyshacl.validate(to_rdflib(snapshot.graph), shacl_graph=shapes, inplace=True)
    shacl = rdflib.SH
    return sorted(
        Violation(
            snapshot.label(str(results.value(result, shacl.focusNode))),
            shorten(str(results.value(result, shacl.resultPath))),
            str(results.value(result, shacl.resultMessage)),
        )
        for result in results.subjects(rdflib.RDF.type, shacl.ValidationResult)
    )
