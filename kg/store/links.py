"""The signs that join addresses to logins, and the joins that follow. Like the claims, they belong to the index."""

import sqlite3
from collections.abc import Iterable

from kg.merge.people import Link, People, decide, find_links
from kg.store.records import decode

_COLUMNS = ", ".join(Link._fields)
_VALUES = ", ".join("?" * len(Link._fields))
_TABLES = (
    "DROP TABLE IF EXISTS links",
    "DROP TABLE IF EXISTS people",
    f"CREATE TABLE links (pull, {_COLUMNS})",
    "CREATE INDEX links_by_pull ON links (pull)",
    "CREATE INDEX links_by_address ON links (address)",
    f"CREATE TABLE people ({_COLUMNS})",
)


def reset(db: sqlite3.Connection) -> None:
    for statement in _TABLES:
        db.execute(statement)


def find(pulls: list[tuple[str, list[bytes]]]) -> list[tuple[str, ...]]:
    return [(pull, *link) for pull, bodies in pulls for link in find_links(decode(bodies))]


def add(db: sqlite3.Connection, rows: list[tuple[str, ...]]) -> None:
    db.executemany(f"INSERT INTO links VALUES (?, {_VALUES})", rows)


def remove(db: sqlite3.Connection, pulls: Iterable[str]) -> None:
    db.executemany("DELETE FROM links WHERE pull = ?", ((pull,) for pull in pulls))


def signing_as(db: sqlite3.Connection, name: str) -> list[str]:
    """The addresses that stood beside a name in some commit."""
    return [row[0] for row in db.execute("SELECT DISTINCT address FROM links WHERE name = ? COLLATE NOCASE", (name,))]


def load_people(db: sqlite3.Connection) -> dict[str, Link]:
    return {row[0]: Link(*row) for row in db.execute("SELECT * FROM people")}


def update_people(db: sqlite3.Connection, overrules: People) -> set[str]:
    """Decide the joins again. Returns the pull requests in which somebody's login has changed."""
    old = {address: (link.login, link.weight > "1") for address, link in load_people(db).items()}
    people = decide((Link(*row) for row in db.execute(f"SELECT {_COLUMNS} FROM links WHERE login != ''")), overrules)
    db.execute("DELETE FROM people")
    db.executemany(f"INSERT INTO people VALUES ({_VALUES})", people.values())
    new = {address: (link.login, link.weight > "1") for address, link in people.items()}
    changed = {address for address, _ in old.items() ^ new.items()}
    return {row[0] for address in changed for row in db.execute("SELECT pull FROM links WHERE address = ?", (address,))}
