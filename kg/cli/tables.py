"""Print rows as a table, CSV, TSV, JSON or Markdown."""

import json
import re
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from itertools import zip_longest
from typing import NamedTuple

from extractors.clean import safe
from kg.cli.terminal import styled
from kg.query.cells import Cell
from kg.query.spreadsheets import NUMBER, inert, write_csv

GAP = "  "
WIDEST_PADDING = 120
"""In a pipe, a longer cell only pushes the rest of its own row aside."""


_MARKUP = re.compile(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])")
_UNSAFE_IN_JSON = re.compile("[\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class Format(StrEnum):
    table = "table"
    csv = "csv"
    tsv = "tsv"
    json = "json"
    markdown = "markdown"


class _Column(NamedTuple):
    width: int
    is_numeric: bool

    def pad(self, text: str) -> str:
        room = " " * (self.width - _width(text))
        return room + text if self.is_numeric else text + room


def print_rows(columns: Sequence[str], rows: Iterable[Sequence[Cell]], form: str) -> None:
    if form == Format.json:
        print_json([dict(zip(columns, row, strict=True)) for row in rows])
    elif form == Format.csv:
        write_csv(columns, rows, sys.stdout)
    elif form == Format.tsv:
        for row in (columns, *rows):
            print("\t".join(_one_line(inert(cell)) for cell in row))
    elif form == Format.markdown:
        for row in (columns, ["---"] * len(columns), *rows):
            print("|", " | ".join(_MARKUP.sub(r"\\\g<0>", _shown(cell)) for cell in row), "|")
    else:
        _print_table(columns, [list(map(_shown, row)) for row in rows])


def print_json(value: object, indent: int | None = 1) -> None:
    print_json_text(json.dumps(value, ensure_ascii=False, indent=indent, default=str))


def print_json_text(text: str) -> None:
    print(_UNSAFE_IN_JSON.sub(lambda found: f"\\u{ord(found[0]):04x}", text))


def _text(cell: Cell) -> str:
    return "" if cell is None else str(cell)


def _shown(cell: Cell) -> str:
    if isinstance(cell, str) and cell.isprintable():  # The quick way.
        return cell
    return _one_line(safe(_text(cell)))


def _one_line(text: str) -> str:
    return text.replace("\n", " ").replace("\t", " ")


def _print_table(headings: Sequence[str], rows: list[list[str]]) -> None:
    texts = [set(column) for column in zip(headings, *rows, strict=True)]
    is_terminal = sys.stdout.isatty()
    if is_terminal:
        widths = [max(map(_width, column)) for column in texts]
        widths = _fitted(widths, texts, shutil.get_terminal_size().columns)
    else:
        widths = [max((w for w in map(_width, column) if w <= WIDEST_PADDING), default=0) for column in texts]
    lines = _lines if is_terminal else _unbroken_line
    numeric = [all(NUMBER.fullmatch(row[at]) for row in rows if row[at]) for at in range(len(headings))]
    columns = list(map(_Column, widths, numeric))
    for line in lines(headings, columns):
        print(styled(line, "bold"))
    sys.stdout.writelines(f"{line}\n" for row in rows for line in lines(row, columns))


def _fitted(widths: list[int], texts: list[set[str]], screen: int) -> list[int]:
    """Narrow the widest columns until the table fits. Words are only broken if it cannot fit otherwise."""
    room = screen - len(GAP) * (len(widths) - 1)
    if sum(widths) <= room:
        return widths
    longest_words = [max(_width(word) for text in column for word in text.split(" ")) for column in texts]
    widths = [min(width, screen) for width in widths]
    for floors in (longest_words, [1] * len(widths)):
        while sum(widths) > room and (loose := [at for at, floor in enumerate(floors) if widths[at] > floor]):
            widths[max(loose, key=widths.__getitem__)] -= 1
    return widths


def _lines(row: Sequence[str], columns: list[_Column]) -> Iterator[str]:
    cells = [_wrapped(text, column.width) for text, column in zip(row, columns, strict=True)]
    for parts in zip_longest(*cells, fillvalue=""):
        yield GAP.join(map(_Column.pad, columns, parts)).rstrip()


def _unbroken_line(row: Sequence[str], columns: list[_Column]) -> Iterator[str]:
    yield GAP.join(map(_Column.pad, columns, row)).rstrip()


def _wrapped(text: str, width: int) -> list[str]:
    if _width(text) <= width:
        return [text]
    from rich.console import Console
    from rich.text import Text

    return [line.plain.rstrip() for line in Text(text).wrap(Console(), width, overflow="fold")]


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)
