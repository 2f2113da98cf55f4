"""The commands about SPARQL."""

import sys
from enum import StrEnum
from typing import Annotated

import pyoxigraph as ox
import typer

from kg.answers import saved
from kg.answers.export import write_triples
from kg.answers.vocabulary import terms
from kg.cli.options import DEFAULT_STORE, FormatOption, StoreOption, opened
from kg.cli.tables import Format, print_json, print_rows
from kg.cli.terminal import say, warn
from kg.cli.user_query import UserQuery
from kg.errors import UsageError
from kg.store.snapshot import Snapshot

AnswerFormat = StrEnum("AnswerFormat", ["table", "csv", "tsv", "json", "turtle", "nt", "jsonld"])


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
) -> None:
    """Ask the graph with SPARQL 1.1, or with a saved query."""
    asked = UserQuery(text, parameters or [])
    with opened(store) as snapshot:
        result = asked.run(snapshot)
        if isinstance(result, ox.QueryTriples):
            _print_triples(result, snapshot, form or "turtle")
        elif form in ("turtle", "nt", "jsonld"):
            raise UsageError(f"--format {form} is for CONSTRUCT and DESCRIBE. Use table, csv, tsv or json.")
        elif form == "json":
            print_json((result.serialize(format=ox.QueryResultsFormat.JSON) or b"").decode())
        elif isinstance(result, ox.QueryBoolean):
            say("true" if result else "false")
        else:
            rows = [[_cell(term, snapshot, form or "table") for term in row] for row in result]
            print_rows([variable.value for variable in result.variables], rows, form or "table")
            if not rows and form in (None, "table"):
                warn("No rows.")


def _cell(term: object, snapshot: Snapshot, form: str) -> str | None:
    if isinstance(term, ox.NamedNode):
        return snapshot.label(term.value) if form == "table" else term.value
    return term.value if isinstance(term, ox.Literal) else None if term is None else str(term)


def _print_triples(triples: ox.QueryTriples, snapshot: Snapshot, form: str) -> None:
    if form in ("table", "csv", "tsv"):
        rows = ([_cell(term, snapshot, form) for term in triple] for triple in triples)
        print_rows(["subject", "predicate", "object"], rows, form)
    else:
        write_triples(triples, "jsonld" if form == "json" else form, sys.stdout.buffer)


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
