"""Which pull request a page shows, from its heading, its window title, its links and its navigation."""

import re
from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from extractors.model.addresses import LOGIN, NUMBER, PROJECT, REPOSITORY, PullLink, match_pull
from extractors.model.people import account
from extractors.model.record import Evidence, Fact
from extractors.model.safe_text import quote, title_key, without_addresses
from extractors.readers.page.headings import Heading, line_start
from extractors.readers.page.text import Page, place

_WINDOW_TITLE = re.compile(
    rf"\sby\s(?P<author>{LOGIN}(?:\[bot\])?)\s·\sPull\sRequest\s#(?P<number>{NUMBER})"
    rf"(?:\s·\s(?P<repository>{REPOSITORY}))?"
)
_OWNER_AND_NAME = rf"(?P<owner>{LOGIN})\s?/\s?(?P<name>{PROJECT})"
_NAVIGATION = (
    rf"(?<!\S)(?<!forked from ){_OWNER_AND_NAME}\s"
    r"(?:Public|Private|forked from|/\s?Pull requests|Code\s(?:Issues|Pull))\b",
    rf"(?m)^(?P<owner>{LOGIN})\n(?:/\n)?(?P<name>{PROJECT})\n(?:Type\s/\sto\ssearch|Repository navigation\nCode)",
    rf"(?m)^{_OWNER_AND_NAME}\n(?:Type\s/\sto\ssearch|Notifications\s|Watch\b|Unwatch\b)",
)
_SOURCE_LINE = re.compile(r"(?:(?:URL )?[\w-]{1,20}: ?)?['\"<]?(?=http)")


class Spot(Enum):
    HEADING = auto()
    WINDOW_TITLE = auto()
    ADDRESS = auto()


class Clue(NamedTuple):
    """A place that says which pull request this is."""

    spot: Spot
    number: int
    evidence: Evidence
    title: str = ""
    repository: str = ""
    author: str = ""
    host: str | None = None

    @classmethod
    def of_link(cls, link: PullLink, where: str) -> "Clue":
        evidence = Evidence(where, quote(link.text), "address")
        return cls(Spot.ADDRESS, link.number, evidence, repository=link.name, host=link.host)


class PageIdentity(NamedTuple):
    facts: list[Fact]
    numbered_by: Spot | None = None
    rests_on_window_title: bool = False


def read_identity(page: Page, headings: list[Heading], top: int, hints: list[Clue]) -> PageIdentity:
    """The best clue settles the number, and those of another number are ignored. Hints come last."""
    clues = [_heading_clue(page, heading) for heading in headings]
    clues += [*window_titles(page), *_own_links(page), *_source_lines(page), *hints]
    if not clues:
        return PageIdentity([])
    best = clues[0]
    clues = [clue for clue in clues if clue.number == best.number]
    titled = _best_title(page, headings, clues)
    authored = next((clue for clue in clues if clue.author), None)
    located = next((clue for clue in clues if clue.repository), None)

    facts = [Fact("number", best.number, best.evidence)]
    if titled:
        facts.append(Fact("title", without_addresses(titled.title), titled.evidence))
    if authored and (author := account(authored.author)):
        facts.append(Fact("author", author, authored.evidence))
    if located:
        facts.append(Fact("repository", located.repository, located.evidence))
        facts += _host(located.repository, clues)
    else:
        facts += _navigation(page, top)
    spots = {clue.spot for clue in (best, titled, authored, located) if clue}
    return PageIdentity(facts, best.spot, Spot.WINDOW_TITLE in spots)


def _heading_clue(page: Page, heading: Heading) -> Clue:
    evidence = page.evidence_of(heading.first, heading.stop, "heading")
    return Clue(Spot.HEADING, heading.number, evidence, heading.title)


def _best_title(page: Page, headings: list[Heading], clues: list[Clue]) -> Clue | None:
    """A window title keeps the backticks that a heading loses, but it may be cut by a line break.

    A heading on one line is whole, and one over several lines may have taken in a line too many.
    """
    windows = [clue for clue in clues if clue.title and clue.spot is Spot.WINDOW_TITLE]
    headed = {title_key(heading.title) for heading in headings}
    for window in windows:
        if title_key(window.title) in headed:
            return window
    for heading in headings:
        if heading.title and _on_one_line(page, heading):
            return _heading_clue(page, heading)
    if windows:
        return windows[0]
    return next((clue for clue in clues if clue.title), None)


def _host(repository: str, clues: list[Clue]) -> list[Fact]:
    for clue in reversed(clues):  # An address that stands on a line of its own is the easiest to check.
        if clue.host and clue.repository.lower() == repository.lower():
            return [Fact("host", clue.host, clue.evidence)]
    return []


def _on_one_line(page: Page, heading: Heading) -> bool:
    return line_start(page, heading.stop - 1) == heading.first


def window_titles(page: Page) -> Iterator[Clue]:
    """`TITLE by AUTHOR · Pull Request #N · OWNER/NAME`"""
    if "·" not in page.text:  # The quick way, for most pages.
        return
    for found in _WINDOW_TITLE.finditer(page.text):
        index = page.index(found.start())
        if page.pieces[index].role != "quoted":
            start = max(page.starts[line_start(page, index)], found.start() - 400)
            title = page.words(start, found.start()).removeprefix("Title: ")
            evidence = page.evidence(start, found.end(), "window title")
            repository = found["repository"] or ""
            yield Clue(Spot.WINDOW_TITLE, int(found["number"]), evidence, title, repository, found["author"])


def _own_links(page: Page) -> Iterator[Clue]:
    """Where the page's dates, commits and tabs link to, the commonest first."""
    clues: dict[tuple[str, int], list[Clue]] = defaultdict(list)
    for piece in page.pieces:
        if piece.link and piece.role != "quoted":
            link = match_pull(piece.link)
            if link and link.leads_to_a_part:
                # In HTML the target may stand on another line than the words, which are all that a piece knows.
                evidence = Evidence(place(piece.line, piece.last_line), quote(piece.text), f"a link to {link.text}")
                clue = Clue(Spot.ADDRESS, link.number, evidence, repository=link.name, host=link.host)
                clues[link.name, link.number].append(clue)
    for alike in sorted(clues.values(), key=len, reverse=True):
        yield from alike


def _source_lines(page: Page) -> Iterator[Clue]:
    """Crawlers and people put the address above the page."""
    for piece in page.pieces[:4]:
        label = _SOURCE_LINE.match(piece.text)
        if label and (link := match_pull(piece.text, label.end())):
            yield Clue.of_link(link, place(piece.line, piece.last_line))


def _navigation(page: Page, top: int) -> list[Fact]:
    above = page.text[max(0, page.starts[top] - 20_000) : page.starts[top]]
    offset = page.starts[top] - len(above)
    for pattern in _NAVIGATION:
        if found := re.search(pattern, above):
            evidence = page.evidence(offset + found.start(), offset + found.end(), "navigation")
            return [Fact("repository", f"{found['owner']}/{found['name']}", evidence)]
    return []
