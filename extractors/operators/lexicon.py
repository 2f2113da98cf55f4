"""Look up which operators one word may name, before its context is known."""

import re
from enum import IntEnum, StrEnum
from functools import cached_property, lru_cache
from typing import NamedTuple

from extractors.operators.catalogue import Catalogue, key, parts, snake_case, words

_SIZE = re.compile(r"\d+x\d+.*")
_GLUED = re.compile(r"(?<=[a-z]{3})(?:function|op|ops|grad|kernel|layer)$")


class Strength(IntEnum):
    """How little context a word needs to be an operator."""

    UNKNOWN = 0
    PLAIN = 1
    LIKELY = 2
    USUAL = 3
    SURE = 4


class Rule(StrEnum):
    """How a name was found. Each value is the wording that the evidence shows."""

    LISTED = "in the catalogue"
    OWN = "in the project's code"
    INSIDE = "inside an identifier"
    PHRASE = "several words"
    SHORTHAND = "a shorthand"
    MISTYPED = "a typing mistake"
    COMPOUND = "built on a known name"
    LEARNED = "its neighbours are like those of operators in other titles"
    CALLED = "called an operator"

    @property
    def is_inference(self) -> bool:
        """Whether a name that was found in this way is marked as inferred."""
        return self in (Rule.MISTYPED, Rule.COMPOUND, Rule.LEARNED, Rule.CALLED)


class Sense(NamedTuple):
    """One thing that a word may mean."""

    name: str
    strength: Strength
    rule: Rule
    guessed: bool = False
    """The name is not in the catalogue, or not as it was typed."""


class Lexicon:
    """The senses of single words, from a catalogue and `words.toml`. `senses(word)` is the cached look-up."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue, self._entries = catalogue, catalogue.entries
        self._strengths = {key(word): Strength.PLAIN for word in words("plain")}
        self._strengths |= {key(word): Strength.LIKELY for word in words("likely")}
        self._strengths |= {key(word): Strength.USUAL for word in words("usual")}
        self._affixes = words("prefixes") | words("suffixes") | words("fillers")
        self._marks_before, self._marks_after = words("prefixes") - {"test"}, words("suffixes") - {"node"}
        self.senses = lru_cache(maxsize=200_000)(self._senses)

    def listed(self, name: str, rule: Rule = Rule.LISTED) -> Sense | None:
        """The sense of a name that the catalogue has in some spelling, or None."""
        name = key(name)
        operator = self._entries.get(name)
        return Sense(operator.name, self._strengths.get(name, Strength.SURE), rule) if operator else None

    def _senses(self, word: str) -> tuple[Sense, ...]:
        """The operators that a word may name. An identifier such as `conv_relu_fuse_pass` names several."""
        if len(word) > 80 or not word.isascii() or not (split := parts(word)) or word.strip("_") in words("never"):
            return ()
        if sense := self.listed(word):
            looks_like_code = len(split) > 1 or (
                "_" in word and sense.strength > Strength.PLAIN
            )  # "shape_" is a member.
            return (sense._replace(strength=Strength.SURE),) if looks_like_code else (sense,)
        if (glued := _GLUED.search(split[-1])) and self.listed(split[-1][: glued.start()]):
            split[-1:] = [split[-1][: glued.start()], glued[0]]  # A lost space: "slicegrad".
        core, marked = self._core(split)
        while "aten" in split and len(core) > 1 and core[-1] in words("overloads") and not self.listed("".join(core)):
            split.remove(core.pop())
        if sense := self._without_affixes(split):
            sure = marked and (sense.name not in words("small") or "aten" in split or "op" in split)
            return (sense._replace(strength=Strength.SURE) if sure else sense,)
        if not core or "_".join(core) in words("never"):
            return ()
        # A version or a number of bits may be glued on: "Resize13".
        if core[-1][-1].isdigit() and (sense := self.listed("".join(core).rstrip("0123456789"))) and word[0].isupper():
            return (sense._replace(strength=max(sense.strength, Strength.LIKELY), rule=Rule.INSIDE),)
        if sense := self._mistyped(key("".join(core))):
            return (sense,)
        return self._compound(core, split, marked)

    def _core(self, split: list[str]) -> tuple[list[str], bool]:
        """The parts without their affixes, and whether one of those marks an operator."""
        first, stop = 0, len(split)
        while first < stop and (split[first] in words("prefixes") or split[first] in words("fillers")):
            first += 1
        while stop > first and (split[stop - 1] in self._affixes or _SIZE.fullmatch(split[stop - 1])):
            stop -= 1
        marked = not (self._marks_before.isdisjoint(split[:first]) and self._marks_after.isdisjoint(split[stop:]))
        return split[first:stop], marked

    def _without_affixes(self, split: list[str]) -> Sense | None:
        """The longest listed name that has nothing but affixes around it."""
        droppable = [part in self._affixes or bool(_SIZE.fullmatch(part)) for part in split]
        for size in range(len(split), max(1, droppable.count(False)) - 1, -1):
            for first in reversed(range(len(split) - size + 1)):
                alone = all(droppable[:first]) and all(droppable[first + size :])
                sense = self.listed("".join(split[first : first + size]), Rule.INSIDE) if alone else None
                if sense and (size > 1 or not droppable[first] or split[-1] == "op"):
                    # "fix_slice_ut" is about slice, but "pad_shape" is only a variable.
                    needed = Strength.LIKELY if words("tasks") & set(split) else Strength.SURE
                    return sense._replace(strength=Strength.SURE if sense.strength >= needed else Strength.PLAIN)
        return None

    def _compound(self, core: list[str], split: list[str], marked: bool) -> tuple[Sense, ...]:
        """The senses of an unlisted name: a guessed new operator, or the listed ones that a pass is named after."""
        core = self._unglued(core)
        inside, rest = self._segments(core)
        sure = tuple(sense for sense in inside if sense.strength == Strength.SURE)
        if words("passes") & set(split[1:]) or core[0] == "fuse":
            return sure
        strength = _strength_as_modified_name(core, inside, rest, marked)
        if strength is None:
            is_test = "test" in split and not inside
            if is_test or _is_no_name(core):
                return ()
            strength = self._strength_as_new_name(core, split, rest, has_sure_part=bool(sure))
        rule = Rule.COMPOUND if inside else Rule.CALLED
        return (Sense(snake_case(core), strength, rule, guessed=True),)

    def _strength_as_new_name(
        self, core: list[str], split: list[str], rest: list[str], has_sure_part: bool
    ) -> Strength:
        """The strength of an unlisted name, judged by its affixes and by how technical its parts are."""
        if split[0] == "aten":
            return Strength.SURE
        if has_sure_part and split[-1] in ("op", "kernel", "grad"):
            return Strength.SURE
        if words("no_names") & (set(rest) - words("modifiers")):
            return Strength.UNKNOWN
        is_technical = len(core) > 1 and words("technical") & set(core) and self._known_parts.issuperset(core)
        return Strength.PLAIN if has_sure_part or is_technical else Strength.UNKNOWN

    def _unglued(self, core: list[str]) -> list[str]:
        """The parts with a glued modifier split off: "globalpool" gives "global" and "pool"."""
        if len(core) > 1:
            return core
        modifiers = words("modifiers")
        for size in range(4, len(core[0]) - 2):
            modifier, rest = core[0][:size], core[0][size:]
            if modifier in modifiers and (name := self.listed(rest)) and name.strength >= Strength.LIKELY:
                return [modifier, rest]
        return core

    def _segments(self, core: list[str]) -> tuple[list[Sense], list[str]]:
        """The listed names among the parts, longest first, and the parts that are left."""
        inside, rest, at = [], [], 0
        while at < len(core):
            for stop in range(len(core), at, -1):
                if sense := self.listed("".join(core[at:stop]), Rule.INSIDE):
                    inside.append(sense)
                    at = stop
                    break
            else:
                rest.append(core[at])
                at += 1
        return inside, rest

    def _mistyped(self, word: str) -> Sense | None:
        """The one listed name that a word is a typing mistake for: one letter missing, added, changed or swapped.

        The mistake must be away from the ends of the word, where English has its affixes.
        """
        if len(word) < 7 or word[:2] + word[-1] not in self._outer_letters or self.listed(word.removesuffix("s")):
            return None
        near = {name for form in (word, *_shortenings(word)) for name in self._names_by_shortening.get(form, ())}
        near = {name for name in near if name[:2] == word[:2] and name[-1] == word[-1] and _is_typo(word, name)}
        if len(near) == 1 and (sense := self.listed(near.pop(), Rule.MISTYPED)):
            return sense._replace(guessed=True)
        return None

    @cached_property
    def _outer_letters(self) -> frozenset[str]:
        """The first two letters and the last letter of each name, which a typing mistake must leave alone."""
        return frozenset(name[:2] + name[-1] for name in self.catalogue.entries)

    @cached_property
    def _known_parts(self) -> frozenset[str]:
        return frozenset(part for operator in self.catalogue.entries.values() for part in parts(operator.name))

    @cached_property
    def _names_by_shortening(self) -> dict[str, list[str]]:
        """The long names that are no English words, by themselves and by each form with one letter left out."""
        table: dict[str, list[str]] = {}
        for name in self.catalogue.entries:
            if len(name) >= 7 and name not in self._strengths:
                for form in (name, *_shortenings(name)):
                    table.setdefault(form, []).append(name)
        return table


@lru_cache(maxsize=2)
def lexicon_of(catalogue: Catalogue) -> Lexicon:
    """The lexicon of a catalogue, which is shared so that each word is looked up once."""
    return Lexicon(catalogue)


def _strength_as_modified_name(core: list[str], inside: list[Sense], rest: list[str], marked: bool) -> Strength | None:
    """The strength of listed names with nothing but modifiers around them, such as `sparse_softmax`."""
    if len(core) == 1 or not inside or not words("modifiers").issuperset(rest):
        return None
    if any(sense.strength == Strength.SURE for sense in inside):
        return Strength.SURE
    if rest:
        return Strength.SURE if marked else Strength.PLAIN
    if all(sense.strength >= Strength.LIKELY for sense in inside):
        return Strength.PLAIN
    return None


def _is_no_name(core: list[str]) -> bool:
    if core[0][0].isdigit() or snake_case(core) in words("no_names"):
        return True
    return all(part.rstrip("0123456789") in words("no_names") for part in core)


def _shortenings(word: str) -> list[str]:
    """Each form of a word with one letter left out."""
    return [word[:at] + word[at + 1 :] for at in range(len(word)) if not word[at].isdigit()]


def _is_typo(word: str, name: str) -> bool:
    if len(word) != len(name):
        return True
    # In a short word, one changed letter too often gives another word.
    differences = sum(ours != theirs for ours, theirs in zip(word, name, strict=True))
    return (differences == 2 and sorted(word) == sorted(name)) or (differences == 1 and len(word) >= 10)
