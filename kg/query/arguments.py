"""Check the arguments of any interface, so that none is dropped in silence: not a repeated one, nor an unknown one."""

from collections.abc import Collection, Iterable
from typing import Any

from kg.errors import UsageError


def is_several(given: object) -> bool:
    """Whether an argument is a list, a tuple or another collection of values, and not one value such as a text."""
    return isinstance(given, Collection) and not isinstance(given, str | bytes)


def all_values(given: Any) -> list[Any]:
    """The different values of an argument that is one value or several, in their order. None and "" are no values."""
    values = given if is_several(given) else [given]
    return [value for value in dict.fromkeys(values) if value not in (None, "")]


def only_value(name: str, given: Any) -> Any:
    """The value of an argument that takes only one. Two different values are a `UsageError`."""
    if not is_several(given):
        return given
    values = list(dict.fromkeys(given))
    if len(values) != 1:
        listed = " and ".join(f'"{value}"' for value in values) or "an empty list"
        raise UsageError(f"{name} takes one value, but was given {listed}.")
    return values[0]


def refuse_unknown(asked: str, given: Iterable[str], known: Collection[str]) -> None:
    """Raise `UsageError` if a name is given that is not known. `asked` is the question, the page or the tool."""
    if unknown := [name for name in given if name not in known]:
        raise UsageError(f'{asked} has no parameter "{min(unknown)}". It takes: {", ".join(known) or "none"}.')
