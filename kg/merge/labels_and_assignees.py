"""The labels and assignees that a pull request has now."""

from typing import NamedTuple

from extractors.model.dates import is_instant
from kg.merge.entity import CitedEvent, Finding


class _Kinds(NamedTuple):
    added: str
    removed: str


_EVENTS = {"label": _Kinds("labelled", "unlabelled"), "assignee": _Kinds("assigned", "unassigned")}


def replay(field: str, listed: list[Finding], since: str | None, timeline: list[CitedEvent]) -> list[Finding]:
    """Apply the events after `since` to what was listed then. With no list at all, `since` is None."""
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
