"""`kg reviewers`, which also reads standard input."""

import sys
from typing import Annotated

from kg.answers.reviewers.request import AUTHOR, BACKTEST, CHANGE
from kg.api import DEFAULT_STORE, HeldStore
from kg.cli.options import (
    FormatOption,
    LimitOption,
    RepoOption,
    SinceOption,
    SparqlOption,
    StoreOption,
    UntilOption,
    argument,
    opened,
    option,
)
from kg.cli.output.tables import Format, print_json
from kg.cli.output.terminal import utf8
from kg.cli.question_commands import print_answer


def reviewers(
    change: Annotated[list[str] | None, argument(CHANGE)] = None,
    author: Annotated[str | None, option("author", AUTHOR)] = None,
    backtest: Annotated[bool, option("backtest", BACKTEST)] = False,
    repo: RepoOption = None,
    since: SinceOption = None,
    until: UntilOption = None,
    limit: LimitOption = 10,
    sparql: SparqlOption = False,
    store: StoreOption = DEFAULT_STORE,
    form: FormatOption = Format.table,
) -> None:
    """Rank the people who should review a pull request, some files or a diff.

    With no argument, it reads a diff or a list of files from standard input.
    """
    given = [utf8(name) for name in change or [] if name != "-"]
    if not given and not backtest and not sys.stdin.isatty():
        given = [sys.stdin.buffer.read().decode("utf-8-sig", "replace")]
    with opened(store) as snapshot:
        answer = HeldStore(snapshot).reviewers(
            *given, author=author, backtest=backtest, repo=repo, since=since, until=until, limit=limit
        )
    if backtest and form == Format.json and not sparql:
        print_json(answer.as_json(), indent=None)
    else:
        print_answer(answer, sparql, form)
