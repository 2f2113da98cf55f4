"""`kg check`"""

import typer

from kg.cli.options import DEFAULT_STORE, FormatOption, StoreOption, opened
from kg.cli.tables import Format, print_rows
from kg.cli.terminal import say
from kg.words import counted


def check(store: StoreOption = DEFAULT_STORE, form: FormatOption = Format.table) -> None:
    """Look for damage, and validate the graph."""
    from kg.query import rdf
    from kg.store.damage import verify

    with opened(store) as snapshot:
        verify(store, snapshot.records.db)
        violations, size = rdf.check(snapshot), len(snapshot.graph)
    if violations or form != Format.table:
        print_rows(rdf.Violation._fields, violations, form)
    else:
        say(f"The graph is valid: {counted(size, 'triple')}.")
    raise typer.Exit(1 if violations else 0)
