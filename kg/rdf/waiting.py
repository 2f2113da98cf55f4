"""The one rule for how long a pull request waited, and for which reviews came in time.

The report, the saved queries and the exported tables all read its results from the graph.
"""

from collections.abc import Collection
from typing import NamedTuple

from extractors.model.dates import days_between, is_instant
from kg.merge.entity import Entity


class WaitingPeriod(NamedTuple):
    """The moments between which a pull request could be reviewed. Each is a day, an instant, or "" if unknown."""

    created: str
    ready: str
    """When a draft was marked ready for review."""
    merged: str
    closed: str

    @classmethod
    def of(cls, entity: Entity) -> "WaitingPeriod":
        return cls(*map(entity.text, cls._fields))

    def is_before_ready(self, review: str) -> bool:
        return _is_surely_before(review, self.ready)

    def is_after_close(self, review: str) -> bool:
        return _is_surely_before(self.merged or self.closed, review)

    def days_to_merge(self) -> float | None:
        return self._days_until(self.merged)

    def days_to_first_review(self, reviews: Collection[str]) -> float | None:
        """The wait for the first of the reviews at these moments. None if one is undated, as it may be the first."""
        in_time = [when for when in reviews if not self.is_before_ready(when) and not self.is_after_close(when)]
        return self._days_until(min(in_time, default=""))

    def _days_until(self, end: str) -> float | None:
        """Days from being ready, or else from the opening. None if a moment is unknown, or the two contradict."""
        start = self.ready or self.created
        if not start or not end:
            return None
        days = round(days_between(start, end), 4)
        return days if days >= 0 else None


def _is_surely_before(first: str, second: str) -> bool:
    if not first or not second:
        return False
    # A page shows days in its viewer's time zone, so its day may be one off that of an instant in UTC.
    margin = 0 if is_instant(first) == is_instant(second) else 1
    return days_between(first, second) > margin
