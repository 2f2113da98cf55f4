"""Different names for one computation, and names that mean different things in different frameworks."""

import re
from collections import defaultdict
from functools import cache
from typing import NamedTuple

from extractors.data_files import data_path, load_list
from extractors.operators.catalogue import Catalogue, key

ANY_FRAMEWORK = "*"
"""Stands for every framework in `equivalents.tsv`."""
NAMES_FOLLOW_FRAMEWORK = {"paddle-lite": "paddle", "cinn": "paddle"}
"""Frameworks that name their operators as another does."""
_VERSION = re.compile(r"_v\d+$")


class Meaning(NamedTuple):
    """One computation and its names: a row of `data/operators/equivalents.tsv`."""

    computation: str
    names: dict[str, tuple[str, ...]]
    """Each name, and the frameworks in which it means this."""


@cache
def _by_name() -> dict[str, list[Meaning]]:
    catalogue, meanings = Catalogue(), defaultdict(list)
    for line in load_list(data_path("operators/equivalents.tsv")):
        computation, *cells = line.split("\t")
        names: dict[str, tuple[str, ...]] = defaultdict(tuple)
        for cell in cells:
            framework, _, spellings = cell.partition(":")
            for spelling in spellings.split(","):
                operator = catalogue.get(spelling)
                names[operator.name if operator else spelling] += (framework,)
        for name in names:
            meanings[name].append(Meaning(computation, dict(names)))
    return dict(meanings)


def meanings(name: str) -> list[Meaning]:
    """The computations that an operator's name can stand for."""
    return _by_name().get(name, [])


def is_ambiguous(name: str) -> bool:
    """Whether a name stands for several computations, as `gather` does."""
    return len(meanings(name)) > 1


def close_matches(name: str) -> list[str]:
    """The other names that mean the same as this one, wherever either is used.

    A later version, such as `softmax_v11`, means the same as the plain name, unless the list says otherwise.
    """
    found = meanings(name)
    if not found and _VERSION.search(name):
        plain = _VERSION.sub("", name)
        return sorted([plain, *close_matches(plain)])
    if len(found) != 1:
        return []
    return sorted(other for other in found[0].names if other != name and not is_ambiguous(other))


def are_related(one: str, other: str) -> bool:
    """Whether two names are equal, one contains the other, or both stand for the same computation."""
    return key(one) in key(other) or key(other) in key(one) or other in close_matches(one)


def settled_frameworks(name: str, meaning: Meaning) -> list[str]:
    """The frameworks in which a name has this meaning and no other. In Paddle, "sum" has meant two things."""
    others = {framework for other in meanings(name) if other != meaning for framework in other.names[name]}
    return sorted(set(meaning.names[name]) - others - {ANY_FRAMEWORK})
