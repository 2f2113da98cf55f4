"""The report's figures on operators: which depend on one person, and whose experts have left.

Each row is about one repository. Somebody who knows an operator in one project is of no help to another.
"""

from collections import Counter, defaultdict
from datetime import date, timedelta
from functools import cached_property

from kg.answers.parts.answer import Answer, Detail
from kg.answers.parts.basis import set_basis
from kg.answers.parts.last_seen import last_day_of, last_seen
from kg.answers.parts.named_cells import Hyperlink, NameCell, account_cell, accounts_cell, first_cells, label_cell
from kg.answers.parts.quiet import Attendance, attendances_in, meaning_of_quiet, rhythm_of
from kg.answers.parts.scope import Scope
from kg.answers.parts.statistics import core_contributors
from kg.query.contributions import OperatorWork, queries_for_work, without_sweeps, work_on_operators, workers_on
from kg.rdf import iris
from kg.store.index.summaries.changes import ChangeRow
from kg.store.snapshot import Snapshot
from kg.words import counted

_MIN_CONTRIBUTIONS = 3
"""An operator with fewer contributions is too small to depend on anybody."""
_RECENT = timedelta(365)
"""Somebody who is still active, and worked on an operator this lately, has taken it over."""
_MAX_OPERATORS_NAMED = 5
_MAX_REPOSITORIES_COUNTED = 10


class _Staffing:
    """The people behind one operator in one repository."""

    def __init__(self, work: OperatorWork, bots: frozenset[str]) -> None:
        self.work, self._bots = work, bots
        self.changes = []
        """Those that count for somebody."""
        workers: list[str] = []
        for change in without_sweeps(work.changes):
            if its_workers := workers_on(change, bots):
                self.changes.append(change)
                workers += its_workers
        self.counts = Counter(workers)
        """How many of its changes each person wrote or reviewed."""

    def lately_at_work(self, since: date) -> set[str]:
        first_day = since.isoformat()
        return {who for change in self.changes if change.day >= first_day for who in workers_on(change, self._bots)}

    @cached_property
    def experts(self) -> list[str]:
        return core_contributors(self.counts)

    @property
    def top_share(self) -> float:
        return max(self.counts.values()) / self.counts.total()


class RiskSections:
    """Reads who contributed to each operator once. Each public method makes one section from that."""

    def __init__(
        self, snapshot: Snapshot, scope: Scope, changes: list[ChangeRow], limit: int | None, *, names_all: bool
    ) -> None:
        """With `names_all`, a cell lists every operator that somebody leaves behind, and not only the largest."""
        self._snapshot, self._scope, self._limit, self._names_all = snapshot, scope, limit, names_all
        self._queries = queries_for_work("" if scope == Scope() else scope.pattern())
        staffings = [_Staffing(work, snapshot.bots) for work in work_on_operators(snapshot, changes)]
        self._changes = {change.iri: change for each in staffings for change in each.changes}.values()
        large = [each for each in staffings if each.counts.total() >= _MIN_CONTRIBUTIONS]
        self._removed = sum(each.work.is_removed for each in large)
        self._operators = [each for each in large if not each.work.is_removed]
        self._operators.sort(key=lambda each: (-each.counts.total(), each.work.operator, each.work.repository))

    def dependent_on_one_person(self) -> Answer:
        """The operators of which one person made half the contributions or more."""
        rule = (
            "One person made half of a repository's contributions to it, or more. The most dependent come first. "
            f"A contribution is writing or reviewing a change to it; operators with under {_MIN_CONTRIBUTIONS} are "
            "left out."
        )
        answer = self._answer(["operator", "contributions", "person", "theirs", "share"], rule)
        dependent = [each for each in self._operators if len(each.experts) == 1]
        dependent.sort(key=lambda each: each.top_share, reverse=True)
        for each in answer.within_limit(dependent, self._limit):
            [who] = each.experts
            person, share = account_cell(self._snapshot, who), f"{each.top_share:.0%}"
            answer.cells.append([self._name(each), each.counts.total(), person, each.counts[who], share])
        answer.add_logins("person")
        self._add_repositories(answer, [each.work.repository for each in dependent])
        return answer

    def departures(self) -> Answer:
        """The operators whose main contributors have all gone quiet, and that nobody has taken over."""
        rule = (
            "Those who made half its contributions are quiet, and nobody took over. They are the fewest who did, in "
            "one repository. Somebody who is active there has taken over if they wrote or reviewed two changes to "
            'it, or one in the last year. "Still active" names those with one older change.'
        )
        answer = self._answer(["operator", "contributions", "experts", "last seen"], rule)
        shown = answer.within_limit(self._left_behind, self._limit)
        for each in shown:
            experts = accounts_cell(self._snapshot, each.experts, at_most=3)
            answer.cells.append([self._name(each), each.counts.total(), experts, self._last_seen(each.experts)])
        answer.add_logins("experts")
        self._add_repositories(answer, [each.work.repository for each in self._left_behind])
        answer.add_column("still active", [accounts_cell(self._snapshot, self._active_among(each)) for each in shown])
        seen_there = [self._last_seen_in(each.work.repository, each.experts) for each in shown]
        answer.add_column("last seen there", seen_there)
        self._explain_quiet(answer)
        return answer

    def departures_by_person(self) -> Answer:
        """The main contributors who have gone quiet, each with the operators that they leave behind."""
        rule = (
            "Quiet people, by the number of a repository's operators that rest on them. For those, they are among the "
            "fewest who made half the contributions. An operator is left behind if all such people have gone quiet, "
            "and nobody has taken it over."
        )
        answer = self._answer(["person", "operators", "last seen", "left behind"], rule)
        theirs = defaultdict(list)
        for each in self._operators:
            for who in self._quiet_experts(each):
                theirs[who, each.work.repository].append(each)
        places = sorted(theirs, key=lambda place: (-len(theirs[place]), place))
        shown = answer.within_limit(places, self._limit)
        left_behind = set(self._left_behind)
        for who, repository in shown:
            operators = theirs[who, repository]
            left = [self._name(each) for each in operators if each in left_behind]
            names = first_cells(left, ", ", None if self._names_all else _MAX_OPERATORS_NAMED)
            answer.cells.append([account_cell(self._snapshot, who), len(operators), self._last_seen([who]), names])
        answer.add_logins("person")
        self._add_repositories(answer, [repository for _, repository in places])
        answer.add_column("last seen there", [self._last_seen_in(repository, [who]) for who, repository in shown])
        self._explain_quiet(answer)
        return answer

    def _answer(self, columns: list[str], rule: str) -> Answer:
        answer = Answer(columns, rule=rule, queries=self._queries)
        set_basis(answer, self._changes, self._snapshot)
        if self._removed:
            answer.notes.append(Detail(f"It leaves out {counted(self._removed, 'operator')} whose code is gone."))
        return answer

    def _name(self, operator: _Staffing) -> NameCell:
        """It links to the operator's page for this repository, which has the same people and counts."""
        name, repository = operator.work.operator, operator.work.repository
        within = self._snapshot.label(repository) if repository else ""
        return NameCell(name, links=[Hyperlink(name, iris.operator(name), repo=within)])

    def _add_repositories(self, answer: Answer, repositories: list[str]) -> None:
        """`repositories` has one for each row, made or not."""
        made = repositories[: len(answer)]
        answer.add_column("repository", [label_cell(self._snapshot, iri) if iri else None for iri in made])
        # The first rows may all be of one repository.
        rows = Counter(self._snapshot.label(iri) for iri in repositories if iri)
        if 1 < len(rows) <= _MAX_REPOSITORIES_COUNTED:
            answer.notes.append(f"In all: {', '.join(f'{count:,} in {name}' for name, count in rows.most_common())}.")

    @cached_property
    def _attendances(self) -> dict[str, Attendance]:
        repositories = {each.work.repository for each in self._operators}
        return {
            each.repository: each for each in attendances_in(self._snapshot, repositories, last_day_of(self._scope))
        }

    def _quiet_experts(self, operator: _Staffing) -> list[str]:
        attendance = self._attendances.get(operator.work.repository)
        return [who for who in operator.experts if attendance and who in attendance.quiet]

    def _active_among(self, operator: _Staffing) -> list[str]:
        return sorted(operator.counts.keys() & self._attendances[operator.work.repository].active)

    def _is_left_behind(self, operator: _Staffing) -> bool:
        attendance = self._attendances.get(operator.work.repository)
        if not attendance or not all(who in attendance.quiet for who in operator.experts):
            return False
        active = self._active_among(operator)
        if any(operator.counts[who] > 1 for who in active):
            return False
        return not active or operator.lately_at_work(attendance.latest - _RECENT).isdisjoint(active)

    @cached_property
    def _left_behind(self) -> list[_Staffing]:
        return [each for each in self._operators if self._is_left_behind(each)]

    def _last_seen(self, people: list[str]) -> date:
        return max(last_seen(self._snapshot, people, last_day_of(self._scope)).values())

    def _last_seen_in(self, repository: str, people: list[str]) -> date:
        """Somebody who left one project years ago may have been seen in another last week."""
        rhythm = rhythm_of(self._snapshot, repository)
        return max(rhythm.last_day_of(who, last_day_of(self._scope)) for who in people)

    def _explain_quiet(self, answer: Answer) -> None:
        # It is the day of their latest work in any repository, and would seem to contradict the row.
        answer.only_for_programs += ("last seen",)
        if answer.cells:
            answer.notes.append(meaning_of_quiet(self._snapshot, self._attendances.values()))
