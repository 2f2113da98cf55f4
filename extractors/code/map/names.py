"""Find an operator's name inside a key, an identifier or a file's name."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache, partial
from typing import NamedTuple

from extractors.data_files import word_list
from extractors.enrich.targets import target_words
from extractors.memory import digest_of, replace_members
from extractors.operators import catalogue
from extractors.operators.catalogue import Catalogue, key, parts, snake_case
from extractors.operators.equivalents import close_matches
from extractors.operators.lexicon import Strength, lexicon_of

Parts = tuple[str, ...]
"""The lower-case words of an identifier."""

code_words = partial(word_list, "code/words.toml")

_LONGEST_NAME = 7
_QUALIFIER = re.compile(r"::|[./]")
_OVERLOAD = re.compile(r"Tensor|Scalar|dim|.*_(?:out|Tensor|Scalar|int)$")
_NO_PART_OF_A_WORD = re.compile(r"[^a-z\d]+")
GRADIENT_WORDS = ("grad", "backward")


class Template(NamedTuple):
    """The words that stand around the names of one registry, as "convert" does in `convert_relu`."""

    before: Parts = ()
    after: Parts = ()

    def __str__(self) -> str:
        return "_".join([*self.before, "NAME", *self.after])

    @property
    def size(self) -> int:
        return len(self.before) + len(self.after)

    def core_of(self, words: Parts) -> Parts:
        """The words between this template's own. Empty if they do not fit."""
        stop = len(words) - len(self.after)
        if stop < 0 or words[stop:] != self.after:
            return ()
        return words[len(self.before) : stop] if words[: len(self.before)] == self.before else ()


class Reading(NamedTuple):
    """A known name inside an identifier, and the words around it."""

    name: str
    template: Template
    is_modified: bool
    """Whether a word such as "quantized" stands before it. That word is no part of the template."""


class KnownNames:
    """The names of the catalogue, and some that a project has of its own."""

    def __init__(self, listed: Catalogue, own: Iterable[str] = ()) -> None:
        own = sorted(own)
        aliases = {key(other): name for name in own for other in close_matches(name)}
        self.own = aliases | {key(name): name for name in own}
        """The project's name for each key. Where the catalogue has that key too, its name wins."""
        self._names = self.own | _names_by_key(listed)
        self._lexicon = lexicon_of(listed)
        self._listed = listed
        self._learned = {key(name) for _, names in listed.learned for name in names.split()}
        self.readings = lru_cache(maxsize=None)(self._readings)
        self.is_familiar = lru_cache(maxsize=None)(self._is_familiar)
        self.name_for = lru_cache(maxsize=None)(self._name_for)
        self.strength = lru_cache(maxsize=None)(self._strength)

    def with_own(self, own: Iterable[str]) -> "KnownNames":
        return KnownNames(self._listed, own)

    def known(self, words: Parts) -> str | None:
        return self._names.get("".join(words))

    def is_learned(self, name: str) -> bool:
        """Whether one of the user's own lists has it."""
        return key(name) in self._learned

    def bare_reading(self, words: Parts) -> Reading | None:
        """The known name that has only general words around it, as in `softmax_kernel_fp16`."""
        for reading in self.readings(words):
            if all(map(_is_general, reading.template.before + reading.template.after)) and not reading.is_modified:
                return reading
        return None

    def _is_familiar(self, words: Parts) -> bool:
        """Whether these words are a known name, with or without a modifier before it."""
        return any(not reading.template.size for reading in self.readings(words))

    def _name_for(self, words: Parts) -> str:
        """The catalogue's spelling, or else snake case. A gradient is a part of its operator, and so is a version."""
        is_versioned = words[-1].isdecimal() and self.known(words[:-1])
        is_a_gradient = words[-1] in GRADIENT_WORDS and words[:-1] != ("no",)
        if len(words) > 1 and (is_a_gradient or is_versioned) and not self.strength("".join(words)):
            words = words[:-1]
        return self.known(words) or snake_case(list(words))

    def _strength(self, name: str) -> Strength:
        """How surely a name is an operator's by itself. UNKNOWN if no list has it."""
        sense = self._lexicon.listed(name)
        return sense.strength if sense else Strength.UNKNOWN

    def _readings(self, words: Parts) -> tuple[Reading, ...]:
        """The known names among some words, except those that lie inside a longer one."""
        found = []
        reached = 0
        for first in range(len(words)):
            name, stop = self._longest_name_at(words, first)
            if name and stop > reached:
                start = first
                while start > 0 and words[start - 1] in code_words("modifiers"):
                    start -= 1
                found.append(Reading(name, Template(words[:start], words[stop:]), is_modified=start < first))
                reached = stop
        return tuple(found)

    def _longest_name_at(self, words: Parts, first: int) -> tuple[str, int]:
        """The name that begins with one of the words, or "", and the position after its last."""
        longest, joined = ("", 0), ""
        for stop, word in enumerate(words[first : first + _LONGEST_NAME], first + 1):
            joined += word
            if joined in self._names:
                longest = self._names[joined], stop
        return longest


def squashed(text: str) -> str:
    """The text with only its letters and digits, so that every spelling of a name can be found inside it."""
    return _NO_PART_OF_A_WORD.sub("", text.lower())


def update_words(kept: set[tuple[str, bytes]], meanings: Iterable[tuple[str, object]]) -> set[str]:
    """Keep the present meanings. Returns the words, `squashed`, that mean something else than they did."""
    present = {(squashed(word), digest_of(word, meaning)) for word, meaning in meanings}
    return {word for word, _ in replace_members(kept, present)}


def _is_general(word: str) -> bool:
    """Whether a word names a part of an operator, a target or a size, and so leaves the operator what it is."""
    is_a_target = word in target_words() or word in code_words("general_hardware")
    return is_a_target or word in code_words("parts_of_an_operator") or word[0].isdigit()


@lru_cache(maxsize=4)
def _names_by_key(listed: Catalogue) -> dict[str, str]:
    return {name: operator.name for name, operator in listed.entries.items()}


@lru_cache(maxsize=2**14)
def is_telling(name: str) -> bool:
    """Whether only deep learning has this name. Any program may have `exp`, though frameworks list it."""
    sense = lexicon_of(Catalogue()).listed(name)
    if not sense or sense.strength is not Strength.SURE or sense.name in catalogue.words("general"):
        return False
    words = sense.name.split("_")
    return len(words) == 1 or any(word in catalogue.words("technical") or is_telling(word) for word in words)


@lru_cache(maxsize=2**18)
def split_identifier(identifier: str) -> Parts:
    """The words of a name, without its namespace and overload."""
    words = parts(unqualified(identifier))
    if words and identifier[:5].isupper():  # In ONNXLSTMOp, no change of case shows where the first word ends.
        for acronym in _acronyms():
            rest = words[0].removeprefix(acronym)
            if rest != words[0] and Catalogue().get(rest) and not Catalogue().get(words[0]):
                return (acronym, rest, *words[1:])
    return tuple(words)


@cache
def _acronyms() -> list[str]:
    return sorted(catalogue.words("frameworks") | catalogue.words("backends") | code_words("general_hardware"))


def unqualified(name: str) -> str:
    """A name without its namespace and overload: `gelu` for `relax.nn.gelu`, and `add` for `aten::add.Tensor`."""
    if name.isidentifier():
        return name
    if "::" in name:
        return name.rpartition("::")[2].partition(".")[0]
    pieces = _QUALIFIER.split(name)
    if "aten" in pieces[:-1]:
        return pieces[pieces.index("aten") + 1]
    while len(pieces) > 1 and (pieces[-1] in catalogue.words("overloads") or _OVERLOAD.match(pieces[-1])):
        pieces.pop()
    return pieces[-1]
