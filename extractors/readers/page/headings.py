"""Find the line "Title #12" that heads a page, among the many such lines that only mention something."""

import re
from typing import NamedTuple

from extractors.model.addresses import GITHUB, NUMBER, match_pull
from extractors.model.dates import DATE
from extractors.readers.page.boilerplate import is_boilerplate, wording
from extractors.readers.page.text import LINE_BREAK, Page

STATE_BADGES = {"Open": "open", "Draft": "open", "Queued": "open", "Merged": "merged", "Closed": "closed"}
MAX_HEADER_GAP_PIECES = 60
"""How many pieces apart the parts of one header may be."""

DIFFSTAT = re.compile(r"(?<![^\n])\+[0-9,]{1,12}\s−[0-9,]{1,12}(?=\n)")
"""The numbers of lines that a pull request adds and removes: "+12 −3"."""

# The sticky header glues the merge line to the number.
_HEADING = re.compile(
    rf"(?P<title>.{{0,400}}?) ?#(?P<number>{NUMBER})(?: Edit| Code|(?P<glued>\S* (?:merged|wants) .*))?"
)
_CONVERSATION = re.compile(r"Conversation(?: ?\d+(?: ?\(\d+\))?(?: Commits.*)?)?")
_TIMELINE = re.compile(
    rf"(?:this pull request|was referenced|mentioned this|commented|closed this|these changes|reviewed)\s{DATE}"
)


class Heading(NamedTuple):
    """A line "Title #12", from the piece `first` up to the piece `stop`."""

    first: int
    stop: int
    number: int
    title: str
    glued: bool
    """Whether the merge line follows the number without a space, so that a login may have added digits to it."""


def conversations(page: Page) -> list[int]:
    """The pieces that hold the heading or the tab "Conversation"."""
    return [
        index
        for index, piece in enumerate(page.pieces)
        if piece.text.startswith("Conversation") and piece.role != "quoted" and _CONVERSATION.fullmatch(piece.text)
    ]


def headings_above(page: Page, below: int, floor: int = 0) -> list[Heading]:
    """The nearest heading above the piece `below`, and its repeats, from the top down.

    The search ends at the piece `floor`, or at a heading with another number, which belongs to something else.
    """
    found: list[Heading] = []
    for index in range(below, max(floor, below - 2 * MAX_HEADER_GAP_PIECES) - 1, -1):
        if heading := _heading_at(page, index):
            if found and heading.number != found[0].number:
                has_digits_of_a_login = found[0].glued and str(found[0].number).startswith(str(heading.number))
                if not has_digits_of_a_login:
                    break
                found.clear()
            if has_timeline(page, heading.stop, below):
                break
            found.insert(0, heading)
    return found


def first_heading(page: Page) -> list[Heading]:
    """The heading near the top of a page that shows no end of its header, as a list of one or none."""
    for index in range(min(MAX_HEADER_GAP_PIECES, len(page))):
        if heading := _heading_at(page, index):
            return [] if has_timeline(page, 0, heading.first) else [heading]
    return []


def has_timeline(page: Page, first: int, stop: int) -> bool:
    """Whether a range of pieces holds a dated event, such as "commented Mar 1, 2022"."""
    return bool(_TIMELINE.search(page.text, page.starts[first], page.starts[stop]))


def line_start(page: Page, index: int) -> int:
    """The first piece of the line that holds a piece. A state badge counts as a line of its own."""
    first = index
    while first > max(0, index - 20):
        above = page.pieces[first - 1]
        if above.end == LINE_BREAK or above.text in STATE_BADGES:
            break
        first -= 1
    return first


def _heading_at(page: Page, index: int) -> Heading | None:
    piece = page.pieces[index]
    if "#" not in piece.text or piece.role == "quoted" or not (found := _HEADING.fullmatch(piece.text)):
        return None
    first = line_start(page, index)
    # A number alone on its line has its title above it, and then the title may be wrapped too.
    if first == index and found["title"] in ("", "-"):
        while first > max(0, index - 8) and _may_be_title(page.pieces[first - 1].text):
            first -= 1
    title = " ".join(page.words(page.starts[first], page.starts[index] + found.end("title")).split())
    if "· Pull Request" in title or "· Issue" in title:
        return None
    # `cat` glues a title to the last line of the page before it.
    title = title.removeprefix("No description provided.").removesuffix("-").strip()
    return Heading(first, index + 1, int(found["number"]), title, bool(found["glued"]))


def _may_be_title(line: str) -> bool:
    if line in STATE_BADGES or is_boilerplate(line):
        return False
    is_address = f"{GITHUB}/" in line or match_pull(line, max(0, line.find("http")))
    return not is_address and not any(word in line for word in wording("not_in_a_title"))
