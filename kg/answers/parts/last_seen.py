"""When people were last seen anywhere in the store.

An answer's "last active" differs from this: it looks only at the changes that the answer rests on.
"""

from collections.abc import Collection
from datetime import date

from kg.answers.parts.scope import Scope
from kg.store.snapshot import Snapshot


def last_day_of(scope: Scope) -> date:
    """The last day that counts: that of `until`, which may be a release."""
    if scope.up_to:
        return date.fromisoformat(scope.up_to.when[:10])
    return scope.until or date.max


def last_seen(snapshot: Snapshot, people: Collection[str], until: date) -> dict[str, date]:
    """The latest day, up to `until`, on which each of these people opened, landed, merged or reviewed a change."""
    days = {who: snapshot.work_days.last_day_of(who, until) for who in people}
    return {who: day for who, day in days.items() if day}
