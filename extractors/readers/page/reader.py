"""Read the page of a pull request, whatever its layout, from the pieces that a reader has cut it into."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from msgspec.structs import replace

from extractors.model.addresses import EXAMPLE_PULL_URL
from extractors.model.record import Fact, Note, Record
from extractors.readers.page.boilerplate import has_any
from extractors.readers.page.header import Header, read_header
from extractors.readers.page.identity import Clue
from extractors.readers.page.regions import has_event_markup
from extractors.readers.page.splitting import later_page_starts
from extractors.readers.page.text import Page, Piece
from extractors.readers.page.timeline import TimelineReader

NOT_A_PAGE = Note("skipped", 'not the page of a pull request: it has no "Title #N" above a conversation')

_NO_NUMBER = (
    "a pull request, but the page does not show its number. "
    f"Put its address ({EXAMPLE_PULL_URL}) on the first line of the file."
)
_ONLY_IN_PULL_REQUESTS = {
    "reviewed",
    "merged",
    "force_pushed",
    "review_requested",
    "marked_ready",
    "committed",
    "status",
}
_LIST_ROW = re.compile(r"#\d+\s(?:opened\s.{1,40}\sby\s|by\s\S+\swas\s)", re.DOTALL)


class PageContent(NamedTuple):
    """A file as a format hands it over: cut into pieces, with what else it says about the pull request."""

    pieces: list[Piece]
    hints: Sequence[Clue] = ()
    """Clues from around the page, such as its front matter. They count only where the page agrees or is silent."""
    known: Sequence[Fact] = ()
    """Facts that overrule the page, such as those from the URL of a crawl's row."""


def read_pages(source: str, content: PageContent) -> Iterator[Record | Note]:
    """Yield a record for each page in the content, or a note on why it gives none.

    Hints stand at the top of a file, so they apply only to its first page.
    """
    whole = Page(content.pieces)
    pages = [whole]
    if not content.known and (cuts := later_page_starts(whole)):
        pages = [Page(whole.pieces[first:stop]) for first, stop in pairwise([0, *cuts, len(whole)])]
    hints = list(content.hints)
    for page in pages:
        yield from _read_page(source, page, read_header(page, hints), content.known)
        hints = []


def _read_page(source: str, page: Page, header: Header, known: Sequence[Fact]) -> Iterator[Record | Note]:
    if not header.is_pull_request and not known and has_any(page.text, "of_issues"):
        yield Note("skipped", "the page of an issue, not of a pull request")
        return
    settled = {fact.field for fact in known} & {"number", "repository"}
    record = Record(source, (*known, *(fact for fact in header.facts if fact.field not in settled)))
    timeline = TimelineReader(page, header.stop)
    kinds = {item.kind for item in timeline.found}
    has_pull_wording = header.is_pull_request or has_any(page.text, "of_pull_requests")
    has_pull_event = any(item.kind in _ONLY_IN_PULL_REQUESTS and has_event_markup(item) for item in timeline.found)
    if record.fact("number"):
        has_own_number = header.has_own_number or "number" in settled
        has_content = bool(kinds or record.fact("title"))
        if has_pull_wording or kinds & _ONLY_IN_PULL_REQUESTS or (has_own_number and has_content):
            yield replace(timeline.read(record), page_length=len(page.text))
            yield from timeline.unread_notes()
            return
    has_parts = bool(kinds or header.stop or "Add this suggestion" in page.text)
    if not record.fact("number") and (has_pull_event or (has_pull_wording and has_parts)):
        yield Note("failed", _NO_NUMBER)
    elif _LIST_ROW.search(page.text):
        yield Note("skipped", "a list of pull requests or issues, not the page of one")
    else:
        yield NOT_A_PAGE
