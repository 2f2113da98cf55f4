"""Count the shared triples: those that entities give about accounts, repositories, operators and sources.

With the counts, a change to one pull request updates those things exactly as a rebuild would. The table `claimants` has
each entity's shared triples, and `claims` has each triple's count. Both belong to the index: they are rebuilt with it,
and are no part of the store's format.
"""

import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

import msgspec

from extractors.operators.catalogue import Catalogue
from kg.rdf.shared_things import SharedTripleCounts, SharedTriples, choose_triples
from kg.rdf.terms import Triple
from kg.store.index.entity_triples import DescribedBatch

MAX_COUNTS_IN_MEMORY = 100_000
"""During a rebuild, the counts are written to SQLite whenever memory holds more than so many."""

_SHARED_TRIPLES = msgspec.json.Decoder(SharedTriples)
_TABLES = (
    "DROP TABLE IF EXISTS claimants",
    "DROP TABLE IF EXISTS claims",
    "CREATE TABLE claimants (iri TEXT PRIMARY KEY, claims BLOB NOT NULL)",
    """CREATE TABLE claims (subject TEXT, predicate TEXT, object TEXT, uses INTEGER NOT NULL,
                            PRIMARY KEY (subject, predicate, object)) WITHOUT ROWID""",
)


class SharedTripleTable:
    """The counts of shared triples during one write. With `rebuilding`, they start from nothing."""

    def __init__(self, db: sqlite3.Connection, catalogue: Catalogue, *, rebuilding: bool) -> None:
        self._db, self._catalogue, self._rebuilding = db, catalogue, rebuilding
        self._changes = SharedTripleCounts()
        if rebuilding:
            for statement in _TABLES:
                db.execute(statement)

    def add(self, described: DescribedBatch) -> None:
        self._db.executemany("INSERT INTO claimants VALUES (?, ?)", described.shared.items())
        self._changes.add(described.counts)
        if self._rebuilding and len(self._changes.triples) > MAX_COUNTS_IN_MEMORY:
            self._write()

    def withdraw(self, entity: str) -> None:
        """Take the shared triples that an entity gave before out of the counts."""
        for (shared,) in self._db.execute("SELECT claims FROM claimants WHERE iri = ?", (entity,)).fetchall():
            self._changes.withdraw(_SHARED_TRIPLES.decode(zlib.decompress(shared)))
        self._db.execute("DELETE FROM claimants WHERE iri = ?", (entity,))

    def changed_things(self) -> Iterator[tuple[str, list[Triple]]]:
        """Yield each changed thing's IRI with all its triples, which are none if nothing names it any more."""
        changed = self._write()
        if self._rebuilding:
            for subject, rows in groupby(self._db.execute("SELECT * FROM claims ORDER BY subject"), itemgetter(0)):
                yield _triples_of_thing(subject, rows)
        else:
            for subject in changed:
                yield _triples_of_thing(subject, self._db.execute("SELECT * FROM claims WHERE subject = ?", (subject,)))

    def _write(self) -> list[str]:
        """Write the pending changes of the counts. Returns the subjects whose counts have changed."""
        changes = sorted(self._changes.spelled_out(self._catalogue).items())
        self._changes = SharedTripleCounts()
        add = "INSERT INTO claims VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET uses = uses + excluded.uses"
        self._db.executemany(add, [(*triple, change) for triple, change in changes if change])
        drop = "DELETE FROM claims WHERE subject = ? AND predicate = ? AND object = ? AND uses = 0"
        self._db.executemany(drop, [triple for triple, change in changes if change < 0])
        return list(dict.fromkeys(subject for (subject, _, _), change in changes if change))


def _triples_of_thing(node: str, rows: Iterable[Any]) -> tuple[str, list[Triple]]:
    """Return a thing's IRI and its chosen triples, from its rows of counts."""
    counts = (((subject, predicate, value), uses) for subject, predicate, value, uses in rows)
    return node.strip("<>"), choose_triples(counts)
