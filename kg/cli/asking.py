"""The commands about SPARQL."""

import sys
from collections.abc import Callable, Iterable
from enum import StrEnum
from itertools import chain
from typing import Annotated

import pyoxigraph as ox
import typer

from kg.cli.options import DEFAULT_STORE, FormatOption, StoreOption, opened
from kg.cli.pushing import DEFAULT_GRAPH
from kg.cli.tables import Format, print_json, print_rows
from kg.cli.terminal import say, warn
from kg.cli.user_query import UserQuery
from kg.errors import UsageError
from kg.query import saved
from kg.query.export import write_triples
from kg.query.sparql import Result
from kg.rdf.vocabulary import terms

AnswerFormat = StrEnum("AnswerFormat", ["table", "csv", "tsv", "json", "turtle", "nt", "jsonld"])
Labels = Callable[[set[str]], dict[str, str]]


def query(
    text: Annotated[
        str, typer.Argument(metavar="QUERY", help="SPARQL, a file, a saved query, or - for standard input.")
    ] = "-",
    parameters: Annotated[list[str] | None, typer.Argument(metavar="[NAME=VALUE]...", help="Values for $NAME.")] = None,
    store: StoreOption = DEFAULT_STORE,
    form: Annotated[
        AnswerFormat | None,
        typer.Option(
            "--format", help="A table by default, and Turtle for CONSTRUCT and DESCRIBE. json is the W3C format."
        ),
    ] = None,
    endpoint: Annotated[
        str | None, typer.Option(metavar="URL", help='Ask a server that "kg push" has loaded, and not the store.')
    ] = None,
    graph: Annotated[
        str | None, typer.Option(metavar="IRI", help=f"The named graph on that server. By default {DEFAULT_GRAPH}.")
    ] = None,
) -> None:
    """Ask the graph with SPARQL 1.1, or with a saved query."""
    if graph is not None and endpoint is None:
        raise UsageError("--graph names a graph on a server. Add --endpoint URL.")
    asked = UserQuery(text, parameters or [])
    if endpoint is None:
        with opened(store) as snapshot:
            _print_result(asked.run(snapshot), snapshot.labels, form)
    else:
        from kg.endpoints.graph import asking

        with asking(endpoint, DEFAULT_GRAPH if graph is None else graph) as remote:
            _print_result(remote.run(saved.bind(remote, asked.source, asked.values)), remote.labels, form)


def _print_result(result: Result, labels: Labels, form: str | None) -> None:
    if isinstance(result, ox.QueryTriples):
        _print_triples(result, labels, form or "turtle")
    elif form in ("turtle", "nt", "jsonld"):
        raise UsageError(f"--format {form} is for CONSTRUCT and DESCRIBE. Use table, csv, tsv or json.")
    elif form == "json":
        print_json((result.serialize(format=ox.QueryResultsFormat.JSON) or b"").decode())
    elif isinstance(result, ox.QueryBoolean):
        say("true" if result else "false")
    else:
        rows = _cells(result, labels, form or "table")
        print_rows([variable.value for variable in result.variables], rows, form or "table")
        if not rows and form in (None, "table"):
            warn("No rows.")


def _print_triples(triples: ox.QueryTriples, labels: Labels, form: str) -> None:
    if form in ("table", "csv", "tsv"):
        print_rows(["subject", "predicate", "object"], _cells(triples, labels, form), form)
    else:
        write_triples(triples, "jsonld" if form == "json" else form, sys.stdout.buffer)


def _cells(rows: Iterable[Iterable[object]], labels: Labels, form: str) -> list[list[str | None]]:
    rows = list(map(tuple, rows))
    terms = set(chain.from_iterable(rows))
    names = labels({term.value for term in terms if isinstance(term, ox.NamedNode)}) if form == "table" else {}
    cells = {term: _cell(term, names) for term in terms}
    return [list(map(cells.__getitem__, row)) for row in rows]


def _cell(term: object, names: dict[str, str]) -> str | None:
    if isinstance(term, ox.NamedNode):
        return names.get(term.value, term.value)
    return term.value if isinstance(term, ox.Literal) else None if term is None else str(term)


def queries(
    name: Annotated[str | None, typer.Argument(help="Print this one's SPARQL.")] = None,
    store: StoreOption = DEFAULT_STORE,
    form: FormatOption = Format.table,
) -> None:
    """List the saved queries. Run one with: kg query NAME [PARAMETER=VALUE]..."""
    if name:
        say(saved.query_text(name).rstrip())
    else:
        print_rows(["name", "parameters", "answers"], (each[:3] for each in saved.saved_queries().values()), form)


def schema(store: StoreOption = DEFAULT_STORE, form: FormatOption = Format.table) -> None:
    """List the classes and properties of the vocabulary."""
    print_rows(["term", "of", "value", "meaning"], terms().values(), form)
