"""`kg reviewers`, which also reads standard input."""

import sys
from typing import Annotated

from kg.answers.reviewers.request import ABOUT_AUTHOR, ABOUT_BACKTEST, ABOUT_CHANGE
from kg.api import DEFAULT_STORE, SnapshotStore
from kg.cli.options import (
    FormatOption,
    LimitOption,
    RepoFilterOption,
    SinceOption,
    SparqlOption,
    StoreOption,
    UntilOption,
    WhyOption,
    argument,
    opened,
    option,
)
from kg.cli.output.tables import Format, print_json
from kg.cli.output.terminal import utf8
from kg.cli.question_commands import print_answer


def reviewers(
    change: Annotated[list[str] | None, argument(ABOUT_CHANGE)] = None,
    author: Annotated[str | None, option("author", ABOUT_AUTHOR)] = None,
    backtest: Annotated[bool, option("backtest", ABOUT_BACKTEST)] = False,
    repo: RepoFilterOption = None,
    since: SinceOption = None,
    until: UntilOption = None,
    limit: LimitOption = 10,
    why: WhyOption = False,
    sparql: SparqlOption = False,
    store: StoreOption = DEFAULT_STORE,
    form: FormatOption = Format.table,
) -> None:
    """Rank the people who should review a pull request, some files or a diff.

    With no argument, or with -, it reads a diff or a list of files from standard input.
    """
    given = [utf8(name) for name in change or [] if name != "-"]
    wants_input = "-" in change if change else not backtest
    if wants_input and not sys.stdin.isatty():
        given.append(sys.stdin.buffer.read().decode("utf-8-sig", "replace"))
    with opened(store) as snapshot:
        answer = SnapshotStore(snapshot).reviewers(
            *given, author=author, backtest=backtest, repo=repo, since=since, until=until, limit=limit
        )
    if backtest and form == Format.json and not sparql:
        print_json(answer.as_json(), indent=None)
    else:
        print_answer(answer, sparql, form, why)
