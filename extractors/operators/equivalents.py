"""Different names for one computation, and names that mean different things in different frameworks."""

from collections import defaultdict
from functools import cache
from typing import NamedTuple

from extractors.data_files import data_path, load_list
from extractors.operators.catalogue import Catalogue, key

ANY = "*"
FAMILIES = {"paddle-lite": "paddle", "cinn": "paddle"}
"""Frameworks that name their operators as another does."""


class Meaning(NamedTuple):
    computation: str
    names: dict[str, tuple[str, ...]]
    """Each name, and the frameworks in which it means this."""


@cache
def _by_name() -> dict[str, list[Meaning]]:
    catalogue, meanings = Catalogue(), defaultdict(list)
    for line in load_list(data_path("operators/equivalents.tsv")):
        computation, *cells = line.split("\t")
        names: dict[str, tuple[str, ...]] = defaultdict(tuple)
        for framework, _, listed in (cell.partition(":") for cell in cells):
            for name in listed.split(","):
                names[operator.name if (operator := catalogue.get(name)) else name] += (framework,)
        for name in names:
            meanings[name].append(Meaning(computation, dict(names)))
    return dict(meanings)


def meanings(name: str) -> list[Meaning]:
    return _by_name().get(name, [])


def is_ambiguous(name: str) -> bool:
    return len(meanings(name)) > 1


def close_matches(name: str) -> list[str]:
    """The names that mean the same wherever they are used."""
    found = meanings(name)
    return (
        sorted(other for other in found[0].names if other != name and not is_ambiguous(other))
        if len(found) == 1
        else []
    )


def are_akin(one: str, other: str) -> bool:
    """One is the other, a variant of it, or the same computation."""
    return key(one) in key(other) or key(other) in key(one) or other in close_matches(one)


def settled_frameworks(name: str, meaning: Meaning) -> list[str]:
    """Where a name means only this. In Paddle, "sum" has meant two things."""
    others = {framework for other in meanings(name) if other != meaning for framework in other.names[name]}
    return sorted(set(meaning.names[name]) - others - {ANY})
