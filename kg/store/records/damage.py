"""Find out what is damaged in the SQLite file, and say how to recover."""

import sqlite3
import zlib
from collections import Counter
from pathlib import Path

import msgspec

from kg.errors import StoreError
from kg.store.records.rows import checksum
from kg.store.records.schema import DATABASE_FILE

_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def is_damage(error: Exception) -> bool:
    """For an error that reading the file itself has raised."""
    if isinstance(error, sqlite3.Error):
        # Python's own error for a text that is not UTF-8 has no code.
        code = getattr(error, "sqlite_errorcode", None)
        return isinstance(error, sqlite3.OperationalError) if code is None else code & 0xFF in _CODES
    return isinstance(error, msgspec.DecodeError | zlib.error)


def damaged(folder: Path, what: object) -> StoreError:
    return StoreError(
        f"{folder / DATABASE_FILE} is damaged: {what}. Restore it from a backup, or delete it and ingest, clone or "
        "sync the sources again. Your lists and the copies of clones in that folder stay. "
        'If only some records are damaged, "kg check" names their sources.'
    )


def verify(folder: Path, db: sqlite3.Connection) -> None:
    """Raises StoreError. SQLite checks its own structure, and the checksums show a changed byte inside a record."""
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
