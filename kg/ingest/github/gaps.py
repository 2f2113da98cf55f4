"""Mark a pull request's record as incomplete when GitHub did not give all of its lists whole."""

from msgspec.structs import replace

from extractors.model.record import Event, Evidence, Fact, Record

_FIELD_OF_LIST = {"files": "file", "labels": "label", "assignees": "assignee"}


def with_gaps(record: Record, lists: set[str], earlier: Record | None) -> Record:
    """Return the record marked as incomplete in some `lists`, such as "reviews".

    What the record of an `earlier` sync knew of those lists is kept.
    """
    if not lists:
        return record
    facts = list(record.facts)
    if "reviews" in lists:
        facts = [fact for fact in facts if fact.field != "reviewsKnown"]
    evidence = Evidence("the API", ", ".join(sorted(lists)), "not given whole")
    facts.append(Fact("incomplete", True, evidence))
    facts += [Fact("cutList", field, evidence) for name, field in _FIELD_OF_LIST.items() if name in lists]
    if not earlier:
        return replace(record, facts=tuple(facts))
    for name in sorted(lists & _FIELD_OF_LIST.keys()):
        values = {fact.value for fact in record.all(_FIELD_OF_LIST[name])}
        facts += [fact for fact in earlier.all(_FIELD_OF_LIST[name]) if fact.value not in values]
    seen = set(map(_event_key, record.events))
    events = [event for event in earlier.events if not event.summary and _event_key(event) not in seen]
    return replace(record, facts=tuple(facts), events=(*record.events, *events))


def _event_key(event: Event) -> tuple[str, ...]:
    """What identifies an event from one sync to the next. The id comes first: a dismissed review keeps it."""
    if event.id:
        return event.kind, event.id
    return event.kind, event.when, str(event.actor), str(event.target), *sorted(event.details.values())
