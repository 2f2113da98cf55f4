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
_ADDRESS_LABEL = re.compile(r"(?:(?:URL )?[\w-]{1,20}: ?)?['\"<]?(?=http)")


class ClueKind(Enum):
    """Where on a page a clue stands."""

    HEADING = auto()
    WINDOW_TITLE = auto()
    ADDRESS = auto()


class Clue(NamedTuple):
    """A place that says which pull request this is."""

    kind: ClueKind
    number: int
    evidence: Evidence
    title: str = ""
    repository: str = ""
    author: str = ""
    host: str | None = None

    @classmethod
    def of_link(cls, link: PullLink, where: str) -> "Clue":
        evidence = Evidence(where, quote(link.text), "address")
        return cls(ClueKind.ADDRESS, link.number, evidence, repository=link.name, host=link.host)


class PageIdentity(NamedTuple):
    """The number, title, author and repository that the clues give, and the kinds of clue that gave them."""

    facts: list[Fact]
    numbered_by: ClueKind | None = None
    rests_on_window_title: bool = False


def read_identity(page: Page, headings: list[Heading], top: int, hints: list[Clue]) -> PageIdentity:
    """Work out which pull request a page shows. `top` is the first piece of its header.

    The best clue settles the number, and clues with another number are ignored. Headings are best, and hints come last.
    """
    clues = [_heading_clue(page, heading) for heading in headings]
    clues += [*window_titles(page), *_own_links(page), *_address_lines(page), *hints]
    if not clues:
        return PageIdentity([])
    best = clues[0]
    clues = [clue for clue in clues if clue.number == best.number]
    title_clue = _best_title(page, headings, clues)
    author_clue = next((clue for clue in clues if clue.author), None)
    repository_clue = next((clue for clue in clues if clue.repository), None)

    facts = [Fact("number", best.number, best.evidence)]
    if title_clue:
        facts.append(Fact("title", without_addresses(title_clue.title), title_clue.evidence))
    if author_clue and (author := account(author_clue.author)):
        facts.append(Fact("author", author, author_clue.evidence))
    if repository_clue:
        facts.append(Fact("repository", repository_clue.repository, repository_clue.evidence))
        facts += _host(repository_clue.repository, clues)
    else:
        facts += _navigation(page, top)
    kinds_used = {clue.kind for clue in (best, title_clue, author_clue, repository_clue) if clue}
    return PageIdentity(facts, best.kind, ClueKind.WINDOW_TITLE in kinds_used)


def _heading_clue(page: Page, heading: Heading) -> Clue:
    evidence = page.evidence_of(heading.first, heading.stop, "heading")
    return Clue(ClueKind.HEADING, heading.number, evidence, heading.title)


def _best_title(page: Page, headings: list[Heading], clues: list[Clue]) -> Clue | None:
    """The clue with the most exact title, if any has one.

    A window title keeps the backticks that a heading loses, but it may be cut by a line break. A heading on one line is
    whole, and one over several lines may have taken in a line too many.
    """
    windows = [clue for clue in clues if clue.title and clue.kind is ClueKind.WINDOW_TITLE]
    heading_keys = {title_key(heading.title) for heading in headings}
    for window in windows:
        if title_key(window.title) in heading_keys:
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
    """A clue for each line of the form `TITLE by AUTHOR · Pull Request #N · OWNER/NAME`."""
    if "·" not in page.text:  # The quick way, for most pages.
        return
    for found in _WINDOW_TITLE.finditer(page.text):
        index = page.index(found.start())
        if page.pieces[index].role != "quoted":
            start = max(page.starts[line_start(page, index)], found.start() - 400)
            title = page.words(start, found.start()).removeprefix("Title: ")
            evidence = page.evidence(start, found.end(), "window title")
            repository = found["repository"] or ""
            yield Clue(ClueKind.WINDOW_TITLE, int(found["number"]), evidence, title, repository, found["author"])


def _own_links(page: Page) -> Iterator[Clue]:
    """A clue for each date, commit or tab that links into a pull request, the commonest pull request first."""
    clues: dict[tuple[str, int], list[Clue]] = defaultdict(list)
    for piece in page.pieces:
        if piece.link and piece.role != "quoted":
            link = match_pull(piece.link)
            if link and link.leads_to_a_part:
                # In HTML the target may stand on another line than the words, which are all that a piece knows.
                evidence = Evidence(place(piece.line, piece.last_line), quote(piece.text), f"a link to {link.text}")
                clue = Clue(ClueKind.ADDRESS, link.number, evidence, repository=link.name, host=link.host)
                clues[link.name, link.number].append(clue)
    for same_pull in sorted(clues.values(), key=len, reverse=True):
        yield from same_pull


def _address_lines(page: Page) -> Iterator[Clue]:
    """A clue for each address in the first lines, where crawlers and people put the page's own."""
    for piece in page.pieces[:4]:
        label = _ADDRESS_LABEL.match(piece.text)
        if label and (link := match_pull(piece.text, label.end())):
            yield Clue.of_link(link, place(piece.line, piece.last_line))


def _navigation(page: Page, top: int) -> list[Fact]:
    """The repository that the site's navigation names above the header, as a list of one fact or none."""
    above = page.text[max(0, page.starts[top] - 20_000) : page.starts[top]]
    offset = page.starts[top] - len(above)
    for pattern in _NAVIGATION:
        if found := re.search(pattern, above):
            evidence = page.evidence(offset + found.start(), offset + found.end(), "navigation")
            return [Fact("repository", f"{found['owner']}/{found['name']}", evidence)]
    return []
