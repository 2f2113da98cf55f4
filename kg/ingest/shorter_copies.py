"""Tell an edit of a pull request's record from a shorter copy of it.

A new reading takes back only what it contradicts. What it is silent about stays.
"""

import re
from collections import Counter
from collections.abc import Callable

from msgspec.structs import replace

from extractors.model.fields import FIELDS, Policy
from extractors.model.record import Event, Fact, Passage, Record
from extractors.model.safe_text import title_key

_HEADER_FIELDS = ("title", "state", "author", "created", "merged")
"""What a page has at its top, where a cut further down cannot change it."""
_FIELDS_OF_A_STATE = ("draft", "closed", "merged", "mergedBy", "mergeCommit")
_SOURCE_FIELDS = {
    *_HEADER_FIELDS,
    *_FIELDS_OF_A_STATE,
    *("number", "repository", "host", "forge", "baseBranch", "headBranch", "commitCount", "description"),
    *("label", "assignee", "file", "reviewsKnown", "updated"),
}
"""What sources state. All other fields are worked out from these."""
_LINE_ENDS = 10
"""Characters by which a description's length may differ from what it takes up on its page."""
_LINE_NUMBER = re.compile(r"lines? (?:[0-9]+-)?([0-9]+)$")


def keep_fuller(old: list[Record], new: list[Record], enrich: Callable[[Record], Record]) -> list[Record]:
    """The records to store for one pull request. They equal `new` unless that lacks something that `old` has.

    A file may have many records of one pull request, such as one for each event. Those without a successor stay.
    """
    unpaired = {position: _claims(record) for position, record in enumerate(old)}
    changed = []
    for position, record in enumerate(new):
        claims = _claims(record)
        twin = next((place for place, others in unpaired.items() if others == claims), None)
        if twin is None or is_shorter_page(old[twin], record):
            changed.append(position)
        else:
            del unpaired[twin]
    kept = [[record] for record in new]
    for position in changed:
        if unpaired:
            claims = _claims(new[position])
            overlaps = {place: len(others & claims) for place, others in unpaired.items()}
            closest = max(overlaps, key=overlaps.__getitem__)
            del unpaired[closest]
            kept[position] = _reconcile(old[closest], new[position], enrich)
    return [record for records in kept for record in records] + [old[position] for position in unpaired]


def is_shorter_page(old: Record, new: Record) -> bool:
    """Whether the new record is from a page that ends earlier than the old one's did."""
    if new.page_length in (0, old.page_length):
        return False
    # The start of a Markdown page may pass for plain text, whose links then count as characters.
    return new.page_length < old.page_length or _last_line(new) < _last_line(old)


def _reconcile(old: Record, new: Record, enrich: Callable[[Record], Record]) -> list[Record]:
    """The records to store in place of `old`: the new one, the old one, both, or the new one filled up from the old."""
    lost_events, fresh_events = _compare_events(old, new)
    if _is_older(old, new, lost_events):
        return [new, old]  # Merging prefers the later of two records.
    lost_fields = _lost_fields(old, new)
    if new.page_length and not is_shorter_page(old, new):
        if not new.fact("incomplete"):  # The page goes on past them, so they were deleted.
            lost_events = []
        lost_fields &= {"repository", "host"}
    cut_fields = _cut_fields(old, new)
    if not (lost_events or lost_fields or cut_fields or _has_cut_passages(old, new)):
        return [new]
    edited = {field for field in _SOURCE_FIELDS - cut_fields - lost_fields if _differ(old, new, field)}
    if is_shorter_page(old, new):  # Half a line at its end may pass for anything but a header or a dated event.
        edited = _edits_of_header(old, new, edited) if lost_events or lost_fields else edited
        fresh_events = [event for event in fresh_events if event.when]
    if not edited and not fresh_events:
        return [old]
    return [_filled_up(new, old, lost_fields | cut_fields, lost_events, enrich)]


def _edits_of_header(old: Record, new: Record, fields: set[str]) -> set[str]:
    """Those of some changed fields that a cut cannot have changed."""
    if not new.events and not new.fact("state"):  # The page ends inside its header.
        return set()
    edits = fields & set(_HEADER_FIELDS)
    if title_key(old.text("title")) == title_key(new.text("title")):  # Only the window's title keeps `backticks`.
        edits.discard("title")
    return edits


def _stated(record: Record) -> list[Fact]:
    return [fact for fact in record.facts if fact.field in _SOURCE_FIELDS and not fact.evidence.inferred]


def _values(record: Record, field: str) -> set[str]:
    return {str(fact.value) for fact in _stated(record) if fact.field == field}


def _differ(old: Record, new: Record, field: str) -> bool:
    return _values(old, field) != _values(new, field)


def _claims(record: Record) -> set[tuple[object, ...]]:
    """All that a record states, without the places."""
    events = Counter(frozenset(_parts(event).items()) for event in record.events)
    return {
        *((fact.field, str(fact.value)) for fact in _stated(record)),
        *(("event", parts, count) for parts, count in events.items()),
        *(("passage", passage.text) for passage in record.passages),
    }


def _lost_fields(old: Record, new: Record) -> set[str]:
    """The fields of which the new record says nothing, other than those that it has emptied or outdated."""
    lost = {fact.field for fact in _stated(old)} - {fact.field for fact in _stated(new)} - set(new.blank_fields)
    if _values(new, "state") - _values(old, "state"):
        lost -= set(_FIELDS_OF_A_STATE)
    if new.fact("incomplete") or any(event.kind == "reviewed" for event in new.events):
        lost.discard("reviewsKnown")  # It shows reviews, and knows that they may not be all.
    return lost


def _cut_fields(old: Record, new: Record) -> set[str]:
    """The fields whose new values stand where the text may be cut off, and are only the start of the old ones."""
    fields = _SOURCE_FIELDS - {"title", "author", "mergedBy"} if is_shorter_page(old, new) else {new.last_field}
    cut = set()
    for field in fields:
        before, now = _values(old, field), _values(new, field)
        if now and now != before and all(any(whole.startswith(start) for whole in before) for start in now):
            cut.add(field)
    # Some crawlers put the description last, so whatever a cut leaves at the end is taken for it.
    if _differ(old, new, "description") and _other_text(old) - _other_text(new) > _LINE_ENDS and old.page_length:
        cut |= fields & {"description"}
    return cut


def _other_text(record: Record) -> int:
    """The characters of a page outside its description."""
    return record.page_length - len(record.text("description"))


def _has_cut_passages(old: Record, new: Record) -> bool:
    """Whether a shorter page has lost some comments or commit messages, or the end of its last one."""
    if not is_shorter_page(old, new):
        return False
    before = "\n".join(passage.text for passage in old.passages)
    now = "\n".join(passage.text for passage in new.passages)
    return len(new.passages) < len(old.passages) or (now != before and before.startswith(now))


def _parts(event: Event) -> dict[str, str]:
    """What is known of an event, by name."""
    parts = {"kind": event.kind, "actor": event.actor, "when": event.when, "target": event.target, "id": event.id}
    return {name: str(value) for name, value in (parts | event.details).items() if value}


def _compare_events(old: Record, new: Record) -> tuple[list[Event], list[Event]]:
    """Return the events that the new record has lost, whole or in part, and those that it adds or corrects."""
    lost, fresh = list(old.events), list(new.events)
    for says_as_much in (dict.__eq__, _has_all_parts):
        unmatched = [_parts(event) for event in fresh]
        for event in list(lost):
            parts = _parts(event)
            match = next((place for place, other in enumerate(unmatched) if says_as_much(other, parts)), None)
            if match is not None:
                lost.remove(event)
                del unmatched[match], fresh[match]
    fresh = [event for event in fresh if not any(_has_all_parts(_parts(other), _parts(event)) for other in lost)]
    for event in fresh:
        if corrected := next((other for other in lost if _corrects(event, other)), None):
            lost.remove(corrected)
    if not is_shorter_page(old, new):  # A request leaves the list of open ones once it is answered.
        lost = [event for event in lost if not (event.summary and event.kind == "review_requested")]
    return lost, fresh


def _has_all_parts(parts: dict[str, str], others: dict[str, str]) -> bool:
    """Whether an event has all that another has. Any part of the other may be cut off, but the actor, who is first."""
    if "actor" in others and parts.get("actor") != others["actor"]:
        return False
    return all(parts.get(name, "").startswith(value) for name, value in others.items())


def _corrects(new: Event, old: Event) -> bool:
    """Whether a new event is an old one with one part changed, such as its day, its actor or its verdict."""
    if new.kind != old.kind:
        return False
    if new.id and old.id:
        return new.id == old.id
    differing = {name for name, _ in _parts(new).items() ^ _parts(old).items()}
    return len(differing) == 1 or new.kind in ("opened", "merged")


def _is_older(old: Record, new: Record, lost_events: list[Event]) -> bool:
    """Whether the new record shows the pull request at an earlier time than the old one."""
    if new.fact("updated") and new.last_field != "updated":
        return new.text("updated")[:10] < old.text("updated")[:10]
    return _values(new, "state") == {"open"} and any(event.kind == "merged" for event in lost_events)


def _filled_up(
    new: Record, old: Record, fields: set[str], events: list[Event], enrich: Callable[[Record], Record]
) -> Record:
    """The new record with some fields and events of the old one, and with all that follows from them together."""
    facts = [fact for fact in new.facts if fact.field not in fields and not _is_derived(fact)]
    facts += [fact for fact in old.facts if fact.field in fields]
    own_events = [event for event in new.events if not any(_has_all_parts(_parts(e), _parts(event)) for e in events)]
    passages = [passage for passage in new.passages if passage.role not in fields]
    writers = {(passage.role, passage.author) for passage in passages}
    passages += [passage for passage in old.passages if (passage.role, passage.author) not in writers]
    if "description" in new.blank_fields or ("description" not in fields and new.fact("description")):
        passages = [passage for passage in passages if passage.role != "description" or passage in new.passages]
    whole = enrich(
        replace(
            new,
            facts=tuple(facts),
            events=(*own_events, *events),
            passages=tuple(passages),
            links=new.links if any(not link.is_from_text for link in new.links) else old.links,
            page_length=new.page_length and max(old.page_length, new.page_length + 1),  # It is fuller than the page.
            last_field="",
        )
    )
    return replace(whole, facts=tuple(dict.fromkeys(whole.facts)))


def _is_derived(fact: Fact) -> bool:
    return FIELDS[fact.field].policy in (Policy.FROM_TITLE, Policy.GATHERED)


def _last_line(record: Record) -> int:
    """The last line of its file that a record has evidence from, or 0."""
    items: list[Fact | Event | Passage] = [*record.facts, *record.events, *record.passages]
    places = (_LINE_NUMBER.match(item.evidence.place) for item in items)
    return max((int(found[1]) for found in places if found), default=0)
