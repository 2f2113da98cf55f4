"""Lay a table out in columns. On a narrow screen some columns move below their row, so that no name is broken.

Rich's Table cannot move a column: it cuts or folds the names and dates that do not fit. It is also too slow for a
query's result. For 13,600 rows it takes 7 s into a pipe and 9 s on a terminal, where this takes 0.04 s and 0.3 s. So
Rich only measures wide characters and wraps text here, and is not imported until a cell needs that.
"""

import sys
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from kg.cli.output.terminal import styled, window_width
from kg.export.spreadsheets import NUMERIC_CELL

COLUMN_GAP = "  "
INDENT_BELOW_ROW = "    "
MAX_PADDED_WIDTH = 120
"""In a pipe, a longer cell only pushes the rest of its own row aside."""
MIN_PROSE_WIDTH = 28
"""A column whose texts have spaces and are wider than this may be wrapped, down to this width."""


class _Column(NamedTuple):
    position: int
    heading: str
    width: int
    narrowest: int
    is_numeric: bool

    @property
    def is_prose(self) -> bool:
        return self.narrowest < self.width

    def pad(self, text: str) -> str:
        room = " " * (self.width - _width(text))
        return room + text if self.is_numeric else text + room


def print_columns(headings: Sequence[str], rows: list[list[str]]) -> None:
    """Print an aligned table: one line a row in a pipe, and fitted to the screen on a terminal."""
    screen = window_width()
    columns = [_measure_column(position, heading, rows, screen) for position, heading in enumerate(headings)]
    if not screen:
        sys.stdout.writelines(_line(columns, row) + "\n" for row in (headings, *rows))
        return
    beside = _fit_to_screen(columns, screen)
    below = [column for column in columns if all(column.position != other.position for other in beside)]
    print(styled(_line(beside, [column.heading for column in beside]), "bold"))
    for row in rows:
        cells = [_wrapped(row[column.position], column.width) for column in beside]
        for parts in zip_longest(*cells, fillvalue=""):
            print(_line(beside, parts))
        for line in _lines_below(row, below, screen - len(INDENT_BELOW_ROW)):
            print(INDENT_BELOW_ROW + line)


def _line(columns: list[_Column], texts: Sequence[str]) -> str:
    return COLUMN_GAP.join(map(_Column.pad, columns, texts)).rstrip()


def _measure_column(position: int, heading: str, rows: list[list[str]], screen: int | None) -> _Column:
    texts = {row[position] for row in rows} - {""}
    is_numeric = texts != {"unknown"} and all(NUMERIC_CELL.fullmatch(text) for text in texts - {"unknown"})
    widths = [_width(heading), *map(_width, texts)]
    if not screen:
        width = max((width for width in widths if width <= MAX_PADDED_WIDTH), default=0)
        return _Column(position, heading, width, width, is_numeric)
    longest_word = max((_width(word) for text in texts for word in text.split(" ")), default=0)
    width = max(widths)
    wrapped_width = max(MIN_PROSE_WIDTH, _width(heading), longest_word)
    return _Column(position, heading, width, min(width, wrapped_width), is_numeric)


def _fit_to_screen(columns: list[_Column], screen: int) -> list[_Column]:
    """Choose the columns that stay side by side, and their widths.

    The widest column of prose moves below the row first. When no prose is left, the last column does.
    """
    beside = list(columns)

    def room() -> int:
        return screen - len(COLUMN_GAP) * (len(beside) - 1)

    while len(beside) > 1 and sum(column.narrowest for column in beside) > room():
        prose = [column for column in beside[1:] if column.is_prose]
        beside.remove(max(prose, key=lambda column: column.width) if prose else beside[-1])
    beside = [column._replace(width=min(column.width, screen)) for column in beside]
    while sum(column.width for column in beside) > room():
        widest = max((column for column in beside if column.is_prose), key=lambda column: column.width)
        beside[beside.index(widest)] = widest._replace(width=widest.width - 1)
    return beside


def _lines_below(row: list[str], columns: list[_Column], width: int) -> Iterator[str]:
    """The lines below a row: each moved cell as "heading: text", and as many on a line as fit."""
    line = ""
    for column in columns:
        if not row[column.position]:
            continue
        cell = f"{column.heading}: {row[column.position]}"
        if line and _width(line + COLUMN_GAP + cell) <= width:
            line += COLUMN_GAP + cell
            continue
        if line:
            yield line
        *whole_lines, line = _wrapped(cell, width)
        yield from whole_lines
    if line:
        yield line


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
