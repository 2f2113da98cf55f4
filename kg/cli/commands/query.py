"""`kg query`"""

import json
import sys
from collections.abc import Callable, Iterable
from enum import StrEnum
from itertools import chain, islice
from typing import Annotated, TypeVar

import pyoxigraph as ox
import typer

from kg.api import DEFAULT_STORE
from kg.cli.options import LimitOption, StoreOption, completing, opened
from kg.cli.output.tables import print_json_text, print_rows
from kg.cli.output.terminal import say, utf8, warn
from kg.cli.query_arguments import read_query, stoppable
from kg.errors import UsageError
from kg.export.rdf import write_triples
from kg.query.arguments import all_values
from kg.query.cells import as_text, terms_of
from kg.query.sparql.execution import QueryResult
from kg.query.sparql.saved import saved_queries
from kg.query.sparql.user_query import Query
from kg.rdf.iris import DEFAULT_GRAPH

ResultFormat = StrEnum("ResultFormat", ["table", "csv", "tsv", "json", "markdown", "turtle", "nt", "jsonld"])
LabelFinder = Callable[[set[str]], dict[str, str]]

_Row = TypeVar("_Row")
_USES = {
    "repo": "?pr kg:repository $repo .",
    "since": "?pr kg:mergedOn ?day FILTER(?day >= $since)",
    "until": "?pr kg:mergedOn ?day FILTER(?day <= $until)",
}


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
    repo: Annotated[
        list[str] | None,
        typer.Option("--repo", metavar="OWNER/NAME", help="The same as repo=VALUE. It may be repeated."),
    ] = None,
    since: Annotated[str | None, typer.Option("--since", metavar="DAY", help="The same as since=VALUE.")] = None,
    until: Annotated[str | None, typer.Option("--until", metavar="DAY", help="The same as until=VALUE.")] = None,
    limit: LimitOption = None,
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
    user_query = _with_options(read_query(text, parameters or []), repo=repo, since=since, until=until)
    if endpoint is None:
        with opened(store) as snapshot, stoppable():
            _print_result(user_query.run(snapshot), snapshot.labels if is_labelled else _no_labels, form, limit)
            hints = user_query.hints(snapshot)
    else:
        from kg.endpoints.graph import open_served_graph

        with open_served_graph(endpoint, DEFAULT_GRAPH if graph is None else graph) as served:
            _print_result(
                served.run(user_query.bound(served)), served.labels if is_labelled else _no_labels, form, limit
            )
            hints = user_query.hints(served)
    for hint in hints:
        warn(hint)


def _with_options(user_query: Query, **options: str | list[str] | None) -> Query:
    """The query with the values of options such as --repo added to its parameters."""
    parameters = dict(user_query.parameters)
    for name, given in options.items():
        if not all_values(given):
            continue
        if name not in user_query.names:
            raise UsageError(f"--{name} fills in ${name}, and this query has none. Add it, as in: {_USES[name]}")
        parameters[name] = all_values(parameters.get(name)) + [utf8(value) for value in all_values(given)]
    return user_query._replace(parameters=parameters)


def _no_labels(things: Iterable[str]) -> dict[str, str]:
    return {}


def _first(rows: Iterable[_Row], limit: int | None) -> list[_Row]:
    """The first `limit` rows, with a word on standard error if there are more."""
    rest = iter(rows)
    first = list(islice(rest, limit))
    if next(rest, None) is not None:
        warn(f"These are only the first {limit}; --limit shows more.")
    return first


def _print_result(result: QueryResult, labels: LabelFinder, form: str | None, limit: int | None) -> None:
    if isinstance(result, ox.QueryTriples):
        _print_triples(result, labels, form or "turtle", limit)
    elif form in ("turtle", "nt", "jsonld"):
        raise UsageError(f"--format {form} is for CONSTRUCT and DESCRIBE. Use table, csv, tsv or json.")
    elif form == "json":
        _print_as_json(result, limit)
    elif isinstance(result, ox.QueryBoolean):
        say("true" if result else "false")
    else:
        _print_terms(result, labels, form or "table", limit)


def _print_as_json(result: ox.QuerySolutions | ox.QueryBoolean, limit: int | None) -> None:
    text = (result.serialize(format=ox.QueryResultsFormat.JSON) or b"").decode()
    if limit and isinstance(result, ox.QuerySolutions):  # Oxigraph writes only a whole result.
        whole = json.loads(text)
        whole["results"]["bindings"] = _first(whole["results"]["bindings"], limit)
        text = json.dumps(whole, ensure_ascii=False)
    print_json_text(text)


def _print_triples(triples: ox.QueryTriples, labels: LabelFinder, form: str, limit: int | None) -> None:
    if form in ("table", "csv", "tsv", "markdown"):
        _print_terms(triples, labels, form, limit)
    else:
        write_triples(
            _first(triples, limit) if limit else triples, "jsonld" if form == "json" else form, sys.stdout.buffer
        )


def _print_terms(
    result: ox.QuerySolutions | ox.QueryTriples, labels: LabelFinder, form: str, limit: int | None
) -> None:
    columns, lazy_rows = terms_of(result)
    rows = _first(map(tuple, lazy_rows), limit)
    terms = set(chain.from_iterable(rows))
    things = {term.value for term in terms if isinstance(term, ox.NamedNode)}
    names = labels(things)
    texts = {term: as_text(term, names) for term in terms}
    print_rows(columns, [[texts[term] for term in row] for row in rows], form)
    if not rows and form == "table":
        warn("No rows.")
