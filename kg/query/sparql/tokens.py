"""The tokens of SPARQL, as far as it takes to tell names from strings and comments."""

import re

# Strings, IRIs and comments come first, so that nothing inside them is taken for a name.
SPARQL_TOKEN = re.compile(
    r'''"""(?:[^"\\]|\\.|"(?!""))*+"""|\'\'\'(?:[^'\\]|\\.|'(?!''))*+\'\'\'|"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|'''
    r"""<[^<>"{}|^`\s]*+>|#[^\n]*|[?$]\w+|[\w-]*+:[\w-]*+|\w+|&&|\S""",
    re.DOTALL,
)
CLOSERS = {"{": "}", "(": ")", "[": "]"}

Token = re.Match[str]


def tokens_of(query: str) -> list[Token]:
    """The tokens of a query with their places, without its comments."""
    return [token for token in SPARQL_TOKEN.finditer(query) if not token[0].startswith("#")]


def words_in(query: str) -> list[str]:
    """The text of each token of a query, without its comments."""
    return [token[0] for token in tokens_of(query)]
