"""The signs that join aliases to logins, and the joins that follow. Like the claims, they belong to the index."""

import sqlite3
from collections.abc import Iterable
from typing import Any

from kg.merge.people import Alias, AliasKind, Link, LinkKind, Overrules, People, decide, find_links
from kg.store.rows import Stored

_COLUMNS = "kind, moment, alias_kind, alias, login, name, rule, source, place"
_VALUES = "?, ?, ?, ?, ?, ?, ?, ?, ?"
_TABLES = (
    "DROP TABLE IF EXISTS links",
    "DROP TABLE IF EXISTS people",
    f"CREATE TABLE links (entity, {_COLUMNS})",
    "CREATE INDEX links_by_entity ON links (entity)",
    "CREATE INDEX links_by_alias ON links (alias)",
    f"CREATE TABLE people ({_COLUMNS})",
)


def reset(db: sqlite3.Connection) -> None:
    for statement in _TABLES:
        db.execute(statement)


def find(entities: Iterable[Stored]) -> dict[str, list[Link]]:
    """By IRI. It needs no store, so that a worker can do it."""
    return {entity.iri: list(find_links(entity.records())) for entity in entities}


def add(db: sqlite3.Connection, found: dict[str, list[Link]]) -> None:
    rows = [(entity, *_to_columns(link)) for entity, links in found.items() for link in links]
    db.executemany(f"INSERT INTO links VALUES (?, {_VALUES})", rows)


def remove(db: sqlite3.Connection, entities: Iterable[str]) -> None:
    db.executemany("DELETE FROM links WHERE entity = ?", ((entity,) for entity in entities))


def signing_as(db: sqlite3.Connection, name: str) -> list[str]:
    """The addresses that stood beside a name in some commit."""
    query = "SELECT DISTINCT alias FROM links WHERE alias_kind = ? AND name = ? COLLATE NOCASE"
    return [address for (address,) in db.execute(query, (AliasKind.ADDRESS, name))]


def load_people(db: sqlite3.Connection) -> People:
    return {link.alias: link for link in map(_from_columns, db.execute("SELECT * FROM people"))}


def update_people(db: sqlite3.Connection, overrules: Overrules) -> set[str]:
    """Decide the joins again. Returns the entities in which somebody's login has changed."""
    old = load_people(db)
    new = decide(map(_from_columns, db.execute(f"SELECT {_COLUMNS} FROM links WHERE login != ''")), overrules)
    db.execute("DELETE FROM people")
    db.executemany(f"INSERT INTO people VALUES ({_VALUES})", map(_to_columns, new.values()))
    changed: set[str] = set()
    for alias in old.keys() | new.keys():
        if _outcome(old.get(alias)) != _outcome(new.get(alias)):
            rows = db.execute("SELECT entity FROM links WHERE alias_kind = ? AND alias = ?", alias)
            changed.update(entity for (entity,) in rows)
    return changed


def _outcome(link: Link | None) -> tuple[str, bool] | None:
    """All of a link that shows in the triples."""
    return (link.login, link.inferred) if link else None


def _to_columns(link: Link) -> tuple[object, ...]:
    return link.kind, link.when, *link.alias, link.login, link.name, link.rule, link.source, link.place


def _from_columns(row: tuple[Any, ...]) -> Link:
    kind, when, alias_kind, alias, login, name, rule, source, place = row
    return Link(LinkKind(kind), when, Alias(AliasKind(alias_kind), alias), login, name, rule, source, place)
