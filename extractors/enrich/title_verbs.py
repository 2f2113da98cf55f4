"""The kinds of change that the verbs of a title announce."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from extractors.data_files import load_table, word_list
from extractors.enrich.tags import TITLE_TAG

_BETWEEN_CLAUSES = re.compile(r"[,;，；]|\. | (?:and|&|&&) ")
_WORD = re.compile(r"[a-z0-9_]+")
_CI_FLAG = re.compile(r"\btest ?= ?\w+")  # Paddle's "test=develop" only starts its CI.
_SCOPE = re.compile(r"^(?:[^\s:]+ ){0,3}[^\s:]+(?:: | - )")
_SUBJECTS = ("tested", "documented")
"""Kinds whose words name what is changed, and not how."""
_MAY_STAND_LAST = ("fixed", "added", "optimised", "refactored")
"""Kinds whose word may end a title, as in "relu fix"."""


class Clause(NamedTuple):
    """A part of a title, and the kind of change that its verb announces."""

    kind: str
    words: str


def plain_title(title: str) -> str:
    """A title in lower case, without its tags and its flags for CI."""
    return _CI_FLAG.sub("", TITLE_TAG.sub(" ", title).lower()).strip()


def opening_word(title: str) -> str:
    """The first word of a title after its tags and its scope: "enable" in "Arm backend: Enable relu"."""
    words = _WORD.findall(_SCOPE.sub("", plain_title(title)))
    return words[0] if words else ""


@lru_cache(maxsize=16)  # Several rules ask about the same title.
def clauses(title: str) -> list[Clause]:
    """Split a title into one clause for each change that it announces: "fix relu, remove gelu and tanh" has two."""
    text = plain_title(title)
    first_word = "".join(text.split()[:1])
    if _kinds(first_word)[:1] == ["reverted"]:
        return [Clause("reverted", text)]
    tagged = _kinds(" ".join(tag[1] or tag[2] for tag in TITLE_TAG.finditer(title)).lower())
    for kind in tagged:
        if kind in _SUBJECTS:
            return [Clause(kind, text)]
    found: list[Clause] = []
    for words in _BETWEEN_CLAUSES.split(text):
        if kind := _kind_of(words, is_first=not found):
            found.append(Clause(kind, words))
        elif found:
            previous = found.pop()
            found.append(Clause(previous.kind, f"{previous.words}, {words}"))
    if tagged and not found:
        return [Clause(tagged[0], text)]
    return found


def _kind_of(clause: str, is_first: bool) -> str:
    """The kind of change that a clause announces, or "" if it announces none of its own."""
    kinds = _kinds(clause)
    words = _WORD.findall(clause)
    if not kinds or word_list("english.toml", "negations") & set(words[:2]):
        return ""

    # In the middle of a clause, such a word is a noun: "fix move semantics", "thread pool support for x".
    is_chinese = not clause.isascii()
    verb_leads = is_chinese or any(word in _kind_by_word() for word in words[:3])
    if not verb_leads:
        verb_ends = is_first and words[-1] in _kind_by_word() and kinds[-1] in _MAY_STAND_LAST
        if not verb_ends:
            return ""

    opening = kinds[0]
    if opening == "tested" and "fixed" in kinds:
        return "fixed"
    if opening in _SUBJECTS:
        return opening if is_first else ""  # The "and tests" of "add relu and tests" is no clause of its own.
    subject = _subject_of(clause)
    if subject == "documented" or (subject == "tested" and opening == "added"):
        return subject
    return opening if verb_leads else kinds[-1]


def _subject_of(clause: str) -> str:
    """The kind "tested" or "documented" if the verb's object is tests or docs, and otherwise "".

    The object is tests in "add tests for relu", and not in "add relu for tests".
    """
    verb_and_object = _preposition().split(clause)[0]
    for kind in _kinds(verb_and_object)[1:]:
        if kind in _SUBJECTS:
            return kind
    return ""


def _kinds(text: str) -> list[str]:
    return [_kind_by_word()[word] for word in _any_word().findall(text)]


@cache
def _kind_by_word() -> dict[str, str]:
    table = load_table("changes.toml")["words"]
    return {word: kind for kind, words in table.items() for word in words.split()}


@cache
def _any_word() -> re.Pattern[str]:
    latin = "|".join(word for word in _kind_by_word() if word.isascii())
    chinese = "|".join(word for word in _kind_by_word() if not word.isascii())
    return re.compile(rf"(?<![a-z0-9_.])(?:{latin})(?![a-z0-9_])|{chinese}")


@cache
def _preposition() -> re.Pattern[str]:
    return re.compile(f" (?:{'|'.join(word_list('english.toml', 'prepositions'))}) ")
