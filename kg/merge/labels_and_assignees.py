"""The labels and assignees that a pull request has now."""

from typing import NamedTuple

from extractors.model.dates import is_instant
from kg.merge.entity import CitedEvent, Finding


class _EventKinds(NamedTuple):
    added: str
    removed: str


_EVENTS = {"label": _EventKinds("labelled", "unlabelled"), "assignee": _EventKinds("assigned", "unassigned")}


def replay(field: str, listed: list[Finding], since: str | None, timeline: list[CitedEvent]) -> list[Finding]:
    """Bring a list of labels or assignees up to date, by applying the events after `since`.

    `since` is the moment of the list. It is None if no source has a list, and then all events are applied.
    """
    kept = {str(finding.value).lower(): finding for finding in listed}
    kinds = _EVENTS[field]
    for cited in timeline:
        event = cited.event
        value = event.target or event.details.get("label")
        if event.kind not in kinds or not value:
            continue
        if since is not None and not _is_after(event.when, since):
            continue
        if event.kind == kinds.removed:
            kept.pop(str(value).lower(), None)
        else:
            citations = [citation.infer("added and not removed") for citation in cited.citations]
            kept.setdefault(str(value).lower(), Finding(field, value, citations))
    return list(kept.values())


def _is_after(when: str, since: str) -> bool:
    if not since:
        return False
    if is_instant(when) and is_instant(since):
        return when > since
    return when[:10] > since[:10]
