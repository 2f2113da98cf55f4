"""Weigh the phrases that may be a comment's text as well as an event.

Plain text does not show where a comment ends, so an exact copy of an event looks just like the event. Nobody can write
in the page's header or sidebar, so those confirm such a phrase or rule it out. One that they leave open is inferred.
"""

from collections import Counter
from collections.abc import Iterable
from enum import Enum, auto

from extractors.model.dates import days_between
from extractors.model.record import Event, Person, Record
from extractors.readers.page.boilerplate import is_badge, is_boilerplate, wording
from extractors.readers.page.phrase_matches import PhraseMatch
from extractors.readers.page.regions import COMMENT_HEAD_KINDS
from extractors.readers.page.text import Page

# The lines below these are their own: the subjects of commits, or another pull request's title.
_KINDS_WITH_TEXT = ("committed", "referenced", "mentioned")


class _Place(Enum):
    """Where a reader of the page is, going down from its header."""

    TIMELINE = auto()
    EVENT_TEXT = auto()
    COMMENT_HEAD = auto()
    """Among the badges and buttons above a comment's text."""
    COMMENT_TEXT = auto()


def pieces_in_reach_of_comments(page: Page, found: list[PhraseMatch], boxes: list[range], span: range) -> set[int]:
    """The pieces of a span that follow the start of a comment, with nothing between that shows its end.

    Of a phrase only the first piece is given. `boxes` are the comments that are drawn as table cells.
    """
    phrase_at = {item.first: item for item in found}
    # Where comments have heads, a cell is part of a table that somebody wrote, and ends nothing.
    has_heads = any(item.kind == "commented" for item in found)
    box_at = {} if has_heads else {box.start: box for box in boxes}
    in_reach = set()
    place, index = _Place.TIMELINE, span.start
    while index < span.stop:
        item = phrase_at.get(index)
        if item and _is_linked(item):
            place = _Place.TIMELINE
        if place in (_Place.COMMENT_HEAD, _Place.COMMENT_TEXT):
            in_reach.add(index)
        if item:
            place, index = _place_after_phrase(place, item), item.stop
        elif index in box_at:
            if place is not _Place.COMMENT_TEXT:
                place = _Place.TIMELINE
            index = box_at[index].stop
        else:
            place, index = _place_after_line(place, page.pieces[index].text), index + 1
    return in_reach


def _is_linked(item: PhraseMatch) -> bool:
    """Whether the date or the actor is a link. A mention, "@ada", is a link in a comment too."""
    for slot in ("date", "actor"):
        if slot in item.slots:
            piece = item.page.pieces[item.page.index(item.match.end(slot) - 1)]
            if piece.link and not piece.text.startswith("@"):
                return True
    return False


def _place_after_phrase(place: _Place, item: PhraseMatch) -> _Place:
    if item.kind in COMMENT_HEAD_KINDS:
        return _Place.COMMENT_HEAD
    if place in (_Place.COMMENT_HEAD, _Place.COMMENT_TEXT):
        return _Place.COMMENT_TEXT
    return _Place.EVENT_TEXT if item.kind in _KINDS_WITH_TEXT else _Place.TIMELINE


def _place_after_line(place: _Place, line: str) -> _Place:
    if line.startswith("No description provided"):
        return _Place.TIMELINE
    if line.startswith(wording("after_comment")):  # The menu above a comment's text has some of these words too.
        return place if place is _Place.COMMENT_HEAD else _Place.TIMELINE
    if is_badge(line):
        return _Place.COMMENT_HEAD
    if line.startswith("|"):  # A cell that has lost its closing bar.
        return _Place.COMMENT_TEXT
    if is_boilerplate(line) or place is _Place.EVENT_TEXT:
        return place
    may_be_avatar = " " not in line and line.isascii()
    return place if may_be_avatar and place is _Place.TIMELINE else _Place.COMMENT_TEXT


def checked_by_header(found: list[PhraseMatch], header: Record) -> list[PhraseMatch]:
    """Confirm the merge or the closing that the header tells of, and drop the doubtful phrases that it rules out."""
    found = [item for item in found if not (item.may_be_quoted and _contradicts_header(item, header))]
    state = header.text("state")
    endings = [item for item in found if item.kind == state]
    if len(endings) == 1:
        [ending] = endings
        has_same_day = bool(ending.when and header.fact("merged"))
        has_same_merger = bool(ending.actor and header.fact("mergedBy"))
        if state == "closed" or has_same_day or has_same_merger:
            ending.may_be_quoted = False
    if len({item.slots.get("commit") for item in found if item.kind == "merged"}) > 1:  # Only one can be true.
        return [item for item in found if not (item.may_be_quoted and item.kind == "merged")]
    return found


def _contradicts_header(item: PhraseMatch, header: Record) -> bool:
    state, day, merger = header.text("state"), header.text("merged"), header.text("mergedBy")
    if item.kind != "merged":
        return bool(state) and item.phrase.details.get("state", state) != state
    if item.when and day and abs(days_between(item.when, day)) > 1:
        return True
    return bool(item.actor and merger) and _login(item.actor) != merger.lower()


def checked_by_sidebar(found: list[PhraseMatch], summary: Iterable[Event], reviewers: set[str]) -> list[PhraseMatch]:
    """Confirm the reviews that the sidebar has too, and drop the doubtful approvals of people whom it does not list.

    `summary` are the sidebar's events. `reviewers` are its lower-case logins, or empty if it may not list them all.
    """
    in_sidebar = {(_login(event.actor), event.details.get("verdict")) for event in summary}
    reviews = [item for item in found if item.kind == "reviewed" and item.actor]
    in_timeline = Counter(map(_reviewer_and_verdict, reviews))
    ruled_out = set()
    # A comment may also quote the words that end a comment, so only its links put an approval beyond doubt.
    for item in reviews:
        login, verdict = review = _reviewer_and_verdict(item)
        if review in in_sidebar and in_timeline[review] == 1:
            item.may_be_quoted = False
        elif verdict == "approved" and reviewers and login not in reviewers and not _is_linked(item):
            ruled_out.add(item.first)
    # An approval that was given once, and that the sidebar still shows, has not been dismissed.
    standing = {login for login, verdict in in_sidebar if verdict == "approved" and in_timeline[login, verdict] == 1}
    standing -= {login for login, verdict in in_timeline if verdict in ("dismissed", "changes_requested")}
    for item in found:
        if item.kind == "review_dismissed" and item.may_be_quoted and standing & set(map(_login, item.people())):
            ruled_out.add(item.first)
    return [item for item in found if item.first not in ruled_out]


def _reviewer_and_verdict(review: PhraseMatch) -> tuple[str, str]:
    return _login(review.actor), review.phrase.details["verdict"]


def _login(person: Person | None) -> str:
    return person.login.lower() if person else ""
