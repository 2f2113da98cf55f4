"""Write a graph in the formats that other tools read."""

import io
from collections.abc import Iterable
from itertools import islice
from typing import IO

import pyoxigraph as ox

from kg.errors import UsageError
from kg.export.spreadsheets import write_csv
from kg.export.tables import FlatTable
from kg.pool import batches
from kg.rdf.iris import PREFIXES
from kg.store.snapshot import Snapshot

SUFFIXES = {
    ".ttl": "turtle",
    ".nt": "nt",
    ".jsonld": "jsonld",
    ".json": "jsonld",
    ".graphml": "graphml",
    ".csv": "csv",
    ".parquet": "parquet",
}
TABLE_FORMATS = ("csv", "parquet")
LARGE = 100_000
"""Triples above which an export is streamed, and not laid out for people to read."""

_FORMATS = {"turtle": ox.RdfFormat.TURTLE, "nt": ox.RdfFormat.N_TRIPLES, "jsonld": ox.RdfFormat.JSON_LD}


def export(snapshot: Snapshot, form: str, output: IO[bytes]) -> None:
    if form == "graphml":
        import networkx as nx

        from kg.export.networks import to_networkx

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


def export_table(snapshot: Snapshot, table: FlatTable, form: str, output: IO[bytes]) -> None:
    if form == "csv":
        text = io.TextIOWrapper(output, encoding="utf-8", newline="")
        write_csv(list(table.columns), table.rows(snapshot), text)
        text.detach()  # It would close the file.
        return
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError as error:
        raise UsageError("Writing Parquet needs an extra. In kg's clone, run: pip install '.[parquet]'") from error
    schema = pyarrow.schema(table.columns.items())
    with pyarrow.parquet.ParquetWriter(output, schema) as writer:
        for rows in batches(table.rows(snapshot), LARGE):
            writer.write_table(pyarrow.table(list(map(list, zip(*rows, strict=True))), schema=schema))


def write_triples(triples: Iterable[ox.Triple], form: str, output: IO[bytes]) -> None:
    """N-Triples are sorted, so that the same graph gives the same bytes."""
    if form == "nt":
        output.writelines(sorted({f"{triple} .\n".encode() for triple in triples}))
        return
    from kg.export.rdflib_graph import to_rdflib  # rdflib is slow to load.

    graph = to_rdflib(triples)
    if form == "turtle":
        output.write(graph.serialize(format="turtle", encoding="utf-8"))
    else:
        output.write(graph.serialize(format="json-ld", context=dict(PREFIXES), encoding="utf-8") + b"\n")
