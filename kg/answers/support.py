"""`kg support`: which repository has which operator in its code, on which back ends, and since when."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Annotated, NamedTuple

from extractors.enrich.targets import Axis, values_of
from extractors.errors import KgError
from extractors.operators import equivalents
from kg.answers.parts.answer import Answer, day_cell
from kg.answers.parts.filters import target_name
from kg.answers.parts.milestones import Milestone, MilestoneKind, find_milestones, operator_values_clause
from kg.answers.parts.named_cells import label_cell, link_cell
from kg.answers.parts.parameters import About, Limit, Repo, operator_names
from kg.answers.parts.scope import repositories_in
from kg.answers.parts.subject import operator_name
from kg.errors import UsageError
from kg.query.arguments import all_values
from kg.query.cells import Cell
from kg.query.lookup import find_thing
from kg.rdf import iris
from kg.store.snapshot import Snapshot

_COLUMNS = ["operator", "repository", "support", "backend", "since", "release", "change", "code"]
_EQUIVALENT = "equivalent"
NOT_FOUND = "not found"

_ABOUT_OPERATOR = About(
    "OPERATOR", "An operator, in any spelling. Without one, all are listed.", choices=operator_names
)
_ABOUT_BACKEND = About(
    "NAME", "Only this back end, such as arm, cuda or npu.", choices=partial(values_of, Axis.BACKEND)
)
_ABOUT_NOT_IN = About("OWNER/NAME", "Only the operators that were not found in this repository.")

_RULE = (
    "What each repository's code has today. An operator is registered there, or inferred from the names of files and "
    'definitions. "Not found" means that no such code was seen.'
)
_QUERY = """SELECT ?name ?home ?path ?registered ?removed (GROUP_CONCAT(?backend) AS ?backends) {{
  {operators}
  ?it kg:implements ?operator ; kg:definedIn ?path . ?operator kg:name ?name .
  OPTIONAL {{ ?it kg:implementedIn ?home }}
  OPTIONAL {{ ?it kg:registered ?registered }}
  OPTIONAL {{ ?it kg:removedOn ?removed }}
  OPTIONAL {{ ?it kg:onBackend ?on }}
  BIND(COALESCE(?on, "") AS ?backend)
}} GROUP BY ?name ?home ?path ?registered ?removed"""
_REPOSITORIES_WITH_CODE = (
    "SELECT DISTINCT ?repository { ?it kg:implements [] OPTIONAL { ?it kg:implementedIn ?repository } }"
)


class _Implementation(NamedTuple):
    name: str
    repository: str
    path: str
    is_registered: bool
    is_removed: bool
    backends: list[str]

    def has(self, backend: str | None) -> bool:
        """Whether the code is there today: for this back end, or with None for any."""
        return not self.is_removed and (backend is None or backend in self.backends)


def find_support(
    snapshot: Snapshot,
    operator: Annotated[str | None, _ABOUT_OPERATOR] = None,
    *,
    repo: Repo = None,
    backend: Annotated[str | None, _ABOUT_BACKEND] = None,
    not_in: Annotated[str | None, _ABOUT_NOT_IN] = None,
    limit: Limit = None,
) -> "Support":
    """Say which repository has which operator, on which back ends, and since when."""
    with_code = sorted(row.get("repository", "") for row in snapshot.select(_REPOSITORIES_WITH_CODE))
    if not with_code:
        raise KgError('The store has no code with operators. "kg clone OWNER/NAME" reads a project\'s code.')
    if operator and not_in:
        raise UsageError("Name an operator or give --not-in, but not both.")
    repositories = all_values([_repository_with_code(snapshot, each, with_code) for each in all_values(repo)])
    repositories = repositories or with_code
    name = operator_name(snapshot, operator) if operator else None
    table = _SupportTable(snapshot, name, target_name(Axis.BACKEND, backend))
    answer = Support(list(_COLUMNS), rule=_RULE, queries=table.queries)
    if name:
        answer.cells = [row for repository in repositories for row in table.of_operator(name, repository)]
        answer.notes += _ambiguity_notes(name)
    elif not_in:
        other = _repository_with_code(snapshot, not_in, with_code)
        repositories = [repository for repository in repositories if repository != other]
        answer.columns.append("there")
        answer.cells = table.lacking(repositories, other)
        answer.notes.append(f'"There" is what {snapshot.label(other)} has in its place.')
    else:
        answer.cells = list(table.of_all(repositories))
    answer.repositories = [table.label(repository) for repository in repositories]
    unread = [snapshot.label(repository) for repository in repositories_in(snapshot) if repository not in with_code]
    if unread and not repo:
        answer.notes.append(f"No code was read of {', '.join(unread[:5])}{' and more' if len(unread) > 5 else ''}.")
    return answer.shortened(limit)


@dataclass
class Support(Answer):
    repositories: list[str] = field(default_factory=list)
    """The names of the repositories whose code the answer rests on."""

    def for_reading(self) -> Answer:
        """A copy with blank cells in place of "unknown" where an operator was not found, since it has no day."""
        readable = replace(self, cells=[])
        for row in self:
            is_missing = row.get("support") == NOT_FOUND
            readable.cells.append(["" if is_missing and cell is None else cell for cell in row.values()])
        return readable

    @property
    def explanation(self) -> list[str]:
        return [self.rule, f"It rests on the code of {', '.join(self.repositories) or 'no repository'}.", *self.notes]

    @property
    def in_place_of_rows(self) -> str:
        return "None found."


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
    """Makes the rows of the answer, for one operator and its equivalents or for all, on one back end or on any."""

    def __init__(self, snapshot: Snapshot, name: str | None, backend: str | None) -> None:
        self._snapshot, self._backend = snapshot, backend
        names = [name, *equivalents.close_matches(name)] if name else None
        query = _QUERY.format(operators=operator_values_clause(names))
        self._implementations: dict[str, dict[str, _Implementation]] = defaultdict(dict)
        for row in snapshot.select(query):
            if "name" in row:
                backends = sorted(row["backends"].split())
                each = _Implementation(
                    row["name"], row.get("home", ""), row["path"], "registered" in row, "removed" in row, backends
                )
                self._implementations[each.repository][each.name] = each
        found, queries = find_milestones(snapshot, names)
        self._milestones = {(each.kind, each.repository, each.operator, each.backend): each for each in found}
        self.queries = [query, *queries]

    def label(self, repository: str) -> str:
        return label_cell(self._snapshot, repository) if repository else "a clone"

    def of_all(self, repositories: list[str]) -> Iterator[list[Cell]]:
        """A row for each operator that these repositories have."""
        return map(self._summary, self._present_in(repositories))

    def lacking(self, repositories: list[str], other: str) -> list[list[Cell]]:
        """A row for each operator that these repositories have and `other` lacks.

        The last cell names the equivalents that `other` has. Operators without any come first.
        """
        without_equivalent: list[list[Cell]] = []
        with_equivalent: list[list[Cell]] = []
        for each in self._present_in(repositories):
            theirs = self._implementations[other].get(each.name)
            if theirs and theirs.has(self._backend):
                continue
            if instead := [f"equivalent: {same.name}" for same in self._equivalents(each.name, other)]:
                with_equivalent.append([*self._summary(each), ", ".join(instead)])
            else:
                without_equivalent.append([*self._summary(each), NOT_FOUND])
        return without_equivalent + with_equivalent

    def of_operator(self, name: str, repository: str) -> Iterator[list[Cell]]:
        """The rows for one operator in one repository, followed by those of its equivalents there."""
        own = self._implementations[repository].get(name)
        if own and own.has(self._backend):
            yield from self._by_backend(own, _support_word(own.is_registered))
        elif own and own.is_removed:
            removal = self._milestones.get((MilestoneKind.REMOVED, repository, name, ""))
            yield self._row(own, "removed", "", removal)
        else:
            yield [name, self.label(repository), NOT_FOUND, self._backend or "", None, None, None, None]
        for same in self._equivalents(name, repository):
            yield from self._by_backend(same, _EQUIVALENT)

    def _present_in(self, repositories: list[str]) -> list[_Implementation]:
        """The implementations that these repositories have today, on the chosen back end, sorted by name."""
        present = []
        for repository in repositories:
            present += [each for each in self._implementations[repository].values() if each.has(self._backend)]
        return sorted(present)

    def _equivalents(self, name: str, repository: str) -> list[_Implementation]:
        found = (self._implementations[repository].get(other) for other in equivalents.close_matches(name))
        return [each for each in found if each and each.has(self._backend)]

    def _by_backend(self, each: _Implementation, support: str) -> Iterator[list[Cell]]:
        """The row for the chosen back end. Without one, a row for "any" and then one for each back end."""
        if self._backend:
            backends = [self._backend]
        else:
            backends = each.backends
            yield self._row(each, support, "any", self._since(each, None))
        for backend in backends:
            yield self._row(each, support, backend, self._since(each, backend))

    def _summary(self, each: _Implementation) -> list[Cell]:
        """One row for an implementation, with all its back ends in one cell."""
        return self._row(
            each,
            _support_word(each.is_registered),
            self._backend or ", ".join(each.backends),
            self._since(each, self._backend),
        )

    def _since(self, each: _Implementation, backend: str | None) -> Milestone | None:
        """The milestone that ported the operator to a back end, or without one, that added it."""
        kind = MilestoneKind.PORTED if backend else MilestoneKind.ADDED
        return self._milestones.get((kind, each.repository, each.name, backend or ""))

    def _row(self, each: _Implementation, support: str, backend: str, since: Milestone | None) -> list[Cell]:
        when: list[Cell] = [None, None, None]
        if since:
            when = [day_cell(since.day), since.release, link_cell(since.label, since.change)]
        path = each.path
        if since and since.kind is MilestoneKind.PORTED:
            path = since.path
            if support != _EQUIVALENT:
                support = _support_word(since.is_registered)
        operator = link_cell(each.name, iris.operator(each.name))
        return [operator, self.label(each.repository), support, backend, *when, path]


def _support_word(is_registered: bool) -> str:
    return "registered" if is_registered else "inferred"
