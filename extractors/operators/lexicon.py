"""What one word may mean, before its context is known."""

import re
from enum import IntEnum
from functools import cached_property, lru_cache
from typing import NamedTuple

from extractors.operators.catalogue import Catalogue, key, parts, snake_case, words

_SIZE = re.compile(r"\d+x\d+.*")
_TASKS = {"fix", "test", "ut", "bug", "unittest", "node"}
_GLUED = re.compile(r"(?<=[a-z]{3})(?:function|op|ops|grad|kernel)$")


class Strength(IntEnum):
    """How little context a word needs to be an operator."""

    UNKNOWN = 0
    PLAIN = 1
    LIKELY = 2
    USUAL = 3
    SURE = 4


class Reading(NamedTuple):
    name: str
    strength: Strength
    rule: str
    guessed: bool = False
    """The name is not in the catalogue, or not as it was typed."""


class Lexicon:
    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue, self._entries = catalogue, catalogue.entries
        self._strengths = {key(word): Strength.PLAIN for word in words("plain")}
        self._strengths |= {key(word): Strength.LIKELY for word in words("likely")}
        self._strengths |= {key(word): Strength.USUAL for word in words("usual")}
        self._affixes = words("prefixes") | words("suffixes") | words("fillers")
        self.readings = lru_cache(maxsize=200_000)(self._readings)

    def listed(self, name: str, rule: str = "in the catalogue") -> Reading | None:
        operator = self._entries.get(key(name))
        return Reading(operator.name, self._strengths.get(key(name), Strength.SURE), rule) if operator else None

    def _readings(self, word: str) -> tuple[Reading, ...]:
        """Several, for an identifier such as `conv_relu_fuse_pass`."""
        if len(word) > 80 or not word.isascii() or not (split := parts(word)) or word.strip("_") in words("never"):
            return ()
        if reading := self.listed(word):
            coded = len(split) > 1 or ("_" in word and reading.strength > Strength.PLAIN)  # "shape_" is a member.
            return (reading._replace(strength=Strength.SURE),) if coded else (reading,)
        if word.islower() and (glued := _GLUED.search(split[-1])) and self.listed(split[-1][: glued.start()]):
            split[-1:] = [split[-1][: glued.start()], glued[0]]  # A lost space: "slicegrad".
        core, marked = self._core(split)
        while "aten" in split and len(core) > 1 and core[-1] in words("overloads") and not self.listed("".join(core)):
            split.remove(core.pop())
        if reading := self._trimmed(split):
            sure = marked and (reading.name not in words("small") or "aten" in split or "op" in split)
            return (reading._replace(strength=Strength.SURE) if sure else reading,)
        if not core or "_".join(core) in words("never"):
            return ()
        # A version or a number of bits may be glued on: "Resize13".
        if (
            core[-1][-1].isdigit()
            and (reading := self.listed("".join(core).rstrip("0123456789")))
            and word[0].isupper()
        ):
            return (reading._replace(strength=max(reading.strength, Strength.LIKELY), rule="inside an identifier"),)
        if reading := self._mistyped(key("".join(core))):
            return (reading,)
        return self._compound(core, split, marked)

    def _core(self, split: list[str]) -> tuple[list[str], bool]:
        """The parts without their affixes, and whether one of those marks an operator."""
        first, stop = 0, len(split)
        while first < stop and (split[first] in words("prefixes") or split[first] in words("fillers")):
            first += 1
        while stop > first and (split[stop - 1] in self._affixes or _SIZE.fullmatch(split[stop - 1])):
            stop -= 1
        marked = bool(
            words("prefixes") - {"test"} & set(split[:first]) or words("suffixes") - {"node"} & set(split[stop:])
        )
        return split[first:stop], marked

    def _trimmed(self, split: list[str]) -> Reading | None:
        """The longest listed name that has nothing but affixes around it."""
        droppable = [part in self._affixes or bool(_SIZE.fullmatch(part)) for part in split]
        for size in range(len(split), 0, -1):
            for first in reversed(range(len(split) - size + 1)):
                alone = all(droppable[:first]) and all(droppable[first + size :])
                reading = self.listed("".join(split[first : first + size]), "inside an identifier") if alone else None
                if reading and (size > 1 or not droppable[first] or split[-1] == "op"):
                    # "fix_slice_ut" is about slice, but "pad_shape" is only a variable.
                    needed = Strength.LIKELY if _TASKS & set(split) else Strength.SURE
                    return reading._replace(strength=Strength.SURE if reading.strength >= needed else Strength.PLAIN)
        return None

    def _compound(self, core: list[str], split: list[str], marked: bool) -> tuple[Reading, ...]:
        """A name that no list has. It may be built on some that are listed."""
        core = self._unglued(core)
        inside, rest = self._segments(core)
        sure = tuple(reading for reading in inside if reading.strength == Strength.SURE)
        if {"pass", "fuse", "fuser", "fusion"} & set(split[1:]) or core[0] == "fuse":
            return sure
        name, modified = snake_case(core), len(core) > 1 and inside and words("modifiers").issuperset(rest)
        if modified and (sure or (rest and marked)):
            strength = Strength.SURE
        elif modified and (rest or all(reading.strength >= Strength.LIKELY for reading in inside)):
            strength = Strength.PLAIN
        elif (
            (not inside and "test" in split)
            or core[0][0].isdigit()
            or name in words("no_names")
            or words("no_names").issuperset(part.rstrip("0123456789") for part in core)
        ):
            return ()
        elif split[0] == "aten" or (sure and split[-1] in ("op", "kernel", "grad")):
            strength = Strength.SURE
        else:
            telling = sure or (len(core) > 1 and words("technical") & set(core) and self._usual_parts.issuperset(core))
            strength = (
                Strength.PLAIN
                if telling and words("no_names").isdisjoint(set(rest) - words("modifiers"))
                else Strength.UNKNOWN
            )
        return (Reading(name, strength, "built on a known name" if inside else "called an operator", guessed=True),)

    def _unglued(self, core: list[str]) -> list[str]:
        """A modifier may be glued to a name: "globalpool"."""
        for size in range(4, len(core[0]) - 2) if len(core) == 1 else ():
            name = self.listed(core[0][size:])
            if core[0][:size] in words("modifiers") and name and name.strength >= Strength.LIKELY:
                return [core[0][:size], core[0][size:]]
        return core

    def _segments(self, core: list[str]) -> tuple[list[Reading], list[str]]:
        """The listed names among the parts, longest first, and the parts that are left."""
        inside, rest, at = [], [], 0
        while at < len(core):
            for stop in range(len(core), at, -1):
                if reading := self.listed("".join(core[at:stop]), "inside an identifier"):
                    inside.append(reading)
                    at = stop
                    break
            else:
                rest.append(core[at])
                at += 1
        return inside, rest

    def _mistyped(self, word: str) -> Reading | None:
        """One letter missing, added, changed or swapped, away from the ends, where English has its affixes."""
        if len(word) < 7 or self.listed(word.removesuffix("s")) or word[:2] + word[-1] not in self._ends:
            return None
        near = {name for form in (word, *_shortenings(word)) for name in self._shortened.get(form, ())}
        near = {name for name in near if name[:2] == word[:2] and name[-1] == word[-1] and _is_typo(word, name)}
        if len(near) == 1 and (reading := self.listed(near.pop(), "a typing mistake")):
            return reading._replace(guessed=True)
        return None

    @cached_property
    def _ends(self) -> frozenset[str]:
        return frozenset(name[:2] + name[-1] for name in self.catalogue.entries)

    @cached_property
    def _usual_parts(self) -> frozenset[str]:
        return frozenset(part for operator in self.catalogue.entries.values() for part in parts(operator.name))

    @cached_property
    def _shortened(self) -> dict[str, list[str]]:
        table: dict[str, list[str]] = {}
        for name in self.catalogue.entries:
            if len(name) >= 7 and name not in self._strengths:
                for form in (name, *_shortenings(name)):
                    table.setdefault(form, []).append(name)
        return table


def _shortenings(word: str) -> list[str]:
    return [word[:at] + word[at + 1 :] for at in range(len(word)) if not word[at].isdigit()]


def _is_typo(word: str, name: str) -> bool:
    if len(word) != len(name):
        return True
    # In a short word, one changed letter too often gives another word.
    differences = sum(ours != theirs for ours, theirs in zip(word, name, strict=True))
    return (differences == 2 and sorted(word) == sorted(name)) or (differences == 1 and len(word) >= 10)
