"""The tables that are the store's format, and the opening of their file."""

import os
import sqlite3
from pathlib import Path

from kg.errors import StoreError

DATABASE_FILE = "kg.sqlite"
OWN_FILES = (f"{DATABASE_FILE}*", "kg.lock", "kg-sync.lock", "kg-index-*", "clones")
"""What kg itself keeps in a store's folder, as patterns."""
STORE_FORMAT = 3
"""Raise it, and add a migration, when the tables or the JSON of a Record change in a way that old files lack."""

_CANNOT_WRITE = (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_FULL)

META = "CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID"
TABLES = (
    # A path has at most one published row, and one staged row that will replace it.
    """CREATE TABLE sources (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        path TEXT NOT NULL,
        staged INTEGER NOT NULL,
        state TEXT NOT NULL,                   -- a sources.State
        fingerprint TEXT NOT NULL DEFAULT '',  -- it changes when reading would give something else
        position TEXT NOT NULL DEFAULT '',     -- how far a clone or a sync has got
        parts INTEGER NOT NULL DEFAULT 0,      -- how many an unfinished reading has staged
        options BLOB NOT NULL,                 -- those that the user gave, as JSON
        coverage BLOB,                         -- of a clone, as JSON
        layout BLOB,                           -- of a clone, as JSON
        outdated BLOB NOT NULL DEFAULT X'5b5d',  -- the stamps of published records that this reading does away with
        replaces TEXT NOT NULL,                -- a sources.Replaces
        notes BLOB NOT NULL DEFAULT X'5b5d',
        UNIQUE (path, staged)
    )""",
    """CREATE TABLE records (
        id INTEGER PRIMARY KEY,
        source INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE,
        kind TEXT NOT NULL,
        name TEXT NOT NULL,
        entity TEXT,  -- the IRI that it resolved to; NULL while it is staged
        home TEXT,    -- the IRI of that entity's repository; empty if it has none
        personal INTEGER NOT NULL,
        topical INTEGER NOT NULL,
        stamp TEXT NOT NULL DEFAULT '',
        identity BLOB NOT NULL,
        body BLOB NOT NULL,  -- a Record as JSON, compressed with zlib
        checksum INTEGER NOT NULL  -- of the identity and the body
    )""",
    """CREATE TABLE patches (
        path TEXT NOT NULL,
        hash TEXT NOT NULL,
        version TEXT NOT NULL,  -- of the kg that read it. No other uses it
        body BLOB NOT NULL,
        PRIMARY KEY (path, hash)
    )""",
    "CREATE INDEX sources_staged ON sources (id) WHERE staged",
    "CREATE INDEX records_of_source ON records (source, name)",
    "CREATE INDEX records_of_name ON records (name)",
    "CREATE INDEX records_of_entity ON records (entity, personal, home)",
    "CREATE INDEX records_of_home ON records (home, topical)",
)


def connect(folder: Path, options: str = "") -> sqlite3.Connection:
    address = f"{(folder / DATABASE_FILE).absolute().as_uri()}?{options}"
    db = sqlite3.connect(address, uri=True, isolation_level=None, timeout=60)
    try:
        db.execute("PRAGMA foreign_keys = ON")
        db.execute("PRAGMA cache_size = -65536")
    except BaseException:
        db.close()
        raise
    return db


def connect_to_read(folder: Path) -> sqlite3.Connection:
    """Connect for reading, also in a read-only folder or on a full disk.

    Even a reader makes two files beside the store's, which those refuse. Without a write-ahead log the file alone is
    the whole store, and can be read as one that never changes.
    """
    try:
        return connect(folder)
    except sqlite3.OperationalError as error:
        log = folder / f"{DATABASE_FILE}-wal"
        if error.sqlite_errorcode & 0xFF not in _CANNOT_WRITE or (log.exists() and log.stat().st_size):
            raise
    return connect(folder, "immutable=1")


def is_writable(folder: Path) -> bool:
    return os.access(folder, os.W_OK) and os.access(folder / DATABASE_FILE, os.W_OK)


def format_of(db: sqlite3.Connection, folder: Path) -> int:
    """The number of the store's format, or 0 for a file that is still empty. Raises StoreError for a newer one."""
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    if version > STORE_FORMAT:
        raise StoreError(
            f"{folder} was written by a newer kg (format {version}; this one reads {STORE_FORMAT}). Upgrade kg."
        )
    return version


def create(db: sqlite3.Connection, folder: Path) -> None:
    """Create the tables in an empty file. Raises StoreError if it has another program's."""
    if db.execute("SELECT 1 FROM sqlite_master").fetchone():
        raise StoreError(f"{folder / DATABASE_FILE} belongs to another program. Name another folder with --store.")
    db.execute("PRAGMA journal_mode = WAL")
    with db:
        db.execute("BEGIN")
        for statement in (META, *TABLES, f"PRAGMA user_version = {STORE_FORMAT}"):
            db.execute(statement)


def no_store(folder: Path) -> StoreError:
    """Make the error for a folder that holds no store."""
    return StoreError(f'The store {folder} is empty. Fill it with "kg ingest PATH", or name another with --store.')
