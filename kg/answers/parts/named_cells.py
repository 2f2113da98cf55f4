"""Things as cells of a table: plain text for programs, `@login` for people, and links for pages."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from kg.query.cells import Cell
from kg.rdf import iris
from kg.store.snapshot import Snapshot


class Hyperlink(NamedTuple):
    text: str
    """As it stands in the marked name."""
    iri: str


class NameCell(str):
    """Of one thing or of several."""

    marked: str
    """With `@` before each login."""
    login: str | None
    links: tuple[Hyperlink, ...]

    def __new__(cls, text: str, marked: str = "", login: str | None = None, links: Iterable[Hyperlink] = ()) -> Self:
        name = super().__new__(cls, text)
        name.marked, name.login, name.links = marked or text, login, tuple(links)
        return name


def linked(text: str, iri: str) -> NameCell:
    return NameCell(text, links=[Hyperlink(text, iri)])


def label_of(snapshot: Snapshot, iri: str) -> NameCell:
    """Of anything but an account."""
    return linked(snapshot.label(iri), iri)


def name_of(snapshot: Snapshot, account: str) -> NameCell:
    label = snapshot.label(account)
    if not iris.is_address(account):
        return linked(label, account)
    return NameCell(label, f"@{label}", label, [Hyperlink(f"@{label}", account)])


def names_of(snapshot: Snapshot, accounts: Iterable[str], separator: str = ", ", ending: str = "") -> NameCell:
    return joined([name_of(snapshot, account) for account in accounts], separator, ending)


def joined(names: list[NameCell], separator: str, ending: str = "") -> NameCell:
    return NameCell(
        separator.join(names) + ending,
        separator.join(name.marked for name in names) + ending,
        " ".join(name.login for name in names if name.login) or None,
        [link for name in names for link in name.links],
    )


def marked(cell: Cell) -> Cell:
    return NameCell(cell.marked, links=cell.links) if isinstance(cell, NameCell) else cell


def links_in(cell: Cell) -> tuple[Hyperlink, ...]:
    return cell.links if isinstance(cell, NameCell) else ()
