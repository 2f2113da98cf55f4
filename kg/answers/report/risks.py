"""The report's figures on operators: which depend on one person, and whose experts have left."""

from collections import Counter, defaultdict
from datetime import date
from functools import cached_property

from extractors.model.addresses import repository_url_of
from kg.answers.parts.answer import Answer
from kg.answers.parts.basis import set_basis
from kg.answers.parts.last_seen import last_day_of, last_seen
from kg.answers.parts.named_cells import account_cell, accounts_cell, join_cells, label_cell
from kg.answers.parts.quiet import QUIET, Attendance, attendances_in, meaning_of_quiet, status_of
from kg.answers.parts.scope import Scope
from kg.answers.parts.statistics import core_contributors
from kg.query.computations import computation_key, find_computations
from kg.rdf import iris
from kg.store.snapshot import Snapshot

_MIN_CONTRIBUTIONS = 3
"""An operator with fewer contributions is too small to depend on anybody."""
_MAX_OPERATORS_NAMED = 5

_WORK = """SELECT DISTINCT ?pr ?person ?operator {{
  {{ SELECT DISTINCT ?pr ?operator {{ {{ ?pr kg:operator ?operator }} UNION {{ ?pr kg:touchesOperator ?operator }} }} }}
  {{ SELECT ?pr ?person {{ {{ ?pr kg:author ?person }} UNION {{ ?pr kg:reviewedBy ?person }} }} }}
  MINUS {{ ?person a kg:Bot }} MINUS {{ ?pr kg:mechanical true }}
  {scope}
}}"""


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
        """The operators whose main contributors have all gone quiet."""
        rule = "All of the fewest people who made half its contributions have gone quiet in its repositories."
        answer = Answer(["operator", "contributions", "experts", "last seen"], rule=rule, queries=[self._query])
        for operator, experts in self._quiet_experts.items():
            if self._has_lost_all(operator):
                name, total = label_cell(self._snapshot, operator), self._people[operator].total()
                seen = max(self._last_seen[who] for who in experts)
                answer.cells.append([name, total, accounts_cell(self._snapshot, experts, at_most=3), seen])
        answer.add_logins("experts")
        self._explain_quiet(answer)
        return answer

    def departures_by_person(self) -> Answer:
        """The main contributors who have gone quiet, each with the operators that they leave behind."""
        rule = (
            "People who have gone quiet, by the number of operators for which they are among the fewest who made half "
            "the contributions. An operator is left behind if all those people have gone quiet."
        )
        answer = Answer(["person", "operators", "last seen", "left behind"], rule=rule, queries=[self._query])
        theirs = defaultdict(list)
        for operator, experts in self._quiet_experts.items():
            for who in experts:
                theirs[who].append(operator)
        for who in sorted(theirs, key=lambda who: (-len(theirs[who]), who)):
            left = [label_cell(self._snapshot, operator) for operator in theirs[who] if self._has_lost_all(operator)]
            unnamed = len(left) - _MAX_OPERATORS_NAMED
            names = join_cells(left[:_MAX_OPERATORS_NAMED], ", ", f" and {unnamed} more" if unnamed > 0 else "")
            answer.cells.append([account_cell(self._snapshot, who), len(theirs[who]), self._last_seen[who], names])
        answer.add_logins("person")
        self._explain_quiet(answer)
        return answer

    @cached_property
    def _attendances(self) -> list[Attendance]:
        repositories = {repository for operator in self._people for repository in self._repositories[operator]}
        return attendances_in(self._snapshot, repositories, last_day_of(self._scope))

    @cached_property
    def _quiet_experts(self) -> dict[str, list[str]]:
        """For each operator, those of its main contributors who have gone quiet in its repositories."""
        quiet = {}
        for operator, people in self._people.items():
            attendances = [each for each in self._attendances if each.repository in self._repositories[operator]]
            quiet[operator] = [who for who in core_contributors(people) if status_of(who, attendances) == QUIET]
        return quiet

    @cached_property
    def _last_seen(self) -> dict[str, date]:
        people = {who for experts in self._quiet_experts.values() for who in experts}
        return last_seen(self._snapshot, people, last_day_of(self._scope))

    def _has_lost_all(self, operator: str) -> bool:
        return self._quiet_experts[operator] == core_contributors(self._people[operator])

    def _explain_quiet(self, answer: Answer) -> None:
        if answer.cells:
            answer.notes.append(meaning_of_quiet(self._snapshot, self._attendances))
        set_basis(answer, self._changes, self._snapshot)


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
