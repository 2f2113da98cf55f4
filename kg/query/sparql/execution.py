"""Run a user's SPARQL. It can neither write nor call out, and its mistakes are explained."""

import re
from itertools import accumulate

import pyoxigraph as ox

from kg.errors import QueryError
from kg.query.sparql.syntax_errors import explain
from kg.query.sparql.tokens import after_brackets, tokens_of, words_in
from kg.query.sparql.unknown_names import refuse_unknown_names
from kg.rdf.iris import PREFIXES

QueryResult = ox.QuerySolutions | ox.QueryBoolean | ox.QueryTriples

MAX_BRACKET_DEPTH = 200

_UPDATE_KEYWORDS = {"insert", "delete", "load", "clear", "drop", "create", "add", "move", "copy", "with"}

_DEPTH_CHANGES = {"{": 1, "(": 1, "[": 1, "}": -1, ")": -1, "]": -1}
_SERVICE = re.compile(r"(?i)(?<=s)e(?=rvice)")
_ESCAPE = re.compile(r"\\u00([4-7][0-9a-fA-F])|\\U000000([4-7][0-9a-fA-F])")


def run(graph: ox.Store, query: str) -> QueryResult:
    """Run a query, or raise QueryError. A running query cannot be cancelled: only ending the process stops it."""
    _refuse_updates(query)
    _refuse_nesting(query)
    _refuse_service(query)
    try:
        result = graph.query(query, prefixes=PREFIXES)
    except SyntaxError as error:
        raise _explain(query, error) from error
    except RuntimeError as error:  # Such as a function that does not exist.
        raise QueryError(f"The query cannot be run: {error}") from error
    refuse_unknown_names(graph, query)
    return result


def check(graph: ox.Store, query: str) -> None:
    """Raise the QueryError that `run` would raise for a mistake in the text, without running the query."""
    _refuse_updates(query)
    _refuse_nesting(query)
    _refuse_service(query)
    check_syntax(query)
    refuse_unknown_names(graph, query)


def check_syntax(query: str) -> None:
    """Raise QueryError if the query does not parse. Its parameters need not be filled in."""
    if error := _syntax_error_with_parameters(query):
        raise explain(query, error, _syntax_error_with_parameters)


def _syntax_error_with_parameters(query: str) -> SyntaxError | None:
    """The parser's error, with a number of the same length for each `$name` that stands where no variable may."""
    tokens = tokens_of(query)
    words = [token[0].upper() for token in tokens]
    constants = {at + 1 for at, word in enumerate(words) if word in ("LIMIT", "OFFSET")}
    for at, word in enumerate(words):
        if word == "VALUES" and "{" in words[at:]:
            opener = words.index("{", at)
            constants.update(range(opener, after_brackets(words, opener)))
    for at, token in enumerate(tokens):
        if at in constants and token[0].startswith("$"):
            query = query[: token.start()] + "1" * len(token[0]) + query[token.end() :]
    return _syntax_error_in(query)


def _refuse_updates(query: str) -> None:
    keywords = (word.lower() for word in words_in(query) if word.isalpha())
    if next((word for word in keywords if word not in ("prefix", "base")), "") in _UPDATE_KEYWORDS:
        raise QueryError('Queries only read. Change the graph with "kg ingest" and "kg forget".')


def _refuse_nesting(query: str) -> None:
    """Refuse brackets so deep that Oxigraph's parser would overflow its stack, which ends the process."""
    steps = (_DEPTH_CHANGES.get(word, 0) for word in words_in(query))
    if max(accumulate(steps), default=0) > MAX_BRACKET_DEPTH:
        raise QueryError(f"The query's brackets are nested more than {MAX_BRACKET_DEPTH} deep.")


def _refuse_service(query: str) -> None:
    """Refuse a query that uses the keyword SERVICE, which would call another server.

    Oxigraph has no switch for it, and only its own parser can tell the keyword from text. So the query is parsed with
    one letter of every "service" changed. That is harmless in a name or a string, and breaks the keyword.
    """
    plain = _unescaped(query)
    if _SERVICE.search(plain) and (error := _syntax_error_in(query)):
        if any(word.lower().startswith("service") and ":" not in word for word in words_in(plain)):
            raise QueryError("SERVICE is not allowed: queries never call out.") from error
        raise _explain(query, error) from error


def _explain(query: str, error: SyntaxError) -> QueryError:
    return explain(query, error, _syntax_error_in)


def _syntax_error_in(query: str) -> SyntaxError | None:
    """The parser's error, or None. It asks an empty store, with SERVICE misspelt so that nothing can call out."""
    try:
        ox.Store().query(_SERVICE.sub("z", _unescaped(query)), prefixes=PREFIXES)
    except SyntaxError as error:
        return error
    except RuntimeError:
        return None  # It parsed, and the real run reports the rest.
    return None


def _unescaped(query: str) -> str:
    """The query with its Unicode escapes of ASCII letters decoded, since they could hide a keyword."""

    def letter(escape: re.Match[str]) -> str:
        character = chr(int(escape[1] or escape[2], 16))
        return character if character.isalpha() else escape[0]

    return _ESCAPE.sub(letter, query)
