"""The `kg` command. Each command imports what it needs when it runs, so that a query starts at once."""

import gc
import io
import os
import sys
from collections.abc import Callable, Iterable
from importlib import import_module
from typing import Annotated

import typer

from extractors.errors import KgError
from kg.answers.questions import QUESTIONS
from kg.cli.help import CommandsByJob, epilogue
from kg.cli.output.terminal import say, warn
from kg.cli.question_commands import command_for
from kg.cli.repeated_options import RepeatCheckingCommand
from kg.errors import UsageError
from kg.versions import __version__

COMMAND_MODULES = (
    "check",
    "clone",
    "comment",
    "export",
    "forget",
    "ingest",
    "mcp",
    "operators",
    "owners",
    "push",
    "queries",
    "query",
    "release",
    "report",
    "reviewers",
    "schema",
    "serve",
    "show",
    "status",
    "suspects",
    "sync",
    "view",
)
"""The modules of kg/cli/commands/. Each has a function of its own name, which is the command."""

COMMANDS = (*COMMAND_MODULES, *(name for name in QUESTIONS if name not in COMMAND_MODULES))


def make_app(names: Iterable[str] = COMMANDS) -> typer.Typer:
    """Build the Typer application with these commands, and import only their modules."""
    app = typer.Typer(
        cls=CommandsByJob,
        help="A knowledge graph of pull requests, their people and their tensor operators.",
        epilog='Start with "kg clone OWNER/NAME". "kg COMMAND --help" has an example of each command.',
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_options)
    for name in names:
        app.command(name, cls=RepeatCheckingCommand, epilog=epilogue(name))(_command(name))
    return app


def _command(name: str) -> Callable[..., None]:
    """The function behind a command. A question without a module gets one that prints its answer as a table."""
    if name not in COMMAND_MODULES:
        return command_for(QUESTIONS[name])
    command: Callable[..., None] = getattr(import_module(f"kg.cli.commands.{name}"), name)
    return command


def _print_version(wanted: bool) -> None:
    if wanted:
        say(f"kg {__version__}")
        raise typer.Exit


def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


def main() -> None:
    gc.freeze()  # What the imports made lives to the end, and need not be searched on the way out.
    gc.set_threshold(50_000)  # Records hold no cycles, and looking for some takes a tenth of a large ingest.
    os.environ["PYTHONSAFEPATH"] = "1"  # Or a worker would import a random.py that lies in the current folder.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Our arrays are small, and its threads are slow to start.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        try:
            # Setting up the other commands would add a tenth to the time of a query.
            asked = [name for name in sys.argv[1:2] if name in COMMANDS]
            make_app(asked or COMMANDS)(prog_name="kg")
        finally:
            sys.stdout.flush()
    except KgError as error:
        warn(str(error))
        sys.exit(2 if isinstance(error, UsageError) else 1)
    except BrokenPipeError:  # As in "kg export | head".
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
