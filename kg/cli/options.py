"""The options that several commands share, and the opening of the store that they name."""

import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import IO, Annotated, Any

import typer

from extractors.errors import KgError
from kg.answers.parts.parameters import ABOUT_DAY, ABOUT_LIMIT, ABOUT_REPO, About
from kg.cli.output.tables import Format
from kg.cli.output.terminal import showing_progress, warn
from kg.errors import UsageError
from kg.store.records.schema import no_store
from kg.store.served import ServedStore
from kg.store.snapshot import Snapshot, reading

StoreOption = Annotated[Path, typer.Option("--store", envvar="KG_STORE", metavar="DIR", help="The store's folder.")]
FormatOption = Annotated[Format, typer.Option("--format", help="How to print the rows.")]

SparqlOption = Annotated[bool, typer.Option("--sparql", help="Print the query behind the answer.")]
WhyOption = Annotated[bool, typer.Option("--why", help="Explain the whole rule under the table.")]

TimeoutOption = Annotated[float, typer.Option(min=1, metavar="SECONDS", help="When a query is stopped.")]
JobsOption = Annotated[
    int | None, typer.Option(min=1, metavar="N", help="Processes for large inputs. By default one a core, up to 8.")
]
DiffsOption = Annotated[
    bool | None,
    typer.Option("--diffs/--no-diffs", help="Read a clone's diffs, which show its operators. It is on at first."),
]
RefOption = Annotated[
    str | None,
    typer.Option("--ref", metavar="REF", help="The branch to read. By default, the project's own default one."),
]


def option(name: str, about: About, *, repeats: bool = False) -> Any:
    """Make a Typer option of a question's parameter. The help of one that `repeats` says so."""
    flag = f"--{name.replace('_', '-')}"  # Left to name it, Typer would add a --no- twin to a switch.
    return typer.Option(
        flag,
        metavar=about.placeholder or None,
        help=f"{about.help} It may be repeated." if repeats else about.help,
        min=about.minimum,
        autocompletion=completing(about.choices),
    )


def argument(about: About) -> Any:
    """Make a Typer argument of a question's parameter."""
    return typer.Argument(metavar=about.placeholder, help=about.help, autocompletion=completing(about.choices))


def completing(choices: Callable[[], Iterable[str]] | None) -> Callable[[str], list[str]] | None:
    """Make a shell completion that offers these choices. Without choices, the shell offers the names of files."""
    if choices is None:
        return None

    def complete(incomplete: str) -> list[str]:
        return sorted(choice for choice in choices() if choice.startswith(incomplete))

    return complete


RepoFilterOption = Annotated[list[str] | None, option("repo", ABOUT_REPO, repeats=True)]
OneRepoOption = Annotated[str | None, option("repo", ABOUT_REPO)]
LimitOption = Annotated[int | None, option("limit", ABOUT_LIMIT)]
SinceOption = Annotated[str | None, option("since", ABOUT_DAY)]
UntilOption = Annotated[str | None, option("until", ABOUT_DAY)]


@contextmanager
def opened(store: Path) -> Iterator[Snapshot]:
    """Open the store for reading, and warn if it is empty."""
    with ExitStack() as stack:
        with showing_progress() as progress:  # The index may have to be rebuilt.
            snapshot = stack.enter_context(reading(store, progress))
        if snapshot.is_empty:
            warn(str(no_store(store)))
        yield snapshot


@contextmanager
def served(store: Path) -> Iterator[ServedStore]:
    """Make the store ready for a server. One that is absent is refused now, and a stale index is rebuilt now."""

    def end(number: int, frame: object) -> None:
        ready.close()  # No "finally" runs when a signal ends the process, and a temporary copy would stay behind.
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    with closing(ServedStore(store.absolute())) as ready:
        with showing_progress() as progress:
            ready.repair(progress)
        with opened(ready.folder_to_read()):  # It warns if the store is empty.
            pass
        signal.signal(signal.SIGTERM, end)
        yield ready


@contextmanager
def output_file(path: Path | None, snapshot: Snapshot) -> Iterator[IO[bytes]]:
    """Open the target of `-o`: standard output, or a file that is only replaced once the new one is whole."""
    from kg.ingest.discovery import is_store_file, source_name

    if path is None or str(path) == "-":
        yield sys.stdout.buffer
        return
    target = path.resolve()
    in_store = any(
        part.parent == snapshot.folder.resolve() and is_store_file(part) for part in (target, *target.parents)
    )
    if in_store or snapshot.records.has_records(source_name(target), staged=False):
        raise UsageError(f"{path} is a part of the store or one of its sources. Write to another file.")
    draft = target.with_name(f".{target.name}.{os.getpid()}")
    try:
        if path.exists() and not path.is_file():  # Such as /dev/stdout.
            with path.open("wb") as device:
                yield device
        else:
            with draft.open("wb") as file:
                yield file
            draft.replace(target)
    except OSError as error:
        raise KgError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        if draft.exists():
            draft.unlink()
