"""A page as one string with collapsed white space, and the way back to the lines of its file."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Literal, NamedTuple

from extractors.model.record import Evidence
from extractors.model.safe_text import printable, quote

# Exactly one of these follows each piece. All are white space to a pattern.
LINE_BREAK = "\n"
SPACED_BREAK = "\t"
"""A break inside a line, where there was a space: a tab in a paste, or the edge of a link."""
GLUED_BREAK = "\v"
"""A break inside a line, where there was no space: a link that touches the next word."""

PieceRole = Literal["", "name", "label", "struck", "quoted"]

_LABEL_LINK = re.compile(r"/labels/.|[=+ 0]label(?::|%3A)")
_ACCOUNT_LINK = re.compile(r"/(?:apps/|orgs/[\w-]+/teams/)?[\w-]+(?:\[bot\])?")
_INVISIBLE = re.compile("[\u200b\u2060\ufeff]")


class Piece(NamedTuple):
    """A run of text that the page sets apart: a line, a link or an element."""

    text: str
    line: int
    last_line: int
    end: str = LINE_BREAK
    """The kind of break that follows the text."""
    role: PieceRole = ""
    """What the markup says the text is. "quoted" is somebody's words, and never an event."""
    link: str = ""
    is_large_avatar: bool = False
    """Whether this is the large avatar that stands beside a comment, or beside the reader's own reply box."""


def link_role(target: str, host: str) -> PieceRole:
    """What a link's target says about its text, on a page of this host."""
    if _LABEL_LINK.search(target):
        return "label"
    if _ACCOUNT_LINK.fullmatch(target.removeprefix(f"https://{host}")):
        return "name"
    return ""


def clean_text(text: str) -> str:
    """The text with each run of white space as one space, and without invisible or unprintable characters."""
    words = " ".join(text.split())
    if words.isprintable():
        return words
    visible = printable(_INVISIBLE.sub("", words))
    return " ".join(visible.split())


def split_lines(text: str) -> list[str]:
    """Lines as an editor counts them. `str.splitlines` also breaks at form feeds and the like."""
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def plain_pieces(text: str) -> Iterator[Piece]:
    """Cut plain text into pieces: one for each line, or for each cell of a line with tabs."""
    for number, line in enumerate(split_lines(text), 1):
        if SPACED_BREAK in line:
            cells = [cell for cell in map(clean_text, line.split(SPACED_BREAK)) if cell]
            yield from (Piece(cell, number, number, SPACED_BREAK) for cell in cells[:-1])
            yield from (Piece(cell, number, number) for cell in cells[-1:])
        elif line and (words := clean_text(line)):
            yield Piece(words, number, number)


class Page:
    """The pieces of a page, and their text joined into one string for patterns to search.

    In the code that reads pages, `first` and `stop` are indexes of pieces, while `start` and `end` are offsets in the
    text. `starts` gives the offset of each piece, and then the length of the text.
    """

    def __init__(self, pieces: Iterable[Piece]) -> None:
        self.pieces = list(pieces)
        self.text = "".join([piece.text + piece.end for piece in self.pieces])
        self.starts = list(accumulate([len(piece.text) + 1 for piece in self.pieces], initial=0))

    def __len__(self) -> int:
        return len(self.pieces)

    def index(self, offset: int) -> int:
        """The index of the piece that holds an offset."""
        return bisect_right(self.starts, offset) - 1

    def words(self, start: int, end: int) -> str:
        """The text between two offsets, as it was displayed."""
        return self.text[start:end].replace(GLUED_BREAK, "").replace(SPACED_BREAK, " ").strip()

    def passage(self, first: int, stop: int) -> str:
        """The text of a range of pieces, as it was displayed."""
        return self.words(self.starts[first], self.starts[stop])

    def evidence(self, start: int, end: int, rule: str) -> Evidence:
        """Evidence that quotes the text between two offsets."""
        first = self.pieces[self.index(start)].line
        last = self.pieces[self.index(max(start, end - 1))].last_line
        return Evidence(place(first, last), quote(self.text[start:end].replace(GLUED_BREAK, " ")), rule)

    def evidence_of(self, first: int, stop: int, rule: str) -> Evidence:
        """Evidence that quotes a range of pieces."""
        return self.evidence(self.starts[first], self.starts[stop], rule)


def place(first: int, last: int) -> str:
    """Lines as evidence names them: "line 3" or "lines 3-5"."""
    return f"line {first}" if first >= last else f"lines {first}-{last}"
