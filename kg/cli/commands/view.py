"""`kg view`"""

from pathlib import Path
from typing import Annotated

import typer

from kg.answers.show import ABOUT_THING
from kg.api import DEFAULT_STORE
from kg.cli.options import StoreOption, opened, output_file
from kg.cli.output.terminal import say, showing_progress, utf8
from kg.cli.query_arguments import read_query, stoppable
from kg.errors import UsageError


def view(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[THING]", help=f"{ABOUT_THING.help} By default, an overview. With --query, NAME=VALUE pairs."
        ),
    ] = None,
    query: Annotated[
        str | None, typer.Option("--query", metavar="QUERY", help="Draw a result: SPARQL, a file or a saved query.")
    ] = None,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE")] = Path("kg.html"),
    since: Annotated[str | None, typer.Option(metavar="WHEN", help="A day, a month, a year or a version.")] = None,
    until: Annotated[str | None, typer.Option(metavar="WHEN", help="The same, for the end.")] = None,
    store: StoreOption = DEFAULT_STORE,
) -> None:
    """Draw the graph as one interactive HTML file that works offline."""
    from kg.view.drawing import draw_file
    from kg.view.period import Period
    from kg.view.selection import PictureSubject, Selection

    arguments = arguments or []
    subject: PictureSubject = None
    if query is not None:
        subject = read_query(query, arguments)
    elif len(arguments) > 1:
        raise UsageError("Give one thing. Put a name of several words in quotes.")
    elif arguments:
        subject = utf8(arguments[0])
    with opened(store) as snapshot:
        if snapshot.is_empty:
            raise typer.Exit(1)
        period = Period.of(snapshot, since, until, subject)
        with stoppable():
            picture = Selection(snapshot, period).picture_of(subject)
        with showing_progress() as progress:
            html = draw_file(snapshot, picture, period, progress)
        with output_file(output, snapshot) as file:
            file.write(html.encode())
    if str(output) != "-":
        say(f"Wrote {utf8(str(output))}: {picture.summary}. Open it in a browser:\n{output.resolve().as_uri()}")
