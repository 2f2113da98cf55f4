"""Find a mistake in an expression: in a function's arguments, in what AS names, or in where a condition stands."""

from collections.abc import Iterator

from kg.query.sparql.tokens import Mistake, Token, after_brackets, brackets_around, is_variable, same_level

AGGREGATES = ("COUNT", "SUM", "MIN", "MAX", "AVG", "SAMPLE", "GROUP_CONCAT")

_TEXT_TESTS = ("CONTAINS", "STRSTARTS", "STRENDS", "STRBEFORE", "STRAFTER")
_CALLS = {
    **{name: ((2,), f'{name}(?title, "fix")') for name in _TEXT_TESTS},
    **{name: ((1,), f"{name}(?title)") for name in ("STR", "STRLEN", "LCASE", "UCASE", "BOUND")},
    **{name: ((1,), f"{name}(?day)") for name in ("YEAR", "MONTH", "DAY")},
    **{name: ((1,), f"{name}(?n)") for name in (*AGGREGATES, "ABS", "ROUND", "CEIL", "FLOOR")},
    "GROUP_CONCAT": ((1,), 'GROUP_CONCAT(?name; SEPARATOR=", ")'),
    "REGEX": ((2, 3), 'REGEX(?title, "fix", "i")'),
    "REPLACE": ((3, 4), 'REPLACE(?title, "old", "new")'),
    "SUBSTR": ((2, 3), "SUBSTR(?title, 1, 10)"),
    "IF": ((3,), 'IF(?n > 1, "many", "one")'),
}
"""For the usual functions, how many arguments each may have, and an example."""


def mistakes(tokens: list[Token]) -> Iterator[Mistake]:
    words = [token[0] if is_variable(token[0]) else token[0].upper() for token in tokens]
    yield from _wrong_calls(tokens, words)
    for at, word in enumerate(words):
        if word == "SELECT":
            yield from _selected_twice(tokens, words, at)
        elif word == "{" and words[at + 1 : at + 2] != ["SELECT"]:
            yield from _among_the_patterns(tokens, words, at)


def renamed_variables(tokens: list[Token], stopped_at: int) -> Iterator[Mistake]:
    """Find an AS that names a variable which a pattern has too. This is only a guess, from where the parser stopped."""
    words = [token[0] if is_variable(token[0]) else token[0].upper() for token in tokens]
    for at, word in enumerate(words[:-1]):
        around = brackets_around(words, at) if word == "AS" else []
        if not around or tokens[at + 1].end() > stopped_at:
            continue
        opener = around[0].start
        if words[opener - 1] == "BIND" and len(around) > 1:
            rivals = [each for each in same_level(words, around[1].start + 1) if each < opener]
        else:
            braces = [each for each in same_level(words, opener) if words[each] == "{"]
            rivals = same_level(words, braces[0] + 1) if braces and words[braces[0] + 1] != "SELECT" else []
        if words[at + 1] in (words[each] for each in rivals):
            yield Mistake(*tokens[at + 1].span(), f"{words[at + 1]} is bound already, so AS needs a new name")


def _wrong_calls(tokens: list[Token], words: list[str]) -> Iterator[Mistake]:
    for at, word in enumerate(words):
        if word not in _CALLS:
            continue
        counts, example = _CALLS[word]
        if words[at + 1 : at + 2] != ["("]:
            yield Mistake(*tokens[at].span(), f"{word} is a function. Write it as in: {example}")
            continue
        arguments = [words[each] for each in same_level(words, at + 2)]
        if not arguments or arguments.count(",") + 1 not in counts:
            number = " or ".join(map(str, counts))
            takes = "1 argument" if counts == (1,) else f"{number} arguments with commas between them"
            yield Mistake(*tokens[at].span(), f"{word} takes {takes}, as in: {example}")


def _selected_twice(tokens: list[Token], words: list[str], select: int) -> Iterator[Mistake]:
    seen = set()
    for at in same_level(words, select):
        if words[at] == "{":
            return
        if is_variable(words[at]) and words[at] in seen:
            yield Mistake(*tokens[at].span(), f"{words[at]} is selected twice")
        seen.add(words[at])


def _among_the_patterns(tokens: list[Token], words: list[str], brace: int) -> Iterator[Mistake]:
    for at in same_level(words, brace + 1):
        word, token = words[at], tokens[at]
        if word in ("=", ">") or (word == "<" and not words[at + 1].startswith("HTTP")):
            yield Mistake(*token.span(), "a comparison belongs in a FILTER, as in: ?pr kg:number ?n FILTER(?n > 3)")
        elif word in ("NOT", "EXISTS") and words[at - 1] not in ("FILTER", "NOT"):
            yield Mistake(*token.span(), f"FILTER is missing before {word}")
        elif word == "(" and words[at - 1] in ("FILTER", "BIND"):
            inside = range(at, after_brackets(words, at))
            if words[at - 1] == "BIND" and "AS" not in (words[each] for each in inside):
                yield Mistake(*tokens[at - 1].span(), "BIND needs AS and a name, as in: BIND(YEAR(?day) AS ?year)")
            aggregates = [each for each in inside if words[each] in AGGREGATES]
            if aggregates and "SELECT" not in (words[each] for each in inside):
                reason = f"{words[aggregates[0]]} cannot stand in a {words[at - 1]}. Select it, or test it with HAVING"
                yield Mistake(*tokens[aggregates[0]].span(), f"{reason} after GROUP BY")
