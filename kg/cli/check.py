"""`kg check`"""

import typer

from kg.cli.options import DEFAULT_STORE, FormatOption, StoreOption, opened
from kg.cli.tables import Format, print_rows
from kg.cli.terminal import say
from kg.words import counted


def check(store: StoreOption = DEFAULT_STORE, form: FormatOption = Format.table) -> None:
    """Validate the graph against its SHACL shapes."""
    from kg.query import rdf

    with opened(store) as snapshot:
        violations, size = rdf.check(snapshot), len(snapshot.graph)
    if violations or form != Format.table:
        print_rows(rdf.Violation._fields, violations, form)
    else:
        say(f"The graph is valid: {counted(size, 'triple')}.")
    raise typer.Exit(1 if violations else 0)
