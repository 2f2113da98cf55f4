"""A page that Chrome or a phone has saved as one file. Its first part is the HTML, whose lines the evidence counts."""

import email
import re
from collections.abc import Iterator

from extractors.errors import SourceError
from extractors.model.addresses import match_pull
from extractors.model.record import Note, Record
from extractors.readers.page.formats import html
from extractors.readers.page.identity import Clue
from extractors.readers.page.reader import read_pages
from extractors.readers.source_file import MAX_PAGE_CHARACTERS, PAGE_TOO_LARGE, SourceFile

_HEADERS = re.compile(rb"(?:[\w-]+:.*\n(?:[ \t].*\n)*+)++")
_MULTIPART_HEADER = re.compile(rb"(?im)^Content-Type:\s*multipart/related")
_RECIPIENT_HEADER = re.compile(rb"(?im)^To:")


def fits(source: SourceFile) -> bool:
    """Whether the file is a multipart message with no recipient.

    An e-mail with pictures has the same form, but has one. The test is on bytes, since a phone leaves the pictures
    binary.
    """
    headers = _HEADERS.match(source.head)
    return bool(headers and _MULTIPART_HEADER.search(headers[0]) and not _RECIPIENT_HEADER.search(headers[0]))


def read(source: SourceFile) -> Iterator[Record | Note]:
    with source.unpacked() as stream:
        content = stream.read(MAX_PAGE_CHARACTERS + 1)
    if len(content) > MAX_PAGE_CHARACTERS:
        raise SourceError(PAGE_TOO_LARGE)
    parts = email.message_from_bytes(content).walk()
    page = next((part for part in parts if part.get_content_type() == "text/html"), None)
    body = page.get_payload(decode=True) if page else None
    if not page or not isinstance(body, bytes):
        raise SourceError("an MHTML file with no page in it. Save the page again.")
    try:
        text = body.decode(page.get_content_charset(source.named_encoding or "utf-8"))
    except (ValueError, LookupError) as error:
        raise SourceError(source.wrong_encoding) from error
    if "</html>" not in text.lower():
        raise SourceError("the MHTML file is cut off. Save the page again.")
    link = match_pull(str(page.get("Content-Location", "")).strip())
    hints = [Clue.of_link(link, "Content-Location")] if link else []
    for document in html.cut(text.replace("\r\n", "\n")):
        yield from read_pages(source.name, document._replace(hints=[*hints, *document.hints]))
