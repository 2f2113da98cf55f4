"""Find what SQL, Python or GitHub would accept, and SPARQL does not: comments, operators, values, names."""

import re
from collections.abc import Iterator

from extractors.model.addresses import Repository
from kg.query.sparql.tokens import Mistake, Token
from kg.rdf.iris import PREFIXES

FUNCTIONS = {
    "LOWER": "LCASE",
    "UPPER": "UCASE",
    "LEN": "STRLEN",
    "LENGTH": "STRLEN",
    "STARTSWITH": "STRSTARTS",
    "ENDSWITH": "STRENDS",
    "SUBSTRING": "SUBSTR",
    "MATCH": "REGEX",
    "MEAN": "AVG",
    "AVERAGE": "AVG",
    "UNIQUE": "DISTINCT",
    "SORT": "ORDER",
    "IFNULL": "COALESCE",
    "STRING_AGG": "GROUP_CONCAT",
    "DATE": "xsd:date",
}
"""SPARQL's words for those of other languages."""

_COMMENT = re.compile(r"(?<!\S)(?://|/\*|--(?=\s|[A-Za-z]))")
_OPERATORS = {
    r"===?": 'SPARQL compares with one "=", and not with {found}',
    r"!==|<>(?=\s*[?$\"'\d])": "SPARQL has no {found}. Write !=",
    r"=>": "SPARQL has no {found}. Write >=",
    r"=<(?=[\s\d?$\"'])": "SPARQL has no {found}. Write <=",
    r"AND\b|&(?!&)": "SPARQL has no {found}. Write && in a FILTER. Between patterns, write a dot",
    r"OR\b": "SPARQL has no {found}. Write || in a FILTER. Between patterns, write {{ … }} UNION {{ … }}",
    r"NOT\b(?!\s*(?:EXISTS|IN)\b)": "SPARQL has no {found}. Write ! as in !BOUND(?x), or FILTER NOT EXISTS {{ … }}",
    r"I?LIKE\b|=?~": 'SPARQL has no {found}. Write CONTAINS(?title, "fix") or REGEX(?title, "fix", "i")',
    r"IS\s+(?:NOT\s+)?NULL\b|NULL\b|None\b": "SPARQL has no {found}. Test for a value with BOUND(?x) or !BOUND(?x)",
    r"BETWEEN\b": "SPARQL has no {found}. Write ?n >= 1 && ?n <= 9",
    r"TOP\b": "SPARQL has no {found}. Write LIMIT and the number at the end of the query",
    r"(?:LEFT\s+|INNER\s+)?JOIN\b": "SPARQL has no {found}. Patterns are joined by the variables that they share",
}
_BARE_DAY = re.compile(r"\d{4}-\d\d-\d\d\b")
_ESCAPE = re.compile(r"\\.", re.DOTALL)
_ESCAPED_CHARACTERS = "tbnrfuU\\\"'"
_REST_OF_A_PATH = r"[\w./#@-]*\w"
_ADDRESS = re.compile(r"https?://[^\s<>{}(),;]*[^\s<>{}(),;.]")
# A property path such as kg:author/rdfs:label has a prefix after its slash.
_NAME_WITH_SLASH = re.compile(rf"(?:gh:)?(?P<path>[A-Za-z][\w.-]*/(?![\w-]*:)(?=[A-Za-z0-9]){_REST_OF_A_PATH})")
_NUMBERED = re.compile(r"(?P<repository>[^#]+)#(?P<number>\d+)")
_LOGIN = re.compile(r"(?<![\"'])@(?P<login>\w[\w-]*)")
_HYPHENATED_VARIABLE = re.compile(r"\?\w+(?:-[A-Za-z]\w*)+(?![\w(:])")


def comments(tokens: list[Token]) -> Iterator[Mistake]:
    for token in tokens:
        if found := _match_at(_COMMENT, token):
            yield Mistake(*found.span(), f'a comment starts with "#", and not with "{found[0]}"')


def operators(tokens: list[Token]) -> Iterator[Mistake]:
    for token in tokens:
        for pattern, reason in _OPERATORS.items():
            if ":" not in token[0] and (found := _match_at(re.compile(pattern, re.IGNORECASE), token)):
                yield Mistake(*found.span(), reason.format(found=f'"{found[0]}"'))


def values(tokens: list[Token]) -> Iterator[Mistake]:
    """Find a day without quotes, and a backslash of a regular expression that is not doubled."""
    for token in tokens:
        if found := _match_at(_BARE_DAY, token):
            yield Mistake(*found.span(), f'a day is written "{found[0]}"^^xsd:date')
        elif token[0][0] in "\"'":
            for escape in _ESCAPE.finditer(token.string, token.start(), token.end()):
                if escape[0][1] not in _ESCAPED_CHARACTERS:
                    yield Mistake(*escape.span(), f"a backslash in a text is doubled. Write \\{escape[0]}")


def names(tokens: list[Token]) -> Iterator[Mistake]:
    """Find an address, a repository, a pull request, a login or a variable that is written as it is elsewhere."""
    for token in tokens:
        if found := _match_at(_ADDRESS, token):
            yield Mistake(*found.span(), f"an address stands in angle brackets. Write <{found[0]}>")
        elif (found := _match_at(_NAME_WITH_SLASH, token)) and token[0] != "a":
            cause = 'a name after "gh:" cannot hold a "/"' if found[0].startswith("gh:") else f"{found[0]} is no term"
            yield Mistake(*found.span(), f"{cause}. Write the whole address: <{_address_of(found['path'])}>")
        elif found := _match_at(_LOGIN, token):
            yield Mistake(*found.span(), f"an account is written gh:{found['login'].lower()}")
        elif found := _match_at(_HYPHENATED_VARIABLE, token):
            yield Mistake(*found.span(), f'a variable cannot hold a "-". Write {found[0].replace("-", "_")}')


def _address_of(path: str) -> str:
    if numbered := _NUMBERED.fullmatch(path):
        return Repository(numbered["repository"].lower()).pull_url(numbered["number"])
    return PREFIXES["gh"] + path.lower()


def _match_at(pattern: re.Pattern[str], token: Token) -> re.Match[str] | None:
    """Match the query's text from where a token starts. What is sought may be cut into several tokens."""
    return pattern.match(token.string, token.start())
