"""Take out of a query the conditions on a parameter that was not given, and nothing else."""

from kg.errors import QueryError
from kg.query.sparql.tokens import CLOSERS, Token, brackets_around, tokens_of

_ENDS_OF_A_PATTERN = (".", ";", "{", "}", ")")
_PARTS_OF_A_PATH = ("/", "|", "^", "*", "+", "?")


def without_parameter(query: str, name: str) -> str:
    """The query without the conditions on `$name`. Raises QueryError if one cannot be left out alone.

    They are overwritten with spaces, so that an error still points at the right place.
    """
    while True:
        tokens = tokens_of(query)
        words = [token[0].upper() for token in tokens]
        at = next((at for at, token in enumerate(tokens) if token[0] == f"${name}"), None)
        if at is None:
            return query
        condition = _filter_condition(words, at) or _with_emptied_group(words, _triple_pattern(words, at))
        if not condition:
            line = query.count("\n", 0, tokens[at].start()) + 1
            raise QueryError(
                f'The parameter "{name}" is empty, and its use on line {line} cannot be left out alone. '
                f"Give it a value, or a pattern of its own, such as: ?pr kg:repository ${name} ."
            )
        query = _blanked(query, tokens[condition.start], tokens[condition.stop - 1])


def _blanked(query: str, first: Token, last: Token) -> str:
    lines = query[first.start() : last.end()].split("\n")
    return query[: first.start()] + "\n".join(" " * len(line) for line in lines) + query[last.end() :]


def _filter_condition(words: list[str], at: int) -> range | None:
    """The span of the FILTER around the word at `at`, or of that part of it which `&&` joins to the rest.

    None if the word is in no FILTER, or in one with `||`.
    """
    for span in brackets_around(words, at):
        if words[span.start] != "(":
            return None
        if words[span.start - 2 : span.start - 1] == ["FILTER"] and words[span.start - 1] != "(":
            return _with_its_dot(words, range(span.start - 2, span.stop))  # As in FILTER REGEX(...).
        if words[span.start - 1] != "FILTER":
            continue
        top = [position for position in span[1:-1] if brackets_around(words, position)[0] == span]
        ands = [position for position in top if words[position] == "&&"]
        if any(words[position] == "|" for position in top):
            return None
        if not ands:
            return _with_its_dot(words, range(span.start - 1, span.stop))
        start = max([span.start, *(position for position in ands if position < at)])
        stop = min([span.stop - 1, *(position for position in ands if position > at)])
        return range(start + 1, stop + 1) if start == span.start else range(start, stop)
    return None


def _triple_pattern(words: list[str], at: int) -> range | None:
    """The span of the triple pattern whose object is the word at `at`, or None if it cannot be left out alone.

    Of several patterns that share a subject, the span holds only this one's predicate and object.
    """
    after = words[at + 1 : at + 2]
    if not after or after[0] in (",", ")", "]") or words[at - 1] == ",":
        return None
    start = at
    while start and words[start - 1] not in _ENDS_OF_A_PATTERN:
        start -= 1
    if any(word in CLOSERS or word == "," for word in words[start:at]):
        return None
    marks = sum(word in _PARTS_OF_A_PATH for word in words[start:at])
    further_steps = sum(word in ("/", "|") for word in words[start:at])
    terms = at - start - marks - further_steps  # Before the object. A whole property path counts as one.
    if words[start - 1] == ";":
        return range(start - 1, at + 1) if terms == 1 else None
    if terms == 0 and words[start - 3 : start - 2] == ["VALUES"]:
        return range(at, at + 1) if after == ["}"] else None
    if terms != 2:
        return None
    if after == [";"]:
        return range(start + 1, at + 2)
    return _with_its_dot(words, range(start, at + 1))


def _with_emptied_group(words: list[str], pattern: range | None) -> range | None:
    """Widen a pattern's span to its whole OPTIONAL, MINUS, EXISTS or VALUES, if the group holds nothing else.

    An empty group would mean something else: nothing passes FILTER NOT EXISTS {}. None if the group has to stay, as in
    a UNION.
    """
    if not pattern or words[pattern.start - 1] != "{" or words[pattern.stop : pattern.stop + 1] != ["}"]:
        return pattern
    start, stop = pattern.start - 1, pattern.stop + 1
    for keywords in (["FILTER", "NOT", "EXISTS"], ["FILTER", "EXISTS"], ["MINUS"], ["OPTIONAL"]):
        if words[start - len(keywords) : start] == keywords:
            return _with_its_dot(words, range(start - len(keywords), stop))
    if words[start - 2] == "VALUES":
        return _with_its_dot(words, range(start - 2, stop))
    return None if {"UNION", "EXISTS"} & {words[start - 1], *words[stop : stop + 1]} else pattern


def _with_its_dot(words: list[str], span: range) -> range:
    if words[span.stop : span.stop + 1] == ["."]:
        return range(span.start, span.stop + 1)
    return span
