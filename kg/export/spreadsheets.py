"""Write CSV in which users' text stays text."""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import TextIO

from extractors.model.safe_text import safe
from kg.query.cells import Cell

NUMERIC_CELL = re.compile(r"[+-]?[0-9.]+(?:[eE][+-]?[0-9]+)?")
_FORMULA = re.compile(r"\s*[=+@-]")


def write_csv(columns: Sequence[str], rows: Iterable[Iterable[Cell]], output: TextIO) -> None:
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows(map(inert, row) for row in rows)


def inert(cell: Cell) -> str:
    """A spreadsheet would run a title that starts with "=". After an apostrophe it stays text."""
    text = "" if cell is None else safe(str(cell))
    return f"'{text}" if _FORMULA.match(text) and not NUMERIC_CELL.fullmatch(text) else text
