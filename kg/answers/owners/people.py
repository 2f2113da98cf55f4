"""Who owns a folder or a file, judged by their work on it, and who of them can still answer."""

from collections import Counter
from typing import NamedTuple

from kg.answers.parts.quiet import Attendance
from kg.answers.parts.statistics import core_contributors
from kg.answers.parts.whom_to_ask import best_with_login


class PathOwners(NamedTuple):
    """The owners of one path. Each list has the busiest first."""

    changes: Counter[str]
    """How many changes each person wrote or reviewed there."""
    present: list[str]
    """The fewest people who did half the work. If one of those has gone quiet, only the others' work counts."""
    quiet: list[str]
    """Those who would be owners, but have gone quiet."""
    contact: str | None
    """The busiest active person who has a login, if none of the `present` owners is one."""


def owners_of(changes: Counter[str], attendance: Attendance) -> PathOwners:
    remaining = Counter({who: count for who, count in changes.items() if who not in attendance.quiet})
    quiet = [who for who in core_contributors(changes) if who in attendance.quiet]
    present = core_contributors(remaining if quiet else changes)
    contact = best_with_login(sorted(remaining, key=lambda who: (-remaining[who], who)), [attendance])
    return PathOwners(changes, present, quiet, None if contact in present else contact)
