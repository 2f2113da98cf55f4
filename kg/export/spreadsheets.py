"""Write CSV and TSV in which a spreadsheet takes no text for a formula."""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import TextIO

from extractors.model.safe_text import safe
from kg.query.cells import Cell

NUMERIC_CELL = re.compile(r"[+-]?[0-9.]+(?:[eE][+-]?[0-9]+)?")
_FORMULA = re.compile(r"\s*[=+@＝＋＠－-]")


def write_csv(columns: Sequence[str], rows: Iterable[Iterable[Cell]], output: TextIO, line_end: str = "\n") -> None:
    writer = csv.writer(output, lineterminator=line_end)
    writer.writerow(map(spreadsheet_text, columns))  # A heading may be the name of a project's folder.
    writer.writerows(map(spreadsheet_text, row) for row in rows)


def spreadsheet_text(cell: Cell) -> str:
    """A cell as text, with an apostrophe in front if a spreadsheet would run it, as it would "=1+1"."""
    text = "" if cell is None else safe(str(cell))
    return f"'{text}" if _FORMULA.match(text) and not NUMERIC_CELL.fullmatch(text) else text


def tsv_text(cell: Cell) -> str:
    """A cell of TSV. Nothing quotes it, so a spreadsheet takes its own quotes off, and would run what is inside."""
    text = spreadsheet_text(cell).replace("\n", " ").replace("\t", " ")
    return f"'{text}" if text.startswith('"') and _FORMULA.match(text.replace('"', "")) else text
