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
DAY = About("WHEN", "A day of merging or opening, a year, or a release's version.")

Limit = Annotated[int | None, About("N", "How many rows to list.", minimum=1)]
Repo = Annotated[str | None, REPO]
Day = Annotated[str | int | date | None, DAY]
Framework = Annotated[str | None, About("NAME", "Whose meaning of the operator's name to take.")]


BACKEND = About("NAME", "Only changes for this back end, such as arm, cuda or npu.")
FRONTEND = About("NAME", "Only changes for the importer of this framework, such as onnx or pytorch.")
DTYPE = About("NAME", "Only changes for this data type, such as fp16 or int8.")
PATH = About("PATH", "Only changes to this file or folder.")
KIND = About("KIND", "Only changes of this kind, such as added, fixed or optimised.")

Backend = Annotated[str | None, BACKEND]
Frontend = Annotated[str | None, FRONTEND]
Dtype = Annotated[str | None, DTYPE]
InPath = Annotated[str | None, PATH]
ChangeKind = Annotated[str | None, KIND]
