"""The table in which each clone's last reading has left its memory. It is a cache, and no part of the format."""

import sqlite3

import msgspec

from extractors.memory import Memory
from kg.pool import batches
from kg.store.records.source_table import SourceRow, SourceState, SourceVersion

_ROWS_PER_WRITE = 5000
_TABLES = (
    """CREATE TABLE IF NOT EXISTS memories (
        id INTEGER PRIMARY KEY,
        path TEXT NOT NULL UNIQUE,
        version BLOB NOT NULL  -- of the reading that it belongs to
    )""",
    """CREATE TABLE IF NOT EXISTS memory_rows (
        memory INTEGER NOT NULL REFERENCES memories ON DELETE CASCADE,
        name TEXT NOT NULL,
        key TEXT NOT NULL,
        body BLOB NOT NULL,
        PRIMARY KEY (memory, name, key)
    )""",
    "CREATE INDEX IF NOT EXISTS records_of_stamp ON records (source, stamp)",
)


def create(db: sqlite3.Connection) -> None:
    for statement in _TABLES:
        db.execute(statement)


def drop_orphans(db: sqlite3.Connection) -> None:
    create(db)
    db.execute("DELETE FROM memories WHERE path NOT IN (SELECT path FROM sources)")


class MemoryTable:
    """The memory of the source with one path."""

    def __init__(self, db: sqlite3.Connection, path: str) -> None:
        self._db = db
        create(db)
        db.execute("INSERT OR IGNORE INTO memories (path, version) VALUES (?, '')", (path,))
        self._id, self._version = db.execute("SELECT id, version FROM memories WHERE path = ?", (path,)).fetchone()

    def belongs_to(self, reading: SourceRow, cache_version: str) -> bool:
        """Whether this reading has left it. One that was staged and never published may have done so since."""
        return reading.state is SourceState.WHOLE and self._version == _encode(reading.version, cache_version)

    def load(self) -> Memory:
        return Memory(self._read_row)

    def _read_row(self, table: str, key: str) -> bytes | None:
        query = "SELECT body FROM memory_rows WHERE memory = ? AND name = ? AND key = ?"
        row = self._db.execute(query, (self._id, table, key)).fetchone()
        return row[0] if row else None

    def save(self, memory: Memory, version: SourceVersion, cache_version: str) -> None:
        db = self._db
        db.execute("UPDATE memories SET version = '' WHERE id = ?", (self._id,))  # In case only a part is written.
        if memory.is_first_reading:
            db.execute("DELETE FROM memory_rows WHERE memory = ?", (self._id,))
        delete = "DELETE FROM memory_rows WHERE memory = ? AND name = ? AND key = ?"
        replace = "REPLACE INTO memory_rows VALUES (?, ?, ?, ?)"
        for rows in batches(memory.changed_rows(), _ROWS_PER_WRITE):
            db.executemany(delete, [(self._id, row.table, row.key) for row in rows if row.body is None])
            db.executemany(replace, [(self._id, *row) for row in rows if row.body is not None])
        db.execute("UPDATE memories SET version = ? WHERE id = ?", (_encode(version, cache_version), self._id))


def _encode(version: SourceVersion, cache_version: str) -> bytes:
    return msgspec.json.encode((version, cache_version))
