"""The commands about SPARQL."""

import os
import signal
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import pyoxigraph as ox
import typer

from kg.answers import saved, sparql
from kg.answers.export import write_triples
from kg.answers.vocabulary import terms
from kg.cli.options import DEFAULT_STORE, FormatOption, StoreOption, opened
from kg.cli.tables import Format, print_json, print_rows
from kg.cli.terminal import say, utf8, warn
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
    source, values = _source(text), _values(parameters or [])
    with opened(store) as snapshot:
        # Oxigraph never returns to Python while it works, so only the system's own handler can stop it.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        result = sparql.run(snapshot.graph, saved.bind(snapshot, source, values))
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


def _source(text: str) -> str:
    if text == "-" and sys.stdin.isatty():
        raise UsageError('Give a query, a file, or the name of a saved query. "kg queries" lists those.')
    if text == "-":
        return _decode(sys.stdin.buffer.read(), "standard input")
    if os.path.exists(text) and not os.path.isdir(text):  # noqa: PTH110, PTH112 (Path raises on a long query.)
        try:
            return _decode(Path(text).read_bytes(), text)
        except OSError as error:
            raise UsageError(f"{text}: cannot be read: {error.strerror}") from error
    return saved.query_text(utf8(text))


def _decode(data: bytes, name: str) -> str:
    from json import detect_encoding

    try:
        return data.decode(detect_encoding(data)).replace("\r\n", "\n")
    except UnicodeError as error:
        raise UsageError(f"{name}: not UTF-8 or UTF-16 text.") from error


def _values(parameters: list[str]) -> dict[str, str]:
    for parameter in parameters:
        if "=" not in parameter:
            raise UsageError(f'"{parameter}" is not of the form NAME=VALUE. Put a whole query in quotes.')
    return dict(utf8(parameter).split("=", 1) for parameter in parameters)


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
