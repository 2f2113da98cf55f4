"""Things as cells of a table: plain text for programs, `@login` for people, and links for pages."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self

from kg.query.cells import Cell
from kg.query.paths import RepositoryPath
from kg.rdf import iris
from kg.store.snapshot import Snapshot


class Hyperlink(NamedTuple):
    """A part of a cell's text that a page turns into a link."""

    text: str
    """The linked words, as they stand in `NameCell.marked`."""
    iri: str
    has_page: bool = True
    """False for a thing that the store lacks, such as a commit that it leaves out."""
    repo: str = ""
    """The name of the repository to which the thing's page is to be narrowed."""


class NameCell(str):
    """A table cell that names one thing or several. As a string it is the plain text, without any `@`."""

    __slots__ = ("links", "login", "marked", "unnamed")

    marked: str
    """The text with `@` before each login."""
    login: str | None
    """The logins of the people named, separated by spaces."""
    links: tuple[Hyperlink, ...]
    unnamed: tuple["NameCell", ...]
    """What the "and 3 more" at its end stands for, so that a page can unfold it."""

    def __new__(cls, text: str, marked: str = "", login: str | None = None, links: Iterable[Hyperlink] = ()) -> Self:
        name = super().__new__(cls, text)
        name.marked = marked or text
        name.login = login
        name.links = tuple(links)
        name.unnamed = ()
        return name


def link_cell(text: str, iri: str) -> NameCell:
    """A cell whose whole text links to one thing."""
    return NameCell(text, links=[Hyperlink(text, iri)])


def label_cell(snapshot: Snapshot, iri: str) -> NameCell:
    """A cell with a thing's label, linked to the thing. For an account, use `account_cell`."""
    return link_cell(snapshot.label(iri), iri)


def path_cell(repository: str, path: str, text: str = "") -> NameCell:
    """A cell that links to a file or a folder. The root folder links to the repository, whose IRI may be unknown."""
    plain = path.strip("/")
    return link_cell(text or path, RepositoryPath(repository, plain).iri if plain else repository)


def account_cell(snapshot: Snapshot, account: str) -> NameCell:
    """A cell that names an account: by its login if it has one, and otherwise by its name."""
    label = snapshot.label(account)
    if not iris.is_address(account):
        return link_cell(label, account)
    return NameCell(label, f"@{label}", label, [Hyperlink(f"@{label}", account)])


def accounts_cell(
    snapshot: Snapshot, accounts: Sequence[str], separator: str = ", ", at_most: int | None = None
) -> NameCell:
    """A cell that names several accounts. With `at_most=2`, five of them are "ada, bo and 3 more"."""
    return first_cells([account_cell(snapshot, account) for account in accounts], separator, at_most)


def first_cells(names: list[NameCell], separator: str, at_most: int | None) -> NameCell:
    """One cell with the first `at_most` names, which ends in "and 3 more" if there are others."""
    unnamed = names[len(names[:at_most]) :]
    cell = join_cells(names[:at_most], separator, f" and {len(unnamed)} more" if unnamed else "")
    cell.unnamed = tuple(unnamed)
    return cell


def join_cells(names: list[NameCell], separator: str, ending: str = "") -> NameCell:
    """One cell made of several, which keeps all their logins and links."""
    return NameCell(
        separator.join(names) + ending,
        separator.join(name.marked for name in names) + ending,
        " ".join(name.login for name in names if name.login) or None,
        [link for name in names for link in name.links],
    )


def marked(cell: Cell) -> Cell:
    """The cell with `@` before each login. A cell that names nobody keeps its text."""
    if not isinstance(cell, NameCell) or (cell.login is None and cell.marked == cell):
        return cell
    with_marks = NameCell(cell.marked, links=cell.links)
    with_marks.unnamed = cell.unnamed
    return with_marks


def links_in(cell: Cell) -> tuple[Hyperlink, ...]:
    return cell.links if isinstance(cell, NameCell) else ()
