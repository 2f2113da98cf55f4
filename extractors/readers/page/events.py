"""Turn the phrases of a timeline into Events."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from extractors.model.people import account
from extractors.model.record import Event
from extractors.model.safe_text import title_key, without_addresses
from extractors.readers.page.labels import split_labels
from extractors.readers.page.phrase_matches import PhraseMatch
from extractors.readers.page.regions import is_vouched
from extractors.readers.page.text import Piece

_DETAILS = {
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
_ID = re.compile(r"(?:event-|issuecomment-|pullrequestreview-|discussion_r)(\d+)")
_PATH = re.compile(r"[\w./-]+(?:/[\w.-]+|\.\w+)(?: Outdated| Show resolved| Hide resolved)*")


def to_events(found: list[PhraseMatch], title: str) -> list[Event]:
    known = known_labels(found)
    titles = _title_changes([item for item in found if item.kind == "renamed"], title)
    events: list[Event] = []
    for item, following in zip(found, [*found[1:], None], strict=False):
        event = _event(item)
        if item.kind in ("labelled", "unlabelled"):
            events += (replace(event, kind=kind, details={"label": label}) for kind, label in _labels(item, known))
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
    details = {name: " ".join(item.slots[slot].split()) for slot, name in _DETAILS.items() if slot in item.slots}
    if "count" in details:
        details["count"] = details["count"].replace(",", "")
    if "owners" in item.slots:
        details["codeOwner"] = "true"
    number = _ID.fullmatch(item.anchor)
    details |= item.phrase.details
    summary = item.phrase.region == "status"
    return Event(
        item.kind, item.evidence, item.actor, item.when, details, id=number[1] if number else "", summary=summary
    )


def _for_each_target(item: PhraseMatch, event: Event) -> Iterator[Event]:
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
    """GitHub words the review of a pull request's own author as "commented", and shows files below it."""
    below = [piece.text for piece in item.page.pieces[item.stop : item.stop + 2]] or [""]
    if item.anchor.startswith("pullrequestreview") or below[0] in ("View reviewed changes", "View changes"):
        return True
    if following and following.kind == "review_text" and following.first <= item.stop + 2:
        return following.actor == item.actor
    # Its avatar, unlike a comment's, has no "@".
    above = item.page.pieces[item.first - 1].text if item.first else ""
    return above == str(item.actor) and is_vouched(item) and bool(_PATH.fullmatch(below[0]))


def _slot_pieces(item: PhraseMatch, start: int, end: int) -> list[Piece]:
    page = item.page
    pieces = (
        page.pieces[index]._replace(
            text=page.text[max(start, page.starts[index]) : min(end, page.starts[index + 1])].strip()
        )
        for index in range(page.index(start), page.index(max(start, end - 1)) + 1)
    )
    return [piece for piece in pieces if piece.text]


def known_labels(found: list[PhraseMatch]) -> set[str]:
    """Those of events that say "the … label", where there is no doubt that the words make one name."""
    singles = (item for item in found if "labels" in item.slots and _is_single(item))
    return {label for item in singles for _, label in _labels(item, set())}


def _is_single(item: PhraseMatch) -> bool:
    start = item.match.start(_label_slot(item))
    return item.page.text.endswith("the", 0, start - 1) and "labels" not in _tail(item)


def _tail(item: PhraseMatch) -> str:
    return item.page.text[item.match.end(_label_slot(item)) : item.match.end()]


def _label_slot(item: PhraseMatch) -> str:
    return "labels" if "labels" in item.slots else "links"


def _labels(item: PhraseMatch, known: set[str]) -> Iterator[tuple[str, str]]:
    start, end = item.match.span(_label_slot(item))
    runs = [(item.kind, start, end)]
    if turn := re.compile(r"\sand\sremoved\s").search(item.page.text, start, end):
        runs = [("unlabelled", turn.end(), end), ("labelled", start, turn.start())]
    for kind, first, last in runs:
        yield from (
            (kind, label) for label in split_labels(_slot_pieces(item, first, last), known, single=_is_single(item))
        )


def _title_changes(changes: list[PhraseMatch], title: str) -> dict[int, dict[str, str]]:
    """Nothing stands between the old title and the new. The last new title is today's, which unravels the rest."""
    details: dict[int, dict[str, str]] = {}
    for item in reversed(changes):
        pieces = _slot_pieces(item, *item.match.span("text")) if "text" in item.slots else []
        words = " ".join(piece.text for piece in pieces).split()
        old = " ".join(piece.text for piece in pieces if piece.role == "struck")
        cuts = (cut for cut in range(1, len(words)) if title_key("".join(words[cut:])) == title_key(title))
        cut = len(old.split()) or next(cuts, 0)
        title = without_addresses(" ".join(words[:cut]))
        details[item.first] = {"oldTitle": title, "newTitle": without_addresses(" ".join(words[cut:]))} if cut else {}
    return details
