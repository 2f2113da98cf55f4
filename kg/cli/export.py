"""`kg export`"""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from kg.cli.options import DEFAULT_STORE, StoreOption, opened, output_file
from kg.cli.terminal import utf8, warn
from kg.query import export as exports

ExportFormat = StrEnum("ExportFormat", ["turtle", "nt", "jsonld", "graphml"])


def export(
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="By default, standard output.")
    ] = None,
    form: Annotated[
        ExportFormat | None, typer.Option("--format", help="By default from FILE's ending, or turtle.")
    ] = None,
    store: StoreOption = DEFAULT_STORE,
) -> None:
    """Write the whole graph for other tools."""
    suffix = output.suffix.lower() if output else ""
    with opened(store) as snapshot, output_file(output, snapshot) as file:
        exports.export(snapshot, form or exports.SUFFIXES.get(suffix, "turtle"), file)
    if file is not sys.stdout.buffer:
        warn(f"Wrote {utf8(str(output))}.")
