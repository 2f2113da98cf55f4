"""The tokens of SPARQL, as far as it takes to tell names from strings and comments."""

import re
from typing import NamedTuple

# Strings, IRIs and comments come first, so that nothing inside them is taken for a name.
SPARQL_TOKEN = re.compile(
    r'''"""(?:[^"\\]|\\.|"(?!""))*+"""|\'\'\'(?:[^'\\]|\\.|'(?!''))*+\'\'\'|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|'''
    r"""<[^<>"{}|^`\s]*+>|#[^\n]*|[?$]\w+|[\w-]*+:(?:[\w-]|\\[^\w\s]|%\w\w|\.(?=\w))*+|\w+|&&|\S""",
    re.DOTALL,
)
CLOSERS = {"{": "}", "(": ")", "[": "]"}

Token = re.Match[str]


class Mistake(NamedTuple):
    """A stretch of a query's text, and why it does not parse."""

    start: int
    stop: int
    reason: str


def tokens_of(query: str) -> list[Token]:
    """The tokens of a query with their places, without its comments."""
    return [token for token in SPARQL_TOKEN.finditer(query) if not token[0].startswith("#")]


def words_in(query: str) -> list[str]:
    """The text of each token of a query, without its comments."""
    return [token[0] for token in tokens_of(query)]


def brackets_around(words: list[str], at: int) -> list[range]:
    """The spans of the bracket pairs around the word at `at`, the innermost first. A span includes its brackets."""
    opened, around = [], []
    for position, word in enumerate(words):
        if word in CLOSERS:
            opened.append(position)
        elif word in CLOSERS.values() and opened and (start := opened.pop()) < at < position:
            around.append(range(start, position + 1))
    return around


def after_brackets(words: list[str], opener: int) -> int:
    """The position after the bracket that closes the one at `opener`."""
    depth = 0
    for at in range(opener, len(words)):
        if words[at] in CLOSERS:
            depth += 1
        elif words[at] in CLOSERS.values():
            depth -= 1
        if depth == 0:
            return at + 1
    return len(words)


def same_level(words: list[str], start: int) -> list[int]:
    """The positions from `start` to the bracket that closes around it. Of inner brackets, only the opener counts."""
    positions = []
    at = start
    while at < len(words) and words[at] not in CLOSERS.values():
        positions.append(at)
        at = after_brackets(words, at) if words[at] in CLOSERS else at + 1
    return positions


def is_variable(word: str) -> bool:
    return len(word) > 1 and word[0] in "?$"


def filled_in(query: str, name: str, term: str) -> str:
    """The query with a term in place of each `$name` that is not in a string or a comment."""
    return SPARQL_TOKEN.sub(lambda token: term if token[0] == f"${name}" else token[0], query)
