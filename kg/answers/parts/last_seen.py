"""The days on which people worked, and when they were last seen anywhere in the store.

An answer's "last active" differs from this: it looks only at the changes that the answer rests on.
"""

from collections import defaultdict
from collections.abc import Collection
from datetime import date

from kg.answers.parts.scope import Scope
from kg.store.snapshot import Snapshot

DaysByPerson = dict[str, list[date]]
"""The days on which each person worked, oldest first."""

# Each pair is a kind of work, and its day.
_WORK = (
    ("?pr kg:author|kg:coAuthor ?who", "?pr kg:createdOn|kg:mergedOn ?day"),
    ("?pr kg:mergedBy ?who", "?pr kg:mergedOn ?day"),
    ("?review kg:reviewer ?who . ?pr kg:review ?review", "?review kg:submittedOn ?day"),
    (
        # A review without a date, as in a commit's message, has the day of its change.
        "?review kg:reviewer ?who FILTER NOT EXISTS { ?review kg:submittedOn [] } ?pr kg:review ?review",
        "{ ?pr kg:mergedOn ?day } UNION { ?pr kg:createdOn ?day FILTER NOT EXISTS { ?pr kg:mergedOn [] } }",
    ),
)
_LATEST_DAY = """SELECT ?who (MAX(?day) AS ?last) {{
  VALUES ?who {{ {accounts} }} LATERAL {{ {work} }} LATERAL {{ {dated} }} {until}
}} GROUP BY ?who"""
# Oxigraph joins subqueries in one scan each, which for everybody is quicker than looking each person up.
_ALL_DAYS = """SELECT ?home ?who (GROUP_CONCAT(DISTINCT STR(?day)) AS ?days) {{
  {{ SELECT * {{ {work} }} }}
  {{ SELECT * {{ VALUES ?home {{ {repositories} }} ?pr kg:repository ?home }} }}
  {{ SELECT * {{ {dated} }} }}
  MINUS {{ ?who a kg:Bot }}
}} GROUP BY ?home ?who"""


def last_day_of(scope: Scope) -> date:
    """The last day that counts: that of `until`, which may be a release."""
    if scope.up_to:
        return date.fromisoformat(scope.up_to.when[:10])
    return scope.until or date.max


def last_seen(snapshot: Snapshot, people: Collection[str], until: date) -> dict[str, date]:
    """The latest day, up to `until`, on which each of these people opened, landed, merged or reviewed a change."""
    accounts = " ".join(f"<{who}>" for who in people)
    day_filter = f'FILTER(?day <= "{until}"^^xsd:date)'
    days: dict[str, date] = {}
    for work, dated in _WORK:
        for row in snapshot.select(_LATEST_DAY.format(accounts=accounts, work=work, dated=dated, until=day_filter)):
            if "last" in row:
                days[row["who"]] = max(date.fromisoformat(row["last"]), days.get(row["who"], date.min))
    return days


def work_days(snapshot: Snapshot, repositories: Collection[str]) -> dict[str, DaysByPerson]:
    """For each of these repositories, the days on which each person worked there. Bots are left out."""
    listed = " ".join(f"<{repository}>" for repository in repositories)
    queries = [_ALL_DAYS.format(repositories=listed, work=work, dated=dated) for work, dated in _WORK]
    days: dict[str, dict[str, set[str]]] = {repository: defaultdict(set) for repository in repositories}
    for rows in snapshot.select_all(queries):
        for row in rows:
            if "who" in row:
                days[row["home"]][row["who"]].update(row["days"].split())
    return {
        repository: {who: sorted(map(date.fromisoformat, theirs)) for who, theirs in people.items()}
        for repository, people in days.items()
    }
