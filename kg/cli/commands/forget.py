"""`kg forget`"""

from typing import Annotated

import typer

from kg.api import DEFAULT_STORE
from kg.cli.options import StoreOption
from kg.cli.output.terminal import say, showing_progress
from kg.errors import UsageError
from kg.words import counted


def forget(
    paths: Annotated[list[str] | None, typer.Argument(metavar="PATH...", help="Sources, or their folders.")] = None,
    staged: Annotated[bool, typer.Option("--staged", help="Only drop what unfinished runs have staged.")] = False,
    store: StoreOption = DEFAULT_STORE,
) -> None:
    """Take sources out of the graph, with all that only they named.

    The store keeps what a file has lost. To have only what it says now, forget it and ingest it again.
    """
    from kg.ingest import run

    if staged == bool(paths):
        raise UsageError("Give the sources to forget, or else --staged.")
    with showing_progress() as progress:
        names = run.forget(store, paths, progress) if paths else run.forget_staged(store, progress)
    say(f"Forgot {counted(len(names), 'staged source' if staged else 'source')}.")
