"""Fold the events of several records into one timeline, in which nothing counts twice."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta

from msgspec.structs import replace

from extractors.dates import days_between, is_instant
from extractors.model import Event, Person, Record
from kg.merge.entity import Citation, Happening

# These list what holds now, and so repeat events that the timeline may show as well.
_SUMMARIES = ("sidebar", "status", "summary")
_LAG = 5 / 86400
"""Days by which two records of one event may differ: GitHub stamps its feeds a moment late."""


def fold(records: list[Record]) -> list[Happening]:
    """Records come best first. Repeats within one timeline stay."""
    if not any(record.events for record in records):
        return []
    timeline = _Timeline()
    for precision in ("instant", "day", "none"):
        for position, record in enumerate(records):
            events = [event for event in record.events if _precision(event) == precision]
            # Close matches first, so that a loose one does not take their place.
            for exact in (True, False) if len(records) > 1 or precision == "none" else ():
                events = [event for event in events if not timeline.absorb(event, position, record.source, exact)]
            for event in events:
                timeline.add(event, position, record.source)
    happenings = sorted(timeline.happenings, key=lambda happening: happening.event.when or "undated")
    _apply_dismissals(happenings)
    return happenings


def _precision(event: Event) -> str:
    return "instant" if is_instant(event.when) else "day" if event.when else "none"


class _Timeline:
    def __init__(self) -> None:
        self.happenings: list[Happening] = []
        self._alike: dict[object, dict[str, list[tuple[Happening, set[int]]]]] = defaultdict(lambda: defaultdict(list))

    def add(self, event: Event, record: int, source: str) -> None:
        happening = Happening(event, [Citation(source, event.evidence)])
        self.happenings.append(happening)
        self._alike[_sort(event)][event.when[:10]].append((happening, {record}))

    def absorb(self, event: Event, record: int, source: str, exact: bool) -> bool:
        for happening, records in self._near(event, exact):
            free = record not in records or event.evidence.rule in _SUMMARIES
            if free and _is_same(happening.event, event, exact):
                happening.event = _combine(happening.event, event)
                happening.citations.append(Citation(source, event.evidence))
                records.add(record)
                return True
        return False

    def _near(self, event: Event, exact: bool) -> Iterator[tuple[Happening, set[int]]]:
        by_day = self._alike[_sort(event)]
        days = [event.when[:10]] if event.when else list(by_day)
        if event.when and not exact and "0002" < event.when < "9999":  # The displayed day is the reader's own.
            days += [(date.fromisoformat(days[0]) + timedelta(step)).isoformat() for step in (-1, 1)]
        for day in days:
            yield from by_day.get(day, ())


def _sort(event: Event) -> tuple[str, ...]:
    """What two views of one event never differ in."""
    details = event.details
    return event.kind, _key(event.target), details.get("label", "").lower(), details.get("repository", "").lower()


def _key(person: Person | None) -> str:
    return str(person or "").lower()


def _is_same(one: Event, other: Event, exact: bool) -> bool:
    if one.id and other.id:
        return one.id == other.id
    if one.kind in ("opened", "merged"):
        return True
    if _key(one.actor) != _key(other.actor) and (exact or (one.actor and other.actor)):
        return False
    if is_instant(one.when) and is_instant(other.when) and abs(days_between(one.when, other.when)) > _LAG:
        return False
    commits = one.details.get("commit", "")[:7], other.details.get("commit", "")[:7]
    if all(commits) and commits[0] != commits[1]:
        return False
    verdicts = {one.details.get("verdict"), other.details.get("verdict")}
    # A later saving shows the same review as dismissed.
    return len(verdicts) == 1 or (
        not exact and "dismissed" in verdicts and "commented" not in verdicts and _may_be_dismissed(one, other)
    )


def _may_be_dismissed(one: Event, other: Event) -> bool:
    """A sidebar that shows an approval beside a dismissed one on the same page means a second review."""
    return bool(other.when) or other.details.get("verdict") == "dismissed" or one.details.get("verdict") != "dismissed"


def _combine(kept: Event, other: Event) -> Event:
    details = other.details | kept.details
    if other.details.get("verdict") == "dismissed":
        details["verdict"] = "dismissed"
    return replace(kept, actor=kept.actor or other.actor, details=details, id=kept.id or other.id)


def _apply_dismissals(happenings: list[Happening]) -> None:
    """Older layouts go on saying "approved these changes" after "dismissed ada's review"."""
    for position, dismissal in enumerate(happenings):
        if dismissal.event.kind == "review_dismissed" and dismissal.event.target:
            for review in reversed(happenings[:position]):
                event = review.event
                decisive = event.kind == "reviewed" and event.details["verdict"] != "commented"
                if decisive and _key(event.actor) == _key(dismissal.event.target):
                    if event.details["verdict"] != "dismissed" and not _has_dismissed(happenings, event.actor):
                        review.event = replace(event, details=event.details | {"verdict": "dismissed"})
                        review.citations += dismissal.citations
                    break


def _has_dismissed(happenings: list[Happening], reviewer: Person | None) -> bool:
    events = (happening.event for happening in happenings)
    return any(event.details.get("verdict") == "dismissed" and _key(event.actor) == _key(reviewer) for event in events)
