"""`kg queries`"""

from typing import Annotated

import typer

from kg.api import DEFAULT_STORE
from kg.cli.options import FormatOption, StoreOption, completing
from kg.cli.output.tables import Format, print_rows
from kg.cli.output.terminal import say
from kg.query.sparql import saved


def queries(
    name: Annotated[
        str | None, typer.Argument(help="Print this one's SPARQL.", autocompletion=completing(saved.saved_queries))
    ] = None,
    store: StoreOption = DEFAULT_STORE,
    form: FormatOption = Format.table,
) -> None:
    """List the saved queries. Run one with: kg query NAME [PARAMETER=VALUE]..."""
    if name:
        say(saved.query_text(name).rstrip())
    else:
        rows = [[query.name, query.takes, query.meaning] for query in saved.saved_queries().values()]
        print_rows(["name", "parameters", "answers"], rows, form)
