"""Write CSV in which a spreadsheet takes no text for a formula."""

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
    writer.writerows(map(spreadsheet_text, row) for row in rows)


def spreadsheet_text(cell: Cell) -> str:
    """A cell as text, with an apostrophe in front if a spreadsheet would run it, as it would "=1+1"."""
    text = "" if cell is None else safe(str(cell))
    return f"'{text}" if _FORMULA.match(text) and not NUMERIC_CELL.fullmatch(text) else text
