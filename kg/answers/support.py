"""Which repository has which operator in its code, on which back ends, and since when."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Annotated, NamedTuple

from extractors.enrich.targets import Axis, values_of
from extractors.errors import KgError
from extractors.operators import equivalents
from kg.answers.parts.answer import Answer, day_cell
from kg.answers.parts.filters import target
from kg.answers.parts.milestones import Milestone, MilestoneKind, among, milestones
from kg.answers.parts.named_cells import label_of, linked
from kg.answers.parts.parameters import About, Limit, Repo, operator_names
from kg.answers.parts.scope import repositories_in
from kg.answers.parts.subject import operator_name
from kg.errors import UsageError
from kg.query.cells import Cell
from kg.query.lookup import find_thing
from kg.rdf import iris
from kg.store.snapshot import Snapshot

COLUMNS = ["operator", "repository", "support", "backend", "since", "release", "change", "code"]
EQUIVALENT = "equivalent"
NOT_FOUND = "not found"

OPERATOR = About("OPERATOR", "An operator, in any spelling. Without one, all are listed.", choices=operator_names)
BACKEND = About("NAME", "Only this back end, such as arm, cuda or npu.", choices=partial(values_of, Axis.BACKEND))
NOT_IN = About("OWNER/NAME", "Only the operators that were not found in this repository.")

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
_HOMES = "SELECT DISTINCT ?home { ?it kg:implements [] OPTIONAL { ?it kg:implementedIn ?home } }"


class _Implementation(NamedTuple):
    name: str
    home: str
    path: str
    is_registered: bool
    is_removed: bool
    backends: list[str]

    def has(self, backend: str | None) -> bool:
        return not self.is_removed and (backend is None or backend in self.backends)


def find_support(
    snapshot: Snapshot,
    operator: Annotated[str | None, OPERATOR] = None,
    *,
    repo: Repo = None,
    backend: Annotated[str | None, BACKEND] = None,
    not_in: Annotated[str | None, NOT_IN] = None,
    limit: Limit = None,
) -> "Support":
    """Say which repository has which operator, on which back ends, and since when."""
    read = sorted(row.get("home", "") for row in snapshot.select(_HOMES))
    if not read:
        raise KgError('The store has no code with operators. "kg clone OWNER/NAME" reads a project\'s code.')
    if operator and not_in:
        raise UsageError("Name an operator or give --not-in, but not both.")
    homes = [_read_repository(snapshot, repo, read)] if repo else read
    name = operator_name(snapshot, operator) if operator else None
    table = _SupportTable(snapshot, name, target(Axis.BACKEND, backend))
    answer = Support(list(COLUMNS), rule=_RULE, queries=table.queries)
    if name:
        answer.cells = [row for home in homes for row in table.of_operator(name, home)]
        answer.notes += _meanings(name)
    elif not_in:
        other = _read_repository(snapshot, not_in, read)
        homes = [home for home in homes if home != other]
        answer.columns.append("there")
        answer.cells = list(table.lacking(homes, other))
        answer.notes.append(f'"There" is what {snapshot.label(other)} has in its place.')
    else:
        answer.cells = list(table.of_all(homes))
    answer.repositories = [table.label(home) for home in homes]
    unread = [snapshot.label(home) for home in repositories_in(snapshot) if home not in read]
    if unread and not repo:
        answer.notes.append(f"No code was read of {', '.join(unread[:5])}{' and more' if len(unread) > 5 else ''}.")
    return answer.shortened(limit)


@dataclass
class Support(Answer):
    repositories: list[str] = field(default_factory=list)

    def for_reading(self) -> Answer:
        """What was not found has no day to be unknown."""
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


def _read_repository(snapshot: Snapshot, typed: str, read: list[str]) -> str:
    home = find_thing(snapshot, typed, "Repository")
    if home not in read:
        name = snapshot.label(home)
        raise KgError(f'No code with operators was read of {name}, so its support is unknown. Try "kg clone {name}".')
    return home


def _meanings(name: str) -> list[str]:
    if not equivalents.is_ambiguous(name):
        return []
    return [f'{name} means different things in different frameworks: see "kg operators {name}".']


class _SupportTable:
    def __init__(self, snapshot: Snapshot, name: str | None, backend: str | None) -> None:
        self._snapshot, self._backend = snapshot, backend
        names = [name, *equivalents.close_matches(name)] if name else None
        query = _QUERY.format(operators=among(names))
        self._all: dict[str, dict[str, _Implementation]] = defaultdict(dict)
        for row in snapshot.select(query):
            if "name" in row:
                backends = sorted(row["backends"].split())
                each = _Implementation(
                    row["name"], row.get("home", ""), row["path"], "registered" in row, "removed" in row, backends
                )
                self._all[each.home][each.name] = each
        found, queries = milestones(snapshot, names)
        self._milestones = {(each.step, each.repository, each.operator, each.backend): each for each in found}
        self.queries = [query, *queries]

    def label(self, home: str) -> str:
        return label_of(self._snapshot, home) if home else "a clone"

    def of_all(self, homes: list[str]) -> Iterator[list[Cell]]:
        present = [each for home in homes for each in self._all[home].values() if each.has(self._backend)]
        return map(self._summary, sorted(present))

    def lacking(self, homes: list[str], other: str) -> Iterator[list[Cell]]:
        """An equivalent is named, and those without any come first."""
        rows = []
        for each in sorted(each for home in homes for each in self._all[home].values() if each.has(self._backend)):
            theirs = self._all[other].get(each.name)
            if not (theirs and theirs.has(self._backend)):
                instead = [f"equivalent: {same.name}" for same in self._equivalents(each.name, other)]
                rows.append((bool(instead), [*self._summary(each), ", ".join(instead) or NOT_FOUND]))
        return (row for _, row in sorted(rows, key=lambda row: row[0]))

    def of_operator(self, name: str, home: str) -> Iterator[list[Cell]]:
        own = self._all[home].get(name)
        if own and own.has(self._backend):
            yield from self._by_backend(own, _support(own.is_registered))
        elif own and own.is_removed:
            yield self._row(own, "removed", "", self._milestones.get((MilestoneKind.REMOVED, home, name, "")))
        else:
            yield [name, self.label(home), NOT_FOUND, self._backend or "", None, None, None, None]
        for same in self._equivalents(name, home):
            yield from self._by_backend(same, EQUIVALENT)

    def _equivalents(self, name: str, home: str) -> list[_Implementation]:
        found = (self._all[home].get(other) for other in equivalents.close_matches(name))
        return [each for each in found if each and each.has(self._backend)]

    def _by_backend(self, each: _Implementation, support: str) -> Iterator[list[Cell]]:
        if not self._backend:
            yield self._row(each, support, "any", self._since(each, None))
        for backend in [self._backend] if self._backend else each.backends:
            yield self._row(each, support, backend, self._since(each, backend))

    def _summary(self, each: _Implementation) -> list[Cell]:
        return self._row(
            each,
            _support(each.is_registered),
            self._backend or ", ".join(each.backends),
            self._since(each, self._backend),
        )

    def _since(self, each: _Implementation, backend: str | None) -> Milestone | None:
        return self._milestones.get(
            (MilestoneKind.PORTED if backend else MilestoneKind.ADDED, each.home, each.name, backend or "")
        )

    def _row(self, each: _Implementation, support: str, backend: str, since: Milestone | None) -> list[Cell]:
        when: list[Cell] = [None, None, None]
        if since:
            when = [day_cell(since.day), since.release, linked(since.label, since.change)]
        path = each.path
        if since and since.step is MilestoneKind.PORTED:
            path = since.path
            support = support if support == EQUIVALENT else _support(since.is_registered)
        return [linked(each.name, iris.operator(each.name)), self.label(each.home), support, backend, *when, path]


def _support(is_registered: bool) -> str:
    return "registered" if is_registered else "inferred"
