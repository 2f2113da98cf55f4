"""Find out what is damaged in the SQLite file, and say how to recover."""

import sqlite3
import zlib
from collections import Counter
from pathlib import Path

import msgspec

from kg.errors import StoreError
from kg.store.records.rows import checksum
from kg.store.records.schema import DATABASE_FILE

_DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def is_damage(error: Exception) -> bool:
    """Whether an error that came up while reading the SQLite file means that the file is damaged."""
    if isinstance(error, sqlite3.Error):
        code = getattr(error, "sqlite_errorcode", None)
        if code is None:  # Python's own error for a text that is not UTF-8 has no code.
            return isinstance(error, sqlite3.OperationalError)
        return code & 0xFF in _DAMAGE_CODES
    return isinstance(error, msgspec.DecodeError | zlib.error)


def damaged(folder: Path, what: object) -> StoreError:
    """Make the error that says that the file is damaged, and how to recover."""
    return StoreError(
        f"{folder / DATABASE_FILE} is damaged: {what}. Restore it from a backup, or delete it and ingest, clone or "
        "sync the sources again. Your lists and the copies of clones in that folder stay. "
        'If only some records are damaged, "kg check" names their sources.'
    )


def verify(folder: Path, db: sqlite3.Connection) -> None:
    """Check the whole file, and raise StoreError if it is damaged.

    SQLite checks its own structure, and the checksums show a changed byte inside a record.
    """
    [verdict] = db.execute("PRAGMA integrity_check(1)").fetchone()
    if verdict != "ok":
        raise damaged(folder, verdict.splitlines()[-1])
    query = "SELECT path, identity, body, checksum FROM records JOIN sources ON source = sources.id"
    bad = Counter(path for path, identity, body, kept in db.execute(query) if checksum(identity, body) != kept)
    if bad:
        listed = "".join(f"\n  {path} ({count:,})" for path, count in sorted(bad.items()))
        raise StoreError(
            f"{folder / DATABASE_FILE} has damaged records of these sources:{listed}\n"
            'Take each out with "kg forget", and read it again. Or restore the file from a backup.'
        )
