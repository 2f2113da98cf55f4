"""The head of a page: where it ends, and the state, branches and people that it gives."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from extractors.model.addresses import LOGIN
from extractors.model.record import Fact
from extractors.readers.page.grammar import phrases
from extractors.readers.page.headings import (
    DIFFSTAT,
    MAX_HEADER_GAP_PIECES,
    STATE_BADGES,
    Heading,
    conversations,
    first_heading,
    has_timeline,
    headings_above,
)
from extractors.readers.page.identity import Clue, ClueKind, read_identity
from extractors.readers.page.phrase_matches import PhraseMatch
from extractors.readers.page.text import Page

_MERGE_VERB = re.compile(r"(?:merged|wants?\sto\smerge)\s[0-9,]+\scommit")
_MERGE_ACTOR = re.compile(rf"(?:(?<!\S)|#[0-9]++)({LOGIN}(?:\s?\[bot\]|\s(?:bot|Bot|AI))?\s)\Z")
_COMMITS_TAB = re.compile(r"(?<=\s)Commits\s?([0-9]{1,5})(?: ?\(\d+\))?\s(?:Checks|Files)")


class Header(NamedTuple):
    """What the top of a page says, and where it ends."""

    facts: list[Fact]
    stop: int
    """The first piece below the header, or 0 if the page has lost its header."""
    is_pull_request: bool
    """Whether it has words that only the page of a pull request has."""
    has_own_number: bool
    """Whether an address or a window title gives the number. A heading such as "Title #12" may be anything's."""


def read_header(page: Page, hints: list[Clue]) -> Header:
    """Find the header of a page and read it. `hints` come from outside the page, such as its front matter."""
    merge_lines = _merge_lines(page)
    ends = _possible_ends(page, merge_lines)
    if ends:
        stop = _last_close_end(page, ends)
        headings = headings_above(page, stop - 1) or headings_above(page, ends[0] - 1)
    else:
        headings = first_heading(page)
        stop = _below_badges(page, headings[0].stop) if headings else 0
    merge_lines = [line for line in merge_lines if line.first < stop]

    starts = [stop - 1, *ends[:1]]
    starts += [heading.first for heading in headings]
    starts += [line.first for line in merge_lines]
    top = max(0, min(starts))

    identity = read_identity(page, headings, top, hints)
    found = list(identity.facts)
    for line in merge_lines:
        found += _merge_facts(line)
    found += _opening_facts(page, stop)
    found += _state_badge(page, max(0, top - 4), stop)
    found += _commits_tab(page, top, stop)
    facts: dict[str, Fact] = {}
    for fact in found:
        facts.setdefault(fact.field, fact)  # The sticky header says it all again.

    is_pull_request = bool(merge_lines) or identity.rests_on_window_title
    if headings and not is_pull_request:
        is_pull_request = _heads_a_pull(page, headings[-1], stop, has_end=bool(ends), has_state="state" in facts)
    has_own_number = identity.numbered_by in (ClueKind.ADDRESS, ClueKind.WINDOW_TITLE)
    return Header(list(facts.values()), stop, is_pull_request, has_own_number)


def _possible_ends(page: Page, merge_lines: list[PhraseMatch]) -> list[int]:
    """The pieces at which a header may end: below a merge line, or below the word "Conversation"."""
    below_merge_lines = [line.stop for line in merge_lines]
    below_conversations = [index + 1 for index in conversations(page)[:4]]
    return sorted(below_merge_lines + below_conversations)


def _last_close_end(page: Page, ends: list[int]) -> int:
    """The last of the possible ends that follow the first closely, with no event between them."""
    stop = ends[0]
    for end in ends:
        if end - stop <= MAX_HEADER_GAP_PIECES and not has_timeline(page, stop, end):
            stop = end
    return stop


def _below_badges(page: Page, index: int) -> int:
    """The first piece from `index` on that is no state badge."""
    while index < len(page) and page.pieces[index].text in STATE_BADGES:
        index += 1
    return index


def _heads_a_pull(page: Page, heading: Heading, stop: int, *, has_end: bool, has_state: bool) -> bool:
    """Whether a heading is a pull request's. An issue has a heading too, but no "Conversation" or diffstat below it."""
    is_near_the_end = stop - heading.stop <= 6
    if has_end and (has_state or is_near_the_end):
        return True
    return bool(DIFFSTAT.match(page.text, page.starts[max(heading.stop, stop)]))


def _merge_lines(page: Page) -> list[PhraseMatch]:
    """The line "ada merged 2 commits into main from topic", and its repeats."""
    lines: list[PhraseMatch] = []
    for count, verb in enumerate(_MERGE_VERB.finditer(page.text)):
        index = page.index(verb.start())
        if count == 4 or has_timeline(page, 0, index):
            break
        if page.pieces[index].role == "quoted":
            continue
        actor = _MERGE_ACTOR.search(page.text, max(0, verb.start() - 70), verb.start())
        start = actor.start(1) if actor else verb.start()
        for phrase in phrases("header"):
            if phrase.kind != "opening" and (match := phrase.regex.match(page.text, start)):
                lines.append(PhraseMatch(page, phrase, match))
    return lines


def _merge_facts(line: PhraseMatch) -> Iterator[Fact]:
    evidence = line.evidence
    yield Fact("commitCount", int(line.slots["count"].replace(",", "")), evidence)
    if line.actor:
        yield Fact("mergedBy" if line.kind == "merge" else "author", line.actor, evidence)
    if line.kind == "merge":
        yield Fact("state", "merged", evidence)
        if line.when:
            yield Fact("merged", line.when, evidence)
    slots = {"base": "baseBranch", "head": "headBranch", "base_repository": "repository", "base_owner": "owner"}
    for slot, field in slots.items():
        if slot in line.slots:
            yield Fact(field, line.slots[slot], evidence)


def _opening_facts(page: Page, stop: int) -> Iterator[Fact]:
    """The author and the date from "ada opened this …", which clippers write into a header of their own."""
    at = page.text.find("opened this ", 0, page.starts[stop])
    if at <= 0:
        return
    actor = _MERGE_ACTOR.search(page.text, max(0, at - 70), at)
    if not actor:
        return
    for phrase in phrases("header"):
        if phrase.kind == "opening" and (match := phrase.regex.match(page.text, actor.start(1))):
            line = PhraseMatch(page, phrase, match)
            if line.actor:
                yield Fact("author", line.actor, line.evidence)
            if line.when:
                yield Fact("created", line.when, line.evidence)


def _state_badge(page: Page, first: int, stop: int) -> Iterator[Fact]:
    for index in range(first, stop):
        text = page.pieces[index].text
        badge = text.split(" ", 1)[0] if _MERGE_VERB.search(text) else text.removeprefix("Status: ")
        if badge in STATE_BADGES:
            evidence = page.evidence_of(index, index + 1, "state badge")
            yield Fact("state", STATE_BADGES[badge], evidence)
            if badge in ("Draft", "Open"):
                yield Fact("draft", badge == "Draft", evidence)
            return


def _commits_tab(page: Page, first: int, stop: int) -> Iterator[Fact]:
    if found := _COMMITS_TAB.search(page.text, page.starts[first], page.starts[min(len(page), stop + 6)]):
        yield Fact("commitCount", int(found[1]), page.evidence(*found.span(), "tab"))
