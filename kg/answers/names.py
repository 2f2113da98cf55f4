"""A person as a cell of a table: a plain name for programs, and `@login` for people."""

from collections.abc import Iterable
from typing import Self

from kg.query.cells import Cell
from kg.rdf import iris
from kg.store.snapshot import Snapshot


class Name(str):
    """Of one person or of several."""

    marked: str
    """With `@` before each login."""
    login: str | None

    def __new__(cls, text: str, marked: str = "", login: str | None = None) -> Self:
        name = super().__new__(cls, text)
        name.marked, name.login = marked or text, login
        return name


def name_of(snapshot: Snapshot, account: str) -> Name:
    label = snapshot.label(account)
    return Name(label, f"@{label}", label) if iris.is_address(account) else Name(label)


def names_of(snapshot: Snapshot, accounts: Iterable[str], separator: str = ", ", ending: str = "") -> Name:
    names = [name_of(snapshot, account) for account in accounts]
    logins = " ".join(name.login for name in names if name.login)
    return Name(separator.join(names) + ending, separator.join(name.marked for name in names) + ending, logins or None)


def marked(cell: Cell) -> Cell:
    return cell.marked if isinstance(cell, Name) else cell
