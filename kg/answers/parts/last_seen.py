"""When people were last seen at all. An answer's "last active" only looks at the changes that it rests on."""

from collections.abc import Collection
from datetime import date

from kg.store.snapshot import Snapshot

FEW = 100
"""People up to which each is looked up. For more, one scan of everybody is quicker."""

_WORK = (
    ("?pr kg:author|kg:coAuthor ?who", "?pr kg:createdOn|kg:mergedOn ?day"),
    ("?review kg:reviewer ?who", "?review kg:submittedOn ?day"),
    ("?pr kg:reviewedBy ?who", "?pr kg:createdOn ?day"),  # A review without a date came no earlier.
)
_LOOKED_UP = "VALUES ?who {{ {among} }} LATERAL {{ {work} }} LATERAL {{ {dated} }}"
_SCANNED = "{{ SELECT * {{ {work} }} }} {{ SELECT * {{ {dated} }} }}"


def last_seen(snapshot: Snapshot, people: Collection[str], until: date | None) -> dict[str, date]:
    """The latest day on which each opened, landed or reviewed a change, anywhere in the store."""
    among = " ".join(f"<{who}>" for who in people)
    limit = f'FILTER(?day <= "{until}"^^xsd:date)' if until else ""
    days: dict[str, date] = {}
    for work, dated in _WORK:
        joined = _LOOKED_UP if len(people) <= FEW else _SCANNED
        pattern = joined.format(among=among, work=work, dated=dated)
        for row in snapshot.select(f"SELECT ?who (MAX(?day) AS ?last) {{ {pattern} {limit} }} GROUP BY ?who"):
            if "last" in row:
                days[row["who"]] = max(date.fromisoformat(row["last"]), days.get(row["who"], date.min))
    return days
