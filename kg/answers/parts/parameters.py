"""How a question describes its parameters, so that each interface can offer them in its own way."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial
from typing import Annotated

from extractors.enrich.change_kinds import CHANGE_KINDS
from extractors.enrich.targets import Axis, values_of
from extractors.operators.catalogue import Catalogue


@dataclass(frozen=True)
class About:
    """The description of one parameter, from which its help and its completion in a shell are made."""

    placeholder: str
    """What stands for the value in a line of usage. Empty for a switch."""
    help: str
    minimum: int | None = None
    choices: Callable[[], Iterable[str]] | None = None
    """Returns the values that a shell offers as completions."""


def operator_names() -> list[str]:
    """The names in the shipped catalogue, for a shell to offer."""
    return list({operator.name for operator in Catalogue().entries.values()})


Names = str | Sequence[str] | None
"""The type of a parameter that takes one name or several. Every interface then lets a user repeat it."""

ABOUT_REPO = About("OWNER/NAME", "Only this repository.")
ABOUT_DAY = About("WHEN", "A day of merging or opening, a year, or a release's version.")
ABOUT_LIMIT = About("N", "Only the first N rows.", minimum=1)

Limit = Annotated[int | None, ABOUT_LIMIT]
Repo = Annotated[Names, ABOUT_REPO]
OneRepo = Annotated[str | None, ABOUT_REPO]
Day = Annotated[str | int | date | None, ABOUT_DAY]
Framework = Annotated[Names, About("NAME", "Whose meaning of the operator's name to take.")]


ABOUT_BACKEND = About(
    "NAME",
    "Only changes for this back end, such as xnnpack, or this kind, such as npu.",
    choices=partial(values_of, Axis.BACKEND),
)
ABOUT_FRONTEND = About(
    "NAME",
    "Only changes for the importer of this framework, such as onnx or pytorch.",
    choices=partial(values_of, Axis.FRONTEND),
)
ABOUT_DTYPE = About(
    "NAME", "Only changes for this data type, such as fp16 or int8.", choices=partial(values_of, Axis.DTYPE)
)
ABOUT_PATH = About("PATH", "Only changes to this file or folder.")
ABOUT_KIND = About(
    "KIND", "Only changes of this kind, such as added, fixed or optimised.", choices=lambda: CHANGE_KINDS
)

Backend = Annotated[Names, ABOUT_BACKEND]
Frontend = Annotated[Names, ABOUT_FRONTEND]
Dtype = Annotated[Names, ABOUT_DTYPE]
InPath = Annotated[Names, ABOUT_PATH]
ChangeKind = Annotated[Names, ABOUT_KIND]
