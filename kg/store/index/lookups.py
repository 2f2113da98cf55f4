"""The table of which entities rest on whether the store has some pull request. It is rebuilt with the index."""

import sqlite3
from collections.abc import Iterable
from typing import NamedTuple


class Lookup(NamedTuple):
    pull: str
    entity: str
    was_found: bool


class StoredPulls:
    """The IRIs of a store's pull requests, looked up one at a time."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def __contains__(self, iri: object) -> bool:
        return self._db.execute("SELECT 1 FROM records WHERE entity = ?", (iri,)).fetchone() is not None


def reset(db: sqlite3.Connection) -> None:
    db.execute("DROP TABLE IF EXISTS lookups")
    db.execute("CREATE TABLE lookups (pull TEXT, entity TEXT, found INTEGER, PRIMARY KEY (pull, entity)) WITHOUT ROWID")
    db.execute("CREATE INDEX lookups_of_entity ON lookups (entity)")


def add(db: sqlite3.Connection, lookups: Iterable[Lookup]) -> None:
    db.executemany("INSERT INTO lookups VALUES (?, ?, ?)", lookups)


def remove(db: sqlite3.Connection, entities: Iterable[str]) -> None:
    db.executemany("DELETE FROM lookups WHERE entity = ?", ((entity,) for entity in entities))


def outdated_by(db: sqlite3.Connection, changed: Iterable[str]) -> set[str]:
    """The entities whose links mean something else, now that some of these have come or gone."""
    query = """SELECT entity FROM lookups
               WHERE pull = :pull AND found != EXISTS (SELECT 1 FROM records WHERE records.entity = :pull)"""
    return {entity for pull in changed for (entity,) in db.execute(query, {"pull": pull})}
