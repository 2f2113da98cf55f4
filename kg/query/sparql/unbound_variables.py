"""Find the variables that a query reads and never binds. SPARQL allows them, and gives an empty column or no rows."""

import difflib
from collections.abc import Iterator
from typing import NamedTuple

from kg.query.sparql.tokens import Token, after_brackets, brackets_around, is_variable, same_level, tokens_of
from kg.words import did_you_mean

_FORMS = ("SELECT", "ASK", "CONSTRUCT", "DESCRIBE")


class UnboundVariable(NamedTuple):
    token: Token
    reason: str


def unbound_variables(query: str) -> Iterator[UnboundVariable]:
    """Each use of a `?name` that nothing binds there. The query must parse."""
    return _Scopes(tokens_of(query)).unbound()


class _Scopes:
    """Says which names are bound where. A name has no "?", and a position is that of a token."""

    def __init__(self, tokens: list[Token]) -> None:
        self._tokens = tokens
        self._words = [token[0] if is_variable(token[0]) else token[0].upper() for token in tokens]

    def unbound(self) -> Iterator[UnboundVariable]:
        words = self._words
        queries = [at for at, word in enumerate(words) if word in _FORMS]
        anywhere = set().union(*map(self._bound_in_query, queries))
        for at, word in enumerate(words):
            if word == "{" and words[at - 1] in ("EXISTS", "MINUS"):
                anywhere |= self._bound_in_group(at)
        for at, word in enumerate(words):
            if word.startswith("?") and is_variable(word) and word[1:] not in anywhere:
                advice = did_you_mean([f"?{name}" for name in _similar(word[1:], anywhere)])
                if advice or not self._is_a_branch_of_if(at):
                    yield UnboundVariable(self._tokens[at], f"Nothing binds {word}, so it has no value.{advice}")
        for query in queries:
            if self._sees_outer_variables(query):
                continue
            hidden = anywhere - self._bound_in_query(query)
            for at in self._read_by_query(query):
                if words[at].startswith("?") and words[at][1:] in hidden:
                    where = "A subquery passes on only what it selects, and EXISTS and MINUS pass on nothing."
                    yield UnboundVariable(self._tokens[at], f"Nothing binds {words[at]} here. {where}")

    def _is_a_branch_of_if(self, at: int) -> bool:
        """IF(?n > 1, ?n, ?nothing) is the usual way to give no value, since SPARQL has no word for it."""
        words = self._words
        is_whole_argument = words[at - 1] == "," and words[at + 1] in (",", ")")
        return is_whole_argument and words[brackets_around(words, at)[0].start - 1] == "IF"

    def _patterns_of(self, query: int) -> int | None:
        """The position of the brace that opens a query's patterns. DESCRIBE may have none."""
        words = self._words
        braces = (at for at in same_level(words, query) if words[at] == "{" and words[at - 1] != "CONSTRUCT")
        return next(braces, None)

    def _read_by_query(self, query: int) -> list[int]:
        """The positions before and after a query's patterns, but none inside an EXISTS."""
        words, patterns = self._words, self._patterns_of(query)
        positions: list[int] = []
        for at in same_level(words, query):
            span = range(at, after_brackets(words, at) if words[at] in ("(", "{") else at + 1)
            if at != patterns and "EXISTS" not in words[span.start : span.stop]:
                positions += span
        return positions

    def _bound_in_query(self, query: int) -> set[str]:
        """What its patterns bind, and what AS and VALUES bind before and after them."""
        words, patterns = self._words, self._patterns_of(query)
        names = set() if patterns is None else self._bound_in_group(patterns)
        for at in same_level(words, query):
            if words[at] == "(":
                names |= self._named_with_as(at)
            elif words[at] == "VALUES":
                names |= self._names_in(at, words.index("{", at))
        return names

    def _bound_in_group(self, brace: int) -> set[str]:
        """The names that a pair of braces passes on to what is around it."""
        words = self._words
        if words[brace + 1] == "SELECT":
            return self._selected_by(brace + 1)
        names: set[str] = set()
        keyword = ""  # One whose brackets are still to come.
        for at in same_level(words, brace + 1):
            word = words[at]
            if word in ("FILTER", "BIND", "MINUS"):
                keyword = word
            elif word in ("(", "{") and keyword:
                if keyword == "BIND":
                    names |= self._named_with_as(at)
                keyword = ""
            elif word == "{":
                names |= self._bound_in_group(at)
            elif word in ("(", "["):
                names |= self._names_in(at, after_brackets(words, at))
            elif is_variable(word):
                names.add(word[1:])
        return names

    def _selected_by(self, query: int) -> set[str]:
        words = self._words
        names: set[str] = set()
        for at in same_level(words, query):
            if words[at] == "{":
                break
            if words[at] == "*":
                return self._bound_in_query(query)
            if words[at] == "(":
                names |= self._named_with_as(at)
            elif is_variable(words[at]):
                names.add(words[at][1:])
        return names

    def _sees_outer_variables(self, query: int) -> bool:
        return any(self._words[span.start - 1] in ("LATERAL", "EXISTS") for span in brackets_around(self._words, query))

    def _named_with_as(self, bracket: int) -> set[str]:
        return {self._words[at + 1][1:] for at in same_level(self._words, bracket + 1) if self._words[at] == "AS"}

    def _names_in(self, start: int, stop: int) -> set[str]:
        return {word[1:] for word in self._words[start:stop] if is_variable(word)}


def _similar(name: str, bound: set[str]) -> list[str]:
    in_another_case = [other for other in sorted(bound) if other.lower() == name.lower()]
    return in_another_case or difflib.get_close_matches(name, sorted(bound), n=1)
