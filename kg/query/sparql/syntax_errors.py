"""Find the true cause of a syntax error. The parser only says where it gave up, and what it would have taken there."""

import difflib
import re
from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import pairwise

from kg.errors import QueryError, QuerySyntaxError
from kg.query.sparql import clause_mistakes, expression_mistakes, foreign_syntax
from kg.query.sparql.expression_mistakes import AGGREGATES
from kg.query.sparql.tokens import CLOSERS, Mistake, Token, is_variable, tokens_of
from kg.rdf.iris import PREFIXES
from kg.words import did_you_mean, search_hint

_FORMS = ("SELECT", "ASK", "CONSTRUCT", "DESCRIBE", "PREFIX", "BASE")
_OTHER_KEYWORDS = """A ABS ADJUST AS ASC BIND BNODE BOUND BY CEIL COALESCE CONCAT CONTAINS DATATYPE DAY DESC DISTINCT
    ENCODE_FOR_URI EXISTS FALSE FILTER FLOOR FROM GRAPH GROUP HAVING HOURS IF IN IRI ISBLANK ISIRI ISLITERAL ISNUMERIC
    ISURI LANG LANGMATCHES LATERAL LCASE LIMIT MD5 MINUS MINUTES MONTH NAMED NOT NOW OFFSET OPTIONAL ORDER RAND REDUCED
    REGEX REPLACE ROUND SAMETERM SECONDS SEPARATOR SERVICE SHA1 SHA256 SHA384 SHA512 SILENT STR STRAFTER STRBEFORE STRDT
    STRENDS STRLANG STRLEN STRSTARTS STRUUID SUBSTR TIMEZONE TRUE TZ UCASE UNDEF UNION URI UUID VALUES WHERE YEAR"""
_KEYWORDS = (*_FORMS, *AGGREGATES, *_OTHER_KEYWORDS.split())
_PLACE = re.compile(r"error at (\d+):(\d+)(?:-\d+)?: (.*)", re.DOTALL)
_TERM = re.compile(r"""[?$]\w|[<"']|[\w-]*:|\d|a$|true$|false$""")
_MAX_GAPS_TRIED = 100
_WIDE_GAP = " " * 24

Parser = Callable[[str], SyntaxError | None]


def explain(query: str, error: SyntaxError, parse: Parser) -> QueryError:
    """Make an error that names the likely mistake, and points at it in its line.

    `parse` gives the parser's error for another text, and is used to try repairs.
    """
    tokens = tokens_of(query)
    if not tokens:
        return QueryError("The query is empty.")
    if _is_plain_language(tokens):
        return QueryError(f"That is not SPARQL. {search_hint(' '.join(query.split())[:100])}")
    mistake = next(_likely_mistakes(query, tokens, error, parse))
    line = query.count("\n", 0, mistake.start) + 1
    line_start = query.rfind("\n", 0, mistake.start) + 1
    column = mistake.start - line_start + 1
    text = query[line_start:].partition("\n")[0].replace("\t", " ")
    first = max(0, column - 70)
    picture = f"  {text[first : column + 30]}\n  {' ' * (column - 1 - first)}^"
    message = f"Syntax error at line {line}, column {column}: {mistake.reason}\n{picture}"
    return QuerySyntaxError(message, mistake.start, mistake.stop)


def _likely_mistakes(query: str, tokens: list[Token], error: SyntaxError, parse: Parser) -> Iterator[Mistake]:
    """The mistakes that could have caused the error, the surest first. There is always one."""
    yield from foreign_syntax.comments(tokens)  # A quote or a bracket in one is no mistake of its own.
    yield from foreign_syntax.names(tokens)  # The "#" of apache/tvm#12 hides the brackets after it.
    yield from _open_quotes(tokens)
    yield from _unpaired_brackets(tokens)
    yield from foreign_syntax.operators(tokens)
    yield from foreign_syntax.values(tokens)
    yield from _undeclared_prefixes(tokens)
    yield from _misspelt_words(tokens)
    yield from _missing_by(tokens)
    yield from clause_mistakes.mistakes(tokens)
    yield from expression_mistakes.mistakes(tokens)
    yield from _ungrouped_aggregates(tokens)
    yield from expression_mistakes.renamed_variables(tokens, _offset(query, error))
    yield from _missing_punctuation(query, tokens, error, parse)
    yield _where_the_parser_stops(query, tokens, error, parse)


def _is_plain_language(tokens: list[Token]) -> bool:
    has_group_or_variable = any(token[0] == "{" or re.match(r"[?$]\w", token[0]) for token in tokens)
    return not has_group_or_variable and tokens[0][0].upper() not in _FORMS


def _open_quotes(tokens: list[Token]) -> Iterator[Mistake]:
    for token in tokens:
        if token[0] in ('"', "'"):
            yield Mistake(*token.span(), f"the quote {token[0]} is not closed on its line")
        elif token[0] in "“”‘’":
            yield Mistake(*token.span(), f'{token[0]} is a curly quote. Write a straight one: "')


def _unpaired_brackets(tokens: list[Token]) -> Iterator[Mistake]:
    opened: list[Token] = []
    for token in tokens:
        if token[0] in CLOSERS:
            opened.append(token)
        elif token[0] in CLOSERS.values():
            if all(CLOSERS[other[0]] != token[0] for other in opened):
                yield Mistake(*token.span(), f'the brackets do not pair up: this "{token[0]}" closes nothing')
                return
            if CLOSERS[opened[-1][0]] != token[0]:
                break
            opened.pop()
    if opened:
        yield Mistake(*opened[-1].span(), f'the brackets do not pair up: this "{opened[-1][0]}" is never closed')


def _undeclared_prefixes(tokens: list[Token]) -> Iterator[Mistake]:
    own_prefixes = [name[0][:-1] for word, name in pairwise(tokens) if word[0].lower() == "prefix"]
    declared = {*PREFIXES, *own_prefixes, "_"}  # "_:" starts a blank node.
    for token in tokens:
        if re.match(r"[\w-]*:", token[0]) and (prefix := token[0].partition(":")[0]) not in declared:
            near = difflib.get_close_matches(prefix.lower(), PREFIXES, n=1)
            advice = did_you_mean([f"{each}:" for each in near]) or f" Declared: {' '.join(PREFIXES)}"
            yield Mistake(*token.span(), f'the prefix "{prefix}:" is not declared.{advice}')


def _misspelt_words(tokens: list[Token]) -> Iterator[Mistake]:
    for token in tokens:
        word = token[0]
        is_part_of_a_term = token.string[token.start() - 1 : token.start()] in ("@", "-", "/")
        if not word[0].isalpha() or ":" in word or word.upper() in _KEYWORDS or is_part_of_a_term:
            continue
        near = difflib.get_close_matches(word.upper(), _KEYWORDS, n=1, cutoff=0.7)
        if word.upper() in foreign_syntax.FUNCTIONS:
            near = [foreign_syntax.FUNCTIONS[word.upper()]]
        advice = did_you_mean(near) or f' Write ?{word} for a variable, kg:{word} for a term, or "{word}" for a text.'
        yield Mistake(*token.span(), f'"{word}" is not a keyword.{advice}')


def _missing_by(tokens: list[Token]) -> Iterator[Mistake]:
    for word, after in pairwise(tokens):
        if word[0].upper() in ("ORDER", "GROUP") and after[0].upper() != "BY":
            yield Mistake(*word.span(), f"BY is missing after {word[0]}")


def _ungrouped_aggregates(tokens: list[Token]) -> Iterator[Mistake]:
    """Find a selected variable that GROUP BY lacks."""
    words = [token[0].upper() for token in tokens]
    for start in (at for at, word in enumerate(words) if word == "SELECT"):
        plain, aggregate, depth = [], None, 0
        for token in tokens[start + 1 :]:
            word = token[0].upper()
            if depth == 0 and word in ("{", "WHERE", "FROM"):
                break
            if word in AGGREGATES:
                aggregate = token
            elif word.startswith("?") and depth == 0:
                plain.append(token)
            if word == "(":
                depth += 1
            elif word == ")":
                depth -= 1
        grouped = _grouped_by(tokens[start:])
        ungrouped = [token for token in plain if token[0] not in (grouped or ())]
        if aggregate and ungrouped and grouped is None:
            names = " ".join(token[0] for token in ungrouped)
            yield Mistake(
                *aggregate.span(), f'{aggregate[0].upper()} beside {names} needs "GROUP BY {names}" after the "}}"'
            )
        elif ungrouped and grouped is not None:
            yield Mistake(*ungrouped[0].span(), f"{ungrouped[0][0]} is selected, so it has to be in GROUP BY too")


def _grouped_by(select: list[Token]) -> list[str] | None:
    """The words of the GROUP BY of the SELECT that these tokens start with. None if it has none."""
    depth = 0
    grouped: list[str] | None = None
    for token in select:
        if token[0] == "{":
            depth += 1
        elif token[0] == "}":
            depth -= 1
        if depth < 0 or (depth == 0 and token[0].upper() in ("HAVING", "ORDER", "LIMIT")):
            break
        if depth == 0 and token[0].upper() == "GROUP":
            grouped = []
        elif grouped is not None:
            grouped.append(token[0])
    return grouped


def _missing_punctuation(query: str, tokens: list[Token], error: SyntaxError, parse: Parser) -> Iterator[Mistake]:
    """Find the places where a dot or a semicolon between two terms lets the parser get further."""
    failed_at = _offset(query, error)
    gaps = [(one, other) for one, other in pairwise(tokens) if _TERM.match(one[0]) and _TERM.match(other[0])]
    nearest = sorted(gaps, key=lambda gap: abs(gap[0].end() - failed_at))[:_MAX_GAPS_TRIED]
    for one, other in sorted(nearest, key=lambda gap: gap[0].start()):
        for mark, name in ((".", "a dot"), (";", "a semicolon")):
            mended = f"{query[: one.end()]} {mark}{query[one.end() :]}"
            later = parse(mended)
            reached = _offset(mended, later) - 2 if later else len(query)
            gets_further = reached > failed_at and _terms_between(tokens, other.start(), reached) >= 3
            if gets_further or not later:
                yield Mistake(*one.span(), f'{name} "{mark}" is missing after {one[0]}')


def _terms_between(tokens: list[Token], start: int, stop: int) -> int:
    return sum(start <= token.start() < stop and bool(_TERM.match(token[0])) for token in tokens)


def _offset(query: str, error: SyntaxError) -> int:
    """The index in the query of the character at which the parser gave up."""
    place = _PLACE.match(str(error))
    if not place:
        return 0
    above = query.split("\n")[: int(place[1]) - 1]
    return min(len(query), sum(len(line) + 1 for line in above) + int(place[2]) - 1)


def _where_the_parser_stops(query: str, tokens: list[Token], error: SyntaxError, parse: Parser) -> Mistake:
    """Blame the first token that the parser cannot take.

    The parser's own place is too late by the length of the longest keyword that it tried. With wide gaps between the
    tokens, that place falls into the gap after the right one.
    """
    spaced, starts = "", []
    for token, after in zip(tokens, [*tokens[1:], None], strict=True):
        starts.append(len(spaced))
        is_joined = after and after.start() == token.end() and not {token[0], after[0]} & set("{}()[],;")
        spaced += token[0] if is_joined else token[0] + _WIDE_GAP
    error = parse(spaced) or error
    stopped_at = _offset(spaced, error)
    at = bisect_right(starts, stopped_at) - 1
    token = tokens[at]
    if said := _useful_message(error):
        return Mistake(*token.span(), said)
    if stopped_at >= len(spaced):
        return Mistake(*token.span(), f"the query cannot end like this, after {token[0]}")
    if at == 0:
        return Mistake(*token.span(), "a query starts with SELECT, ASK, CONSTRUCT or DESCRIBE")
    before = tokens[at - 1]
    for missing in ("?x", "?x ?x"):
        mended = f"{spaced[: starts[at]]}{missing} {spaced[starts[at] :]}"
        later = parse(mended)
        gets_further = not later or _offset(mended, later) > starts[at] + len(_WIDE_GAP) + len(missing) + 2
        if token[0] in (".", ";", "}", ")") and gets_further:
            shape = "" if token[0] == ")" else ". A pattern has three parts, as in: ?pr kg:title ?title"
            return Mistake(*before.span(), f"something is missing after {before[0]}{shape}")
    if at > 2 and tokens[at - 3][0] == ";" and is_variable(tokens[at - 2][0]) and _TERM.match(token[0]):
        separator = tokens[at - 3]
        return Mistake(*separator.span(), 'a whole pattern follows, so write a dot "." for this ";"')
    return Mistake(*token.span(), f"{_quoted(token)} cannot follow {_quoted(before)} here")


def _quoted(token: Token) -> str:
    """A token for a sentence, in which bare punctuation would be overlooked."""
    return token[0] if len(token[0]) > 2 else f'"{token[0]}"'


def _useful_message(error: SyntaxError) -> str:
    """The parser's message, unless it lists what it expected: that is mostly character classes and chance keywords."""
    place = _PLACE.match(str(error))
    said = place[3].strip() if place else str(error)
    is_of_use = not said.startswith("expected") or (len(said) < 100 and said.count(" ") > 3 and "one of" not in said)
    return said if is_of_use else ""
