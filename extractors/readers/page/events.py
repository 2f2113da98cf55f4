"""Turn the phrases of a timeline into Events."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from extractors.model.people import account
from extractors.model.record import Event, Evidence
from extractors.model.safe_text import title_key, without_addresses
from extractors.readers.page.labels import evidence_of_label, split_labels
from extractors.readers.page.phrase_matches import PhraseMatch
from extractors.readers.page.regions import has_event_markup
from extractors.readers.page.text import Piece

_DETAIL_OF_SLOT = {
    "commit": "commit",
    "previousCommit": "previousCommit",
    "head": "branch",
    "base": "branch",
    "previousBranch": "previousBranch",
    "repository": "repository",
    "milestone": "milestone",
    "count": "count",
}
_OPPOSITES = {"review_requested": "review_request_removed", "assigned": "unassigned"}
_ANCHOR_ID = re.compile(r"(?:event-|issuecomment-|pullrequestreview-|discussion_r)(\d+)")
_FILE_LINE = re.compile(r"[\w./-]+(?:/[\w.-]+|\.\w+)(?: Outdated| Show resolved| Hide resolved)*")


def to_events(found: list[PhraseMatch], title: str) -> list[Event]:
    """The events that the phrases tell of: one for each label or person.

    `title` is the pull request's present title.
    """
    known = known_labels(found)
    titles = _title_changes([item for item in found if item.kind == "renamed"], title)
    events: list[Event] = []
    for item, following in zip(found, [*found[1:], None], strict=False):
        event = _event(item)
        if item.kind in ("labelled", "unlabelled"):
            for kind, label, evidence in _label_changes(item, known):
                events.append(replace(event, kind=kind, evidence=evidence, details={"label": label}))
        elif item.kind == "renamed":
            events.append(replace(event, details=titles[item.first]))
        elif item.kind == "commented" and _is_own_review(item, following):
            events.append(replace(event, kind="reviewed", details={"verdict": "commented"}))
        elif item.kind == "replied":
            events.append(replace(event, kind="commented"))
        elif item.kind in (*_OPPOSITES, *_OPPOSITES.values(), "review_dismissed"):
            events += _for_each_target(item, event)
        elif item.kind not in ("review_text", "hidden", "status", "draft"):
            events.append(event)
    return events


def _event(item: PhraseMatch) -> Event:
    details = {}
    for slot, name in _DETAIL_OF_SLOT.items():
        if slot in item.slots:
            details[name] = " ".join(item.slots[slot].split())
    if "count" in details:
        details["count"] = details["count"].replace(",", "")
    if "owners" in item.slots:
        details["codeOwner"] = "true"
    details |= item.phrase.details
    anchor = _ANCHOR_ID.fullmatch(item.anchor)
    event_id = anchor[1] if anchor else ""
    is_summary = item.phrase.region == "status"
    return Event(item.kind, item.evidence, item.actor, item.when, details, id=event_id, summary=is_summary)


def _for_each_target(item: PhraseMatch, event: Event) -> Iterator[Event]:
    """One copy of the event for each person who is asked, assigned or removed."""
    # Removals first: one event may withdraw a request and make it again.
    yield from (replace(event, kind=_OPPOSITES[item.kind], target=person) for person in item.people("removed"))
    if "people" in item.slots:
        yield from (replace(event, target=person) for person in item.people())
    elif item.phrase.target:
        evidence = event.evidence.infer(f"only {item.phrase.target} is asked in these words")
        yield replace(event, target=account(item.phrase.target, bot=True), evidence=evidence)
    else:  # "self-assigned this"
        yield replace(event, target=item.actor)


def _is_own_review(item: PhraseMatch, following: PhraseMatch | None) -> bool:
    """Whether a "commented" phrase is a review by the pull request's own author.

    GitHub words such a review as a comment, and shows files below it.
    """
    below = [piece.text for piece in item.page.pieces[item.stop : item.stop + 2]] or [""]
    if item.anchor.startswith("pullrequestreview") or below[0] in ("View reviewed changes", "View changes"):
        return True
    if following and following.kind == "review_text" and following.first <= item.stop + 2:
        return following.actor == item.actor
    # Its avatar, unlike a comment's, has no "@".
    above = item.page.pieces[item.first - 1].text if item.first else ""
    return above == str(item.actor) and has_event_markup(item) and bool(_FILE_LINE.fullmatch(below[0]))


def _slot_pieces(item: PhraseMatch, start: int, end: int) -> list[Piece]:
    """The pieces between two offsets of the page, with the first and the last trimmed to them."""
    page = item.page
    pieces = []
    for index in range(page.index(start), page.index(max(start, end - 1)) + 1):
        text = page.text[max(start, page.starts[index]) : min(end, page.starts[index + 1])].strip()
        if text:
            pieces.append(page.pieces[index]._replace(text=text))
    return pieces


def known_labels(found: list[PhraseMatch]) -> set[str]:
    """The labels of events that say "the … label", where there is no doubt that the words make one name."""
    singles = (item for item in found if "labels" in item.slots and _names_one_label(item))
    return {label for item in singles for _, label, _ in _label_changes(item, set())}


def _names_one_label(item: PhraseMatch) -> bool:
    start = item.match.start(_label_slot(item))
    return item.page.text.endswith("the", 0, start - 1) and "labels" not in _words_after_labels(item)


def _words_after_labels(item: PhraseMatch) -> str:
    return item.page.text[item.match.end(_label_slot(item)) : item.match.end()]


def _label_slot(item: PhraseMatch) -> str:
    return "labels" if "labels" in item.slots else "links"


def _label_changes(item: PhraseMatch, known: set[str]) -> Iterator[tuple[str, str, Evidence]]:
    """Each label that a phrase adds or removes, with its kind ("labelled" or "unlabelled") and its evidence."""
    start, end = item.match.span(_label_slot(item))
    runs = [(item.kind, start, end)]
    if and_removed := re.compile(r"\sand\sremoved\s").search(item.page.text, start, end):
        runs = [("unlabelled", and_removed.end(), end), ("labelled", start, and_removed.start())]
    for kind, first, last in runs:
        pieces = _slot_pieces(item, first, last)
        is_single = _names_one_label(item)
        for label in split_labels(pieces, known, single=is_single):
            yield kind, label, item.evidence if is_single else evidence_of_label(label, pieces, known, item.evidence)


def _title_changes(changes: list[PhraseMatch], title: str) -> dict[int, dict[str, str]]:
    """The old and the new title of each "changed the title" phrase, by the index of its first piece.

    In plain text nothing stands between the two titles. But the last new title is the present one, and each old title
    is the new title of the change before, so they can be split from the last to the first.
    """
    details: dict[int, dict[str, str]] = {}
    for item in reversed(changes):
        pieces = _slot_pieces(item, *item.match.span("text")) if "text" in item.slots else []
        words = " ".join(piece.text for piece in pieces).split()
        old = " ".join(piece.text for piece in pieces if piece.role == "struck")
        cuts = (cut for cut in range(1, len(words)) if title_key("".join(words[cut:])) == title_key(title))
        cut = len(old.split()) or next(cuts, 0)
        title = without_addresses(" ".join(words[:cut]))
        new_title = without_addresses(" ".join(words[cut:]))
        details[item.first] = {"oldTitle": title, "newTitle": new_title} if cut else {}
    return details
