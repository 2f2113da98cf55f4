"""Take out of a query the conditions on a parameter that was not given, and nothing else."""

from kg.errors import QueryError
from kg.query.sparql.tokens import CLOSERS, Token, tokens_of

_ENDS_OF_A_PATTERN = (".", ";", "{", "}", ")")
_PARTS_OF_A_PATH = ("/", "|", "^", "*", "+", "?")


def without_parameter(query: str, name: str) -> str:
    """What goes is overwritten with spaces, so that an error still points at the right place."""
    while True:
        tokens = tokens_of(query)
        words = [token[0].upper() for token in tokens]
        at = next((at for at, token in enumerate(tokens) if token[0] == f"${name}"), None)
        if at is None:
            return query
        condition = _part_of_a_filter(words, at) or _alone_in_its_group(words, _pattern(words, at))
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


def _brackets_around(words: list[str], at: int) -> list[range]:
    """Each with both its brackets, the innermost first."""
    opened, around = [], []
    for position, word in enumerate(words):
        if word in CLOSERS:
            opened.append(position)
        elif word in CLOSERS.values() and opened and (start := opened.pop()) < at < position:
            around.append(range(start, position + 1))
    return around


def _part_of_a_filter(words: list[str], at: int) -> range | None:
    """The whole FILTER, or that part of it which `&&` joins to the rest."""
    for span in _brackets_around(words, at):
        if words[span.start] != "(":
            return None
        if words[span.start - 2 : span.start - 1] == ["FILTER"] and words[span.start - 1] != "(":
            return _with_its_dot(words, range(span.start - 2, span.stop))  # As in FILTER REGEX(...).
        if words[span.start - 1] != "FILTER":
            continue
        top = [position for position in span[1:-1] if _brackets_around(words, position)[0] == span]
        joints = [position for position in top if words[position] == "&&"]
        if any(words[position] == "|" for position in top):
            return None
        if not joints:
            return _with_its_dot(words, range(span.start - 1, span.stop))
        start = max([span.start, *(joint for joint in joints if joint < at)])
        stop = min([span.stop - 1, *(joint for joint in joints if joint > at)])
        return range(start + 1, stop + 1) if start == span.start else range(start, stop)
    return None


def _pattern(words: list[str], at: int) -> range | None:
    """The triple pattern whose object it is. Of several that share a subject, only its own part."""
    after = words[at + 1 : at + 2]
    if not after or after[0] in (",", ")", "]") or words[at - 1] == ",":
        return None
    start = at
    while start and words[start - 1] not in _ENDS_OF_A_PATTERN:
        start -= 1
    if any(word in CLOSERS or word == "," for word in words[start:at]):
        return None
    marks = sum(word in _PARTS_OF_A_PATH for word in words[start:at])
    terms = at - start - marks - sum(word in ("/", "|") for word in words[start:at])
    if words[start - 1] == ";":
        return range(start - 1, at + 1) if terms == 1 else None
    if terms == 0 and words[start - 3 : start - 2] == ["VALUES"]:
        return range(at, at + 1) if after == ["}"] else None
    if terms != 2:
        return None
    if after == [";"]:
        return range(start + 1, at + 2)
    return _with_its_dot(words, range(start, at + 1))


def _alone_in_its_group(words: list[str], pattern: range | None) -> range | None:
    """An empty group would mean something else: nothing passes FILTER NOT EXISTS {}."""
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
    return range(span.start, span.stop + (words[span.stop : span.stop + 1] == ["."]))
