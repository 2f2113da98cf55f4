"""Export the graph or one of its flat tables, in the format that the user chose."""

import io
from typing import IO

from kg.errors import UsageError
from kg.export.rdf import write_graph
from kg.export.spreadsheets import write_csv
from kg.export.tables import FlatTable
from kg.pool import batches
from kg.store.snapshot import Snapshot

FORMAT_BY_SUFFIX = {
    ".ttl": "turtle",
    ".nt": "nt",
    ".jsonld": "jsonld",
    ".json": "jsonld",
    ".graphml": "graphml",
    ".csv": "csv",
    ".parquet": "parquet",
}
TABLE_FORMATS = ("csv", "parquet")
ROWS_PER_PARQUET_GROUP = 100_000


def export_graph(snapshot: Snapshot, form: str, output: IO[bytes]) -> None:
    """Write the whole graph as "turtle", "nt", "jsonld" or "graphml"."""
    if form == "graphml":
        _write_graphml(snapshot, output)
    else:
        write_graph(snapshot.graph, form, output)


def export_table(snapshot: Snapshot, table: FlatTable, form: str, output: IO[bytes]) -> None:
    """Write one flat table as "csv" or "parquet"."""
    if form == "csv":
        text = io.TextIOWrapper(output, encoding="utf-8", newline="")
        write_csv(list(table.columns), table.rows(snapshot), text)
        text.detach()  # Otherwise the wrapper would close the file.
    else:
        _write_parquet(snapshot, table, output)


def _write_graphml(snapshot: Snapshot, output: IO[bytes]) -> None:
    import networkx as nx

    from kg.export.networks import to_networkx

    # An edge's id must be unique in the file, and its key is only unique between two nodes.
    network = to_networkx(snapshot)
    for number, (_, _, attributes) in enumerate(network.edges(data=True)):
        attributes["id"] = f"e{number}"
    nx.write_graphml_xml(network, output, edge_id_from_attribute="id")


def _write_parquet(snapshot: Snapshot, table: FlatTable, output: IO[bytes]) -> None:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError as error:
        raise UsageError("Writing Parquet needs an extra. In kg's clone, run: pip install '.[parquet]'") from error
    schema = pyarrow.schema(table.columns.items())
    with pyarrow.parquet.ParquetWriter(output, schema) as writer:
        for rows in batches(table.rows(snapshot), ROWS_PER_PARQUET_GROUP):
            columns = [list(column) for column in zip(*rows, strict=True)]
            writer.write_table(pyarrow.table(columns, schema=schema))
