"""Locks between processes. They are SQLite's own, which work on every system and die with their holder."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path


@contextmanager
def shared(path: Path) -> Iterator[None]:
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True, timeout=60)) as lock:
        lock.execute("BEGIN")
        lock.execute("SELECT count(*) FROM sqlite_master").fetchall()
        yield


@contextmanager
def exclusive(path: Path, seconds: float = 0) -> Iterator[bool]:
    """Yields whether the lock was had in time."""
    with closing(sqlite3.connect(path, timeout=seconds)) as lock:
        try:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            held = False
        else:
            held = True
        yield held
