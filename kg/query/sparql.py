"""Run a user's SPARQL. It can neither write nor call out, and its mistakes are explained."""

import difflib
import re
from collections.abc import Iterator
from itertools import accumulate, pairwise

import pyoxigraph as ox

from kg.errors import QueryError
from kg.rdf.iris import KG, PREFIXES, shorten
from kg.rdf.vocabulary import terms
from kg.words import did_you_mean

Result = ox.QuerySolutions | ox.QueryBoolean | ox.QueryTriples

NESTING = 200

# Strings, IRIs and comments come first, so that nothing inside them is taken for a name.
TOKEN = re.compile(
    r'''"""(?:[^"\\]|\\.|"(?!""))*+"""|\'\'\'(?:[^'\\]|\\.|'(?!''))*+\'\'\'|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|'''
    r"""<[^<>"{}|^`\s]*+>|#[^\n]*|[?$]\w+|[\w-]*+:[\w-]*+|\w+|\S""",
    re.DOTALL,
)
_UPDATES = {"insert", "delete", "load", "clear", "drop", "create", "add", "move", "copy", "with"}

_BRACKETS = {"{": 1, "(": 1, "[": 1, "}": -1, ")": -1, "]": -1}
_SERVICE = re.compile(r"(?i)(?<=s)e(?=rvice)")
_ESCAPE = re.compile(r"\\u00([4-7][0-9a-fA-F])|\\U000000([4-7][0-9a-fA-F])")
_PLACE = re.compile(r"error at (\d+):(\d+)(?:-\d+)?: (.*)", re.DOTALL)


def run(graph: ox.Store, query: str) -> Result:
    """Raises QueryError. A running query cannot be cancelled: only ending the process stops it."""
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


def _words(query: str) -> list[str]:
    return [token for token in TOKEN.findall(query) if not token.startswith("#")]


def _refuse_updates(query: str) -> None:
    keywords = (word.lower() for word in _words(query) if word.isalpha())
    if next((word for word in keywords if word not in ("prefix", "base")), "") in _UPDATES:
        raise QueryError('Queries only read. Change the graph with "kg ingest" and "kg forget".')


def _refuse_nesting(query: str) -> None:
    """Oxigraph's parser would overflow its stack, which ends the process."""
    steps = (_BRACKETS.get(word, 0) for word in _words(query))
    if max(accumulate(steps), default=0) > NESTING:
        raise QueryError(f"The query's brackets are nested more than {NESTING} deep.")


def _refuse_service(query: str) -> None:
    """Oxigraph has no switch for SERVICE, and only its own parser can tell the keyword from text.

    So one letter of every "service" is changed. That is harmless in a name or a string, and breaks the keyword.
    """
    plain = _ESCAPE.sub(
        lambda found: letter if (letter := chr(int(found[1] or found[2], 16))).isalpha() else found[0], query
    )
    if _SERVICE.search(plain):
        try:
            ox.Store().query(_SERVICE.sub("z", plain), prefixes=PREFIXES)
        except SyntaxError as error:
            if any(word.lower().startswith("service") and ":" not in word for word in _words(plain)):
                raise QueryError("SERVICE is not allowed: queries never call out.") from error
            raise _explain(query, error) from error
        except RuntimeError:
            return  # It parsed, and the real run reports the rest.


def _explain(query: str, error: SyntaxError) -> QueryError:
    words = _words(query)
    declared = {
        *PREFIXES,
        "_",
        *(after[:-1] for word, after in pairwise(words) if word.lower() == "prefix"),
    }
    for token in TOKEN.finditer(query):
        if re.fullmatch(r"[\w-]*:[\w-]*", token[0]) and (prefix := token[0].partition(":")[0]) not in declared:
            line = query.count("\n", 0, token.start()) + 1
            column = token.start() - query.rfind("\n", 0, token.start())
            return _pointing(
                query, line, column, f'the prefix "{prefix}:" is not declared. Declared: {" ".join(PREFIXES)}'
            )
    if not (found := _PLACE.match(str(error))):
        return QueryError(f"Syntax error: {error}")
    # The parser's list of what it expected is mostly character classes, which help nobody.
    reason = found[3].strip() if len(found[3]) < 100 and "[" not in found[3] else "the query cannot go on like this"
    if words.count("{") != words.count("}"):
        reason = 'the braces "{" and "}" do not pair up'
    return _pointing(query, int(found[1]), int(found[2]), reason)


def _pointing(query: str, line: int, column: int, reason: str) -> QueryError:
    text = "".join(query.split("\n")[line - 1 : line]).replace("\t", " ")
    start = max(0, column - 70)
    picture = f"  {text[start : column + 30]}\n  {' ' * (column - 1 - start)}^"
    return QueryError(f"Syntax error at line {line}, column {column}: {reason}\n{picture}")


def _check_terms(query: str) -> None:
    """A misspelt term matches nothing, and would pass for an empty answer."""
    for name in _vocabulary_used(query):
        if name not in terms():
            by_lower = {known.lower(): known for known in reversed(terms())} | {k: k for k in terms() if k.islower()}
            near = [f"kg:{by_lower[close]}" for close in difflib.get_close_matches(name.lower(), by_lower, n=3)]
            raise QueryError(f'kg:{name} is not in the vocabulary.{did_you_mean(near)} "kg schema" lists it.')


def _check_operators(graph: ox.Store, query: str) -> None:
    """All spellings of an operator are one node, so the others would match nothing."""
    for name in {word.removeprefix("op:") for word in _words(query) if word.startswith("op:")}:
        for quad in graph.quads_for_pattern(None, ox.NamedNode(f"{PREFIXES['skos']}altLabel"), ox.Literal(name)):
            raise QueryError(f"op:{name} is another spelling. Did you mean {shorten(str(quad.subject)[1:-1])}?")


def _vocabulary_used(query: str) -> Iterator[str]:
    words = _words(query)
    if any(word == "kg:" and after != f"<{KG}>" for word, after in zip(words, [*words[1:], ""], strict=True)):
        return  # The query gives the prefix a meaning of its own.
    in_template = False  # CONSTRUCT may coin terms.
    for before, word in zip(["", *words], words, strict=False):
        in_template = word != "}" and (in_template or (word == "{" and before.lower() == "construct"))
        if word.startswith("kg:") and word != "kg:" and not in_template:
            yield word.removeprefix("kg:")
