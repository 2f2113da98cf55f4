"""Count what pull requests say about the accounts, repositories, operators and sources that they share.

With the counts, a change to one pull request mends those entities exactly as a rebuild would. The tables belong to
the index: they are made anew with it, and are no part of the store's format.
"""

import sqlite3
from collections import Counter
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import msgspec

from extractors.operators.catalogue import Catalogue
from kg.rdf.triples import Triple, settle, spelled_out

HELD = 100_000
"""Counts that are kept in memory before they are written."""

_TRIPLES = msgspec.json.Decoder(list[Triple])
_TABLES = (
    "DROP TABLE IF EXISTS pulls",
    "DROP TABLE IF EXISTS claims",
    "CREATE TABLE pulls (iri TEXT PRIMARY KEY, claims BLOB NOT NULL)",
    """CREATE TABLE claims (subject TEXT, predicate TEXT, object TEXT, uses INTEGER NOT NULL,
                            PRIMARY KEY (subject, predicate, object)) WITHOUT ROWID""",
)


class Claims:
    def __init__(self, db: sqlite3.Connection, catalogue: Catalogue, *, anew: bool) -> None:
        self.db, self._catalogue, self._anew = db, catalogue, anew
        self._changes: Counter[Triple] = Counter()
        for statement in _TABLES if anew else ():
            db.execute(statement)

    def add(self, claims: list[tuple[str, bytes]], counts: Counter[Triple]) -> None:
        self.db.executemany("INSERT INTO pulls VALUES (?, ?)", claims)
        self._changes.update(counts)
        if self._anew and len(self._changes) > HELD:
            self._write()

    def withdraw(self, pull: str) -> None:
        for (claims,) in self.db.execute("SELECT claims FROM pulls WHERE iri = ?", (pull,)).fetchall():
            self._changes.subtract(_TRIPLES.decode(claims))
        self.db.execute("DELETE FROM pulls WHERE iri = ?", (pull,))

    def changed_entities(self) -> Iterator[tuple[str, list[Triple]]]:
        """Each entity's IRI with all its triples, which are none if nothing names it any more."""
        subjects = self._write()
        if self._anew:
            about: Any = groupby(self.db.execute("SELECT * FROM claims ORDER BY subject"), key=lambda row: row[0])
        else:
            about = ((each, self.db.execute("SELECT * FROM claims WHERE subject = ?", (each,))) for each in subjects)
        for subject, rows in about:
            yield subject[1:-1], settle((row[:3], row[3]) for row in rows)

    def _write(self) -> list[str]:
        """Returns the subjects whose counts have changed."""
        rows = sorted(
            (*triple, change) for triple, change in spelled_out(self._changes, self._catalogue).items() if change
        )
        self._changes.clear()
        self.db.executemany(
            "INSERT INTO claims VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET uses = uses + excluded.uses", rows
        )
        gone = "DELETE FROM claims WHERE subject = ? AND predicate = ? AND object = ? AND uses = 0"
        self.db.executemany(gone, (row[:3] for row in rows if row[3] < 0))
        return list(dict.fromkeys(row[0] for row in rows))
