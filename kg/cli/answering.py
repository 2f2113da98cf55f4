"""The commands that answer a maintainer's usual questions without SPARQL."""

import json
import re
import sys
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from kg.answers.scope import Answer, Scope
from kg.cli.options import DEFAULT_STORE, FormatOption, StoreOption, opened, output_file
from kg.cli.tables import Format, print_json, print_rows
from kg.cli.terminal import say, styled, utf8, warn
from kg.errors import UsageError
from kg.query.things import find_thing
from kg.store.snapshot import Snapshot

Repo = Annotated[str | None, typer.Option(metavar="OWNER/NAME", help="Only this repository.")]
Day = Annotated[
    datetime | None, typer.Option(formats=["%Y-%m-%d"], metavar="DAY", help="By the day of merging or opening.")
]
Framework = Annotated[str | None, typer.Option(metavar="NAME", help="Whose meaning of the operator's name to take.")]
Sparql = Annotated[bool, typer.Option("--sparql", help="Print the query behind the answer.")]
Limit = Annotated[int, typer.Option(min=1, metavar="N", help="How many people to list.")]


def experts(
    subject: Annotated[str, typer.Argument(metavar="OPERATOR|PATH")],
    repo: Repo = None,
    since: Day = None,
    until: Day = None,
    framework: Framework = None,
    limit: Limit = 10,
    sparql: Sparql = False,
    store: StoreOption = DEFAULT_STORE,
    form: FormatOption = Format.table,
) -> None:
    """Say who knows an operator, a file or a folder, from writing and reviewing."""
    from kg.answers.experts import experts

    with opened(store) as snapshot:
        answer = experts(snapshot, utf8(subject), _scope(snapshot, repo, since, until), framework)
    _print(answer.shortened(limit, " people; --limit shows more"), sparql, form)


def history(
    operator: Annotated[str, typer.Argument(metavar="OPERATOR")],
    repo: Repo = None,
    since: Day = None,
    until: Day = None,
    framework: Framework = None,
    sparql: Sparql = False,
    store: StoreOption = DEFAULT_STORE,
    form: FormatOption = Format.table,
) -> None:
    """List what added, fixed, reverted and removed an operator, in order."""
    from kg.answers.history import history

    with opened(store) as snapshot:
        _print(history(snapshot, utf8(operator), _scope(snapshot, repo, since, until), framework), sparql, form)


def reviewers(
    change: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[PULL_REQUEST | FILE...]", help="By default, a diff or a list of files on standard input."
        ),
    ] = None,
    author: Annotated[str | None, typer.Option(metavar="LOGIN", help="Who wrote the files' change.")] = None,
    backtest: Annotated[bool, typer.Option("--backtest", help="Replay history, and score the ranking.")] = False,
    repo: Repo = None,
    since: Day = None,
    until: Day = None,
    sparql: Sparql = False,
    store: StoreOption = DEFAULT_STORE,
    form: FormatOption = Format.table,
) -> None:
    """Rank the people who should review a pull request, some files or a diff."""
    from kg.answers import reviewers

    names = [utf8(name) for name in change or [] if name != "-"]
    if backtest == bool(names) and (backtest or sys.stdin.isatty()):
        raise UsageError("Give a pull request, files, a diff on standard input, or else --backtest.")
    with opened(store) as snapshot:
        scope = _scope(snapshot, repo, since, until)
        if backtest:
            answer, predictions = reviewers.backtest(snapshot, scope)
            if form == Format.json and not sparql:
                scores = _as_json(answer)["rows"]
                print_json(json.dumps({"scores": scores, "predictions": predictions}, ensure_ascii=False))
                return
        elif len(names) == 1 and re.search(r"(?:^|#|/pull/)[0-9]+$", names[0]):
            name = f"{snapshot.label(scope.repository)}#{names[0]}" if repo and names[0].isdecimal() else names[0]
            answer = reviewers.for_pull_request(snapshot, find_thing(snapshot, name, "PullRequest"), scope)
        elif files := names or reviewers.files_in(sys.stdin.buffer.read().decode("utf-8-sig", "replace")):
            answer = reviewers.for_files(
                snapshot, files, find_thing(snapshot, author, "Account") if author else "", scope
            )
        else:
            raise UsageError("Standard input holds no diff and no list of files.")
    _print(answer, sparql, form)


def report(
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write an HTML page with charts.")
    ] = None,
    repo: Repo = None,
    since: Day = None,
    until: Day = None,
    sparql: Sparql = False,
    store: StoreOption = DEFAULT_STORE,
    form: FormatOption = Format.table,
) -> None:
    """Report on operators at risk, waiting times, review load and who reviews whom."""
    from kg.answers import report as metrics

    with opened(store) as snapshot:
        scope = _scope(snapshot, repo, since, until)
        sections = metrics.report(snapshot, scope)
        if output:
            from kg.view.pages import render_report

            limits = [f"{word} {day}" for word, day in (("since", scope.since), ("until", scope.until)) if day]
            title = ", ".join([snapshot.label(scope.repository) if repo else "All repositories", *limits])
            with output_file(output, snapshot) as file:
                file.write(render_report(title, sections).encode())
            warn(f"Wrote {utf8(str(output))}.")
            return
    if sparql:
        say("\n\n".join(dict.fromkeys(query for answer in sections.values() for query in answer.queries)))
    elif form == Format.json:
        print_json(
            json.dumps(
                {heading: _as_json(answer) for heading, answer in sections.items()}, ensure_ascii=False, indent=1
            )
        )
    else:
        for heading, answer in sections.items():
            print(styled(heading, "bold"))
            _print(answer, False, form)
            say()


def _as_json(answer: Answer) -> dict[str, object]:
    rows = [dict(zip(answer.columns, row, strict=True)) for row in answer.rows]
    return {"rows": rows, "rule": answer.rule, "pull requests": answer.basis, "notes": answer.notes}


def _scope(snapshot: Snapshot, repo: str | None, since: datetime | None, until: datetime | None) -> Scope:
    repository = find_thing(snapshot, repo, "Repository") if repo else ""
    return Scope(repository, since.date() if since else None, until.date() if until else None)


def _print(answer: Answer, sparql: bool, form: Format) -> None:
    """Beside CSV or JSON, the explanation goes to standard error."""
    if sparql:
        say("\n\n".join(answer.queries))
        return
    if form != Format.table:
        print_rows(answer.columns, answer.rows, form)
        warn("\n".join(answer.explanation))
    elif answer.rows:
        print_rows(answer.columns, [["unknown" if cell is None else cell for cell in row] for row in answer.rows], form)
        print(styled("\n".join(["", *answer.explanation]), "dim"))
    else:
        say(f"{answer.in_place_of_rows}\n{' '.join(answer.explanation)}")
