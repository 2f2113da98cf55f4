"""`kg query`"""

import sys
from collections.abc import Callable, Iterable
from enum import StrEnum
from itertools import chain
from typing import Annotated

import pyoxigraph as ox
import typer

from kg.api import DEFAULT_STORE
from kg.cli.options import StoreOption, completing, opened
from kg.cli.output.tables import print_json_text, print_rows
from kg.cli.output.terminal import say, warn
from kg.cli.query_arguments import read_query, stoppable
from kg.errors import UsageError
from kg.export.rdf import write_triples
from kg.query.cells import as_text, terms_of
from kg.query.sparql.execution import QueryResult
from kg.query.sparql.saved import saved_queries
from kg.rdf.iris import DEFAULT_GRAPH

ResultFormat = StrEnum("ResultFormat", ["table", "csv", "tsv", "json", "markdown", "turtle", "nt", "jsonld"])
LabelFinder = Callable[[set[str]], dict[str, str]]


def query(
    text: Annotated[
        str,
        typer.Argument(
            metavar="QUERY",
            help="SPARQL, a file, a saved query, or - for standard input.",
            autocompletion=completing(saved_queries),
        ),
    ] = "-",
    parameters: Annotated[
        list[str] | None,
        typer.Argument(metavar="[NAME=VALUE]...", help="Values for $NAME. Repeat a name to match any of its values."),
    ] = None,
    store: StoreOption = DEFAULT_STORE,
    form: Annotated[
        ResultFormat | None,
        typer.Option(
            "--format", help="A table by default, and Turtle for CONSTRUCT and DESCRIBE. json is the W3C format."
        ),
    ] = None,
    labels: Annotated[bool, typer.Option("--labels", help="In CSV and TSV, print names in place of IRIs.")] = False,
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
    if labels and form in ("json", "turtle", "nt", "jsonld"):
        raise UsageError(f"--labels is for CSV and TSV. --format {form} needs the IRIs.")
    is_labelled = labels or form not in ("csv", "tsv")
    user_query = read_query(text, parameters or [])
    if endpoint is None:
        with opened(store) as snapshot, stoppable():
            _print_result(user_query.run(snapshot), snapshot.labels if is_labelled else _no_labels, form)
            hints = user_query.hints(snapshot)
    else:
        from kg.endpoints.graph import open_served_graph

        with open_served_graph(endpoint, DEFAULT_GRAPH if graph is None else graph) as served:
            _print_result(served.run(user_query.bound(served)), served.labels if is_labelled else _no_labels, form)
            hints = user_query.hints(served)
    for hint in hints:
        warn(hint)


def _no_labels(things: Iterable[str]) -> dict[str, str]:
    return {}


def _print_result(result: QueryResult, labels: LabelFinder, form: str | None) -> None:
    if isinstance(result, ox.QueryTriples):
        _print_triples(result, labels, form or "turtle")
    elif form in ("turtle", "nt", "jsonld"):
        raise UsageError(f"--format {form} is for CONSTRUCT and DESCRIBE. Use table, csv, tsv or json.")
    elif form == "json":
        print_json_text((result.serialize(format=ox.QueryResultsFormat.JSON) or b"").decode())
    elif isinstance(result, ox.QueryBoolean):
        say("true" if result else "false")
    else:
        _print_terms(result, labels, form or "table")


def _print_triples(triples: ox.QueryTriples, labels: LabelFinder, form: str) -> None:
    if form in ("table", "csv", "tsv", "markdown"):
        _print_terms(triples, labels, form)
    else:
        write_triples(triples, "jsonld" if form == "json" else form, sys.stdout.buffer)


def _print_terms(result: ox.QuerySolutions | ox.QueryTriples, labels: LabelFinder, form: str) -> None:
    columns, lazy_rows = terms_of(result)
    rows = list(map(tuple, lazy_rows))
    terms = set(chain.from_iterable(rows))
    things = {term.value for term in terms if isinstance(term, ox.NamedNode)}
    names = labels(things)
    texts = {term: as_text(term, names) for term in terms}
    print_rows(columns, [[texts[term] for term in row] for row in rows], form)
    if not rows and form == "table":
        warn("No rows.")
