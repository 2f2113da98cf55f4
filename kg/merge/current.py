"""The labels and assignees that a pull request has now."""

from collections.abc import Iterator

from extractors.dates import is_instant
from kg.merge.entity import Citation, Finding, Happening

_CHANGES = {"label": ("labelled", "unlabelled"), "assignee": ("assigned", "unassigned")}
CURRENT = tuple(_CHANGES)


def replay(field: str, listed: list[Finding], since: str | None, happenings: list[Happening]) -> Iterator[Finding]:
    """Apply the events after `since` to what was listed then. With no list at all, `since` is None."""
    kept = {str(finding.value).lower(): finding for finding in listed}
    added, removed = _CHANGES[field]
    for happening in happenings:
        event = happening.event
        value = event.target or event.details.get("label")
        if event.kind in (added, removed) and value and (since is None or _is_after(event.when, since)):
            if event.kind == removed:
                kept.pop(str(value).lower(), None)
            else:
                citations = [
                    Citation(source, seen.infer("added and not removed")) for source, seen in happening.citations
                ]
                kept.setdefault(str(value).lower(), Finding(field, value, citations))
    yield from kept.values()


def _is_after(when: str, since: str) -> bool:
    return bool(since) and (when > since if is_instant(when) and is_instant(since) else when[:10] > since[:10])
