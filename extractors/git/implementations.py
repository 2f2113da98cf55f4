"""The records of a project's operators: each one's implementation, and its kernel or importer for each target."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from extractors.code.history.touches import Touch
from extractors.code.map.names import GRADIENT_WORDS, unqualified
from extractors.code.map.owners import reason_for
from extractors.code.map.project_map import CORE, Part, Role, is_registration
from extractors.code.map.registries import Entry
from extractors.code.map.scorer import holds_code
from extractors.code.outline.model import Shape
from extractors.git.code import ProjectCode
from extractors.git.commits import instant
from extractors.git.main_line import MainLine
from extractors.model.fields import Kind
from extractors.model.record import Evidence, Fact
from extractors.operators.catalogue import parts, snake_case

_ROLES = list(Role)


class PartialRecord(NamedTuple):
    """A record without its repository."""

    kind: Kind
    facts: list[Fact]


class _Citation(NamedTuple):
    """The code that best shows that a part of the project has an operator, and when that code came."""

    part: Part
    entry: Entry
    since: Touch | None

    @property
    def evidence(self) -> Evidence:
        # Today's line and commit would change with every commit, and the record with them.
        entry = self.entry
        return Evidence(entry.path, entry.key.text, reason_for(entry).value, inferred=not is_registration(entry))

    @property
    def spelling(self) -> str:
        """The operator's name as this code writes it."""
        if self.entry.registry.template.size:
            return snake_case(list(self.entry.core))
        return unqualified(self.entry.key.text)


class ImplementationRecords:
    def __init__(self, code: ProjectCode, line: MainLine) -> None:
        self._code, self._history, self._map, self._line = code, code.history, code.history.today, line

    def __iter__(self) -> Iterator[PartialRecord]:
        for name in sorted(self._map.operators):
            yield from self._of_present(name)
        for name, removal in self._history.removed.items():
            yield self._of_removed(name, removal)

    def _of_present(self, name: str) -> Iterator[PartialRecord]:
        citations = [self._cite(name, part, each[name]) for part, each in self._map.parts.items() if name in each]
        if not citations:  # A back end names it, but has no kernel for it.
            citations = [self._cite(name, CORE, self._map.inventory.entries[name])]
        best = min(citations, key=self._rank)
        facts = [
            Fact("implements", name, best.evidence),
            Fact("spelling", best.spelling, best.evidence),
            Fact("definedIn", best.entry.path, best.evidence),
            Fact("codeRole", best.part.role.value, best.evidence.infer("the place of the code")),
        ]
        if is_registration(best.entry):
            facts.append(Fact("registered", True, best.evidence))
        facts += self._dated("defined", best.since)
        facts += self._dated("added", self._history.added.get(name))
        for target, citation in self._by_backend(citations).items():
            facts.append(Fact("onBackend", target, citation.evidence))
            yield PartialRecord(Kind.PORT, self._of_target(name, target, citation, "port", "portedTo"))
        for citation in citations:
            if citation.part.role is Role.IMPORTER:
                facts.append(Fact("importsFrom", citation.part.name, citation.evidence))
                yield PartialRecord(
                    Kind.IMPORT, self._of_target(name, citation.part.name, citation, "import", "importedFrom")
                )
        yield PartialRecord(Kind.IMPLEMENTATION, [*facts, *self._absences(name)])

    def _absences(self, name: str) -> Iterator[Fact]:
        for part in self._code.summary.parts:
            if part.role != Role.KERNEL:
                continue
            if name in part.refuses:
                path = part.refuses[name].rpartition(":")[0]
                yield Fact("notOnBackend", part.name, Evidence(path, name, "a stub refuses it"))
            elif name in part.lacks:
                rule = "this registry lacks it, and the back end's code never names it"
                yield Fact("notOnBackend", part.name, Evidence(part.place, "", rule, inferred=True))

    def _of_removed(self, name: str, removal: Touch) -> PartialRecord:
        first = self._history.added[name]
        evidence = Evidence(removal.path, removal.evidence.quote, removal.owner.reason.value, removal.evidence.inferred)
        facts = [Fact("implements", name, evidence), Fact("definedIn", removal.path, evidence)]
        return PartialRecord(
            Kind.IMPLEMENTATION, [*facts, *self._dated("added", first), *self._dated("removed", removal)]
        )

    def _of_target(self, name: str, target: str, citation: _Citation, noun: str, target_field: str) -> list[Fact]:
        """The facts of a port or an import, whose fields are named alike: `portOf` and `importOf`."""
        evidence = citation.evidence
        facts = [
            Fact(f"{noun}Of", name, evidence),
            Fact(target_field, target, evidence),
            Fact(f"{noun}DefinedIn", citation.entry.path, evidence),
        ]
        if is_registration(citation.entry):
            facts.append(Fact(f"{noun}Registered", True, evidence))
        return facts + self._dated(f"{noun}ed", citation.since)

    def _by_backend(self, citations: list[_Citation]) -> dict[str, _Citation]:
        """The kernels by their back ends' own names, and by their kinds of hardware."""
        kernels = {each.part.name: each for each in citations if each.part.role is Role.KERNEL}
        by_hardware: dict[str, _Citation] = {}
        for name, citation in sorted(kernels.items(), key=lambda item: self._rank(item[1])):
            if name in self._map.hardware:
                by_hardware.setdefault(self._map.hardware[name], citation)
        return by_hardware | kernels

    def _cite(self, name: str, part: Part, entries: list[Entry]) -> _Citation:
        since = self._history.lifetimes.of(name).since
        return min((_Citation(part, entry, since.get(entry.path)) for entry in entries), key=self._rank)

    def _rank(self, citation: _Citation) -> tuple[object, ...]:
        """The best first: a definition before a kernel, then the plainest kind of entry, then the oldest."""
        entry = citation.entry
        came = self._line.place_of(citation.since.commit).time if citation.since else float("inf")
        role = _ROLES.index(citation.part.role)
        is_a_file = entry.key.shape is Shape.FILE
        doubts = _is_for_gradient(entry.path), not is_registration(entry), not is_a_file, not holds_code(entry)
        return role, doubts, came, entry.path, entry.key.line

    def _dated(self, verb: str, touch: Touch | None) -> list[Fact]:
        """The facts of a milestone, such as `addedByCommit`. None are known at the end of a shallow clone."""
        if not touch or touch.commit in self._code.shallow_ends:
            return []
        change, evidence = self._line.sketch_of(touch.commit), touch.evidence
        assert change
        time = instant(self._line.place_of(touch.commit).time)
        facts = [Fact(f"{verb}ByCommit", touch.commit, evidence), Fact(verb, time, evidence)]
        if change.number:
            facts.append(Fact(f"{verb}With", change.number, evidence))
        if change.shipped:
            facts.append(Fact(f"{verb}InRelease", change.shipped[0].tag, evidence))
        return facts


@lru_cache(maxsize=2**16)
def _is_for_gradient(path: str) -> bool:
    return not set(GRADIENT_WORDS).isdisjoint(parts(path))
