"""Find the quarters of which a store has only the pull requests that stayed open for long.

An export of "the latest merged pull requests" has a few that were opened years ago. They are there because they were
slow, so their medians would make it look as if the project had become a hundred times quicker.
"""

from bisect import bisect_left
from collections.abc import Collection
from datetime import date, timedelta
from operator import attrgetter
from typing import NamedTuple

_TIME_TO_END = timedelta(14)
"""A pull request that was opened this close to the end of a quarter says nothing by outlasting it."""
_MIN_OUTLASTING = 3
"""One or two slow pull requests may be just that."""


class Lifetime(NamedTuple):
    opened: date
    ended: date | None
    """None if it is still open."""


def last_cut_quarter(lifetimes: Collection[Lifetime]) -> str:
    """The latest quarter up to which one repository's sample was cut by the day of the merge, or "" if it is whole.

    In a whole history, most of the pull requests that were opened by the end of a quarter have ended by then too.
    """
    latest = max((each.ended or each.opened for each in lifetimes), default=date.min)
    by_opening = sorted(lifetimes, key=attrgetter("opened"))
    openings = [each.opened for each in by_opening]
    ends = [each.ended or date.max for each in by_opening]
    for next_quarter in sorted(set(map(_start_of_next_quarter, set(openings))), reverse=True):
        if next_quarter > latest:
            continue
        earlier = ends[: bisect_left(openings, next_quarter - _TIME_TO_END)]
        outlasting = len([end for end in earlier if end >= next_quarter])
        if outlasting >= _MIN_OUTLASTING and 2 * outlasting > len(earlier):
            return quarter_before(next_quarter)
    return ""


def quarter_before(day: date) -> str:
    """The last quarter that was over when a day began."""
    years, quarter = divmod((day.month - 1) // 3 - 1, 4)
    return f"{day.year + years} Q{quarter + 1}"


def _start_of_next_quarter(day: date) -> date:
    years, month = divmod((day.month + 2) // 3 * 3, 12)
    return date(day.year + years, month + 1, 1)
