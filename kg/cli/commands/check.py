"""`kg check`"""

import typer

from kg.api import DEFAULT_STORE
from kg.cli.options import FormatOption, StoreOption, opened
from kg.cli.output.tables import Format, print_rows
from kg.cli.output.terminal import say, showing_progress
from kg.query import validation
from kg.store.records.damage import verify
from kg.words import counted


def check(store: StoreOption = DEFAULT_STORE, form: FormatOption = Format.table) -> None:
    """Look for damage in the store, and validate the graph."""
    with opened(store) as snapshot, showing_progress() as progress:
        progress("Checking the records", 0, 0)
        verify(store, snapshot.records.db)
        violations, size = validation.check(snapshot, progress), len(snapshot.graph)
    if violations or form != Format.table:
        print_rows(validation.Violation._fields, violations, form)
    else:
        say(f"The graph is valid: {counted(size, 'triple')}.")
    raise typer.Exit(1 if violations else 0)
