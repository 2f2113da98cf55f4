"""Write triples as N-Triples, Turtle or JSON-LD. They come in sorted order, so equal graphs give equal bytes."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, islice
from typing import IO

import pyoxigraph as ox

from kg.rdf.iris import PREFIXES
from kg.rdf.source_names import shareable_triples

# Oxigraph would write a pull request's address as gh:apache\/tvm\/pull\/1, which is hard to read and to search for.
_TURTLE_PREFIXES = {prefix: namespace for prefix, namespace in PREFIXES.items() if prefix != "gh"}
_PREFIX_BY_NAMESPACE = {namespace: prefix for prefix, namespace in PREFIXES.items()}
_NAMESPACE_AND_NAME = re.compile(r"(.*[#/])([^#/]+)")
_JSON_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,14}")  # JavaScript would round a longer one.
_RDF_TYPE = f"{PREFIXES['rdf']}type"


def write_graph(graph: ox.Store, form: str, output: IO[bytes]) -> None:
    """Write a whole graph, without the folders of its sources. Only the list of its subjects is held in memory."""
    _write_sorted(_sorted_triples(graph), form, output)


def write_triples(triples: Iterable[ox.Triple], form: str, output: IO[bytes]) -> None:
    """Write triples that come in any order, such as the result of a CONSTRUCT query."""
    _write_sorted(sorted(set(triples), key=str), form, output)


def _sorted_triples(graph: ox.Store) -> Iterator[ox.Triple]:
    solutions = graph.query("SELECT DISTINCT ?subject { ?subject ?predicate ?object }")
    assert isinstance(solutions, ox.QuerySolutions)
    for subject in sorted((row["subject"] for row in solutions), key=str):
        quads = graph.quads_for_pattern(subject, None, None, ox.DefaultGraph())
        yield from sorted(shareable_triples(graph, quads), key=str)


def _write_sorted(triples: Iterable[ox.Triple], form: str, output: IO[bytes]) -> None:
    if form == "nt":
        ox.serialize(triples, output, ox.RdfFormat.N_TRIPLES)
    elif form == "turtle":
        ox.serialize(triples, output, ox.RdfFormat.TURTLE, prefixes=_TURTLE_PREFIXES)
    else:
        _write_json_ld(triples, output)


def _write_json_ld(triples: Iterable[ox.Triple], output: IO[bytes]) -> None:
    """Write compacted JSON-LD, with keys such as "kg:title", and each subject on a line of its own.

    Oxigraph only writes the expanded form, with whole IRIs as keys and every value in a list, which is awkward to read
    as plain JSON. rdflib compacts, but needs the whole graph in memory.
    """
    nodes = (_json_node(subject, group) for subject, group in groupby(triples, key=lambda triple: triple.subject))
    first_nodes = list(islice(nodes, 2))
    if len(first_nodes) == 1:  # The compacted form of a single node has no "@graph".
        output.write(_json_bytes({"@context": PREFIXES, **first_nodes[0]}, indent=2) + b"\n")
        return
    output.write(b'{"@context": ' + _json_bytes(PREFIXES) + b',\n"@graph": [')
    separator = b"\n"
    for node in chain(first_nodes, nodes):
        output.write(separator + _json_bytes(node))
        separator = b",\n"
    output.write(b"\n]}\n")


def _json_bytes(value: object, indent: int | None = None) -> bytes:
    return json.dumps(value, ensure_ascii=False, indent=indent).encode()


def _json_node(subject: object, triples: Iterable[ox.Triple]) -> dict[str, object]:
    """One subject with its properties. A property only gets a list if it has several values."""
    values_by_key: dict[str, list[object]] = defaultdict(list)
    for triple in triples:
        predicate, value = triple.predicate.value, triple.object
        if predicate == _RDF_TYPE and isinstance(value, ox.NamedNode):
            values_by_key["@type"].append(_compacted(value.value))
        else:
            values_by_key[_compacted(predicate)].append(_json_value(value))
    node: dict[str, object] = {"@id": _json_id(subject)}
    for key, values in values_by_key.items():
        node[key] = values[0] if len(values) == 1 else values
    return node


def _json_id(term: object) -> str:
    return _compacted(term.value) if isinstance(term, ox.NamedNode) else str(term)


def _json_value(term: object) -> object:
    if isinstance(term, ox.NamedNode | ox.BlankNode):
        return {"@id": _json_id(term)}
    if not isinstance(term, ox.Literal):
        return str(term)  # A triple term of RDF 1.2, which JSON-LD does not have.
    if term.language:
        return {"@language": term.language, "@value": term.value}
    datatype = _compacted(term.datatype.value)
    if datatype == "xsd:string":
        return term.value
    if datatype == "xsd:integer" and _JSON_INTEGER.fullmatch(term.value):
        return int(term.value)
    if datatype == "xsd:boolean" and term.value in ("true", "false"):
        return term.value == "true"
    return {"@type": datatype, "@value": term.value}


def _compacted(iri: str) -> str:
    """The IRI with a prefix, if only a name follows it: `gh:masahi`, but the whole address of a pull request."""
    parts = _NAMESPACE_AND_NAME.fullmatch(iri)
    if parts and parts[1] in _PREFIX_BY_NAMESPACE:
        return f"{_PREFIX_BY_NAMESPACE[parts[1]]}:{parts[2]}"
    return iri
