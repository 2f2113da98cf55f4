"""Find where the second and later pages of a file start."""

import re

from extractors.model.addresses import match_pull
from extractors.readers.page.boilerplate import wording
from extractors.readers.page.headings import DIFFSTAT, Heading, conversations, has_timeline, headings_above
from extractors.readers.page.text import Page

_ADDRESS_LINE = re.compile(r"(?:[\w ]{1,20}: ?)?(?P<url>https://\S+)")
_WINDOW_TITLE = re.compile(r".{1,400} · Pull Request #(?P<number>[0-9]{1,9}) .{1,200}")
_HEADER = re.compile(r"(?m)^(?:Open|Draft|Merged|Closed)\b|(?:merged|to merge) [0-9,]+ commit|^\+[0-9,]+\s−")


def later_page_starts(page: Page) -> list[int]:
    """The first piece of each page of a file, after the first page.

    A page starts above a landmark: its "Conversation" or its diffstat, whichever it has kept.
    """
    landmarks = set(conversations(page))
    if "−" in page.text:  # Most pages have no diffstat, and are spared the search.
        diffstats = (page.index(found.start()) for found in DIFFSTAT.finditer(page.text))
        landmarks.update(index for index in diffstats if page.pieces[index].role != "quoted")
    starts: list[int] = []
    last, number = 0, None
    for position, landmark in enumerate(sorted(landmarks)):
        headings = headings_above(page, landmark, last)
        if position > 0 and (top := _new_page_start(page, headings, landmark, last, number)):
            starts.append(top)
        last = landmark
        if headings:
            number = headings[0].number
    return starts


def _new_page_start(page: Page, headings: list[Heading], landmark: int, last: int, number: int | None) -> int | None:
    """The first piece of the page that a landmark belongs to, or None if it belongs to the page before.

    `last` is the landmark before it, and `number` is that of the page before.
    """
    has_page_end = any(piece.text.endswith(wording("page_ends")) for piece in page.pieces[last:landmark])
    is_past_a_page = has_page_end or has_timeline(page, last, landmark)
    if headings:
        # The sticky header repeats the heading, and may glue digits to its number.
        is_repeat = not is_past_a_page and (number is None or str(headings[-1].number).startswith(str(number)))
        below = page.passage(headings[0].stop, landmark + 1) if landmark - headings[0].stop < 200 else ""
        above = page.pieces[last : headings[0].first]
        # A comment may hold "Title #12" above the word "Conversation". A page has more, or follows another's end.
        has_header = _HEADER.search(below) or any(_separates_pages(piece.text) for piece in above)
        return None if is_repeat or not has_header else _page_top(page, headings[0].first, last, number)
    top = _page_top(page, landmark, last, number)
    return top if is_past_a_page and top < landmark else None


def _separates_pages(line: str) -> bool:
    return line.endswith(wording("page_ends")) or line in wording("page_tops")


def _page_top(page: Page, heading: int, floor: int, number_before: int | None) -> int:
    """The first piece of a page, with the navigation or the address above its heading.

    Left with the page before, these would pass for that page's description.
    """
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
    """The pull request's number in a line that is only an address, or only a window title."""
    address = _ADDRESS_LINE.fullmatch(line)
    if address and (link := match_pull(address["url"])):
        return link.number
    title = _WINDOW_TITLE.fullmatch(line)
    return int(title["number"]) if title else None
