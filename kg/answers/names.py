"""Things as cells of a table: plain text for programs, `@login` for people, and links for pages."""

from collections.abc import Iterable
from typing import NamedTuple, Self

from kg.query.cells import Cell
from kg.rdf import iris
from kg.store.snapshot import Snapshot


class Link(NamedTuple):
    text: str
    """As it stands in the marked name."""
    iri: str


class Name(str):
    """Of one thing or of several."""

    marked: str
    """With `@` before each login."""
    login: str | None
    links: tuple[Link, ...]

    def __new__(cls, text: str, marked: str = "", login: str | None = None, links: Iterable[Link] = ()) -> Self:
        name = super().__new__(cls, text)
        name.marked, name.login, name.links = marked or text, login, tuple(links)
        return name


def linked(text: str, iri: str) -> Name:
    return Name(text, links=[Link(text, iri)])


def label_of(snapshot: Snapshot, iri: str) -> Name:
    """Of anything but an account."""
    return linked(snapshot.label(iri), iri)


def name_of(snapshot: Snapshot, account: str) -> Name:
    label = snapshot.label(account)
    if not iris.is_address(account):
        return linked(label, account)
    return Name(label, f"@{label}", label, [Link(f"@{label}", account)])


def names_of(snapshot: Snapshot, accounts: Iterable[str], separator: str = ", ", ending: str = "") -> Name:
    return joined([name_of(snapshot, account) for account in accounts], separator, ending)


def joined(names: list[Name], separator: str, ending: str = "") -> Name:
    return Name(
        separator.join(names) + ending,
        separator.join(name.marked for name in names) + ending,
        " ".join(name.login for name in names if name.login) or None,
        [link for name in names for link in name.links],
    )


def marked(cell: Cell) -> Cell:
    return Name(cell.marked, links=cell.links) if isinstance(cell, Name) else cell


def links_in(cell: Cell) -> tuple[Link, ...]:
    return cell.links if isinstance(cell, Name) else ()
