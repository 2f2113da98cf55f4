"""The head of a page: where it ends, and the state, branches and people that it gives."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from extractors.model import Fact
from extractors.names import LOGIN
from extractors.page.grammar import phrases
from extractors.page.headings import REACH, SIZE, STATES, conversations, first_heading, has_timeline, headings_above
from extractors.page.identity import Sighting, read_identity
from extractors.page.scan import Found
from extractors.page.text import Page

_MERGE_VERB = re.compile(r"(?:merged|wants?\sto\smerge)\s[0-9,]+\scommit")
_MERGE_ACTOR = re.compile(rf"(?:(?<!\S)|#[0-9]++)({LOGIN}(?:\s?\[bot\]|\s(?:bot|Bot|AI))?\s)\Z")
_COMMITS_TAB = re.compile(r"(?<=\s)Commits\s?([0-9]{1,5})(?: ?\(\d+\))?\s(?:Checks|Files)")


class Header(NamedTuple):
    facts: list[Fact]
    stop: int
    """The first piece after it, or 0 if the page has lost its header."""
    certain: bool
    """It has words that only the page of a pull request has."""


def read_header(page: Page, hints: list[Sighting]) -> Header:
    merge_lines = _merge_lines(page)
    anchors = sorted([*(line.stop for line in merge_lines), *(index + 1 for index in conversations(page)[:4])])
    if anchors:
        stop = anchors[0]
        for anchor in anchors:
            if anchor - stop <= REACH and not has_timeline(page, stop, anchor):
                stop = anchor
        headings = headings_above(page, stop - 1) or headings_above(page, anchors[0] - 1)
    else:
        headings = first_heading(page)
        stop = headings[0].stop if headings else 0
        while headings and stop < len(page) and page.pieces[stop].text in STATES:
            stop += 1
    merge_lines = [line for line in merge_lines if line.first < stop]
    top = max(
        0, min([stop - 1, *anchors[:1], *(head.first for head in headings), *(line.first for line in merge_lines)])
    )

    facts: dict[str, Fact] = {}
    for fact in (
        *read_identity(page, headings, top, hints),
        *(fact for line in merge_lines for fact in _merge_facts(line)),
        *_opening(page, stop),
        *_state_badge(page, max(0, top - 4), stop),
        *_commits_tab(page, top, stop),
    ):
        facts.setdefault(fact.field, fact)  # The sticky header says it all again.
    titled = any(fact.evidence.rule == "window title" for fact in facts.values())
    headed = bool(headings and anchors) and ("state" in facts or stop - headings[-1].stop <= 6)
    headed |= bool(headings and SIZE.match(page.text, page.starts[max(headings[-1].stop, stop)]))
    return Header(list(facts.values()), stop, bool(merge_lines) or titled or headed)


def _merge_lines(page: Page) -> list[Found]:
    """The line "ada merged 2 commits into main from topic", and its repeats."""
    lines: list[Found] = []
    for count, verb in enumerate(_MERGE_VERB.finditer(page.text)):
        index = page.index(verb.start())
        if count == 4 or has_timeline(page, 0, index):
            break
        if page.pieces[index].role != "quoted":
            actor = _MERGE_ACTOR.search(page.text, max(0, verb.start() - 70), verb.start())
            for phrase in (phrase for phrase in phrases("header") if phrase.kind != "opening"):
                if match := phrase.regex.match(page.text, actor.start(1) if actor else verb.start()):
                    lines.append(Found(page, phrase, match))
    return lines


def _merge_facts(line: Found) -> Iterator[Fact]:
    evidence = line.evidence
    yield Fact("commitCount", int(line.slots["count"].replace(",", "")), evidence)
    if line.actor:
        yield Fact("mergedBy" if line.kind == "merge" else "author", line.actor, evidence)
    if line.kind == "merge":
        yield Fact("state", "merged", evidence)
        if line.when:
            yield Fact("merged", line.when, evidence)
    slots = {"base": "baseBranch", "head": "headBranch", "base_repository": "repository", "base_owner": "owner"}
    yield from (Fact(field, line.slots[slot], evidence) for slot, field in slots.items() if slot in line.slots)


def _opening(page: Page, stop: int) -> Iterator[Fact]:
    """Clippers write a head of their own."""
    at = page.text.find("opened this ", 0, page.starts[stop])
    actor = _MERGE_ACTOR.search(page.text, max(0, at - 70), at) if at > 0 else None
    for phrase in phrases("header"):
        if actor and phrase.kind == "opening" and (match := phrase.regex.match(page.text, actor.start(1))):
            line = Found(page, phrase, match)
            yield from (
                Fact(field, value, line.evidence)
                for field, value in (("author", line.actor), ("created", line.when))
                if value
            )


def _state_badge(page: Page, first: int, stop: int) -> Iterator[Fact]:
    for index in range(first, stop):
        text = page.pieces[index].text
        badge = text.split(" ", 1)[0] if _MERGE_VERB.search(text) else text.removeprefix("Status: ")
        if badge in STATES:
            evidence = page.evidence_of(index, index + 1, "state badge")
            yield Fact("state", STATES[badge], evidence)
            if badge in ("Draft", "Open"):
                yield Fact("draft", badge == "Draft", evidence)
            return


def _commits_tab(page: Page, first: int, stop: int) -> Iterator[Fact]:
    if found := _COMMITS_TAB.search(page.text, page.starts[first], page.starts[min(len(page), stop + 6)]):
        yield Fact("commitCount", int(found[1]), page.evidence(*found.span(), "tab"))
