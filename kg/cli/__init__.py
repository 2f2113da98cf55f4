"""The `kg` command. Each command imports what it needs when it runs, so that a query starts at once."""

import gc
import io
import os
import sys
from collections.abc import Callable
from typing import Annotated

import typer

from extractors.errors import KgError
from kg.answers.questions import QUESTIONS
from kg.cli import (
    check,
    export,
    forget,
    ingest,
    operators,
    push,
    queries,
    query,
    report,
    reviewers,
    schema,
    serve,
    show,
    status,
    sync,
    view,
)
from kg.cli.answers import command_for
from kg.cli.terminal import say, warn
from kg.errors import UsageError
from kg.versions import __version__

app = typer.Typer(
    help="A knowledge graph of pull requests, their people and their tensor operators. Start with: kg ingest PATH",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
# A question gets its command by itself, unless it needs more than a table and has a file of its own.
_COMMANDS: dict[str, Callable[..., None]] = {
    "ingest": ingest.ingest,
    "sync": sync.sync,
    **{name: command_for(question) for name, question in QUESTIONS.items()},
}
_COMMANDS |= {
    "reviewers": reviewers.reviewers,
    "report": report.report,
    "show": show.show,
    "status": status.status,
    "query": query.query,
    "queries": queries.queries,
    "schema": schema.schema,
    "view": view.view,
    "serve": serve.serve,
    "export": export.export,
    "push": push.push,
    "forget": forget.forget,
    "check": check.check,
    "operators": operators.operators,
}
for name, command in _COMMANDS.items():
    app.command(name)(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        say(f"kg {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


def main() -> None:
    gc.set_threshold(50_000)  # Records hold no cycles, and looking for some takes a tenth of a large ingest.
    os.environ["PYTHONSAFEPATH"] = "1"  # Or a worker would import a random.py that lies in the current folder.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Our arrays are small, and its threads are slow to start.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        try:
            app(prog_name="kg")
        finally:
            sys.stdout.flush()
    except KgError as error:
        warn(str(error))
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except BrokenPipeError:  # As in "kg export | head".
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
