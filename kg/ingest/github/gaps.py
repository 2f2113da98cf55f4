"""The record of a pull request of which GitHub did not give every list whole."""

from msgspec.structs import replace

from extractors.model.record import Event, Evidence, Fact, Record

_FIELDS = {"files": "file", "labels": "label", "assignees": "assignee"}


def with_gaps(record: Record, lists: set[str], earlier: Record | None) -> Record:
    """It says that it is incomplete, and keeps what an earlier sync knew of those lists."""
    if not lists:
        return record
    facts = [fact for fact in record.facts if fact.field != "reviewsKnown" or "reviews" not in lists]
    facts.append(Fact("incomplete", True, Evidence("the API", ", ".join(sorted(lists)), "not given whole")))
    if not earlier:
        return replace(record, facts=tuple(facts))
    for name in sorted(lists & _FIELDS.keys()):
        values = {fact.value for fact in record.all(_FIELDS[name])}
        facts += [fact for fact in earlier.all(_FIELDS[name]) if fact.value not in values]
    seen = set(map(_identity, record.events))
    events = [event for event in earlier.events if not event.summary and _identity(event) not in seen]
    return replace(record, facts=tuple(facts), events=(*record.events, *events))


def _identity(event: Event) -> tuple[str, ...]:
    """A review keeps its id when it is dismissed."""
    if event.id:
        return event.kind, event.id
    return event.kind, event.when, str(event.actor), str(event.target), *sorted(event.details.values())
