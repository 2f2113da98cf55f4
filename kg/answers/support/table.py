"""The rows of `kg support`: yes with the code that shows it, no with the place that lacks it, or unknown."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Annotated

from extractors.enrich.targets import Axis, values_of
from extractors.errors import KgError
from extractors.operators import equivalents
from kg.answers.parts.answer import Answer, Row, day_cell
from kg.answers.parts.filters import target_names
from kg.answers.parts.named_cells import label_cell, link_cell
from kg.answers.parts.parameters import About, Limit, Names, Repo, operator_names
from kg.answers.parts.scope import repositories_in
from kg.answers.parts.subject import operator_name
from kg.answers.project import map_summary_of
from kg.answers.support.absence import NO, UNKNOWN, Absence, Absences
from kg.errors import UsageError
from kg.query.arguments import all_values
from kg.query.computations import CitedCode, Computation, computation_key, find_computations
from kg.query.lookup import find_thing
from kg.rdf import iris
from kg.store.snapshot import Snapshot

_COLUMNS = ["operator", "repository", "support", "backend", "since", "release", "change", "code"]
_LAST_COLUMNS = ["role", "frontend", "spelled", "why"]
_DATE_COLUMNS = ("since", "release", "change", "code")

_hardware = partial(values_of, Axis.BACKEND)
_ABOUT_OPERATOR = About(
    "OPERATOR", "An operator, in any spelling. Without one, all are listed.", choices=operator_names
)
_ABOUT_BACKEND = About("NAME", "Only this back end, such as xnnpack, or this kind, such as npu.", choices=_hardware)
_ABOUT_FRONTEND = About("NAME", "Only what this framework's importer takes.", choices=partial(values_of, Axis.FRONTEND))
_ABOUT_LACKS = About("BACKEND", "Only the operators for which this back end has no kernel.", choices=_hardware)
_ABOUT_NOT_IN = About("OWNER/NAME", "Only the operators that were not found in this repository.")

_RULE = (
    "What each repository's code has today: registered there, or inferred from the names of files and definitions. "
    '"No" means that a registry which was read lacks it, or that a stub refuses it. Dates are those of the code shown.'
)
_REPOSITORIES_WITH_CODE = (
    "SELECT DISTINCT ?repository { ?it kg:implements [] OPTIONAL { ?it kg:implementedIn ?repository } }"
)


@dataclass
class Support(Answer):
    repositories: list[str] = field(default_factory=list)
    """The names of the repositories whose code the answer rests on."""
    missing: dict[tuple[str, str], str] = field(default_factory=dict)
    """"no" or "unknown", by a repository's name and a listed operator that it has no row for."""

    def for_reading(self) -> Answer:
        """A copy with blank cells in place of "unknown" where an operator was not found, since it has no day."""
        readable = replace(self, cells=[])
        for row in self:
            is_missing = row.get("support") in (NO, UNKNOWN)
            readable.cells.append(["" if is_missing and cell is None else cell for cell in row.values()])
        return readable

    @property
    def explanation(self) -> list[str]:
        return [self.rule, f"It rests on the code of {', '.join(self.repositories) or 'no repository'}.", *self.notes]

    @property
    def in_place_of_rows(self) -> str:
        return "None found."


def find_support(
    snapshot: Snapshot,
    operator: Annotated[str | None, _ABOUT_OPERATOR] = None,
    *,
    repo: Repo = None,
    backend: Annotated[Names, _ABOUT_BACKEND] = None,
    frontend: Annotated[Names, _ABOUT_FRONTEND] = None,
    lacks: Annotated[Names, _ABOUT_LACKS] = None,
    not_in: Annotated[str | None, _ABOUT_NOT_IN] = None,
    limit: Limit = None,
) -> Support:
    """Say which repository has which operator, on which back ends, and since when."""
    with_code = sorted(row.get("repository", "") for row in snapshot.select(_REPOSITORIES_WITH_CODE))
    if not with_code:
        raise KgError('The store has no code with operators. "kg clone OWNER/NAME" reads a project\'s code.')
    if sum(map(bool, (operator, lacks, not_in))) > 1:
        raise UsageError("Name an operator, give --lacks or give --not-in, but only one of them.")
    repositories = all_values([_repository_with_code(snapshot, each, with_code) for each in all_values(repo)])
    repositories = repositories or with_code
    name = operator_name(snapshot, operator) if operator else None
    backends, lacking = target_names(snapshot, Axis.BACKEND, backend), target_names(snapshot, Axis.BACKEND, lacks)
    table = _SupportTable(snapshot, name, backends, target_names(snapshot, Axis.FRONTEND, frontend))

    answer = Support([*_COLUMNS, *(["there"] if not_in else []), *_LAST_COLUMNS], rule=_RULE, queries=table.queries)
    if name:
        rows = [row for repository in repositories for row in table.of_operator(name, repository)]
        answer.notes += _ambiguity_notes(name)
    elif not_in:
        other = _repository_with_code(snapshot, not_in, with_code)
        repositories = [repository for repository in repositories if repository != other]
        rows = table.not_in(repositories, other)
        answer.notes.append(f'"There" is what {snapshot.label(other)} has in its place.')
    elif lacking:
        rows = table.lacking(repositories, lacking)
    else:
        rows = [row for computation in table.present_in(repositories) for row in table.summary(computation)]
        answer.missing = table.missing(repositories, {str(row["operator"]) for row in rows})
    answer.cells = [[row.get(column, "") for column in answer.columns] for row in rows]
    answer.repositories = [table.label(repository) for repository in repositories]
    if not name:
        answer.notes += table.notes_on_targets(repositories, [*backends, *lacking])
    unread = [snapshot.label(repository) for repository in repositories_in(snapshot) if repository not in with_code]
    if unread and not repo:
        answer.notes.append(f"No code was read of {', '.join(unread[:5])}{' and more' if len(unread) > 5 else ''}.")
    return answer.shortened(limit)


def _repository_with_code(snapshot: Snapshot, typed: str, with_code: list[str]) -> str:
    """The IRI of the repository that a user typed. It is an error if no operator's code was read there."""
    repository = find_thing(snapshot, typed, "Repository")
    if repository not in with_code:
        name = snapshot.label(repository)
        raise KgError(f'No code with operators was read of {name}, so its support is unknown. Try "kg clone {name}".')
    return repository


def _ambiguity_notes(name: str) -> list[str]:
    if not equivalents.is_ambiguous(name):
        return []
    return [f'{name} means different things in different frameworks: see "kg operators {name}".']


class _SupportTable:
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
        computation, absences = self._find(repository, name), self._absences(repository)
        if computation and computation.is_removed:
            yield self._found(computation, computation.code) | {"support": "removed"}
            return
        backends, frontends = list(self._backends), list(self._frontends)
        is_equivalent: Row = {"support": "equivalent"} if computation and name not in computation.names else {}
        if not backends and not frontends:
            if not computation:
                yield self._absent(name, repository, absences.in_project(name))
                return
            yield self._found(computation, computation.code) | {"backend": "any"} | is_equivalent
            backends, frontends = self._backends_of(computation), sorted(computation.importers)
        for backend in backends:
            if computation and backend in computation.kernels:
                yield self._kernel(computation, backend) | is_equivalent
            else:
                absence = absences.on_backend(name, computation, backend)
                row = self._absent(computation.name if computation else name, repository, absence)
                yield row | {"backend": backend}
        for frontend in frontends:
            if computation and frontend in computation.importers:
                yield self._importer(computation, frontend) | is_equivalent
            else:
                yield self._absent(name, repository, absences.in_importer(name, frontend)) | {"frontend": frontend}

    def lacking(self, repositories: list[str], backends: tuple[str, ...]) -> list[Row]:
        """A row for each computation and each of these back ends that has no kernel for it. The sure ones come first."""
        rows = []
        for computation in self.present_in(repositories):
            absences = self._absences(computation.repository)
            for backend in backends:
                if backend not in computation.kernels and absences.has_backend(backend):
                    absence = absences.on_backend(computation.name, computation, backend)
                    row = self._absent(computation.name, computation.repository, absence)
                    rows.append(row | {"backend": backend, "spelled": _spelled(computation)})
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

    def missing(self, repositories: list[str], names: set[str]) -> dict[tuple[str, str], str]:
        """For a table with a column for each repository: what each says of the operators that only others have."""
        missing = {}
        for repository in repositories if len(repositories) > 1 else []:
            label = self.label(repository)
            for name in names:
                theirs = self._find(repository, name)
                if not theirs or not self._is_chosen(theirs):
                    missing[label, name] = self._absence(name, repository).support
        return missing

    def _absence(self, name: str, repository: str) -> Absence:
        """Why a repository has no row for an operator under the chosen targets."""
        absences, computation = self._absences(repository), self._find(repository, name)
        if computation and computation.is_removed:
            return Absence(NO, f"it was removed on {computation.code.day}")
        kernels, importers = (computation.kernels, computation.importers) if computation else ({}, {})
        found = [absences.on_backend(name, computation, each) for each in self._backends if each not in kernels]
        found += [absences.in_importer(name, each) for each in self._frontends if each not in importers]
        return max(found, key=lambda absence: absence.support == UNKNOWN, default=absences.in_project(name))

    def notes_on_targets(self, repositories: list[str], backends: list[str]) -> Iterator[str]:
        """Say where a chosen back end or importer was not found at all, so that no rows are not taken for "no"."""
        for repository in repositories:
            absences = self._absences(repository)
            absent = [f"back end {name}" for name in backends if not absences.has_backend(name)]
            absent += [f"importer for {name}" for name in self._frontends if not absences.has_importer(name)]
            if absent and absences.has_map:
                label = self.label(repository)
                yield f'In {label}, no {" and no ".join(absent)} was found: see "kg project {label}".'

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
            "spelled": _spelled(computation),
        }

    def _absent(self, name: str, repository: str, absence: Absence) -> Row:
        row: Row = dict.fromkeys(_DATE_COLUMNS)
        row |= {"operator": name, "repository": self.label(repository), "support": absence.support}
        return row | {"code": absence.place, "why": absence.why}


def _spelled(computation: Computation) -> str:
    """The project's own spellings, unless it only writes the operator's name as it is."""
    spellings = list(dict.fromkeys(computation.spellings))
    return "" if spellings == [computation.name] else ", ".join(spellings)
