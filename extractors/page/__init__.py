"""Read the page of a pull request, whatever its layout, from the pieces that a reader has cut it into."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from extractors.model import Fact, Note, Record
from extractors.page.boilerplate import has_any
from extractors.page.header import Header, read_header
from extractors.page.headings import conversations, has_timeline, headings_above
from extractors.page.identity import Sighting
from extractors.page.text import Page, Piece
from extractors.page.timeline import Timeline

NO_NUMBER = (
    "a pull request, but the page does not show its number. "
    "Put its address (https://github.com/OWNER/NAME/pull/N) on the first line of the file."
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
_ABOVE_A_PAGE = re.compile(r"(?:[\w ]{1,20}: ?)?https://github\.com/\S+/pull/\d+\S*|.* · Pull Request #\d+ .* · GitHub")
_LIST_ROW = re.compile(r"#\d+\s(?:opened\s.{1,40}\sby\s|by\s\S+\swas\s)", re.DOTALL)


class Cutting(NamedTuple):
    """What a format makes of a file."""

    pieces: list[Piece]
    hints: Sequence[Sighting] = ()
    """They count only where the page agrees or is silent."""
    known: Sequence[Fact] = ()
    """They overrule the page."""


def read_pages(source: str, cutting: Cutting) -> Iterator[Record | Note]:
    whole = Page(cutting.pieces)
    cuts = [] if cutting.known else _later_pages(whole)
    pages = [Page(whole.pieces[first:stop]) for first, stop in pairwise([0, *cuts, len(whole)])] if cuts else [whole]
    for page in pages:
        yield from _read_page(source, page, read_header(page, list(cutting.hints)), cutting.known)


def _read_page(source: str, page: Page, header: Header, known: Sequence[Fact]) -> Iterator[Record | Note]:
    if not header.certain and not known and has_any(page.text, "of_issues"):
        yield Note("skipped", "the page of an issue, not of a pull request")
        return
    settled = {fact.field for fact in known} & {"number", "repository"}
    head = Record(source, (*known, *(fact for fact in header.facts if fact.field not in settled)))
    timeline = Timeline(page, header.stop)
    kinds = {item.kind for item in timeline.found}
    worded = header.certain or has_any(page.text, "of_pull_requests")
    number = head.fact("number")
    addressed = number is not None and number.evidence.rule != "heading"
    if number and (worded or kinds & _ONLY_IN_PULL_REQUESTS or (addressed and (kinds or head.fact("title")))):
        yield timeline.read(head)
        yield from timeline.unread()
    elif not number and worded and (kinds or header.stop or "Add this suggestion" in page.text):
        yield Note("failed", NO_NUMBER)
    elif _LIST_ROW.search(page.text):
        yield Note("skipped", "a list of pull requests or issues, not the page of one")
    else:
        yield Note("skipped", 'not the page of a pull request: it has no "Title #N" above a conversation')


def _later_pages(page: Page) -> list[int]:
    """Where the second and later pages of a file start. Each has a heading or an address above its "Conversation"."""
    cuts: list[int] = []
    last, number = None, None
    for anchor in conversations(page):
        headings = headings_above(page, anchor)
        if last is not None:
            later = [heading for heading in headings if heading.first > last]
            # The sticky header repeats the heading between the tab "Conversation" and the heading of that name.
            repeat = later and later[0].number == number and anchor - last < 25 and not has_timeline(page, last, anchor)
            top = _top_of_page(page, later[0].first if later else anchor, last)
            if (later and not repeat) or (not later and top < anchor and anchor - last >= 25):
                cuts.append(top)
        last, number = anchor, headings[-1].number if headings else None
    return cuts


def _top_of_page(page: Page, heading: int, floor: int) -> int:
    """Navigation stands above a heading. Left with the page before, it would pass for its description."""
    top = heading
    for index in range(heading - 1, max(floor, heading - 300), -1):
        text = page.pieces[index].text
        if text == "Skip to content" or (top - index <= 2 and _ABOVE_A_PAGE.fullmatch(text)):
            top = index
        elif text.endswith(("participants", "participant", "check back later.")):
            break
    return top
