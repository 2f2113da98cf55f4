"""Write a graph in the formats that other tools read."""

from collections.abc import Iterable
from itertools import islice
from typing import IO

import pyoxigraph as ox

from kg.rdf.iris import PREFIXES
from kg.store.snapshot import Snapshot

SUFFIXES = {".ttl": "turtle", ".nt": "nt", ".jsonld": "jsonld", ".json": "jsonld", ".graphml": "graphml"}
LARGE = 100_000
"""Triples above which an export is streamed, and not laid out for people to read."""

_FORMATS = {"turtle": ox.RdfFormat.TURTLE, "nt": ox.RdfFormat.N_TRIPLES, "jsonld": ox.RdfFormat.JSON_LD}


def export(snapshot: Snapshot, form: str, output: IO[bytes]) -> None:
    if form == "graphml":
        import networkx as nx

        from kg.query.network import to_networkx

        # An edge's id must be unique in the file, and its key is only unique between two nodes.
        network = to_networkx(snapshot)
        for number, (_, _, attributes) in enumerate(network.edges(data=True)):
            attributes["id"] = f"e{number}"
        nx.write_graphml_xml(network, output, edge_id_from_attribute="id")
    elif next(islice(snapshot.graph, LARGE, None), None):
        # The index's own order is as fixed as a sorted one, and needs no memory.
        snapshot.graph.dump(output, _FORMATS[form], from_graph=ox.DefaultGraph(), prefixes=PREFIXES)
    else:
        write_triples((quad.triple for quad in snapshot.graph), form, output)


def write_triples(triples: Iterable[ox.Triple], form: str, output: IO[bytes]) -> None:
    """N-Triples are sorted, so that the same graph gives the same bytes."""
    if form == "nt":
        output.writelines(sorted({f"{triple} .\n".encode() for triple in triples}))
        return
    from kg.query.rdf import to_rdflib  # rdflib is slow to load.

    graph = to_rdflib(triples)
    if form == "turtle":
        output.write(graph.serialize(format="turtle", encoding="utf-8"))
    else:
        output.write(graph.serialize(format="json-ld", context=dict(PREFIXES), encoding="utf-8") + b"\n")
