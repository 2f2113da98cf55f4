"""Mark a pull request's record as incomplete when some of its lists were not asked for, or not given whole."""

from msgspec.structs import replace

from extractors.model.record import Event, Evidence, Fact, Record
from kg.ingest.github.queries import FIELDS_OF_LISTS, ISSUE_LIST
from kg.ingest.github.replies import FetchedPull, is_given

_FIELD_OF_LIST = {"files": "file", "labels": "label", "assignees": "assignee"}


def lists_with_gaps(pull: FetchedPull) -> set[str]:
    """The lists that were not asked for, that came as null, or that had an error."""
    absent = {name for name in FIELDS_OF_LISTS if not is_given(pull.fields.get(name))}
    return absent | pull.forbidden | pull.failed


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
    if ISSUE_LIST in lists:
        listed = [link for link in earlier.links if not link.is_from_text and link not in record.links]
        record = replace(record, links=(*record.links, *listed))
    seen = set(map(_event_key, record.events))
    events = [event for event in earlier.events if _event_key(event) not in seen]
    if "reviewRequests" not in lists:
        events = [event for event in events if not event.summary]
    places = {passage.evidence.place for passage in record.passages}
    comments = [each for each in earlier.passages if each.role == "comment" and each.evidence.place not in places]
    return replace(record, facts=tuple(facts), events=(*record.events, *events), passages=(*record.passages, *comments))


def _event_key(event: Event) -> tuple[str, ...]:
    """What identifies an event from one sync to the next. The id comes first: a dismissed review keeps it."""
    if event.id:
        return event.kind, event.id
    return event.kind, event.when, str(event.actor), str(event.target), *sorted(event.details.values())
