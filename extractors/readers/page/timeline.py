"""Everything below a page's header: events, comments, the merge box and the sidebar."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal

from msgspec.structs import replace

from extractors.model.dates import DATE, days_between
from extractors.model.people import account
from extractors.model.record import Event, Fact, Note, Passage, Person, Record
from extractors.model.safe_text import without_addresses
from extractors.readers.page import regions, sidebar
from extractors.readers.page.boilerplate import is_boilerplate
from extractors.readers.page.events import known_labels, to_events
from extractors.readers.page.grammar import ACTOR
from extractors.readers.page.labels import split_labels
from extractors.readers.page.phrase_matches import PhraseMatch, is_login, scan
from extractors.readers.page.text import Page

_LIKE_AN_EVENT = re.compile(
    rf"{ACTOR}\s(?:[a-z-]+ly\s)?[a-z-]+(?:ed|ft|de|et|nt|ok)\s.{{0,200}}?(?<=\s){DATE}\n", re.DOTALL
)
_END_OF_NOTICE = "Show hidden characters"


class Timeline:
    """Finds the regions of one page, and reads each."""

    def __init__(self, page: Page, first: int) -> None:
        self.page, self.first = page, first
        found = scan(page, first)
        self.trailer = regions.trailing_description(page, found)
        self.sections = sidebar.find_sections(page, first, self.trailer.start)
        self.headings = {section.start - 1 for section in self.sections.values()}
        self.boxes = list(regions.boxed_comments(page, found, first, self.trailer.start))
        self.elsewhere = {index for span in (self.trailer, *self.boxes, *self.sections.values()) for index in span}
        found = [item for item in found if item.first not in self.elsewhere]
        self.found = regions.without_quotes(page, found, sidebar.listed_reviewers(page, self.sections))
        avatars = (regions.avatar_above(page, item.first, item.slots["actor"]) for item in self.found if item.named)
        self.avatars = {index for index in avatars if index is not None and index >= first}
        self.nameplates = self._nameplates()

    def read(self, header: Record) -> Record:
        """The header's record, with all that the rest of the page adds."""
        author = next(
            (fact.value for fact in header.facts if fact.field == "author" and isinstance(fact.value, Person)), None
        )
        opening = self._opening(author)
        opened, state = opening.when if opening else "", header.text("state")
        self.found = [item for item in self.found if _is_possible(item, opened, state)]
        events = to_events([item for item in self.found if item is not opening], header.text("title"))
        events = self._credit_author(events, author) if author else events
        facts = [*header.facts, *self._opening_facts(opening), *self._merge_box(), *self._authors()]
        if opening and opening.when:
            events.insert(0, Event("opened", opening.evidence, opening.actor, opening.when))
        for index, login in self.nameplates.items():
            if index != self.first:
                events.append(Event("commented", self.page.evidence_of(index, index + 2, "avatar"), account(login)))
        events += sidebar.reviewer_events(self.page, self.sections)
        facts += self._sidebar_facts()
        facts += [
            Fact("owner", item.slots["base_owner"], item.evidence) for item in self.found if "base_owner" in item.slots
        ]
        if hidden := [item for item in self.found if item.kind == "hidden"]:
            facts.append(Fact("incomplete", True, hidden[0].evidence))
        elif self.found and self.first:
            evidence = replace(self.found[0].evidence, rule="the page shows its conversation, and hides none of it")
            facts.append(Fact("reviewsKnown", True, evidence))
        return replace(header, facts=tuple(facts), events=tuple(events), passages=tuple(self._passages(opening)))

    def unread(self) -> Iterator[Note]:
        """Lines that have the shape of an event and fit no phrase."""
        page = self.page
        for head, gap in self._gaps():
            end = page.starts[gap.stop]
            in_comment = head is not None and head.kind in (*regions.COMMENT_HEADS, "referenced")
            for index in gap:
                piece = page.pieces[index]
                if piece.role == "quoted" or index in self.elsewhere:
                    continue
                found = _LIKE_AN_EVENT.match(page.text, page.starts[index], end)
                shredded = found is not None and piece.text == found["actor"]
                if (
                    found
                    and is_login(found["actor"])
                    and (not in_comment or shredded or _has_avatar(page, index, found["actor"]))
                ):
                    evidence = page.evidence(*found.span(), "")
                    yield Note("unread", evidence.quote, evidence.place)

    def _nameplates(self) -> dict[int, str]:
        taken = {index for item in self.found for index in range(item.first, item.stop)}
        plates = list(regions.nameplates(self.page, self.first, self.trailer.start))
        if not any(item.kind == "commented" and item.named for item in self.found):
            plates = sorted({*plates, *self._portraits()})
        return {
            at: login for at, login in plates if at not in self.avatars and at not in taken and at not in self.elsewhere
        }

    def _portraits(self) -> list[tuple[int, str]]:
        """The first is left out if it may be the description's, and does not stand where that is expected."""
        portraits = list(regions.portraits(self.page, self.first, self.trailer.start))
        if not portraits:
            return []
        top = portraits[0][0]
        is_below_header = self.first > 0 and top == self.first
        is_below_event = any(item.first < top for item in self.found)
        # Until 2025 the description's avatar was a smaller one.
        above = self.page.pieces[self.first : top] if self.first else []
        is_below_avatar = any(piece.role == "name" and not piece.link for piece in above)
        return portraits if is_below_header or is_below_event or is_below_avatar else portraits[1:]

    def _opening(self, author: Person | None) -> PhraseMatch | None:
        """The head of the description. The first comment in sight may be a later one."""
        for item in self.found:
            if item.kind == "opened" or item.anchor.startswith("issue-"):
                return item
        if not self.first or not self.found or self.first in self.nameplates:
            return None
        head = self.found[0]
        if head.kind != "commented" or head.anchor or self._has_author_badge(head):
            return None
        if author and head.actor:
            return head if head.actor.login.lower() == author.login.lower() else None
        above = [self.page.pieces[index].text for index in range(self.first, head.first) if index not in self.elsewhere]
        if above and above[0].startswith("This file contains") and _END_OF_NOTICE in above:
            above = above[above.index(_END_OF_NOTICE) :]  # Once wrapped, its lines pass for a description.
        others = [
            text for text in above if text.startswith("No description") or (" " in text and not is_boilerplate(text))
        ]
        return head if not others or any(heading < head.first for heading in self.headings) else None

    def _opening_facts(self, opening: PhraseMatch | None) -> Iterator[Fact]:
        if opening and opening.actor and not opening.when:  # With a date, it is an event.
            yield Fact("author", opening.actor, opening.evidence)
        if self.first and self.first in self.nameplates and (author := account(self.nameplates[self.first])):
            evidence = self.page.evidence_of(self.first, self.first + 2, "")
            yield Fact("author", author, evidence.infer("the avatar above the description"))

    def _has_author_badge(self, head: PhraseMatch) -> bool:
        return regions.has_author_badge(self.page, range(head.first, head.stop), head.slots.get("actor", ""))

    def _credit_author(self, events: list[Event], author: Person) -> list[Event]:
        """A comment that has lost its writer's name may have kept the badge "Author"."""
        heads = (item for item in self.found if item.kind == "commented" and not item.named)
        badged = {item.evidence for item in heads if self._has_author_badge(item)}
        return [
            replace(event, actor=author, evidence=event.evidence.infer('the badge "Author" beside it'))
            if event.evidence in badged
            else event
            for event in events
        ]

    def _authors(self) -> Iterator[Fact]:
        for item in self.found:
            if item.kind == "commented" and item.actor and self._has_author_badge(item):
                yield Fact("author", item.actor, replace(item.evidence, rule='the badge "Author" beside it'))
                return

    def _merge_box(self) -> Iterator[Fact]:
        for item in self.found:
            if item.phrase.region == "status":
                if "state" in item.phrase.details:
                    yield Fact("state", item.phrase.details["state"], item.evidence)
                if "head" in item.slots:
                    yield Fact("headBranch", item.slots["head"], item.evidence)
                if item.kind == "draft":
                    yield Fact("draft", True, item.evidence)

    def _sidebar_facts(self) -> Iterator[Fact]:
        page = self.page
        yield from sidebar.signs_of_being_open(page, self.sections)
        if (section := self.sections.get("Assignees", self.sections.get("Assignee"))) is not None:
            yield from sidebar.assignees(page, section)
        if (section := self.sections.get("Labels")) is not None:
            pieces = [page.pieces[index] for index in sidebar.entries(page, section)]
            events = to_events([item for item in self.found if item.kind == "labelled"], "")
            labels = split_labels(pieces, known_labels(self.found) | {event.details["label"] for event in events})
            evidence = page.evidence_of(section.start - 1, section.stop, "sidebar")
            yield from (Fact("label", label, evidence) for label in labels or [""])

    def _gaps(self) -> Iterator[tuple[PhraseMatch | None, range]]:
        """Each phrase with the pieces that follow it, up to the next phrase, avatar or sidebar."""
        cuts = [*self.nameplates, *self.avatars, *self.headings, self.trailer.start]
        marks: list[tuple[int, int, PhraseMatch | None]] = [(self.first, self.first, None)]
        marks += [(item.first, item.stop, item) for item in self.found] + [(cut, cut, None) for cut in cuts]
        for (_, start, head), (stop, _, _) in pairwise(sorted(marks, key=lambda mark: mark[:2])):
            yield head, range(start, max(start, stop))

    def _passages(self, opening: PhraseMatch | None) -> Iterator[Passage]:
        page = self.page
        described = opening is not None or self.first in self.nameplates
        for head, gap in self._gaps():
            if head is not None and head.kind in regions.COMMENT_HEADS:
                text = regions.text_of_comment(page, gap.start, gap.stop)
                yield from self._passage("description" if head is opening else "comment", text, head.actor)
            elif gap and gap.start in self.nameplates:
                text = regions.text_of_comment(page, gap.start + 1, gap.stop)
                role: Literal["description", "comment"] = "description" if gap.start == self.first else "comment"
                yield from self._passage(role, text, account(self.nameplates[gap.start]))
            elif head is None or head.kind != "mentioned":
                stop = next((index for index in gap if index in self.elsewhere or _ends_text(page, index)), gap.stop)
                if head and head.kind == "referenced":
                    yield from self._passage("reference", range(gap.start, stop))
                elif page.starts[stop] - page.starts[gap.start] > 60 and gap.start not in self.headings:
                    yield from self._passage("commit", range(gap.start, stop))
        for box in self.boxes:
            yield from self._passage("comment", box)
        if not described:
            yield from self._passage("description", regions.text_of_comment(page, self.trailer.start, len(page)))

    def _passage(
        self, role: Literal["description", "comment", "commit", "reference"], span: range, author: Person | None = None
    ) -> Iterator[Passage]:
        if span and (text := without_addresses(self.page.passage(span.start, span.stop).strip("| \n"))):
            yield Passage(role, text, self.page.evidence_of(span.start, span.stop, role), author)


def _has_avatar(page: Page, index: int, login: str) -> bool:
    return page.pieces[index].text.startswith("@") or regions.avatar_above(page, index, login) is not None


def _is_possible(item: PhraseMatch, opened: str, state: str) -> bool:
    """A comment may quote another page, avatars and all. Only commits and references can be older than the opening."""
    if item.kind == "merged" and state in ("open", "closed"):
        return False
    early = opened and item.when and days_between(item.when, opened) > 1
    return not early or item.kind in ("committed", "referenced", "mentioned")


def _ends_text(page: Page, index: int) -> bool:
    return is_boilerplate(page.pieces[index].text) and len(page.pieces[index].text) > 15
