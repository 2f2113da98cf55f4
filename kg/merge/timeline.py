"""Fold the events of several records into one timeline, in which nothing counts twice."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from enum import Enum, auto

from msgspec.structs import replace

from extractors.model.dates import days_between, is_instant
from extractors.model.record import Event, Person, Record
from kg.merge.entity import Citation, CitedEvent
from kg.merge.findings import latest_moment

_MAX_LAG_DAYS = 5 / 86400
"""Days by which two records of one event may differ: GitHub stamps its feeds a moment late."""


class _Precision(Enum):
    INSTANT = auto()
    DAY = auto()
    UNDATED = auto()


def merge_timelines(records: list[Record]) -> list[CitedEvent]:
    """Merge the events of records, which are given best first, in order of time. Repeats within one record stay."""
    if not any(record.events for record in records):
        return []
    timeline = _MergedTimeline()
    for precision in _Precision:
        may_repeat = len(records) > 1 or precision is _Precision.UNDATED
        for position, record in enumerate(records):
            events = [event for event in record.events if _precision(event) is precision]
            if may_repeat:
                # Close matches first, so that a loose one does not take their place.
                for exact in (True, False):
                    events = [event for event in events if not timeline.absorb(event, position, record.source, exact)]
            for event in events:
                timeline.add(event, position, record.source)
    believed = _without_disproved_reviews(timeline.events, records)
    events_in_order = sorted(believed, key=lambda cited: (not cited.event.when, cited.event.when))
    _apply_dismissals(events_in_order)
    return events_in_order


def _without_disproved_reviews(timeline: list[CitedEvent], records: list[Record]) -> list[CitedEvent]:
    """Leave out each review that may be only a comment's quote, if a later record has all reviews and not this one.

    That record must have exact times. One without is plain text itself, which may have lost the review.
    """
    moments = [latest_moment(record) for record in records if record.fact("reviewsKnown")]
    known_until = max(filter(is_instant, moments), default="")
    if not known_until:
        return timeline
    kept = []
    for cited in timeline:
        is_covered = bool(cited.event.when) and days_between(cited.event.when, known_until) >= 1
        if not (cited.event.kind == "reviewed" and cited.inferred and is_covered):
            kept.append(cited)
    return kept


def _precision(event: Event) -> _Precision:
    if is_instant(event.when):
        return _Precision.INSTANT
    return _Precision.DAY if event.when else _Precision.UNDATED


class _MergedTimeline:
    def __init__(self) -> None:
        self.events: list[CitedEvent] = []
        self._alike: dict[object, dict[str, list[tuple[CitedEvent, set[int]]]]] = defaultdict(lambda: defaultdict(list))
        """By match key and day: each event, with the positions of the records that show it."""

    def add(self, event: Event, record: int, source: str) -> None:
        cited = CitedEvent(event, [Citation(source, event.evidence)])
        self.events.append(cited)
        self._alike[_match_key(event)][event.when[:10]].append((cited, {record}))

    def absorb(self, event: Event, record: int, source: str, exact: bool) -> bool:
        """Merge an event into a known one that is the same. Returns whether there was one."""
        for cited, records in self._near(event, exact):
            free = record not in records or event.summary
            if free and _is_same(cited.event, event, exact):
                cited.event = _combine(cited.event, event)
                cited.citations.append(Citation(source, event.evidence))
                records.add(record)
                return True
        return False

    def _near(self, event: Event, exact: bool) -> Iterator[tuple[CitedEvent, set[int]]]:
        """Yield the known events of the same sort on the same day, and unless `exact` on the days beside it."""
        by_day = self._alike[_match_key(event)]
        days = [event.when[:10]] if event.when else list(by_day)
        # A page shows days in its viewer's time zone. The first and last years would overflow a date.
        if event.when and not exact and "0002" < event.when < "9999":
            days += [(date.fromisoformat(days[0]) + timedelta(step)).isoformat() for step in (-1, 1)]
        for day in days:
            yield from by_day.get(day, ())


def _match_key(event: Event) -> tuple[str, ...]:
    """The parts of an event in which two sources never differ."""
    details = event.details
    return (
        event.kind,
        _person_key(event.target),
        details.get("label", "").lower(),
        details.get("repository", "").lower(),
    )


def _person_key(person: Person | None) -> str:
    return str(person or "").lower()


def _is_same(one: Event, other: Event, exact: bool) -> bool:
    if one.id and other.id:
        return one.id == other.id
    if one.kind in ("opened", "merged"):
        return True
    if _person_key(one.actor) != _person_key(other.actor) and (exact or (one.actor and other.actor)):
        return False
    if is_instant(one.when) and is_instant(other.when) and abs(days_between(one.when, other.when)) > _MAX_LAG_DAYS:
        return False
    commits = one.details.get("commit", "")[:7], other.details.get("commit", "")[:7]
    if all(commits) and commits[0] != commits[1]:
        return False
    verdicts = {one.details.get("verdict"), other.details.get("verdict")}
    if len(verdicts) == 1:
        return True
    # A page that was saved later shows the same review as dismissed.
    return not exact and "dismissed" in verdicts and "commented" not in verdicts and _may_be_dismissed(one, other)


def _may_be_dismissed(one: Event, other: Event) -> bool:
    """Whether two reviews, of which one is dismissed, may be the same review.

    An undated approval in the sidebar, beside a dismissed review on the same page, means a second review.
    """
    return bool(other.when) or other.details.get("verdict") == "dismissed" or one.details.get("verdict") != "dismissed"


def _combine(kept: Event, other: Event) -> Event:
    details = other.details | kept.details
    if other.details.get("verdict") == "dismissed":
        details["verdict"] = "dismissed"
    return replace(kept, actor=kept.actor or other.actor, details=details, id=kept.id or other.id)


def _apply_dismissals(timeline: list[CitedEvent]) -> None:
    """Mark as dismissed the review that each dismissal refers to.

    Older layouts go on saying "approved these changes" after "dismissed ada's review".
    """
    for position, dismissal in enumerate(timeline):
        reviewer = dismissal.event.target
        if dismissal.event.kind != "review_dismissed" or not reviewer or _has_dismissed(timeline, reviewer):
            continue
        decisive = [earlier for earlier in timeline[:position] if _is_verdict_of(earlier.event, reviewer)]
        if decisive:
            review = decisive[-1]
            review.event = replace(review.event, details=review.event.details | {"verdict": "dismissed"})
            review.citations += dismissal.citations


def _is_verdict_of(event: Event, reviewer: Person) -> bool:
    return (
        event.kind == "reviewed"
        and event.details["verdict"] != "commented"
        and _person_key(event.actor) == _person_key(reviewer)
    )


def _has_dismissed(timeline: list[CitedEvent], reviewer: Person | None) -> bool:
    events = (cited.event for cited in timeline)
    return any(
        event.details.get("verdict") == "dismissed" and _person_key(event.actor) == _person_key(reviewer)
        for event in events
    )
