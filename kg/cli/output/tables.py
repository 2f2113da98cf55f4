"""Print rows as a table, CSV, TSV, JSON or Markdown."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from enum import StrEnum

from extractors.model.safe_text import DECEPTIVE, safe
from kg.cli.output.columns import print_columns
from kg.export.spreadsheets import tsv_text, write_csv
from kg.query.cells import Cell

_MARKUP = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")
_UNSAFE_IN_JSON = re.compile(f"[\x7f-\x9f]|{DECEPTIVE.pattern}")


class Format(StrEnum):
    table = "table"
    csv = "csv"
    tsv = "tsv"
    json = "json"
    markdown = "markdown"


def print_rows(columns: Sequence[str], rows: Iterable[Sequence[Cell]], form: str) -> None:
    if form == Format.json:
        print_json([dict(zip(columns, row, strict=True)) for row in rows])
    elif form == Format.csv:
        write_csv(columns, rows, sys.stdout)
    elif form == Format.tsv:
        for row in (columns, *rows):
            print("\t".join(map(tsv_text, row)))
    elif form == Format.markdown:
        for row in (columns, ["---"] * len(columns), *rows):
            print("|", " | ".join(map(markdown_text, row)), "|")
    else:
        print_columns(columns, [list(map(printable_cell, row)) for row in rows])


def print_json(value: object, indent: int | None = 1) -> None:
    print_json_text(json.dumps(value, ensure_ascii=False, indent=indent, default=str))


def print_json_text(text: str) -> None:
    """Print JSON, with escapes for the control and direction characters that a terminal would obey."""
    print(_UNSAFE_IN_JSON.sub(lambda found: json.dumps(found[0]).strip('"'), text))


def markdown_text(cell: Cell) -> str:
    """A cell as one line in which nothing is markup."""
    return _MARKUP.sub(r"\\\g<0>", printable_cell(cell))


def _text(cell: Cell) -> str:
    return "" if cell is None else str(cell)


def printable_cell(cell: Cell) -> str:
    """A cell as one line of text that is safe to print."""
    if isinstance(cell, str) and cell.isprintable():  # Most cells are, and this test is much quicker.
        return cell
    return safe(_text(cell)).replace("\n", " ").replace("\t", " ")
