"""Say "no" or "unknown", with the reason, of an operator that was not found in some part of a project."""

from typing import NamedTuple

from extractors.code.map.summary import MappedPart, MapSummary
from extractors.operators.equivalents import close_matches
from kg.query.computations import Computation

NO = "no"
UNKNOWN = "unknown"


class Absence(NamedTuple):
    support: str
    """`NO` or `UNKNOWN`."""
    why: str
    place: str | None = None
    """The registry that lacks the operator, or the stub that refuses it."""


class Absences:
    """What the summary of one project's map can say of the operators that it does not have."""

    def __init__(self, summary: MapSummary | None) -> None:
        self._summary = summary
        self._parts = summary.parts if summary else []

    @property
    def backends(self) -> list[str]:
        """The project's own names for its back ends."""
        return [part.name for part in self._parts if part.role == "kernel"]

    @property
    def has_map(self) -> bool:
        return self._summary is not None

    def has_backend(self, backend: str) -> bool:
        """Whether the project has a back end of this name, or of this kind of hardware."""
        return bool(self._backends_called(backend))

    def backends_for(self, backend: str) -> list[str]:
        """The project's own back ends that have this name, or are of this kind of hardware."""
        return [part.name for part in self._backends_called(backend)]

    def has_importer(self, frontend: str) -> bool:
        return bool(self._importers_for(frontend))

    def _backends_called(self, backend: str) -> list[MappedPart]:
        return [part for part in self._parts if part.role == "kernel" and backend in (part.name, part.hardware)]

    def _importers_for(self, frontend: str) -> list[MappedPart]:
        return [part for part in self._parts if part.role == "importer" and part.name == frontend]

    def in_project(self, name: str) -> Absence:
        return self._in([part for part in self._parts if part.role == "definition"], [name], "registry of definitions")

    def in_importer(self, name: str, computation: Computation | None, frontend: str) -> Absence:
        names = computation.names if computation else [name]
        return self._in(self._importers_for(frontend), names, f"importer for {frontend}")

    def on_backend(self, name: str, computation: Computation | None, backend: str) -> Absence:
        """A kind of hardware lacks an operator if each of the project's back ends of that kind does."""
        parts = self._backends_called(backend)
        if parts and not computation:
            return self.in_project(name)
        absence = self._in(parts, computation.names if computation else [name], f"back end {backend}")
        if not parts or not computation or computation.kernels or absence.support == NO:
            return absence
        if computation.code.role == "importer":
            return Absence(UNKNOWN, "only an importer has this name, and may turn it into other operators")
        return Absence(UNKNOWN, "no back end has a kernel for it, so it may be built from other operators")

    def _in(self, parts: list[MappedPart], names: list[str], what: str) -> Absence:
        if not self._summary:
            return Absence(UNKNOWN, "an older kg read it, and made no map; ingest it again")
        if not parts:
            return Absence(UNKNOWN, f'no {what} was found; "kg project" lists what was, and what was not read')
        with_equivalents = [each for name in names for each in (name, *close_matches(name))]
        absences = [_in_part(part, with_equivalents) for part in parts]
        return next((each for each in absences if each.support == UNKNOWN), absences[0])


def _in_part(part: MappedPart, names: list[str]) -> Absence:
    for each in names:
        if each in part.refuses:
            return Absence(NO, "a stub refuses it", part.refuses[each])
    if part.doubt:
        return Absence(UNKNOWN, part.doubt)
    if any(each in part.lacks for each in names):
        return Absence(NO, "its registry lacks it, and its code never names it", part.place)
    return Absence(UNKNOWN, "not in its registry, but it may be computed by other code or under another name")
