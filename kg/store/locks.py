"""Locks between processes. They are SQLite's own, which work on every system and die with their holder."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path


@contextmanager
def shared(path: Path) -> Iterator[None]:
    """Hold a lock that others may hold too, and that keeps an exclusive one out. It waits up to a minute."""
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True, timeout=60)) as lock:
        lock.execute("BEGIN")
        lock.execute("SELECT count(*) FROM sqlite_master").fetchall()
        yield


@contextmanager
def exclusive(path: Path, seconds: float = 0) -> Iterator[bool]:
    """Try for some seconds to be the only holder of a lock, and yield whether that succeeded."""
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
