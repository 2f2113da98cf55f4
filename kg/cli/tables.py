"""Print rows as a table, CSV, TSV or JSON."""

import csv
import json
import re
import shutil
import sys
from collections.abc import Iterable, Sequence
from enum import StrEnum

from kg.cli.terminal import safe, styled

Row = Sequence[str | int | float | None]

_FORMULA = re.compile(r"\s*[=+@-]")
_NUMBER = re.compile(r"[+-]?[0-9.]+(?:[eE][+-]?[0-9]+)?")
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class Format(StrEnum):
    table = "table"
    csv = "csv"
    tsv = "tsv"
    json = "json"


def print_rows(columns: Sequence[str], rows: Iterable[Row], form: str) -> None:
    if form == Format.json:
        print_json(json.dumps([dict(zip(columns, row, strict=True)) for row in rows], ensure_ascii=False, indent=1))
    elif form == Format.csv:
        csv.writer(sys.stdout, lineterminator="\n").writerows(
            [columns, *([_inert(cell) for cell in row] for row in rows)]
        )
    elif form == Format.tsv:
        for row in (columns, *rows):
            print("\t".join(_one_line(_inert(cell)) for cell in row))
    else:
        _print_table(columns, [list(map(_shown, row)) for row in rows])


def print_json(text: str) -> None:
    print(_UNSAFE_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", text))


def _text(cell: str | int | float | None) -> str:
    return "" if cell is None else str(cell)


def _shown(cell: str | int | float | None) -> str:
    return cell if isinstance(cell, str) and cell.isprintable() else _one_line(safe(_text(cell)))


def _one_line(text: str) -> str:
    return text.replace("\n", " ").replace("\t", " ")


def _inert(cell: str | int | float | None) -> str:
    """A spreadsheet would run a title that starts with "=". After an apostrophe it stays text."""
    text = safe(_text(cell))
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def _print_table(columns: Sequence[str], rows: list[list[str]]) -> None:
    widths = [max(map(_width, set(column))) for column in zip(columns, *rows, strict=True)]
    numeric = [all(_NUMBER.fullmatch(row[at]) for row in rows if row[at]) for at in range(len(columns))]
    if sys.stdout.isatty() and sum(widths) + 2 * len(widths) > shutil.get_terminal_size().columns:
        _print_wrapped(columns, rows, numeric)
        return

    template = "  ".join(f"{{:{'>' if right else '<'}{width}}}" for width, right in zip(widths, numeric, strict=True))

    def line(row: Sequence[str]) -> str:
        if (plain := template.format(*row)).isascii():
            return plain.rstrip()
        cells = zip(row, widths, numeric, strict=True)
        padded = (
            pad + cell if right else cell + pad
            for cell, width, right in cells
            for pad in [" " * (width - _width(cell))]
        )
        return "  ".join(padded).rstrip()

    print(styled(line(columns), "bold"))
    sys.stdout.writelines(line(row) + "\n" for row in rows)


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _print_wrapped(columns: Sequence[str], rows: list[list[str]], numeric: list[bool]) -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False)
    for column, right in zip(columns, numeric, strict=True):
        table.add_column(Text(column), justify="right" if right else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(Text, row))
    Console().print(table)
