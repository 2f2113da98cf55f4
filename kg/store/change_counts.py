"""Count the pull requests that a write adds, changes and removes.

The store keeps a digest of each one's triples to compare with. That table belongs to the index, and is no part of the
store's format.
"""

import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass

_TABLE = "CREATE TABLE IF NOT EXISTS digests (iri TEXT PRIMARY KEY, digest BLOB NOT NULL) WITHOUT ROWID"


@dataclass
class PullRequestCounts:
    """How many pull requests a write has added, changed and removed."""

    added: int = 0
    changed: int = 0
    removed: int = 0


class DigestComparison:
    """Compares pull requests with their stored digests during one write, and counts the `difference`."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.difference = PullRequestCounts()
        db.execute(_TABLE)

    def compare(self, digests: dict[str, bytes]) -> None:
        """Count the pull requests whose digests, given by IRI, are new or different, and store the digests."""
        for iri, digest in digests.items():
            before = self._db.execute("SELECT digest FROM digests WHERE iri = ?", (iri,)).fetchone()
            if not before:
                self.difference.added += 1
            elif before != (digest,):
                self.difference.changed += 1
        self._db.executemany("REPLACE INTO digests VALUES (?, ?)", digests.items())

    def drop_removed(self, candidates: Iterable[str]) -> None:
        """Count as removed the candidates that have no record left, and delete their digests."""
        delete = "DELETE FROM digests WHERE iri = ?1 AND NOT EXISTS (SELECT 1 FROM records WHERE entity = ?1)"
        self.difference.removed += self._db.executemany(delete, [(iri,) for iri in candidates]).rowcount

    def in_repository(self, url: str) -> dict[str, bytes]:
        """The digests of one repository's pull requests, by IRI."""
        return dict(self._db.execute("SELECT iri, digest FROM digests WHERE instr(iri, ?) = 1", (f"{url}/",)))

    def known(self) -> list[str]:
        """The IRIs of all pull requests that have a digest."""
        return [iri for (iri,) in self._db.execute("SELECT iri FROM digests")]
