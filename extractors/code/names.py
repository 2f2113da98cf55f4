"""Find an operator's name inside an identifier or a file's name."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from extractors.code.places import words
from extractors.enrich.targets import target_words
from extractors.operators import catalogue
from extractors.operators.catalogue import Catalogue, key, parts, snake_case
from extractors.operators.lexicon import Lexicon, Strength

Parts = tuple[str, ...]

_SIZE = re.compile(r"\d+x\d+.*|\d+|[spd]\d|(?:to|pack)\d+")
_ACRONYM = re.compile(r"(?:ONNX|CUDA|QNN|TFL)(?=[A-Z])")  # In ONNXLSTMOp, no case shows where it ends.
_QUALIFIER = re.compile(r"\.|::")


class Template(NamedTuple):
    """What stands around a name, as "convert" does in `convert_relu`."""

    before: Parts
    after: Parts

    def core_of(self, split: Parts) -> Parts:
        """Empty if the identifier does not fit."""
        stop = len(split) - len(self.after)
        if split[: len(self.before)] == self.before and split[stop:] == self.after:
            return split[len(self.before) : stop]
        return ()


class Reading(NamedTuple):
    name: str
    strength: Strength
    template: Template
    is_bare: bool
    """Nothing but affixes and variants stands around the name."""


class Names:
    """The catalogue's names, and some that a project has of its own."""

    def __init__(self, own: Iterable[str] = ()) -> None:
        self._known = dict(_listed())
        for name in own:
            self._known.setdefault(key(name), (name, Strength.SURE if "_" in name else Strength.USUAL))
        self.read = lru_cache(maxsize=None)(self._read)

    def name_of(self, core: Parts) -> str | None:
        known = self._known.get("".join(core))
        return known[0] if known else None

    def _read(self, identifier: str) -> Reading | None:
        """The longest name with only affixes around it, or else the longest that is no English word."""
        split = split_identifier(identifier)
        is_affix = _affixes_in(split)
        inside = None
        for size in range(min(len(split), 7), 0, -1):
            for first in range(len(split) - size + 1):
                stop = first + size
                known = self._known.get("".join(split[first:stop]))
                if not known or (size == 1 and is_affix[first] and len(split) > 1):
                    continue
                is_bare = all(is_affix[:first]) and all(is_affix[stop:])
                reading = Reading(*known, Template(split[:first], split[stop:]), is_bare)
                if is_bare:
                    return reading
                if not inside or (inside.strength < Strength.USUAL <= reading.strength):
                    inside = reading
        return self._turned(split, is_affix) or inside

    def _turned(self, split: Parts, is_affix: list[bool]) -> Reading | None:
        """A file may be `conv_3x3_depthwise`, so that it sorts with the other convolutions."""
        core = [word for word, affix in zip(split, is_affix, strict=True) if not affix]
        if len(core) < 2 or core[-1] not in words("turned"):
            return None
        known = self._known.get("".join([core[-1], *core[:-1]]))
        return Reading(*known, Template(split, split), is_bare=True) if known else None


@cache
def _listed() -> dict[str, tuple[str, Strength]]:
    lexicon = Lexicon(Catalogue())
    senses = {name: lexicon.listed(name) for name in lexicon.catalogue.entries}
    return {name: (sense.name, sense.strength) for name, sense in senses.items() if sense}


def listed_name(spelling: str) -> str:
    """As the catalogue spells it, or else in snake case."""
    known = _listed().get(key(spelling))
    if known:
        return known[0]
    return spelling.strip("_") if spelling.islower() else snake_case(parts(spelling))


@lru_cache(maxsize=2**14)
def is_telling(name: str) -> bool:
    """Only deep learning has this name. Any program may have `create_array`, though a framework lists it."""
    known = _listed().get(key(name))
    if not known or known[1] is not Strength.SURE or name in catalogue.words("general"):
        return False
    split = name.split("_")
    return len(split) == 1 or any(word in catalogue.words("technical") or is_telling(word) for word in split)


@lru_cache(maxsize=2**17)
def split_identifier(identifier: str) -> Parts:
    name = unqualified(identifier)
    acronym = _ACRONYM.match(name)
    return tuple(parts(f"{acronym[0]}_{name[acronym.end() :]}" if acronym else name))


def unqualified(name: str) -> str:
    """`relax.nn.gelu` and `aten::add.Tensor` without namespace and overload. Empty for a scalar, such as `tir.exp`."""
    if name.isidentifier():
        return name
    pieces = _QUALIFIER.split(name)
    if catalogue.words("scalar_namespaces").intersection(pieces[:-1]):
        return ""
    while len(pieces) > 1 and (pieces[-1].lower() in _overloads() or _is_overload(pieces[-1])):
        pieces.pop()
    return pieces[-1]


def _is_overload(piece: str) -> bool:
    return piece.startswith(("Tensor", "Scalar", "dim_"))


@cache
def _overloads() -> frozenset[str]:
    return catalogue.words("overloads") | target_words() | words("variants")


@lru_cache(maxsize=2**16)
def is_affix_word(word: str) -> bool:
    return (
        word in words("affixes") or word in words("variants") or word in target_words() or bool(_SIZE.fullmatch(word))
    )


def _affixes_in(split: Parts) -> list[bool]:
    """Two words may be one affix, as those of `infer_shape` are."""
    is_affix = list(map(is_affix_word, split))
    for second in range(1, len(split)):
        if split[second - 1] + split[second] in words("affixes"):
            is_affix[second - 1] = is_affix[second] = True
    return is_affix


def trimmed(split: Parts) -> Parts:
    """Without the affixes at its ends."""
    kept = [at for at, word in enumerate(split) if not is_affix_word(word)]
    return split[kept[0] : kept[-1] + 1] if kept else ()
