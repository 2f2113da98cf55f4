"""Everything below a page's header: events, comments, the merge box and the sidebar."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal

from msgspec.structs import replace

from extractors.model.dates import DATE, days_between
from extractors.model.people import account
from extractors.model.record import Event, Evidence, Fact, Note, Passage, Person, Record
from extractors.model.safe_text import without_addresses
from extractors.readers.page import doubts, regions, sidebar
from extractors.readers.page.boilerplate import is_boilerplate
from extractors.readers.page.events import known_labels, to_events
from extractors.readers.page.grammar import ACTOR
from extractors.readers.page.labels import evidence_of_label, split_labels
from extractors.readers.page.phrase_matches import MAY_BE_QUOTED, PhraseMatch, is_login, scan
from extractors.readers.page.text import Page

_LIKE_AN_EVENT = re.compile(
    rf"{ACTOR}\s(?:[a-z-]+ly\s)?[a-z-]+(?:ed|ft|de|et|nt|ok)\s.{{0,200}}?(?<=\s){DATE}\n", re.DOTALL
)
_END_OF_NOTICE = "Show hidden characters"


class TimelineReader:
    """The part of a page below its header, from the piece `first` on.

    Making one finds its phrases and its regions, such as the sidebar. `read` then turns them into a record.
    """

    def __init__(self, page: Page, first: int) -> None:
        self.page, self.first = page, first
        found = scan(page, first)
        self.trailing_description = regions.trailing_description(page, found)
        self.sections = sidebar.find_sections(page, first, self.trailing_description.start)
        self.sidebar_headings = {section.start - 1 for section in self.sections.values()}
        self.boxed_comments = list(regions.boxed_comments(page, found, first, self.trailing_description.start))
        other_regions = (self.trailing_description, *self.boxed_comments, *self.sections.values())
        self.outside_timeline = {index for region in other_regions for index in region}
        found = [item for item in found if item.first not in self.outside_timeline]
        self.found = regions.without_quotes(page, found, sidebar.listed_reviewers(page, self.sections))
        avatars = (regions.avatar_above(page, item.first, item.slots["actor"]) for item in self.found if item.has_login)
        self.avatars = {index for index in avatars if index is not None and index >= first}
        self.headless_comments = self._find_headless_comments()
        span = range(first, self.trailing_description.start)
        self.in_reach_of_comments = doubts.pieces_in_reach_of_comments(page, self.found, self.boxed_comments, span)
        for item in self.found:
            item.may_be_quoted = item.first in self.in_reach_of_comments

    def read(self, header: Record) -> Record:
        """The header's record, with all that the rest of the page adds."""
        author = next((fact.value for fact in header.all("author") if isinstance(fact.value, Person)), None)
        opening = self._opening(author)
        if opening:
            opening.may_be_quoted = False
        opened = opening.when if opening else ""
        state = header.text("state")
        self.found = [item for item in self.found if _is_possible(item, opened, state)]
        summary = list(sidebar.reviewer_events(self.page, self.sections))
        self.found = doubts.checked_by_header(self.found, header)
        self.found = doubts.checked_by_sidebar(self.found, summary, sidebar.all_reviewers(self.page, self.sections))
        events = to_events([item for item in self.found if item is not opening], header.text("title"))
        if author:
            events = self._credit_author(events, author)
        facts = [*header.facts, *self._opening_facts(opening), *self._merge_box_facts(), *self._author_by_badge()]
        if opening and opening.when:
            events.insert(0, Event("opened", opening.evidence, opening.actor, opening.when))
        events += self._headless_comment_events()
        events += summary
        facts += self._sidebar_facts()
        for item in self.found:
            if "base_owner" in item.slots:
                facts.append(Fact("owner", item.slots["base_owner"], item.evidence))
        if hidden := [item for item in self.found if item.kind == "hidden"]:
            facts.append(Fact("incomplete", True, hidden[0].evidence))
            facts.append(Fact("showsFirstReview", False, hidden[0].evidence))
        elif self.found and self.first:
            top = self.found[0].evidence
            evidence = Evidence(top.place, top.quote, "the page shows its conversation, and hides none of it")
            facts.append(Fact("reviewsKnown", True, evidence))
        return replace(header, facts=tuple(facts), events=tuple(events), passages=tuple(self._passages(opening)))

    def unread_notes(self) -> Iterator[Note]:
        """A note for each line that has the shape of an event and fits no phrase."""
        page = self.page
        for head, gap in self._gaps():
            end = page.starts[gap.stop]
            in_comment = head is not None and head.kind in (*regions.COMMENT_HEAD_KINDS, "referenced")
            for index in gap:
                piece = page.pieces[index]
                if piece.role == "quoted" or index in self.outside_timeline:
                    continue
                found = _LIKE_AN_EVENT.match(page.text, page.starts[index], end)
                if not found or not is_login(found["actor"]):
                    continue
                actor_stands_alone = piece.text == found["actor"]
                if not in_comment or actor_stands_alone or _has_avatar(page, index, found["actor"]):
                    evidence = page.evidence(*found.span(), "")
                    yield Note("unread", evidence.quote, evidence.place)

    def _find_headless_comments(self) -> dict[int, str]:
        """The comments that have lost their head, "ada commented": the index of each one's avatar, and its login."""
        avatars = list(regions.avatars_with_badge(self.page, self.first, self.trailing_description.start))
        if not any(item.kind == "commented" and item.has_login for item in self.found):
            avatars = sorted({*avatars, *self._large_avatars()})
        in_phrases = {index for item in self.found for index in range(item.first, item.stop)}
        explained = in_phrases | self.avatars | self.outside_timeline
        return {index: login for index, login in avatars if index not in explained}

    def _headless_comment_events(self) -> Iterator[Event]:
        for index, login in self.headless_comments.items():
            if index == self.first:  # The description.
                continue
            evidence = self.page.evidence_of(index, index + 2, "avatar")
            if index in self.in_reach_of_comments and self.page.pieces[index].role != "name":
                evidence = evidence.infer(MAY_BE_QUOTED)
            yield Event("commented", evidence, account(login))

    def _large_avatars(self) -> list[tuple[int, str]]:
        """The large avatars that stand for comments.

        The first is left out if it may be the description's, and does not stand where that is expected.
        """
        avatars = list(regions.large_avatars(self.page, self.first, self.trailing_description.start))
        if not avatars:
            return []
        top = avatars[0][0]
        is_below_header = self.first > 0 and top == self.first
        is_below_event = any(item.first < top for item in self.found)
        # Until 2025 the description's avatar was a smaller one.
        above = self.page.pieces[self.first : top] if self.first else []
        is_below_avatar = any(piece.role == "name" and not piece.link for piece in above)
        return avatars if is_below_header or is_below_event or is_below_avatar else avatars[1:]

    def _opening(self, author: Person | None) -> PhraseMatch | None:
        """The phrase that heads the description, if there is one. The first comment in sight may be a later one."""
        for item in self.found:
            is_below_a_comment = item.may_be_quoted and item is not self.found[0]
            if (item.kind == "opened" and not is_below_a_comment) or item.anchor.startswith("issue-"):
                return item
        if not self.first or not self.found or self.first in self.headless_comments:
            return None
        head = self.found[0]
        if head.kind != "commented" or head.anchor or self._has_author_badge(head):
            return None
        if author and head.actor:
            return head if head.actor.login.lower() == author.login.lower() else None
        indexes = (index for index in range(self.first, head.first) if index not in self.outside_timeline)
        above = [self.page.pieces[index].text for index in indexes]
        if above and above[0].startswith("This file contains") and _END_OF_NOTICE in above:
            above = above[above.index(_END_OF_NOTICE) :]  # Once wrapped, its lines pass for a description.
        is_below_description = any(map(_may_be_description, above))
        is_below_sidebar = any(heading < head.first for heading in self.sidebar_headings)
        return head if is_below_sidebar or not is_below_description else None

    def _opening_facts(self, opening: PhraseMatch | None) -> Iterator[Fact]:
        if opening and opening.actor and not opening.when:  # With a date, it is an event.
            yield Fact("author", opening.actor, opening.evidence)
        login = self.headless_comments.get(self.first)
        if self.first and login and (author := account(login)):
            evidence = self.page.evidence_of(self.first, self.first + 2, "")
            yield Fact("author", author, evidence.infer("the avatar above the description"))

    def _has_author_badge(self, head: PhraseMatch) -> bool:
        return regions.has_author_badge(self.page, range(head.first, head.stop), head.slots.get("actor", ""))

    def _credit_author(self, events: list[Event], author: Person) -> list[Event]:
        """Make the author the actor of each comment that has lost its writer's name and kept the badge "Author"."""
        heads = (item for item in self.found if item.kind == "commented" and not item.has_login)
        badged = {item.evidence for item in heads if self._has_author_badge(item)}
        credited = []
        for event in events:
            if event.evidence in badged:
                event = replace(event, actor=author, evidence=event.evidence.infer('the badge "Author" beside it'))
            credited.append(event)
        return credited

    def _author_by_badge(self) -> Iterator[Fact]:
        """The author, as the writer of the first comment with the badge "Author"."""
        for item in self.found:
            if item.kind == "commented" and item.actor and self._has_author_badge(item):
                yield Fact("author", item.actor, replace(item.evidence, rule='the badge "Author" beside it'))
                return

    def _merge_box_facts(self) -> Iterator[Fact]:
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
        yield from sidebar.open_state_facts(page, self.sections)
        if (section := self.sections.get("Assignees", self.sections.get("Assignee"))) is not None:
            yield from sidebar.assignees(page, section)
        if (section := self.sections.get("Labels")) is not None:
            pieces = [page.pieces[index] for index in sidebar.entries(page, section)]
            events = to_events([item for item in self.found if item.kind == "labelled"], "")
            known = known_labels(self.found)
            labels = split_labels(pieces, known | {event.details["label"] for event in events})
            evidence = page.evidence_of(section.start - 1, section.stop, "sidebar")
            for label in labels:
                yield Fact("label", label, evidence_of_label(label, pieces, known, evidence))
            if not labels:
                yield Fact("label", "", evidence)

    def _gaps(self) -> Iterator[tuple[PhraseMatch | None, range]]:
        """Each phrase with the pieces that follow it, up to the next phrase, avatar or sidebar."""
        cuts = [*self.headless_comments, *self.avatars, *self.sidebar_headings, self.trailing_description.start]
        marks: list[tuple[int, int, PhraseMatch | None]] = [(self.first, self.first, None)]
        marks += [(item.first, item.stop, item) for item in self.found]
        marks += [(cut, cut, None) for cut in cuts]
        for (_, start, head), (stop, _, _) in pairwise(sorted(marks, key=lambda mark: mark[:2])):
            yield head, range(start, max(start, stop))

    def _passages(self, opening: PhraseMatch | None) -> Iterator[Passage]:
        """The free text: the description, the comments, and the messages of commits."""
        page = self.page
        described = opening is not None or self.first in self.headless_comments
        for head, gap in self._gaps():
            if head is not None and head.kind in regions.COMMENT_HEAD_KINDS:
                text = regions.text_of_comment(page, gap.start, gap.stop)
                yield from self._passage("description" if head is opening else "comment", text, head.actor)
            elif gap and gap.start in self.headless_comments:
                text = regions.text_of_comment(page, gap.start + 1, gap.stop)
                role: Literal["description", "comment"] = "description" if gap.start == self.first else "comment"
                yield from self._passage(role, text, account(self.headless_comments[gap.start]))
            elif head is None or head.kind != "mentioned":
                ends = (index for index in gap if index in self.outside_timeline or _ends_text(page, index))
                stop = next(ends, gap.stop)
                if head and head.kind == "referenced":
                    yield from self._passage("reference", range(gap.start, stop))
                elif page.starts[stop] - page.starts[gap.start] > 60 and gap.start not in self.sidebar_headings:
                    yield from self._passage("commit", range(gap.start, stop))
        for box in self.boxed_comments:
            yield from self._passage("comment", box)
        if not described:
            text = regions.text_of_comment(page, self.trailing_description.start, len(page))
            yield from self._passage("description", text)

    def _passage(
        self, role: Literal["description", "comment", "commit", "reference"], span: range, author: Person | None = None
    ) -> Iterator[Passage]:
        if span and (text := without_addresses(self.page.passage(span.start, span.stop).strip("| \n"))):
            yield Passage(role, text, self.page.evidence_of(span.start, span.stop, role), author)


def _may_be_description(line: str) -> bool:
    return line.startswith("No description") or (" " in line and not is_boilerplate(line))


def _has_avatar(page: Page, index: int, login: str) -> bool:
    return page.pieces[index].text.startswith("@") or regions.avatar_above(page, index, login) is not None


def _is_possible(item: PhraseMatch, opened: str, state: str) -> bool:
    """Whether an event fits the pull request's state and the day on which it was opened.

    A comment may quote another page, avatars and all. Only commits and references can be older than the opening.
    """
    if item.kind == "merged" and state in ("open", "closed"):
        return False
    if item.kind == "opened" and item.may_be_quoted:
        return False
    early = opened and item.when and days_between(item.when, opened) > 1
    return not early or item.kind in ("committed", "referenced", "mentioned")


def _ends_text(page: Page, index: int) -> bool:
    return is_boilerplate(page.pieces[index].text) and len(page.pieces[index].text) > 15
