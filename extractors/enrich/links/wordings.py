"""Match the token patterns of `data/links.toml`. spaCy is imported only for a sentence that has a pattern's words."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from extractors.data_files import load_table
from extractors.enrich.links.references import Words
from extractors.model.record import Relation

if TYPE_CHECKING:
    from spacy.matcher import Matcher
    from spacy.vocab import Vocab

_DENIAL_REACH = 5
"""How many tokens before a reference a denial still bears on it."""
_CLAUSE_ENDS = {",", ";", "(", ")", "-"}
_JOINERS = {",", "and", "&", "+", "/"}
_LONGEST_SENTENCE = 300
"""Tokens. A longer one is a log or a table."""
_MAX_VOCABULARY_WORDS = 100_000

_TokenPattern = dict[str, Any]


@dataclass(frozen=True)
class Wording:
    relation: Relation
    pattern: list[_TokenPattern]
    examples: list[str]
    is_of_a_change: bool = False
    in_a_fix: bool = False
    in_a_title: bool = False

    @cached_property
    def spelled_out(self) -> list[_TokenPattern]:
        """The pattern as spaCy takes it, with the words of each list in place of its name."""
        return [token | {"ORTH": _choices(token["ORTH"])} if "ORTH" in token else token for token in self.pattern]

    @cached_property
    def _needed(self) -> list[frozenset[str]]:
        required = (token["ORTH"] for token in self.spelled_out if "OP" not in token)
        return [frozenset(choices["IN"]) for choices in required if "IN" in choices]

    def may_match(self, tokens: set[str]) -> bool:
        return not any(words.isdisjoint(tokens) for words in self._needed)


class WordingMatch(NamedTuple):
    wording: Wording
    position: int
    """Of the reference."""
    is_denied: bool
    opens_sentence: bool


@cache
def wordings() -> list[Wording]:
    rows = load_table("links.toml")["wording"]
    return [Wording(**row | {"relation": Relation(row["relation"])}) for row in rows]


def find_wordings(words: Words) -> Iterator[WordingMatch]:
    """Each wording that fits, with each reference that it is about."""
    present = set(words.tokens)
    if len(words.tokens) > _LONGEST_SENTENCE or not any(wording.may_match(present) for wording in wordings()):
        return
    from spacy.tokens import Doc

    if len(_vocabulary()) > _MAX_VOCABULARY_WORDS:  # It keeps every word that it has seen.
        _vocabulary.cache_clear()
    vocabulary = _vocabulary()
    for key, start, end in sorted(_matcher(vocabulary)(Doc(vocabulary, words=words.tokens))):
        wording = wordings()[int(vocabulary.strings[key].removeprefix("wording "))]
        inside = [position for position in words.targets if start <= position < end]
        position = inside[0] if wording.pattern[0].get("ORTH") == "REF" else inside[-1]
        is_denied = _is_denied(words.tokens, position, end)
        yield WordingMatch(wording, position, is_denied, start <= 1)
        if wording.relation is not Relation.CLOSES:
            yield from (WordingMatch(wording, other, is_denied, start <= 1) for other in _listed_after(words, position))


def _listed_after(words: Words, position: int) -> Iterator[int]:
    """The further references of a list such as "#1, #2 and #3". One that a verb follows starts another clause."""
    for at in range(position + 1, len(words.tokens)):
        if words.tokens[at] in _JOINERS:
            continue
        if at not in words.targets or words.tokens[at + 1] not in {*_JOINERS, "END", ".", ")", ":"}:
            return
        yield at


def _is_denied(tokens: list[str], position: int, end: int) -> bool:
    clause = tokens[position:end]
    for token in reversed(tokens[max(0, position - _DENIAL_REACH) : position]):
        if token in _CLAUSE_ENDS:
            break
        clause.append(token)
    return tokens[-2] == "?" or not set(_words_of("denials")).isdisjoint(clause)


@cache
def _vocabulary() -> "Vocab":
    from spacy.vocab import Vocab

    return Vocab()


@lru_cache(maxsize=1)
def _matcher(vocabulary: "Vocab") -> "Matcher":
    from spacy.matcher import Matcher

    matcher = Matcher(vocabulary, validate=False)
    for number, wording in enumerate(wordings()):
        matcher.add(f"wording {number}", [wording.spelled_out])
    return matcher


def _choices(given: str | list[str] | dict[str, list[str]]) -> dict[str, list[str]]:
    if isinstance(given, dict):
        return given
    entries = [given] if isinstance(given, str) else given
    return {"IN": [word for entry in entries for word in (_words_of(entry[1:]) if entry[0] == "@" else [entry])]}


def _words_of(name: str) -> list[str]:
    words: str = load_table("links.toml")["words"][name]
    return words.split()
