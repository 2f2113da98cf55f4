"""`kg export`"""

from contextlib import ExitStack
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from extractors.errors import KgError
from kg.api import DEFAULT_STORE
from kg.cli.options import StoreOption, opened, output_file
from kg.cli.output.terminal import utf8, warn
from kg.errors import UsageError
from kg.export.files import FORMAT_BY_SUFFIX, TABLE_FORMATS, export_graph, export_table
from kg.export.pseudonyms import pseudonymised
from kg.export.tables import FLAT_TABLES
from kg.store.snapshot import Snapshot

ExportFormat = StrEnum("ExportFormat", ["turtle", "nt", "jsonld", "graphml", "csv", "parquet"])
TableName = StrEnum(
    "TableName",
    [
        "changes",
        "people",
        "reviews",
        "files",
        "operators",
        "releases",
        "implementations",
        "support",
        "links",
        "issues",
        "contributions",
    ],
)


def export(
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="PATH", help="A file, or a folder for all tables. By default, it prints."
        ),
    ] = None,
    form: Annotated[
        ExportFormat | None, typer.Option("--format", help="By default from the file's ending, or turtle.")
    ] = None,
    table: Annotated[
        TableName | None, typer.Option(help="Only this table of csv or parquet. A single file gets changes by default.")
    ] = None,
    pseudonymise: Annotated[
        bool, typer.Option("--pseudonymise", help="Leave out free text, and replace all that may be a name.")
    ] = False,
    store: StoreOption = DEFAULT_STORE,
) -> None:
    """Write the graph, or flat tables of it, for other tools."""
    if str(output) == "-":
        output = None
    form_of_suffix = FORMAT_BY_SUFFIX.get(output.suffix.lower()) if output else None
    chosen = form or form_of_suffix or ("csv" if table else "turtle")
    if table and chosen not in TABLE_FORMATS:
        raise UsageError("--table is for csv and parquet.")
    if chosen == "parquet" and not output:
        raise UsageError(
            "Parquet cannot be printed. Name a folder with -o, as in: kg export --format parquet -o tables"
        )
    with ExitStack() as stack:
        snapshot = stack.enter_context(opened(store))
        exported = stack.enter_context(pseudonymised(snapshot)) if pseudonymise else snapshot
        if chosen not in TABLE_FORMATS:
            with output_file(output, snapshot) as file:
                export_graph(exported, chosen, file)
        elif output and (output.is_dir() or not form_of_suffix):
            _write_tables(snapshot, exported, [table] if table else list(FLAT_TABLES), chosen, output)
        else:
            with output_file(output, snapshot) as file:
                export_table(exported, FLAT_TABLES[table or "changes"], chosen, file)
            if not table:
                warn('That is the table "changes". --table picks another, and -o FOLDER writes them all.')
    if output:
        warn(f"Wrote {utf8(str(output))}.")


def _write_tables(snapshot: Snapshot, exported: Snapshot, names: list[str], form: str, folder: Path) -> None:
    """Write tables of `exported`, which is the store's own `snapshot` or its pseudonymised copy."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise KgError(f"Cannot make the folder {folder}: {error.strerror}.") from error
    for name in names:
        with output_file(folder / f"{name}.{form}", snapshot) as file:
            export_table(exported, FLAT_TABLES[name], form, file)
