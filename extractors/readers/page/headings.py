"""Find the line "Title #12" that heads a page, among the many such lines that only mention something."""

import re
from typing import NamedTuple

from extractors.model.addresses import GITHUB, NUMBER, match_pull
from extractors.model.dates import DATE
from extractors.readers.page.boilerplate import is_boilerplate, wording
from extractors.readers.page.text import LINE, Page

STATES = {"Open": "open", "Draft": "open", "Queued": "open", "Merged": "merged", "Closed": "closed"}
REACH = 60
"""Pieces that the parts of one header may be apart."""

SIZE = re.compile(r"(?<![^\n])\+[0-9,]{1,12}\s−[0-9,]{1,12}(?=\n)")
"""The lines that a change adds and removes."""

# The sticky header glues the merge line to the number.
_HEADING = re.compile(
    rf"(?P<title>.{{0,400}}?) ?#(?P<number>{NUMBER})(?: Edit| Code|(?P<glued>\S* (?:merged|wants) .*))?"
)
_CONVERSATION = re.compile(r"Conversation(?: ?\d+(?: ?\(\d+\))?(?: Commits.*)?)?")
_TIMELINE = re.compile(
    rf"(?:this pull request|was referenced|mentioned this|commented|closed this|these changes|reviewed)\s{DATE}"
)


class Heading(NamedTuple):
    first: int
    stop: int
    number: int
    title: str
    glued: bool


def conversations(page: Page) -> list[int]:
    """The pieces that hold the heading or the tab "Conversation"."""
    return [
        index
        for index, piece in enumerate(page.pieces)
        if piece.text.startswith("Conversation") and piece.role != "quoted" and _CONVERSATION.fullmatch(piece.text)
    ]


def headings_above(page: Page, anchor: int, floor: int = 0) -> list[Heading]:
    """The nearest heading above a piece and its repeats, from the top. Another number belongs to something else."""
    found: list[Heading] = []
    for index in range(anchor, max(floor, anchor - 2 * REACH) - 1, -1):
        if heading := _heading_at(page, index):
            if found and heading.number != found[0].number:
                if not (found[0].glued and str(found[0].number).startswith(str(heading.number))):
                    break
                found.clear()  # The glued login starts with a digit.
            if has_timeline(page, heading.stop, anchor):
                break
            found.insert(0, heading)
    return found


def first_heading(page: Page) -> list[Heading]:
    """With no anchor below it, only a heading near the top counts."""
    for index in range(min(REACH, len(page))):
        if heading := _heading_at(page, index):
            return [] if has_timeline(page, 0, heading.first) else [heading]
    return []


def has_timeline(page: Page, first: int, stop: int) -> bool:
    return bool(_TIMELINE.search(page.text, page.starts[first], page.starts[stop]))


def line_start(page: Page, index: int) -> int:
    first = index
    while first > max(0, index - 20):
        above = page.pieces[first - 1]
        if above.end == LINE or above.text in STATES:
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
    if line in STATES or is_boilerplate(line):
        return False
    is_address = f"{GITHUB}/" in line or match_pull(line, max(0, line.find("http")))
    return not is_address and not any(word in line for word in wording("not_in_a_title"))
