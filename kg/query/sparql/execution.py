"""Run a user's SPARQL. It can neither write nor call out, and its mistakes are explained."""

import difflib
import re
from collections.abc import Iterator
from itertools import accumulate

import pyoxigraph as ox

from kg.errors import QueryError
from kg.query.sparql.syntax_errors import explain
from kg.query.sparql.tokens import words_in
from kg.rdf.iris import KG, PREFIXES, shorten
from kg.rdf.vocabulary import terms
from kg.words import did_you_mean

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
    _check_terms(query)
    _check_operators(graph, query)
    return result


def check_syntax(query: str) -> None:
    """Raise QueryError if the query does not parse."""
    if error := _syntax_error_in(query):
        raise _explain(query, error)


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


def _check_terms(query: str) -> None:
    """Refuse a `kg:` term that the vocabulary lacks. It would match nothing, and pass for an empty answer."""
    for name in _vocabulary_used(query):
        if name not in terms():
            by_lower = {known.lower(): known for known in reversed(terms())}
            by_lower |= {known: known for known in terms() if known.islower()}  # kg:review wins over kg:Review.
            near = [f"kg:{by_lower[close]}" for close in difflib.get_close_matches(name.lower(), by_lower, n=3)]
            raise QueryError(f'kg:{name} is not in the vocabulary.{did_you_mean(near)} "kg schema" lists it.')


def _check_operators(graph: ox.Store, query: str) -> None:
    """Refuse an `op:` name that is only another spelling of an operator. It has no node, and would match nothing."""
    for name in {word.removeprefix("op:") for word in words_in(query) if word.startswith("op:")}:
        for quad in graph.quads_for_pattern(None, ox.NamedNode(f"{PREFIXES['skos']}altLabel"), ox.Literal(name)):
            raise QueryError(f"op:{name} is another spelling. Did you mean {shorten(str(quad.subject)[1:-1])}?")


def _vocabulary_used(query: str) -> Iterator[str]:
    """The names after `kg:` that the query matches against the graph."""
    words = words_in(query)
    if any(word == "kg:" and after != f"<{KG}>" for word, after in zip(words, [*words[1:], ""], strict=True)):
        return  # The query gives the prefix a meaning of its own.
    in_template = False  # CONSTRUCT may coin terms.
    for before, word in zip(["", *words], words, strict=False):
        if word == "{" and before.lower() == "construct":
            in_template = True
        elif word == "}":
            in_template = False
        if word.startswith("kg:") and word != "kg:" and not in_template:
            yield word.removeprefix("kg:")
