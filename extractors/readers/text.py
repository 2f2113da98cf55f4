"""Pages as plain text, from a crawler or a browser's clipboard."""

from collections.abc import Iterator

from extractors.model import Note, Record
from extractors.page import read_pages
from extractors.page.text import plain_pieces
from extractors.readers.source import Source


def fits(source: Source) -> bool:
    return bool(source.start)


def read(source: Source) -> Iterator[Record | Note]:
    yield from read_pages(source.name, plain_pieces(source.text()))
