"""The lines of `kg show` as a page shows them, with links to what they name."""

from typing import NamedTuple

from kg.answers.parts.named_cells import Hyperlink, NameCell, account_cell, join_cells, path_cell
from kg.answers.show import FactLine, FactStatus
from kg.merge.entity import Citation
from kg.query.cells import Cell
from kg.query.lookup import broad_kind
from kg.store.snapshot import Snapshot
from kg.view.links import Linker

_PATH_FIELDS = ("file", "definedIn")


class ShownFact(NamedTuple):
    name: str
    cell: Cell
    status: FactStatus
    citations: tuple[Citation, ...]


def shown_facts(snapshot: Snapshot, lines: list[FactLine], repository: str) -> list[ShownFact]:
    linker = Linker(snapshot)
    return [
        ShownFact(line.name, linker.cell(_cell(snapshot, line, repository)), line.status, line.citations)
        for line in lines
    ]


def _cell(snapshot: Snapshot, line: FactLine, repository: str) -> Cell:
    if line.field in _PATH_FIELDS:
        return path_cell(repository, line.value)
    if line.paths:
        return join_cells([path_cell(repository, path) for path in line.paths], " → ")
    if not line.iri:
        return line.value
    if line.field and broad_kind(snapshot, line.iri) == "Account":
        return account_cell(snapshot, line.iri)
    name, _, title = line.value.partition("  ")
    return NameCell(f"{name} {title}".strip(), links=[Hyperlink(name, line.iri)])
