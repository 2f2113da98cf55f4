"""Copy triples into an rdflib graph, for users' own programs."""

from collections.abc import Iterable

import pyoxigraph as ox
import rdflib

from kg.rdf.iris import PREFIXES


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
