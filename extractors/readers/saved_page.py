"""A pull request's page, as HTML, Markdown or plain text. Each format only cuts it into pieces."""

from collections.abc import Iterator

from extractors.model import Note, Record
from extractors.page import Cutting, read_pages
from extractors.page.text import plain_pieces
from extractors.readers import html, markdown
from extractors.readers.front_matter import split_front_matter
from extractors.readers.source import Source


def fits(source: Source) -> bool:
    return bool(source.start)


def read(source: Source) -> Iterator[Record | Note]:
    for cutting in cut(source.text()):
        yield from read_pages(source.name, cutting)


def cut(text: str) -> Iterator[Cutting]:
    if html.fits(text):
        yield from html.cut(text)
    else:
        hints, body = split_front_matter(text)
        yield Cutting(list(markdown.pieces(body) if markdown.fits(body) else plain_pieces(body)), hints)
