"""Count what entities claim about the accounts, repositories, operators and sources that they share.

With the counts, a change to one pull request mends those things exactly as a rebuild would. The tables belong to
the index: they are made anew with it, and are no part of the store's format.
"""

import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

import msgspec

from extractors.operators.catalogue import Catalogue
from kg.rdf.shared_things import ClaimCounts, Claims, settle
from kg.rdf.terms import Triple
from kg.store.index.entity_triples import Described

HELD = 100_000
"""Counts that are kept in memory before they are written."""

_CLAIMS = msgspec.json.Decoder(Claims)
_TABLES = (
    "DROP TABLE IF EXISTS claimants",
    "DROP TABLE IF EXISTS claims",
    "CREATE TABLE claimants (iri TEXT PRIMARY KEY, claims BLOB NOT NULL)",
    """CREATE TABLE claims (subject TEXT, predicate TEXT, object TEXT, uses INTEGER NOT NULL,
                            PRIMARY KEY (subject, predicate, object)) WITHOUT ROWID""",
)


class Ledger:
    def __init__(self, db: sqlite3.Connection, catalogue: Catalogue, *, anew: bool) -> None:
        self._db, self._catalogue, self._anew = db, catalogue, anew
        self._changes = ClaimCounts()
        if anew:
            for statement in _TABLES:
                db.execute(statement)

    def add(self, described: Described) -> None:
        self._db.executemany("INSERT INTO claimants VALUES (?, ?)", described.claims.items())
        self._changes.add(described.counts)
        if self._anew and len(self._changes.triples) > HELD:
            self._write()

    def withdraw(self, entity: str) -> None:
        for (claims,) in self._db.execute("SELECT claims FROM claimants WHERE iri = ?", (entity,)).fetchall():
            self._changes.withdraw(_CLAIMS.decode(zlib.decompress(claims)))
        self._db.execute("DELETE FROM claimants WHERE iri = ?", (entity,))

    def changed_things(self) -> Iterator[tuple[str, list[Triple]]]:
        """Each thing's IRI with all its triples, which are none if nothing names it any more."""
        changed = self._write()
        if self._anew:
            for subject, rows in groupby(self._db.execute("SELECT * FROM claims ORDER BY subject"), itemgetter(0)):
                yield _settled(subject, rows)
        else:
            for subject in changed:
                yield _settled(subject, self._db.execute("SELECT * FROM claims WHERE subject = ?", (subject,)))

    def _write(self) -> list[str]:
        """Returns the subjects whose counts have changed."""
        changes = sorted(self._changes.spelled_out(self._catalogue).items())
        self._changes = ClaimCounts()
        add = "INSERT INTO claims VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET uses = uses + excluded.uses"
        self._db.executemany(add, [(*triple, change) for triple, change in changes if change])
        drop = "DELETE FROM claims WHERE subject = ? AND predicate = ? AND object = ? AND uses = 0"
        self._db.executemany(drop, [triple for triple, change in changes if change < 0])
        return list(dict.fromkeys(subject for (subject, _, _), change in changes if change))


def _settled(node: str, rows: Iterable[Any]) -> tuple[str, list[Triple]]:
    claims = (((subject, predicate, value), uses) for subject, predicate, value, uses in rows)
    return node.strip("<>"), settle(claims)
