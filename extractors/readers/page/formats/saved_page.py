"""A pull request's page, as HTML, Markdown or plain text. Each format only cuts it into pieces."""

import re
from collections.abc import Iterator

from extractors.model.record import Note, Record
from extractors.readers.page.formats import html, markdown
from extractors.readers.page.formats.front_matter import split_front_matter
from extractors.readers.page.reader import PageContent, read_pages
from extractors.readers.page.text import plain_pieces
from extractors.readers.source_file import SourceFile

_HTML_START_TAG = re.compile(r"(?i)<html\b")
_HTML_END_TAG = re.compile(r"(?i)</(?:html|body)>")


def fits(source: SourceFile) -> bool:
    """True for any text, so this reader comes last. Raises NotTextError for a file that is not text."""
    return bool(source.start)


def read(source: SourceFile) -> Iterator[Record | Note]:
    text = source.text()
    for content in cut(text):
        yield from read_pages(source.name, content)
    if html.fits(text) and _HTML_START_TAG.search(text, 0, 4000) and not _HTML_END_TAG.search(text):
        yield Note("cut", "The page is cut off: its HTML never ends.")


def cut(text: str) -> Iterator[PageContent]:
    """Cut the text into pieces, as HTML, as Markdown or as plain text."""
    if html.fits(text):
        yield from html.cut(text)
        return
    hints, body = split_front_matter(text)
    pieces = markdown.pieces(body) if markdown.fits(body) else plain_pieces(body)
    yield PageContent(list(pieces), hints)
