"""Read the page of a pull request, whatever its layout, from the pieces that a reader has cut it into."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from extractors.model import Fact, Note, Record
from extractors.page.boilerplate import has_any
from extractors.page.header import read_header
from extractors.page.headings import conversations, headings_above
from extractors.page.identity import Sighting
from extractors.page.text import Page, Piece
from extractors.page.timeline import Timeline

NO_NUMBER = (
    "a pull request, but the page does not show its number. "
    "Put its address (https://github.com/OWNER/NAME/pull/N) on the first line of the file."
)
_TOP_LINES = ("Skip to content", "source: http", "URL Source: ", "https://github.com/")


def read_pages(
    source: str, pieces: Iterable[Piece], hints: Sequence[Sighting] = (), known: Sequence[Fact] = ()
) -> Iterator[Record | Note]:
    """`hints` count only where the page agrees or is silent. `known` facts come before the page's own."""
    whole = Page(pieces)
    cuts = [] if known else _later_pages(whole)
    pages = [Page(whole.pieces[first:stop]) for first, stop in pairwise([0, *cuts, len(whole)])] if cuts else [whole]
    for page in pages:
        yield from _read_page(source, page, list(hints), known)


def _read_page(source: str, page: Page, hints: list[Sighting], known: Sequence[Fact]) -> Iterator[Record | Note]:
    header = read_header(page, hints)
    head = Record(source, (*known, *header.facts))
    certain = header.certain or bool(known)
    if not certain and has_any(page.text, "of_issues"):
        yield Note("skipped", "the page of an issue, not of a pull request")
        return
    timeline = Timeline(page, header.stop)
    signs = certain or has_any(page.text, "of_pull_requests")
    if head.fact("number") and signs:
        yield timeline.read(head)
        yield from timeline.unread()
    elif signs and (timeline.found or header.stop or "Add this suggestion" in page.text):
        yield Note("failed", NO_NUMBER)
    elif page.text.count(" opened ") + page.text.count("\nopened") + page.text.count(" was merged ") >= 2:
        yield Note("skipped", "a list of pull requests or issues, not the page of one")
    else:
        yield Note("skipped", 'not the page of a pull request: it has no "Title #N" above a conversation')


def _later_pages(page: Page) -> list[int]:
    """Where the second and later pages of a file start. Each has a heading above its own "Conversation"."""
    cuts, last = [], None
    for anchor in conversations(page):
        headings = headings_above(page, anchor)
        if last is not None and (later := [heading for heading in headings if heading.first > last]):
            repeated = len(later) < len(headings) and anchor - last < 15  # The sticky header.
            if not repeated:
                cuts.append(_top_of_page(page, later[0].first, last))
        if headings or last is not None:
            last = anchor
    return cuts


def _top_of_page(page: Page, heading: int, floor: int) -> int:
    """Navigation stands above a heading. Left with the page before, it would pass for its description."""
    top = heading
    for index in range(heading - 1, max(floor, heading - 200), -1):
        text = page.pieces[index].text
        if text.startswith(_TOP_LINES[:1]) or (
            top - index <= 2 and (text.startswith(_TOP_LINES) or "· GitHub" in text)
        ):
            top = index
        elif text.endswith(("participants", "participant", "check back later.")):
            break
    return top
