"""`kg owners`, which can print a CODEOWNERS file."""

from typing import Annotated

import typer

from kg.answers.owners.folders import ABOUT_DEPTH, ABOUT_FOLDER
from kg.api import DEFAULT_STORE, SnapshotStore
from kg.cli.options import (
    FormatOption,
    LimitOption,
    OneRepoOption,
    SinceOption,
    SparqlOption,
    StoreOption,
    UntilOption,
    WhyOption,
    argument,
    opened,
    option,
)
from kg.cli.output.tables import Format
from kg.cli.output.terminal import say, utf8, warn
from kg.cli.question_commands import print_answer


def owners(
    path: Annotated[str, argument(ABOUT_FOLDER)] = "",
    codeowners: Annotated[bool, typer.Option("--codeowners", help="Print a draft of a CODEOWNERS file.")] = False,
    depth: Annotated[int, option("depth", ABOUT_DEPTH)] = 2,
    repo: OneRepoOption = None,
    since: SinceOption = None,
    until: UntilOption = None,
    limit: LimitOption = None,
    why: WhyOption = False,
    sparql: SparqlOption = False,
    store: StoreOption = DEFAULT_STORE,
    form: FormatOption = Format.table,
) -> None:
    """Say who owns each folder or a file, and draft a CODEOWNERS file."""
    with opened(store) as snapshot:
        answer = SnapshotStore(snapshot).owners(
            utf8(path), repo=repo, since=since, until=until, depth=depth, limit=limit
        )
    if codeowners:
        say(answer.draft.rstrip())
        for note in answer.draft_notes:
            warn(note)
    else:
        print_answer(answer, sparql, form, why)
