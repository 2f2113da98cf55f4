"""`kg suspects`, which also reads a report from a file or from standard input."""

import sys
from json import detect_encoding
from pathlib import Path
from typing import Annotated

import typer

from kg.answers.suspects.request import ABOUT_BAD, ABOUT_GOOD, ABOUT_WORDS
from kg.api import DEFAULT_STORE, SnapshotStore
from kg.cli.options import (
    FormatOption,
    LimitOption,
    OneRepoOption,
    SparqlOption,
    StoreOption,
    WhyOption,
    argument,
    opened,
    option,
)
from kg.cli.output.tables import Format
from kg.cli.output.terminal import utf8
from kg.cli.question_commands import print_answer
from kg.errors import UsageError

FileOption = Annotated[Path | None, typer.Option("--file", metavar="FILE", help="Read the report from this file.")]


def suspects(
    words: Annotated[list[str] | None, argument(ABOUT_WORDS)] = None,
    *,
    good: Annotated[str, option("good", ABOUT_GOOD)],
    bad: Annotated[str, option("bad", ABOUT_BAD)],
    file: FileOption = None,
    repo: OneRepoOption = None,
    limit: LimitOption = 10,
    why: WhyOption = False,
    sparql: SparqlOption = False,
    store: StoreOption = DEFAULT_STORE,
    form: FormatOption = Format.table,
) -> None:
    """Rank the changes between a good and a bad version that may have caused a regression.

    With no words and no --file, or with -, it reads the report from standard input.
    """
    given = [utf8(word) for word in words or [] if word != "-"]
    if file:
        try:
            given.append(_as_text(file.read_bytes()))
        except OSError as error:
            raise UsageError(f"Cannot read {file}: {error.strerror}.") from error
    wants_input = "-" in words if words else not file
    if wants_input and not sys.stdin.isatty():
        given.append(_as_text(sys.stdin.buffer.read()))
    with opened(store) as snapshot:
        answer = SnapshotStore(snapshot).suspects(*given, good=utf8(good), bad=utf8(bad), repo=repo, limit=limit)
    print_answer(answer, sparql, form, why)


def _as_text(content: bytes) -> str:
    """PowerShell saves a log as UTF-16."""
    return content.decode(detect_encoding(content), "replace")
