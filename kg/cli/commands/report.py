"""`kg report`, which has several tables, and can draw them."""

from pathlib import Path
from typing import Annotated

import typer

from kg.answers.parts.parameters import ABOUT_BACKEND, ABOUT_DTYPE, ABOUT_FRONTEND, ABOUT_KIND, ABOUT_PATH
from kg.answers.report.sections import ABOUT_ALL_ROWS, ABOUT_SECTION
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
    opened,
    option,
    output_file,
)
from kg.cli.output.tables import Format, print_json
from kg.cli.output.terminal import say, styled, utf8, warn, wrapped
from kg.cli.question_commands import print_answer
from kg.errors import UsageError


def report(
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write an HTML page with charts.")
    ] = None,
    section: Annotated[list[str] | None, option("section", ABOUT_SECTION, repeats=True)] = None,
    every_row: Annotated[bool, option("all", ABOUT_ALL_ROWS)] = False,
    repo: RepoFilterOption = None,
    since: SinceOption = None,
    until: UntilOption = None,
    backend: Annotated[list[str] | None, option("backend", ABOUT_BACKEND, repeats=True)] = None,
    frontend: Annotated[list[str] | None, option("frontend", ABOUT_FRONTEND, repeats=True)] = None,
    dtype: Annotated[list[str] | None, option("dtype", ABOUT_DTYPE, repeats=True)] = None,
    path: Annotated[list[str] | None, option("path", ABOUT_PATH, repeats=True)] = None,
    kind: Annotated[list[str] | None, option("kind", ABOUT_KIND, repeats=True)] = None,
    limit: LimitOption = None,
    why: WhyOption = False,
    sparql: SparqlOption = False,
    store: StoreOption = DEFAULT_STORE,
    form: FormatOption = Format.table,
) -> None:
    """Report on operators at risk, waiting times, review load and who reviews whom."""
    if output and (sparql or form != Format.table):
        raise UsageError("-o writes an HTML page. To keep --format or --sparql in a file, use: > FILE")
    with opened(store) as snapshot:
        full_report = SnapshotStore(snapshot).report(
            section=section,
            all=every_row,
            repo=repo,
            since=since,
            until=until,
            backend=backend,
            frontend=frontend,
            dtype=dtype,
            path=[utf8(each) for each in path or []],
            kind=kind,
            limit=limit,
        )
        if output:
            from kg.view.pages import render_report

            with output_file(output, snapshot) as file:
                file.write(render_report(full_report.title, full_report.sections).encode())
            warn(f"Wrote {utf8(str(output))}.")
            return
    if sparql or len(full_report.sections) == 1 or form in (Format.csv, Format.tsv):
        print_answer(full_report, sparql, form, why)
    elif form == Format.json:
        print_json(full_report.as_json())
    else:
        say(f"{wrapped(full_report.title)}\n")
        for heading, answer in full_report.sections.items():
            print(f"## {heading}\n" if form == Format.markdown else styled(heading, "bold"))
            if answer.basis or why or form == Format.markdown:
                print_answer(answer, False, form, why)
            else:  # On a clone that is most sections, and their rules would bury the others.
                say(wrapped(answer.in_place_of_rows))
            say()
