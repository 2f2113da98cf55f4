"""Find where the second and later pages of a file start."""

import re

from extractors.model.addresses import match_pull
from extractors.readers.page.boilerplate import wording
from extractors.readers.page.headings import SIZE, Heading, conversations, has_timeline, headings_above
from extractors.readers.page.text import Page

_ADDRESS_LINE = re.compile(r"(?:[\w ]{1,20}: ?)?(?P<url>https://\S+)")
_WINDOW_TITLE = re.compile(r".{1,400} · Pull Request #(?P<number>[0-9]{1,9}) .{1,200}")
_HEADER = re.compile(r"(?m)^(?:Open|Draft|Merged|Closed)\b|(?:merged|to merge) [0-9,]+ commit|^\+[0-9,]+\s−")


def later_pages(page: Page) -> list[int]:
    """A page starts above its "Conversation", or above the size of its change, whichever it has kept."""
    sizes = [page.index(found.start()) for found in SIZE.finditer(page.text)] if "−" in page.text else []
    anchors = sorted({*conversations(page), *(index for index in sizes if page.pieces[index].role != "quoted")})
    cuts: list[int] = []
    last, number = 0, None
    for position, anchor in enumerate(anchors):
        headings = headings_above(page, anchor, last)
        if position and (top := _new_page(page, headings, anchor, last, number)):
            cuts.append(top)
        last, number = anchor, headings[0].number if headings else number
    return cuts


def _new_page(page: Page, headings: list[Heading], anchor: int, last: int, number: int | None) -> int | None:
    apart = has_timeline(page, last, anchor) or any(
        piece.text.endswith(wording("page_ends")) for piece in page.pieces[last:anchor]
    )
    if headings:
        # The sticky header repeats the heading, and may glue digits to its number.
        repeat = not apart and (number is None or str(headings[-1].number).startswith(str(number)))
        below = page.passage(headings[0].stop, anchor + 1) if anchor - headings[0].stop < 200 else ""
        above = page.pieces[last : headings[0].first]
        # A comment may hold "Title #12" above the word "Conversation". A page has more, or follows another's end.
        headed = _HEADER.search(below) or any(
            piece.text.endswith(wording("page_ends")) or piece.text in wording("page_tops") for piece in above
        )
        return None if repeat or not headed else _top(page, headings[0].first, last, number)
    top = _top(page, anchor, last, number)
    return top if apart and top < anchor else None


def _top(page: Page, heading: int, floor: int, number_before: int | None) -> int:
    """Navigation stands above a heading. Left with the page before, it would pass for its description."""
    top = heading
    for index in range(heading - 1, max(floor, heading - 300), -1):
        text = page.pieces[index].text
        number = _number_above_a_page(text) if top - index <= 2 else None
        # A window title may as well be the last line of the page before.
        if text == "Skip to content" or (number is not None and number != number_before):
            top = index
        elif text.endswith(wording("page_ends")):
            break
    return top


def _number_above_a_page(line: str) -> int | None:
    """From a line that is only an address, or only a window title."""
    address = _ADDRESS_LINE.fullmatch(line)
    if address and (link := match_pull(address["url"])):
        return link.number
    title = _WINDOW_TITLE.fullmatch(line)
    return int(title["number"]) if title else None
