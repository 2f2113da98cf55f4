"""How a question describes what it takes, so that each face can offer it in its own way."""

from dataclasses import dataclass
from datetime import date
from typing import Annotated


@dataclass(frozen=True)
class About:
    placeholder: str
    """What stands for the value in a line of usage. Empty for a switch."""
    help: str
    minimum: int | None = None


REPO = About("OWNER/NAME", "Only this repository.")
DAY = About("DAY", "By the day of merging or opening.")

Repo = Annotated[str | None, REPO]
Day = Annotated[str | date | None, DAY]
Framework = Annotated[str | None, About("NAME", "Whose meaning of the operator's name to take.")]
