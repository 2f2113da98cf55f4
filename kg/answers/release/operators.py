"""What a release changed about the project's operators: which came, which went, and which reached a new place."""

from collections import defaultdict
from typing import NamedTuple

from kg.answers.parts.milestones import Milestone, MilestoneKind, find_milestones, milestone_of
from kg.answers.parts.scope import Scope
from kg.answers.project import map_summary_of
from kg.answers.release.changes import ReleaseChanges
from kg.query.computations import computation_key, operator_values_clause
from kg.store.snapshot import Snapshot

_DEFINED_AFTER_ITS_IMPORT = """SELECT DISTINCT ?name ?commit ?at ?pr ?release {{
  ?it kg:implementedIn <{repository}> ; kg:codeRole ?role ; kg:addedAt ?added ; kg:definedAt ?at
  FILTER(?role != "importer" && ?at > ?added)
  LATERAL {{ ?it kg:implements ?operator ; kg:definedByCommit ?commit . ?operator kg:name ?name }}
  LATERAL {{ ?import kg:importOf ?operator ; kg:importedIn <{repository}> ; kg:importedAt ?added }}
  OPTIONAL {{ ?it kg:definedWith ?pr }} OPTIONAL {{ ?it kg:definedInRelease ?release }}
}}"""


class OperatorNews(NamedTuple):
    operator: str
    change: str
    """An IRI. The store may have left that commit out."""
    label: str
    backends: tuple[str, ...] = ()


class OperatorChanges:
    def __init__(self, snapshot: Snapshot, scope: Scope, changes: ReleaseChanges) -> None:
        self._snapshot, self._scope, self._changes = snapshot, scope, changes
        milestones, self.queries = find_milestones(snapshot, None)
        self._by_computation: dict[str, list[Milestone]] = defaultdict(list)
        for milestone in milestones:
            if milestone.repository == scope.repository:
                self._by_computation[computation_key(milestone.operator)].append(milestone)
        rows = snapshot.select(_DEFINED_AFTER_ITS_IMPORT.format(repository=scope.repository))
        defined = (milestone_of(snapshot, MilestoneKind.ADDED, row | {"home": scope.repository}) for row in rows)
        self._defined_later = {milestone.operator: milestone for milestone in defined}
        """An importer may know an operator long before the project has one of its own."""
        summary = map_summary_of(snapshot, scope.repository)
        self._own_backends = {part.name for part in summary.parts} if summary else None
        self.added: list[OperatorNews] = []
        self.removed: list[OperatorNews] = []
        self.ported: list[OperatorNews] = []
        for _, life in sorted(self._by_computation.items()):
            self._note_life(life)

    @property
    def is_known(self) -> bool:
        """Whether the project's code was read."""
        return bool(self._by_computation)

    def _note_life(self, life: list[Milestone]) -> None:
        """`life` has the milestones of all the names of one computation, the oldest first."""
        additions = [each for each in life if each.kind is MilestoneKind.ADDED]
        removals = [each for each in life if each.kind is MilestoneKind.REMOVED]
        is_gone = bool(removals) and len(removals) >= len(additions) and self._is_in_range(removals[-1])
        if additions and self._is_in_range(additions[0]):
            if not is_gone and (news := self._as_it_stands(additions[0])):
                self.added.append(news)
        elif is_gone:
            self.removed.append(OperatorNews(removals[-1].operator, removals[-1].change, removals[-1].label))
        elif additions and (news := self._landed_again(additions[0]) or self._defined_now(additions[0], life)):
            self.added.append(news)
        else:
            self._note_ports([each for each in life if each.kind is MilestoneKind.PORTED])

    def _note_ports(self, ports: list[Milestone]) -> None:
        firsts = {port.backend: port for port in reversed(ports)}
        by_change: dict[OperatorNews, list[str]] = defaultdict(list)
        for backend, port in sorted(firsts.items()):
            # A kernel has a second port under its kind of hardware.
            is_own = self._own_backends is None or backend in self._own_backends
            if is_own and self._is_in_range(port) and (news := self._as_it_stands(port)):
                by_change[news].append(backend)
        self.ported += [news._replace(backends=tuple(backends)) for news, backends in by_change.items()]

    def _is_in_range(self, milestone: Milestone) -> bool:
        if self._snapshot.kind(milestone.change):
            return milestone.change in self._changes.all
        return self._scope.covers(milestone.repository, milestone.day, milestone.release)

    def _as_it_stands(self, milestone: Milestone) -> OperatorNews | None:
        """The news of a milestone. If its change was reverted, it is that of the change that brought the code back."""
        revert = self._changes.undone.get(milestone.change)
        if not revert:
            return OperatorNews(milestone.operator, milestone.change, milestone.label)
        return self._first_work_after(milestone, self._changes.all[revert].at)

    def _landed_again(self, addition: Milestone) -> OperatorNews | None:
        """The news of an operator that an earlier release had added and reverted, and that this one brings back."""
        reverts = self._snapshot.select(f"SELECT ?at {{ ?revert kg:reverts <{addition.change}> ; kg:mergedAt ?at }}")
        return self._first_work_after(addition, min(row["at"] for row in reverts)) if reverts else None

    def _defined_now(self, addition: Milestone, life: list[Milestone]) -> OperatorNews | None:
        """The news of an operator that only an importer had before this release."""
        definition = self._defined_later.get(addition.operator)
        if not definition or not self._is_in_range(definition):
            return None
        ports = [each for each in life if each.kind is MilestoneKind.PORTED]
        had_a_kernel = any(port.at < definition.at and not self._is_in_range(port) for port in ports)
        return None if had_a_kernel else self._as_it_stands(definition)

    def _first_work_after(self, milestone: Milestone, reverted_at: str) -> OperatorNews | None:
        """The first change to an operator's code after a revert, if it is one of this release."""
        rows = self._snapshot.select(f"""SELECT ?pr {{ {operator_values_clause([milestone.operator])}
            ?pr kg:touchesOperator ?operator ; kg:repository <{milestone.repository}> ; kg:mergedAt ?at
            FILTER(?at > "{reverted_at}"^^xsd:dateTime) }} ORDER BY ?at ?pr""")
        first = next((row["pr"] for row in rows if row["pr"] not in self._changes.undone), None)
        if first is None or first not in self._changes.all:
            return None
        return OperatorNews(milestone.operator, first, self._snapshot.label(first))
