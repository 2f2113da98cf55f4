"""Judge from their spelling whether two names, or a name and a login, may be one person's."""

import re
import unicodedata
from difflib import SequenceMatcher
from enum import IntEnum
from functools import lru_cache

from extractors.model.people import is_placeholder_name

_SHORTEST_TELLING_WORD = 3
_BOT = re.compile(r"(?i)bot(?:$|[\W_\d])|(?:^|[\W_])(?:ci|automation|machine|jenkins|service)(?:$|[\W_])")


class Likeness(IntEnum):
    DIFFERENT = 0
    """Two full names with nothing in common."""
    RELATED = 1
    """Two full names that share only a part, as "Jack Khan" and "Jack Zhou" do."""
    UNKNOWN = 2
    """A handle says nothing about a name that it does not resemble."""
    ALIKE = 3


@lru_cache(maxsize=2**16)
def likeness(one: str, other: str) -> Likeness:
    first, second = sorted((_words(one), _words(other)), key=len)
    if not first:
        return Likeness.UNKNOWN
    if _are_close("".join(first), "".join(second)):
        return Likeness.ALIKE
    if is_full_name(one) and is_full_name(other):
        shared = [any(_is_same_word(word, each) for each in second) for word in first]
        if all(shared):
            return Likeness.ALIKE
        has_a_part = _has_word_of(first, second) or _has_word_of(second, first) or set(first) & set(second)
        return Likeness.RELATED if has_a_part else Likeness.DIFFERENT
    return Likeness.ALIKE if _has_word_of(first, second) or _has_word_of(second, first) else Likeness.UNKNOWN


@lru_cache(maxsize=2**14)
def is_full_name(name: str) -> bool:
    """Whether it is a given name and a family name in Latin letters, and not a handle such as "ada-acme"."""
    words = [word for word in _words(name) if len(word) > 1]
    return len(words) > 1 and " " in name and not is_placeholder_name(name)


def looks_like_a_bot(name: str) -> bool:
    """Too loose to leave anybody out for, but enough not to take a person for this account."""
    return bool(_BOT.search(name))


@lru_cache(maxsize=2**14)
def _words(name: str) -> tuple[str, ...]:
    """Its words in plain Latin letters, without accents."""
    plain = unicodedata.normalize("NFKD", name.casefold()).encode("ascii", "ignore").decode()
    return tuple(re.findall(r"[a-z]+", plain))


def _are_close(one: str, other: str) -> bool:
    return sorted(one) == sorted(other) or SequenceMatcher(None, one, other).ratio() >= 0.85


def _is_same_word(one: str, other: str) -> bool:
    """Also an initial, a short form or another spelling."""
    return one.startswith(other) or other.startswith(one) or SequenceMatcher(None, one, other).ratio() >= 0.75


def _has_word_of(words: tuple[str, ...], other: tuple[str, ...]) -> bool:
    return any(len(word) >= _SHORTEST_TELLING_WORD and word in "".join(words) for word in other)
