"""When people were last seen anywhere in the store.

An answer's "last active" differs from this: it looks only at the changes that the answer rests on.
"""

from collections.abc import Collection
from datetime import date

from kg.store.snapshot import Snapshot

_MAX_PEOPLE_TO_LOOK_UP = 100
"""Up to this many people are looked up one by one. For more, one scan of everybody is quicker."""

_WORK = (
    ("?pr kg:author|kg:coAuthor ?who", "?pr kg:createdOn|kg:mergedOn ?day"),
    ("?review kg:reviewer ?who", "?review kg:submittedOn ?day"),
    ("?pr kg:reviewedBy ?who", "?pr kg:createdOn ?day"),  # A review without a date came no earlier.
)
_LOOKED_UP = "VALUES ?who {{ {accounts} }} LATERAL {{ {work} }} LATERAL {{ {dated} }}"
_SCANNED = "{{ SELECT * {{ {work} }} }} {{ SELECT * {{ {dated} }} }}"


def last_seen(snapshot: Snapshot, people: Collection[str], until: date | None) -> dict[str, date]:
    """The latest day, up to `until`, on which each of these people opened, landed or reviewed a change."""
    accounts = " ".join(f"<{who}>" for who in people)
    day_filter = f'FILTER(?day <= "{until}"^^xsd:date)' if until else ""
    template = _LOOKED_UP if len(people) <= _MAX_PEOPLE_TO_LOOK_UP else _SCANNED
    days: dict[str, date] = {}
    for work, dated in _WORK:
        pattern = template.format(accounts=accounts, work=work, dated=dated)
        for row in snapshot.select(f"SELECT ?who (MAX(?day) AS ?last) {{ {pattern} {day_filter} }} GROUP BY ?who"):
            if "last" in row:
                days[row["who"]] = max(date.fromisoformat(row["last"]), days.get(row["who"], date.min))
    return days
