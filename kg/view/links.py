"""Decide what a page links: every path and release that has a page, and nothing that has none."""

import re
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

from extractors.model.addresses import repository_url_of
from kg.answers.parts.answer import Answer
from kg.answers.parts.named_cells import NameCell, link_cell, links_in, path_cell
from kg.answers.parts.releases import releases_in
from kg.query.cells import Cell
from kg.query.paths import path_at
from kg.store.snapshot import Snapshot

AnswerType = TypeVar("AnswerType", bound=Answer)

_PATH_COLUMNS = ("folder", "code", "place")
_COLUMNS_THAT_MENTION_PATHS = ("reason", "why", "note")
_COLUMNS_WITH_THE_REPOSITORY = ("repository", "pull request", "change")
_LIKE_A_PATH = re.compile(r"[\w.+-]+(?:/[\w.+-]*)+(?<!\.)")


class Linker:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    @cached_property
    def _releases(self) -> dict[tuple[str, str], str]:
        return {(release.repository, release.version): release.iri for release in releases_in(self._snapshot)}

    def has_page(self, iri: str) -> bool:
        """An answer may name a commit that the store leaves out, or a file that no change lists."""
        if self._snapshot.changes.was_read(iri):  # Most are, and that spares a lookup.
            return True
        if place := path_at(iri):
            return self._snapshot.tallies.has_path(place.path)
        return bool(iri and self._snapshot.kind(iri))

    def linked(self, answer: AnswerType, repository: str = "") -> AnswerType:
        """A copy whose cells link to pages. `repository` is that of the rows which do not name their own."""
        cells = []
        for row in answer:
            named = [link.iri for column in _COLUMNS_WITH_THE_REPOSITORY for link in links_in(row.get(column))]
            home = (repository_url_of(named[0]) or named[0]) if named else repository
            cells.append([self.cell(self._with_link(column, cell, home)) for column, cell in row.items()])
        return replace(answer, cells=cells)

    def _with_link(self, column: str, cell: Cell, repository: str) -> Cell:
        if not cell or not isinstance(cell, str) or isinstance(cell, NameCell):
            return cell
        if column in _PATH_COLUMNS and cell != ".":
            return path_cell(repository, cell)
        if column in _COLUMNS_THAT_MENTION_PATHS:
            paths = [path_cell(repository, path) for path in _LIKE_A_PATH.findall(cell)]
            return NameCell(cell, links=[link for path in paths for link in path.links])
        if column == "release" and (repository, cell) in self._releases:
            return link_cell(cell, self._releases[repository, cell])
        return cell

    def cell(self, cell: Cell) -> Cell:
        """The cell, with a mark on each link to a thing that has no page."""
        if not isinstance(cell, NameCell) or all(self.has_page(link.iri) for link in cell.links):
            return cell
        links = [link._replace(has_page=self.has_page(link.iri)) for link in cell.links]
        checked = NameCell(cell, cell.marked, cell.login, links)
        checked.unnamed = cell.unnamed
        return checked
