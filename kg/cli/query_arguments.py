"""A query as the command line gives it: text, a file, a saved name or standard input, with NAME=VALUE parameters."""

import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kg.cli.output.terminal import utf8
from kg.errors import UsageError
from kg.query.sparql import saved
from kg.query.sparql.user_query import Query
from kg.words import search_hint


def read_query(text: str, parameters: list[str]) -> Query:
    """Make a Query of the arguments. Call this before the store is opened, so that a slow pipe holds nothing up."""
    is_a_name = text == "-" or text in saved.saved_queries() or os.path.isfile(text)  # noqa: PTH113
    if parameters and not is_a_name and not any("=" in parameter for parameter in parameters):
        raise UsageError(f"Put a whole query in quotes. {search_hint(utf8(' '.join([text, *parameters])))}")
    return Query(_read_text(text), _parse_parameters(parameters))


@contextmanager
def stoppable() -> Iterator[None]:
    """Let Ctrl-C end the process during a query.

    Oxigraph never returns to Python while it works, so only the system's own handler can stop it.
    """
    handler = signal.signal(signal.SIGINT, signal.SIG_DFL)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _read_text(text: str) -> str:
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


def _parse_parameters(parameters: list[str]) -> dict[str, list[str]]:
    """All the values of each name."""
    values: dict[str, list[str]] = {}
    for parameter in parameters:
        if "=" not in parameter:
            raise UsageError(f'"{parameter}" is not of the form NAME=VALUE. Put a whole query in quotes.')
        name, value = utf8(parameter).split("=", 1)
        values.setdefault(name, []).append(value)
    return values
