"""Which pull request a page shows, from its heading, its window title, its links and its navigation."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from extractors.clean import quote, title_key, without_addresses
from extractors.model import Evidence, Fact
from extractors.names import LOGIN, NUMBER, PROJECT, PULL_URL, REPOSITORY, account
from extractors.page.headings import Heading, line_start
from extractors.page.text import Page, place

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
_OWN_LINKS = ("#event-", "#issue-", "#ref-", "#start-of-content", "#pullrequestreview-", "/commits", "/files")


class Sighting(NamedTuple):
    """A place that says which pull request this is."""

    number: int
    evidence: Evidence
    title: str = ""
    repository: str = ""
    author: str = ""


def read_identity(page: Page, headings: list[Heading], top: int, hints: list[Sighting]) -> Iterator[Fact]:
    """The best sighting settles the number, and those of another number are ignored. Hints come last."""
    heads = [Sighting(head.number, page.evidence_of(head.first, head.stop, "heading"), head.title) for head in headings]
    windows = list(window_titles(page))
    sightings = [*heads, *windows, *_own_links(page), *_source_lines(page), *hints]
    if not sightings:
        return
    best = sightings[0]
    yield Fact("number", best.number, best.evidence)
    sightings = [seen for seen in sightings if seen.number == best.number]

    # A window title keeps the backticks that a heading loses, but it may be cut by a line break.
    # A heading on one line is whole, and one over several lines may have taken in a line too many.
    whole = [seen for seen, head in zip(heads, headings, strict=True) if seen.title and _on_one_line(page, head)]
    others = [seen for seen in sightings if seen.title and seen not in heads]
    agreeing = [seen for seen in others if any(title_key(seen.title) == title_key(head.title) for head in heads)]
    for seen in [*agreeing, *whole, *others, *(seen for seen in heads if seen.title)][:1]:
        yield Fact("title", without_addresses(seen.title), seen.evidence)
    for seen in [seen for seen in sightings if seen.author][:1]:
        if author := account(seen.author):
            yield Fact("author", author, seen.evidence)
    located = [Fact("repository", seen.repository, seen.evidence) for seen in sightings if seen.repository]
    yield from located[:1] or _navigation(page, top)


def _on_one_line(page: Page, heading: Heading) -> bool:
    return line_start(page, heading.stop - 1) == heading.first


def window_titles(page: Page) -> Iterator[Sighting]:
    """`TITLE by AUTHOR · Pull Request #N · OWNER/NAME`"""
    for found in _WINDOW_TITLE.finditer(page.text) if "·" in page.text else ():
        index = page.index(found.start())
        if page.pieces[index].role != "quoted":
            start = max(page.starts[line_start(page, index)], found.start() - 400)
            title = page.words(start, found.start()).removeprefix("Title: ")
            evidence = page.evidence(start, found.end(), "window title")
            yield Sighting(int(found["number"]), evidence, title, found["repository"] or "", found["author"])


def _own_links(page: Page) -> Iterator[Sighting]:
    """Where the page's dates, commits and tabs link to, the commonest first."""
    first: dict[tuple[str, str], Evidence] = {}
    counts: Counter[tuple[str, str]] = Counter()
    for piece in page.pieces:
        found = PULL_URL.match(piece.link) if piece.link and piece.role != "quoted" else None
        if found and piece.link.startswith(_OWN_LINKS, found.end()):
            key = found["repository"], found["number"]
            counts[key] += 1
            if key not in first:
                first[key] = Evidence(place(piece.line, piece.last_line), quote(found[0]), "address")
    for (repository, number), _ in counts.most_common():
        yield Sighting(int(number), first[repository, number], repository=repository)


def _source_lines(page: Page) -> Iterator[Sighting]:
    """Crawlers and people put the address above the page."""
    for index, piece in enumerate(page.pieces[:4]):
        if (label := _SOURCE_LINE.match(piece.text)) and (found := PULL_URL.match(piece.text, label.end())):
            evidence = page.evidence_of(index, index + 1, "address")
            yield Sighting(int(found["number"]), evidence, repository=found["repository"])


def _navigation(page: Page, top: int) -> list[Fact]:
    above = page.text[max(0, page.starts[top] - 20_000) : page.starts[top]]
    offset = page.starts[top] - len(above)
    for pattern in _NAVIGATION if above else ():
        if found := re.search(pattern, above):
            evidence = page.evidence(offset + found.start(), offset + found.end(), "navigation")
            return [Fact("repository", f"{found['owner']}/{found['name']}", evidence)]
    return []
