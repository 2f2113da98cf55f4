"""The report's figures on operators: which depend on one person, and whose experts have left."""

from collections import Counter, defaultdict
from datetime import date, timedelta

from extractors.model.addresses import repository_url_of
from kg.answers.parts.answer import Answer
from kg.answers.parts.basis import set_basis
from kg.answers.parts.last_seen import last_seen
from kg.answers.parts.named_cells import account_cell, accounts_cell, label_cell
from kg.answers.parts.scope import Scope
from kg.answers.parts.statistics import core_contributors
from kg.query.computations import computation_key, find_computations
from kg.rdf import iris
from kg.store.snapshot import Snapshot

_MIN_CONTRIBUTIONS = 3
"""An operator with fewer contributions is too small to depend on anybody."""
_MAX_ABSENCE = timedelta(365)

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


class RiskSections:
    """Reads who contributed to each operator once. Each public method makes one section from that."""

    def __init__(self, snapshot: Snapshot, scope: Scope) -> None:
        self._snapshot, self._scope = snapshot, scope
        self._query = _WORK.format(scope="" if scope == Scope() else scope.pattern())
        rows = snapshot.select(self._query)
        self._changes = {row["pr"] for row in rows}
        repository_of = {change: repository_url_of(change) for change in self._changes}
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        self._repositories: dict[str, set[str]] = defaultdict(set)
        named = _one_name_each(snapshot, rows, set(repository_of.values()))
        for operator, change, person in sorted({(named[row["operator"]], row["pr"], row["person"]) for row in rows}):
            counts[operator][person] += 1
            self._repositories[operator].add(repository_of[change])
        largest_first = sorted(counts, key=lambda operator: (-counts[operator].total(), operator))
        self._people = {
            operator: counts[operator] for operator in largest_first if counts[operator].total() >= _MIN_CONTRIBUTIONS
        }
        """The contributions of each person, by operator."""

    def dependent_on_one_person(self) -> Answer:
        """The operators of which one person made half the contributions or more."""
        rule = (
            "One person made half or more, and the most dependent come first. A contribution is writing or reviewing "
            f"a change about it; operators with under {_MIN_CONTRIBUTIONS} are left out."
        )
        answer = Answer(["operator", "contributions", "person", "theirs", "share"], rule=rule, queries=[self._query])
        shares = {operator: max(people.values()) / people.total() for operator, people in self._people.items()}
        for operator in sorted(shares, key=shares.__getitem__, reverse=True):
            people = self._people[operator]
            if len(core := core_contributors(people)) == 1:
                name, share = label_cell(self._snapshot, operator), f"{shares[operator]:.0%}"
                answer.cells.append(
                    [name, people.total(), account_cell(self._snapshot, core[0]), people[core[0]], share]
                )
        answer.add_logins("person")
        set_basis(answer, self._changes, self._snapshot)
        return answer

    def departures(self) -> Answer:
        """The operators whose main contributors have not been seen for over a year."""
        until = self._scope.until
        query = _LATEST_WORK.format(until=f'FILTER(?day <= "{until}"^^xsd:date)' if until else "")
        rows = self._snapshot.select(query)
        latest = {row["home"]: date.fromisoformat(row["last"]) for row in rows if "home" in row}
        cores = {operator: core_contributors(people) for operator, people in self._people.items()}
        last = last_seen(self._snapshot, {who for core in cores.values() for who in core}, until)
        rule = "Those who made half its contributions were last seen over a year before its repositories' latest work."
        columns = ["operator", "contributions", "experts", "last seen"]
        answer = Answer(columns, rule=rule, queries=[self._query, query])
        for operator, core in cores.items():
            if not all(who in last for who in core):
                continue
            latest_work = max(latest.get(repository, date.min) for repository in self._repositories[operator])
            seen = max(last[who] for who in core)
            if latest_work - seen > _MAX_ABSENCE:
                names = accounts_cell(self._snapshot, core, at_most=3)
                answer.cells.append([label_cell(self._snapshot, operator), self._people[operator].total(), names, seen])
        answer.add_logins("experts")
        set_basis(answer, self._changes, self._snapshot)
        return answer


def _one_name_each(snapshot: Snapshot, rows: list[dict[str, str]], repositories: set[str]) -> dict[str, str]:
    """For each operator, the one that stands for all its equivalents, since they are one computation and one row.

    That is the name which `kg support` shows for these repositories, or else the one with the most work.
    """
    work = Counter(row["operator"] for row in rows)
    computations, _ = find_computations(snapshot)
    in_code = {iris.operator(each.name): each.name for each in computations if each.repository in repositories}
    names = {operator: snapshot.label(operator) for operator in work} | in_code
    chosen: dict[str, str] = {}
    named = {}
    for operator in sorted(names, key=lambda operator: (operator not in in_code, -work[operator], operator)):
        named[operator] = chosen.setdefault(computation_key(names[operator]), operator)
    return named
