"""A pull request's page, as HTML, Markdown or plain text. Each format only cuts it into pieces."""

from collections.abc import Iterator

from extractors.model import Note, Record
from extractors.page import PageContent, read_pages
from extractors.page.text import plain_pieces
from extractors.readers import html, markdown
from extractors.readers.front_matter import split_front_matter
from extractors.readers.source import SourceFile


def fits(source: SourceFile) -> bool:
    return bool(source.start)


def read(source: SourceFile) -> Iterator[Record | Note]:
    for content in cut(source.text()):
        yield from read_pages(source.name, content)


def cut(text: str) -> Iterator[PageContent]:
    if html.fits(text):
        yield from html.cut(text)
        return
    hints, body = split_front_matter(text)
    pieces = markdown.pieces(body) if markdown.fits(body) else plain_pieces(body)
    yield PageContent(list(pieces), hints)
