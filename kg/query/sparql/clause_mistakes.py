"""Find a clause that stands in the wrong place, has commas, or lacks its brackets."""

from collections.abc import Iterator

from kg.query.sparql.tokens import Mistake, Token, after_brackets, is_variable, same_level

_FORMS = ("SELECT", "ASK", "CONSTRUCT", "DESCRIBE")
_RANKS = {"GROUP": 0, "HAVING": 1, "ORDER": 2, "LIMIT": 3, "OFFSET": 3}
"""The clauses after the patterns. They come in this order, but LIMIT and OFFSET may change places."""
_AMONG_PATTERNS = ("FILTER", "OPTIONAL", "BIND", "MINUS", "UNION")
_BRACKET_AFTER = {
    "WHERE": ("{", "WHERE { ?pr kg:title ?title }"),
    "OPTIONAL": ("{", "OPTIONAL { ?pr kg:title ?title }"),
    "MINUS": ("{", "MINUS { ?who a kg:Bot }"),
    "UNION": ("{", "{ ?pr kg:author ?who } UNION { ?pr kg:reviewedBy ?who }"),
    "EXISTS": ("{", "FILTER NOT EXISTS { ?pr kg:approvedBy [] }"),
    "BIND": ("(", "BIND(YEAR(?day) AS ?year)"),
    "IN": ("(", '?state IN ("open", "closed")'),
}


def mistakes(tokens: list[Token]) -> Iterator[Mistake]:
    words = [token[0].upper() for token in tokens]
    yield from _missing_brackets(tokens, words)
    yield from _commas_in_values(tokens, words)
    for at, word in enumerate(words):
        if word in _FORMS:
            level = same_level(words, at)
            yield from _in_the_head(tokens, words, level)
            yield from _after_the_patterns(tokens, words, level)
        elif word == "{" and words[at + 1 : at + 2] != ["SELECT"]:
            yield from _among_the_patterns(tokens, words, same_level(words, at + 1))


def _missing_brackets(tokens: list[Token], words: list[str]) -> Iterator[Mistake]:
    for token, word, after in zip(tokens, words, [*words[1:], ""], strict=True):
        if word in _BRACKET_AFTER and after != _BRACKET_AFTER[word][0]:
            bracket, example = _BRACKET_AFTER[word]
            yield Mistake(*token.span(), f'"{bracket}" is missing after {word}, as in: {example}')
        elif word in ("FILTER", "HAVING") and (is_variable(after) or after == "!"):
            yield Mistake(*token.span(), f"the condition of {word} needs brackets, as in: {word}(?n > 1)")
        elif word in ("ASC", "DESC") and after != "(":
            yield Mistake(*token.span(), f"{word} stands before its variable, with brackets: ORDER BY {word}(?n)")
        elif word in ("LIMIT", "OFFSET") and not (after.isdecimal() or after.startswith("$")):
            yield Mistake(*token.span(), f"{word} takes a whole number, as in: {word} 10")


def _commas_in_values(tokens: list[Token], words: list[str]) -> Iterator[Mistake]:
    for start, word in enumerate(words):
        if word == "VALUES" and "{" in words[start:]:
            for at in range(start, after_brackets(words, words.index("{", start))):
                if words[at] == ",":
                    yield _comma(tokens[at], "VALUES")


def _comma(token: Token, clause: str) -> Mistake:
    return Mistake(*token.span(), f"{clause} takes spaces between its parts, and no commas. Leave this one out")


def _in_the_head(tokens: list[Token], words: list[str], level: list[int]) -> Iterator[Mistake]:
    """Check what stands between SELECT and its patterns. `level` has the positions of the query's own tokens."""
    form = words[level[0]]
    head = []
    for at in level[1:]:
        if words[at] in ("{", "WHERE", "FROM"):
            break
        head.append(at)
    if form == "SELECT" and not [at for at in head if words[at] not in ("DISTINCT", "REDUCED")]:
        yield Mistake(*tokens[level[0]].span(), "SELECT needs some variables, or * for all")
    for at in head:
        is_call = words[at - 1].isalpha() and words[at - 1] not in ("SELECT", "DISTINCT", "REDUCED")
        if words[at] == ",":
            yield _comma(tokens[at], form)
        elif words[at] == "(" and is_call:
            call = _text_of(tokens, at - 1, after_brackets(words, at))
            yield Mistake(*tokens[at - 1].span(), f"{words[at - 1]} needs brackets and a name, as in ({call} AS ?n)")
        elif words[at] == "(" and "AS" not in [words[inner] for inner in same_level(words, at + 1)]:
            stop = after_brackets(words, at)
            reason = f"a selected expression needs a name, as in ({_text_of(tokens, at + 1, stop - 1)} AS ?n)"
            yield Mistake(tokens[at].start(), tokens[stop - 1].end(), reason)
        elif words[at] == "AS":
            yield Mistake(*tokens[at].span(), "AS needs brackets around both its sides, as in (?title AS ?name)")
        elif words[at] in _RANKS:
            yield Mistake(*tokens[at].span(), f'{_clause(words[at])} belongs after the closing "}}"')
        elif words[at] == "*" and any(word == "GROUP" for word in (words[each] for each in level)):
            yield Mistake(*tokens[at].span(), "with GROUP BY, name the variables in place of *")


def _after_the_patterns(tokens: list[Token], words: list[str], level: list[int]) -> Iterator[Mistake]:
    clauses: list[str] = []
    for at in level:
        word, token = words[at], tokens[at]
        if word in clauses:
            yield Mistake(*token.span(), f"{_clause(word)} may stand only once")
        elif word in _RANKS:
            for earlier in clauses:
                if _RANKS[earlier] > _RANKS[word]:
                    misplaced = next(tokens[each] for each in level if words[each] == earlier)
                    yield Mistake(*misplaced.span(), f"{_clause(earlier)} has to come after {_clause(word)}")
            clauses.append(word)
        elif word == "," and clauses and clauses[-1] == "LIMIT":
            yield Mistake(*token.span(), "LIMIT takes one number. To skip rows, write LIMIT 10 OFFSET 20")
        elif word == "," and clauses:
            yield _comma(token, _clause(clauses[-1]))
        elif word in _AMONG_PATTERNS:
            yield Mistake(*token.span(), f'{word} belongs inside the braces, before the closing "}}"')
        elif word in (";", ".") and at == level[-1]:
            yield Mistake(*token.span(), f'a query does not end with "{word}". Leave it out')


def _among_the_patterns(tokens: list[Token], words: list[str], level: list[int]) -> Iterator[Mistake]:
    for at in level:
        if words[at] == "SELECT":
            yield Mistake(*tokens[at].span(), "a subquery needs braces of its own: { SELECT … }")
        elif words[at] in _RANKS:
            yield Mistake(*tokens[at].span(), f'{_clause(words[at])} belongs after the closing "}}"')


def _clause(word: str) -> str:
    return f"{word} BY" if word in ("GROUP", "ORDER") else word


def _text_of(tokens: list[Token], start: int, stop: int) -> str:
    return tokens[start].string[tokens[start].start() : tokens[stop - 1].end()]
