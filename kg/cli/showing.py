"""The commands that show the graph, or a part of it."""

import sys
from enum import StrEnum
from itertools import groupby
from pathlib import Path
from typing import Annotated

import typer

from kg.answers.show import Line, describe
from kg.answers.status import COLUMNS, coverage, last_syncs
from kg.cli.options import DEFAULT_STORE, FormatOption, StoreOption, opened, output_file
from kg.cli.tables import Format, print_rows
from kg.cli.terminal import safe, say, short_path, styled, utf8, warn
from kg.cli.user_query import UserQuery
from kg.errors import UsageError
from kg.merge.entity import Citation
from kg.query import export as exports
from kg.query.things import find_thing
from kg.rdf import iris
from kg.store.records import FORMAT
from kg.words import counted

ExportFormat = StrEnum("ExportFormat", ["turtle", "nt", "jsonld", "graphml"])
THING = "A pull request (apache/tvm#9724), a login, a repository or an operator."
LISTED = 20


def show(
    thing: Annotated[str, typer.Argument(metavar="THING", help=THING)],
    why: Annotated[bool, typer.Option("--why", help="Quote the evidence for each fact.")] = False,
    store: StoreOption = DEFAULT_STORE,
    form: FormatOption = Format.table,
) -> None:
    """Print what is known about a pull request, an account, a repository or an operator."""
    with opened(store) as snapshot:
        iri = find_thing(snapshot, utf8(thing))
        lines, label, kind = describe(snapshot, iri, why=why), snapshot.label(iri), snapshot.kind(iri)
    if form != Format.table:
        _print_as_rows(lines, why, form)
        return
    kind_in_words = "pull request" if kind == "PullRequest" else kind.lower()
    print(styled(label, "bold"), styled(f" {kind_in_words}  {iri if iris.is_address(iri) else ''}".rstrip(), "dim"))
    width = max((len(line.name) for line in lines), default=0)
    several = len({citation.source for line in lines for citation in line.citations}) > 1
    for name, group in groupby(lines, key=lambda line: line.name):
        same = list(group)
        shown = same if why or name == "timeline" else same[:LISTED]
        _print_group(name.ljust(width), shown, why, several)
        if len(shown) < len(same):
            print(" " * width, styled(f" and {len(same) - len(shown):,} more (--format tsv lists all)", "dim"))


def _print_group(name: str, lines: list[Line], why: bool, several_sources: bool) -> None:
    """Values that rest on the same words share one quote."""
    indent = " " * len(name)
    for citations, sharing in groupby(lines, key=lambda line: line.citations):
        for line in sharing:
            value = " ".join(line.value.split("\n"))
            value = value[:200] + "…" if line.name == "description" and len(value) > 200 else value
            print(
                styled(name, "dim"), f" {safe(value)}" + (styled(f"  ({line.status})", "yellow") if line.status else "")
            )
            name = indent
        for citation in citations if why else ():
            print(indent, styled(f"   {_cite(citation, several_sources)}", "dim"))


def _cite(citation: Citation, with_source: bool) -> str:
    source, evidence = citation
    where = f"{short_path(source)}, {evidence.place}" if with_source else evidence.place
    return f'{where}: "{evidence.quote}" [{"inferred: " * evidence.inferred}{evidence.rule}]'


def _print_as_rows(lines: list[Line], why: bool, form: Format) -> None:
    columns, rows = ["property", "value", "status"], []
    for line in lines:
        row = [line.name, line.value, line.status or "stated"]
        cited = [[source, seen.place, seen.quote, seen.rule] for source, seen in line.citations] or [[""] * 4]
        rows += [row + more for more in cited] if why else [row]
    print_rows([*columns, "source", "place", "quote", "rule"] if why else columns, rows, form)


def view(
    arguments: Annotated[
        list[str] | None,
        typer.Argument(metavar="[THING]", help=f"{THING} By default, an overview. With --query, NAME=VALUE pairs."),
    ] = None,
    query: Annotated[
        str | None, typer.Option("--query", metavar="QUERY", help="Draw a result: SPARQL, a file or a saved query.")
    ] = None,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE")] = Path("kg.html"),
    store: StoreOption = DEFAULT_STORE,
) -> None:
    """Draw the graph as one interactive HTML file that works offline."""
    from kg.view import selection
    from kg.view.drawing import draw

    arguments = arguments or []
    asked = UserQuery(query, arguments) if query is not None else None
    if not asked and len(arguments) > 1:
        raise UsageError("Give one thing. Put a name of several words in quotes.")
    with opened(store) as snapshot:
        if snapshot.is_empty:
            raise typer.Exit(1)
        if asked:
            chosen = selection.of_result(snapshot, asked.run(snapshot))
        elif arguments:
            chosen = selection.around(snapshot, find_thing(snapshot, utf8(arguments[0])))
        else:
            chosen = selection.of_everything(snapshot)
        html = draw(chosen, selection.reserve_for(snapshot, chosen))
        with output_file(output, snapshot) as file:
            file.write(html.encode())
    if str(output) != "-":
        say(f"Wrote {utf8(str(output))}: {chosen.summary}. Open it in a browser:\n{output.resolve().as_uri()}")


def export(
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="By default, standard output.")
    ] = None,
    form: Annotated[
        ExportFormat | None, typer.Option("--format", help="By default from FILE's ending, or turtle.")
    ] = None,
    store: StoreOption = DEFAULT_STORE,
) -> None:
    """Write the whole graph for other tools."""
    with opened(store) as snapshot, output_file(output, snapshot) as file:
        exports.export(snapshot, form or exports.SUFFIXES.get(output.suffix.lower() if output else "", "turtle"), file)
    if file is not sys.stdout.buffer:
        warn(f"Wrote {utf8(str(output))}.")


def status(
    sources: Annotated[bool, typer.Option("--sources", help="List the sources instead of the repositories.")] = False,
    store: StoreOption = DEFAULT_STORE,
    form: FormatOption = Format.table,
) -> None:
    """Say what the store holds, and what it lacks."""
    with opened(store) as snapshot:
        paths = {path: count for path, count in snapshot.records.paths().items() if count}
        if sources:
            print_rows(["source", "pull requests"], paths.items(), form)
            return
        rows, synced, staged = coverage(snapshot), last_syncs(snapshot), snapshot.records.staged_paths()
    if form == Format.table:
        say(f"{utf8(str(store))} (format {FORMAT}) holds {counted(len(paths), 'source')}; --sources lists them.\n")
    print_rows(["repository", "first", "last", *COLUMNS], [list(row.values()) for row in rows], form)
    for source, when in synced.items() if form == Format.table else ():
        say(f"Last sync of {source}: {when}")
    if staged and form == Format.table:
        waiting = f"{counted(len(staged), 'source')}, such as {short_path(staged[0])}"
        say(f"An unfinished run has staged {waiting}. Run it again to go on, or drop it: kg forget --staged")
