"""The rows of `kg support`: yes with the code that shows it, no with the place that lacks it, or unknown."""

from collections.abc import Iterator
from functools import cache

from kg.answers.parts.answer import Row, day_cell
from kg.answers.parts.named_cells import label_cell, link_cell
from kg.answers.project import map_summary_of
from kg.answers.support.absence import NO, UNKNOWN, Absence, Absences
from kg.query.arguments import all_values
from kg.query.computations import CitedCode, Computation, computation_key, find_computations, first_code_of
from kg.rdf import iris
from kg.store.snapshot import Snapshot

_DATE_COLUMNS = ("since", "release", "change")


class SupportTable:
    """Makes the rows for one operator or for all, on the chosen back ends and front ends or on any."""

    def __init__(
        self, snapshot: Snapshot, name: str | None, backends: tuple[str, ...], frontends: tuple[str, ...]
    ) -> None:
        self._snapshot, self._backends, self._frontends = snapshot, backends, frontends
        self._computations, self.queries = find_computations(snapshot, name)
        self._by_key = {(each.repository, computation_key(each.name)): each for each in self._computations}
        self._absences = cache(lambda repository: Absences(map_summary_of(snapshot, repository)))

    def label(self, repository: str) -> str:
        return label_cell(self._snapshot, repository) if repository else "a clone"

    def _find(self, repository: str, name: str) -> Computation | None:
        return self._by_key.get((repository, computation_key(name)))

    def present_in(self, repositories: list[str]) -> list[Computation]:
        """The computations that these repositories have today, on a chosen back end and in a chosen importer."""
        return [each for each in self._computations if each.repository in repositories and self._is_chosen(each)]

    def _is_chosen(self, computation: Computation) -> bool:
        on_backend = not self._backends or any(name in computation.kernels for name in self._backends)
        in_importer = not self._frontends or any(name in computation.importers for name in self._frontends)
        return on_backend and in_importer and not computation.is_removed

    def summary(self, computation: Computation) -> list[Row]:
        """A row for each chosen back end or importer that has it. Without any, one row that lists them all."""
        if self._backends:
            return [self._kernel(computation, name) for name in self._backends if name in computation.kernels]
        if self._frontends:
            return [self._importer(computation, name) for name in self._frontends if name in computation.importers]
        backends = [name for name in self._backends_of(computation) if name in computation.kernels]
        targets: Row = {"backend": ", ".join(backends), "frontend": ", ".join(sorted(computation.importers))}
        return [self._found(computation, computation.code) | targets]

    def of_operator(self, name: str, repository: str) -> Iterator[Row]:
        """The rows of one operator in one repository: for the chosen targets, or else for "any" and then for each."""
        return self._rows_of(name, repository, list(self._backends), list(self._frontends))

    def _rows_of(self, name: str, repository: str, backends: list[str], frontends: list[str]) -> Iterator[Row]:
        computation, absences = self._find(repository, name), self._absences(repository)
        if computation and computation.is_removed:
            yield self._found(computation, computation.code) | {"support": "removed"}
            return
        own_name = computation.name if computation else name
        is_equivalent: Row = {"support": "equivalent"} if computation and name not in computation.names else {}
        if not backends and not frontends:
            if not computation:
                yield self._absent(name, repository, absences.in_project(name))
                return
            yield self._found(computation, computation.code) | {"backend": "any"} | is_equivalent
            backends = sorted(self._backends_of(computation), key=lambda backend: backend not in computation.kernels)
            frontends = sorted(computation.importers)
        for backend in backends:
            if computation and backend in computation.kernels:
                yield self._kernel(computation, backend) | is_equivalent
            else:
                absence = absences.on_backend(name, computation, backend)
                yield self._absent(own_name, repository, absence) | {"backend": backend}
        for frontend in frontends:
            if computation and frontend in computation.importers:
                yield self._importer(computation, frontend) | is_equivalent
            else:
                absence = absences.in_importer(name, computation, frontend)
                yield self._absent(own_name, repository, absence) | {"frontend": frontend}

    def lacking(self, repositories: list[str], backends: tuple[str, ...]) -> list[Row]:
        """A row for each computation and each of these back ends without a kernel for it. Sure ones come first."""
        rows = []
        for computation in self.present_in(repositories):
            absences = self._absences(computation.repository)
            for backend in backends:
                if backend not in computation.kernels and (absences.has_backend(backend) or not absences.has_map):
                    absence = absences.on_backend(computation.name, computation, backend)
                    row = self._absent(computation.name, computation.repository, absence)
                    rows.append(row | {"backend": backend, "spelled": _spelled(computation, computation.code)})
        return sorted(rows, key=lambda row: row["support"] != NO)

    def not_in(self, repositories: list[str], other: str) -> list[Row]:
        """A row for each computation that `other` does not have by that name. Those that it surely lacks come first."""
        rows = []
        for computation in self.present_in(repositories):
            theirs = self._find(other, computation.name)
            there: Row
            if not theirs or not self._is_chosen(theirs):
                absence = self._absence(computation.name, other)
                there = {"there": absence.support, "why": absence.why}
            elif set(theirs.names).isdisjoint(computation.names):
                there = {"there": f"equivalent: {theirs.name}"}
            else:
                continue
            rows += [row | there for row in self.summary(computation)]
        return sorted(rows, key=lambda row: (row["there"] != NO, row["there"] != UNKNOWN))

    def support_of(self, name: str, repository: str, backend: str, frontend: str) -> str:
        """The word in the column "support" for one back end or importer, or with neither for the whole project."""
        computation = self._find(repository, name)
        own_name = computation.name if computation else name
        rows = self._rows_of(own_name, repository, all_values(backend), all_values(frontend))
        return str(next(rows)["support"])

    def parts_of(self, repository: str) -> tuple[list[str], list[str]]:
        """The names of a project's back ends and of its importers."""
        present = self.present_in([repository])
        backends = {backend for computation in present for backend in self._backends_of(computation)}
        return sorted(backends), sorted({frontend for computation in present for frontend in computation.importers})

    def _absence(self, name: str, repository: str) -> Absence:
        """Why a repository has no row for an operator under the chosen targets."""
        absences, computation = self._absences(repository), self._find(repository, name)
        if computation and computation.is_removed:
            return Absence(NO, f"it was removed on {computation.code.day}")
        kernels, importers = (computation.kernels, computation.importers) if computation else ({}, {})
        found = [absences.on_backend(name, computation, each) for each in self._backends if each not in kernels]
        found += [absences.in_importer(name, computation, each) for each in self._frontends if each not in importers]
        return max(found, key=lambda absence: absence.support == UNKNOWN, default=absences.in_project(name))

    def notes_on_targets(self, repositories: list[str], backends: list[str]) -> Iterator[str]:
        """Say where a chosen back end or importer was not found at all, so that no rows are not taken for "no"."""
        for repository in repositories:
            absences = self._absences(repository)
            absent = [f"back end {name}" for name in backends if not absences.has_backend(name)]
            absent += [f"importer for {name}" for name in self._frontends if not absences.has_importer(name)]
            label = self.label(repository)
            if absent and absences.has_map:
                yield f'In {label}, no {" and no ".join(absent)} was found: see "kg project {label}".'
            elif absent:
                yield f"An older kg read {label}, and knew fewer back ends and no importers. Ingest it again."

    def notes_on_earlier_code(self, repositories: list[str], name: str) -> Iterator[str]:
        """A row is dated by the code that it cites, so say where the project had the operator before that."""
        for repository in repositories:
            computation = self._find(repository, name)
            if not computation or computation.is_removed:
                continue
            first = first_code_of(self._snapshot, computation)
            if first and first.day and first.day < (computation.code.day or "9999"):
                release = f", released in {first.release}" if first.release else ""
                yield f"{self.label(repository)} first had code for it on {first.day}: {first.change_label}{release}."

    def notes_on_hardware(self, repositories: list[str], backends: list[str]) -> Iterator[str]:
        """Say which of a project's own back ends a chosen kind of hardware stands for."""
        for repository in repositories:
            for backend in backends:
                own = self._absences(repository).backends_for(backend)
                if own and own != [backend]:
                    yield f"In {self.label(repository)}, {backend} stands for {', '.join(own)}."

    def _backends_of(self, computation: Computation) -> list[str]:
        """The project's own back ends. The kinds of hardware only repeat them."""
        return self._absences(computation.repository).backends or sorted(computation.kernels)

    def _kernel(self, computation: Computation, backend: str) -> Row:
        return self._found(computation, computation.kernels[backend]) | {"backend": backend}

    def _importer(self, computation: Computation, frontend: str) -> Row:
        return self._found(computation, computation.importers[frontend]) | {"frontend": frontend}

    def _found(self, computation: Computation, code: CitedCode) -> Row:
        return {
            "operator": link_cell(computation.name, iris.operator(computation.name)),
            "repository": self.label(computation.repository),
            "support": "registered" if code.is_registered else "inferred",
            "since": day_cell(code.day),
            "release": code.release,
            "change": link_cell(code.change_label, code.change) if code.change else None,
            "code": code.path,
            "role": code.role,
            "spelled": _spelled(computation, code),
        }

    def _absent(self, name: str, repository: str, absence: Absence) -> Row:
        row: Row = dict.fromkeys(_DATE_COLUMNS)
        row |= {"operator": link_cell(name, iris.operator(name)), "repository": self.label(repository)}
        return row | {"support": absence.support, "code": absence.place, "why": absence.why}


def _spelled(computation: Computation, code: CitedCode) -> str:
    """The project's own spellings of the names that this code has, unless that is just the operator's name."""
    spellings = computation.spellings_of(code)
    return "" if spellings == [computation.name] else ", ".join(spellings)
