"""A page as one string with collapsed white space, and the way back to the lines of its file."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Literal, NamedTuple

from extractors.model.record import Evidence
from extractors.model.safe_text import printable, quote

# Exactly one of these follows each piece. All are white space to a pattern.
LINE = "\n"
CELL = "\t"
"""A break inside a line, where there was a space: a tab in a paste, or the edge of a link."""
GLUE = "\v"
"""The same, where there was none."""

Role = Literal["", "name", "label", "struck", "quoted"]

_LABEL_LINK = re.compile(r"/labels/.|[=+ 0]label(?::|%3A)")
_ACCOUNT_LINK = re.compile(r"/(?:apps/|orgs/[\w-]+/teams/)?[\w-]+(?:\[bot\])?")
_INVISIBLE = re.compile("[\u200b\u2060\ufeff]")


class Piece(NamedTuple):
    """A run of text that the page sets apart: a line, a link or an element."""

    text: str
    line: int
    last_line: int
    end: str = LINE
    role: Role = ""
    """What markup says it is. "quoted" is somebody's words, and never an event."""
    link: str = ""
    is_portrait: bool = False
    """It is the large avatar that stands beside a comment, or beside the reader's own reply box."""


def link_role(target: str, host: str) -> Role:
    """What a link's target says about its text, on a page of this host."""
    if _LABEL_LINK.search(target):
        return "label"
    if _ACCOUNT_LINK.fullmatch(target.removeprefix(f"https://{host}")):
        return "name"
    return ""


def tidy(text: str) -> str:
    words = " ".join(text.split())
    return words if words.isprintable() else " ".join(printable(_INVISIBLE.sub("", words)).split())


def split_lines(text: str) -> list[str]:
    """Lines as an editor counts them. `str.splitlines` also breaks at form feeds and the like."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def plain_pieces(text: str) -> Iterator[Piece]:
    for number, line in enumerate(split_lines(text), 1):
        if CELL in line:
            cells = [cell for cell in map(tidy, line.split(CELL)) if cell]
            yield from (Piece(cell, number, number, CELL) for cell in cells[:-1])
            yield from (Piece(cell, number, number) for cell in cells[-1:])
        elif line and (words := tidy(line)):
            yield Piece(words, number, number)


class Page:
    """Pieces are counted by index, and characters by offset."""

    def __init__(self, pieces: Iterable[Piece]) -> None:
        self.pieces = list(pieces)
        self.text = "".join([piece.text + piece.end for piece in self.pieces])
        self.starts = list(accumulate([len(piece.text) + 1 for piece in self.pieces], initial=0))

    def __len__(self) -> int:
        return len(self.pieces)

    def index(self, offset: int) -> int:
        return bisect_right(self.starts, offset) - 1

    def words(self, start: int, end: int) -> str:
        """The text between two offsets, as it was displayed."""
        return self.text[start:end].replace(GLUE, "").replace(CELL, " ").strip()

    def passage(self, first: int, stop: int) -> str:
        return self.words(self.starts[first], self.starts[stop])

    def evidence(self, start: int, end: int, rule: str) -> Evidence:
        first = self.pieces[self.index(start)].line
        last = self.pieces[self.index(max(start, end - 1))].last_line
        return Evidence(place(first, last), quote(self.text[start:end].replace(GLUE, " ")), rule)

    def evidence_of(self, first: int, stop: int, rule: str) -> Evidence:
        return self.evidence(self.starts[first], self.starts[stop], rule)


def place(first: int, last: int) -> str:
    return f"line {first}" if first >= last else f"lines {first}-{last}"
