"""The report's figures on operators: which depend on one person, and whose experts have left."""

from collections import Counter, defaultdict
from datetime import date, timedelta

from extractors.model.addresses import home_of
from kg.answers.parts.answer import Answer
from kg.answers.parts.basis import rest_on
from kg.answers.parts.last_seen import last_seen
from kg.answers.parts.named_cells import label_of, name_of, names_of
from kg.answers.parts.scope import Scope
from kg.answers.parts.statistics import core_of
from kg.store.snapshot import Snapshot

ENOUGH = 3
"""Contributions below which an operator is too small to depend on anybody."""
GONE = timedelta(365)

_WORK = """SELECT DISTINCT ?pr ?person ?operator {{
  {{ SELECT DISTINCT ?pr ?operator {{ {{ ?pr kg:operator ?operator }} UNION {{ ?pr kg:touchesOperator ?operator }} }} }}
  {{ SELECT ?pr ?person {{ {{ ?pr kg:author ?person }} UNION {{ ?pr kg:reviewedBy ?person }} }} }}
  MINUS {{ ?person a kg:Bot }} MINUS {{ ?pr kg:mechanical true }}
  {scope}
}}"""
_LATEST_WORK = """SELECT ?home (MAX(?day) AS ?last) {{
  {{ SELECT ?pr ?home {{ ?pr kg:repository ?home }} }}
  {{ SELECT ?pr ?day {{ {{ ?pr kg:mergedOn ?day }} UNION {{ ?pr kg:createdOn ?day }} {until} }} }}
}} GROUP BY ?home"""


class Risks:
    def __init__(self, snapshot: Snapshot, scope: Scope) -> None:
        self._snapshot, self._scope = snapshot, scope
        self._query = _WORK.format(scope="" if scope == Scope() else scope.pattern())
        rows = snapshot.select(self._query)
        self._changes = {row["pr"] for row in rows}
        homes = {change: home_of(change) for change in self._changes}
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        self._homes: dict[str, set[str]] = defaultdict(set)
        for row in rows:
            counts[row["operator"]][row["person"]] += 1
            self._homes[row["operator"]].add(homes[row["pr"]])
        largest_first = sorted(counts, key=lambda operator: (-counts[operator].total(), operator))
        self._people = {operator: counts[operator] for operator in largest_first if counts[operator].total() >= ENOUGH}

    def lone(self) -> Answer:
        rule = (
            "One person made half or more, and the most dependent come first. A contribution is writing or reviewing "
            f"a change about it; operators with under {ENOUGH} are left out."
        )
        answer = Answer(["operator", "contributions", "person", "theirs", "share"], rule=rule, queries=[self._query])
        shares = {operator: max(people.values()) / people.total() for operator, people in self._people.items()}
        for operator in sorted(shares, key=shares.__getitem__, reverse=True):
            people = self._people[operator]
            if len(core := core_of(people)) == 1:
                name, share = label_of(self._snapshot, operator), f"{shares[operator]:.0%}"
                answer.cells.append([name, people.total(), name_of(self._snapshot, core[0]), people[core[0]], share])
        answer.add_logins("person")
        rest_on(answer, self._changes, self._snapshot)
        return answer

    def left(self) -> Answer:
        until = self._scope.until
        query = _LATEST_WORK.format(until=f'FILTER(?day <= "{until}"^^xsd:date)' if until else "")
        latest = {row["home"]: date.fromisoformat(row["last"]) for row in self._snapshot.select(query) if "home" in row}
        cores = {operator: core_of(people) for operator, people in self._people.items()}
        last = last_seen(self._snapshot, {who for core in cores.values() for who in core}, until)
        rule = "Those who made half its contributions were last seen over a year before its repositories' latest work."
        columns = ["operator", "contributions", "experts", "last seen"]
        answer = Answer(columns, rule=rule, queries=[self._query, query])
        for operator, core in cores.items():
            if not all(who in last for who in core):
                continue
            today = max(latest.get(home, date.min) for home in self._homes[operator])
            seen = max(last[who] for who in core)
            if today - seen > GONE:
                names = names_of(self._snapshot, core[:3], ending=f" and {len(core) - 3} more" if len(core) > 3 else "")
                answer.cells.append([label_of(self._snapshot, operator), self._people[operator].total(), names, seen])
        answer.add_logins("experts")
        rest_on(answer, self._changes, self._snapshot)
        return answer
