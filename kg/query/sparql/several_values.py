"""Rewrite a query so that a parameter matches any of several values, and nothing counts twice."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kg.errors import QueryError
from kg.query.sparql.tokens import Token, after_brackets, brackets_around, filled_in, tokens_of

_BEFORE_A_GROUP = ("OPTIONAL", "MINUS", "UNION", "LATERAL")
_BEFORE_BRACKETS = ("FILTER", "BIND", "VALUES", "GRAPH")
_NEGATIONS = ("!", "NOT")


class _Use(NamedTuple):
    """A triple pattern, a FILTER or a VALUES that holds the parameter."""

    span: range
    """Its positions among the query's tokens."""
    part: int
    """Where the subquery, MINUS, EXISTS or side of a UNION starts that it stands in. 0 for the query itself."""


def with_any_of(query: str, name: str, terms: list[str]) -> str:
    """The query with `$name` filled in, so that each pattern or FILTER that uses it holds for any of the terms.

    Raises QueryError where that has no clear meaning.
    """
    tokens = tokens_of(query)
    words = [token[0].upper() for token in tokens]
    uses: dict[int, _Use] = {}
    for at, token in enumerate(tokens):
        if token[0] != f"${name}":
            continue
        use = _use_at(tokens, words, at)
        # Two uses side by side could match different values, and pair one pull request's title with another's author.
        if use is None or uses.setdefault(use.part, use) != use:
            line = query.count("\n", 0, token.start()) + 1
            raise QueryError(
                f'The parameter "{name}" has several values, and its use on line {line} takes only one. '
                f"Give one, or use it once, as in: VALUES ?{name} {{ ${name} }}"
            )
    for use in sorted(uses.values(), key=lambda use: use.span.start, reverse=True):
        start, stop = tokens[use.span[0]].start(), tokens[use.span[-1]].end()
        query = query[:start] + _rewritten(query[start:stop], name, terms) + query[stop:]
    return query


def _rewritten(text: str, name: str, terms: list[str]) -> str:
    """One triple pattern, FILTER or VALUES, for any of the terms."""
    tokens = tokens_of(text)
    first = tokens[0]
    if first[0].upper() == "VALUES":
        return filled_in(text, name, " ".join(terms))
    if first[0].upper() == "FILTER":
        conditions = (filled_in(text[first.end() :], name, term) for term in terms)
        return f"FILTER({' || '.join(conditions)})"
    patterns = " UNION ".join(f"{{ {filled_in(text, name, term)} }}" for term in terms)
    variables = dict.fromkeys(token[0] for token in tokens if re.fullmatch(r"\?\w+", token[0]))
    if not variables:
        return f"FILTER EXISTS {{ {patterns} }}"
    return f"{{ SELECT DISTINCT {' '.join(variables)} {{ {patterns} }} }}"


def _use_at(tokens: list[Token], words: list[str], at: int) -> _Use | None:
    """The use of the parameter at `at`. None if it cannot take several values, as in a BIND or a negated FILTER."""
    groups = [span for span in brackets_around(words, at) if words[span.start] == "{"]
    if groups and words[groups[0].start - 2] == "VALUES":
        return _Use(range(groups[0].start - 2, groups[0].stop), _part_of(words, groups))
    if not groups or not _holds_patterns(words, groups[0]):
        return None
    span = next(span for span in _elements(tokens, words, groups[0]) if at in span)
    own_words = words[span.start : span.stop]
    if own_words[0] == "FILTER":
        if any(word in own_words for word in (*_NEGATIONS, "{")):
            return None
    elif own_words[0] in _BEFORE_BRACKETS:
        return None
    return _Use(span, _part_of(words, groups))


def _holds_patterns(words: list[str], group: range) -> bool:
    """Whether braces hold patterns to match, and not a subquery's head or triples to construct."""
    before = words[max(0, group.start - 2) : group.start]
    return words[group.start + 1] != "SELECT" and "CONSTRUCT" not in before


def _part_of(words: list[str], groups: list[range]) -> int:
    for group in groups:
        is_left_of_union = words[group.stop : group.stop + 1] == ["UNION"]
        is_subquery = words[group.start + 1] == "SELECT"
        if is_left_of_union or is_subquery or words[group.start - 1] in ("MINUS", "EXISTS", "UNION"):
            return group.start
    return 0


def _elements(tokens: list[Token], words: list[str], group: range) -> Iterator[range]:
    """Cut what a group holds into triple patterns that share a subject, inner groups, FILTERs and the like."""
    start = group.start + 1
    while start < group.stop - 1:
        if words[start] in (".", *_BEFORE_A_GROUP):
            stop = start + 1
        elif words[start] in ("{", *_BEFORE_BRACKETS):
            openers = ("{",) if words[start] == "VALUES" else ("{", "(")
            opener = next((at for at in range(start, group.stop) if words[at] in openers), group.stop)
            stop = after_brackets(words, opener)
        else:
            stop = next(at for at in range(start + 1, group.stop) if _ends_a_pattern(tokens, at) or at == group[-1])
        yield range(start, stop)
        start = stop


def _ends_a_pattern(tokens: list[Token], at: int) -> bool:
    token = tokens[at]
    if token[0] == ".":  # Unless it is inside a number or a name, such as 1.5.
        return not re.fullmatch(r"\w\.\w", token.string[token.start() - 1 : token.end() + 1])
    return token[0].upper() in ("{", *_BEFORE_A_GROUP, *_BEFORE_BRACKETS)
