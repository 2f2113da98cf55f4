"""When people were last active. The column means the same in every answer."""

from collections.abc import Collection
from datetime import date

from kg.store.snapshot import Snapshot

FEW = 100
"""People up to which each is looked up. For more, one scan of everybody is quicker."""

_WRITTEN = "?pr kg:author|kg:coAuthor ?who LATERAL { ?pr kg:createdOn|kg:mergedOn ?day }"
_REVIEWED = "?review kg:reviewer ?who LATERAL { ?review kg:submittedOn ?day }"
_UNDATED = """?review kg:reviewer ?who FILTER NOT EXISTS { ?review kg:submittedOn [] }
    LATERAL { ?pr kg:review ?review LATERAL { ?pr kg:createdOn|kg:mergedOn ?day } }"""
_LATEST = "SELECT ?who (MAX(STR(?day)) AS ?last) {{ {among} {{ {pattern} }} {until} }} GROUP BY ?who"


def last_active(snapshot: Snapshot, people: Collection[str], until: date | None) -> dict[str, date]:
    """The latest day on which each opened, landed or reviewed a change, anywhere in the store."""
    among = f"VALUES ?who {{ {' '.join(f'<{who}>' for who in people)} }} LATERAL" if len(people) <= FEW else ""
    limit = f'FILTER(?day <= "{until}"^^xsd:date)' if until else ""
    days: dict[str, date] = {}
    for pattern in (_WRITTEN, _REVIEWED, _UNDATED):
        for row in snapshot.select(_LATEST.format(among=among, pattern=pattern, until=limit)):
            if "last" in row:
                days[row["who"]] = max(date.fromisoformat(row["last"]), days.get(row["who"], date.min))
    return days
