"""A cache of what was read from each commit's diff and each source file, so that an update reads only the new ones."""

import sqlite3
from collections.abc import Iterable

from kg.store.listed import LISTED, listed
from kg.store.records import memory_table


class CodeCache:
    """The cached patches and outlines of one source, in the table `patches`. Only the same `version` uses them."""

    def __init__(self, db: sqlite3.Connection, path: str, version: str) -> None:
        self._db, self._path, self._version = db, path, version
        (cached,) = db.execute("SELECT version FROM patches WHERE path = ?", (path,)).fetchone() or (version,)
        if cached != version:
            db.execute("DELETE FROM patches WHERE path = ?", (path,))
        self._used: set[str] = set()

    def get(self, task: str, keys: list[str]) -> dict[str, bytes]:
        """The results of a task, for those of the keys that are cached."""
        key_of = {f"{task}:{key}": key for key in keys}
        self._used.update(key_of)
        query = f"SELECT hash, body FROM patches WHERE path = ? AND hash IN {LISTED}"
        return {key_of[name]: body for name, body in self._db.execute(query, (self._path, listed(key_of)))}

    def add(self, task: str, bodies: Iterable[tuple[str, bytes]]) -> None:
        rows = [(self._path, f"{task}:{key}", self._version, body) for key, body in bodies]
        self._db.executemany("INSERT INTO patches VALUES (?, ?, ?, ?)", rows)

    def drop_unused(self, task: str = "") -> None:
        """Delete what this reading has not asked for, such as the outline of a file's last version.

        With a task, only the results of that one are looked at.
        """
        # This finds the names that start with the task's. "~" sorts after all that can follow it.
        query = "SELECT hash FROM patches WHERE path = ?1 AND hash BETWEEN ?2 AND ?2 || '~'"
        cached = {name for (name,) in self._db.execute(query, (self._path, task))}
        unused = [(self._path, name) for name in cached - self._used]
        self._db.executemany("DELETE FROM patches WHERE path = ? AND hash = ?", unused)


def drop_orphans(db: sqlite3.Connection) -> None:
    """Delete the caches of the sources that are gone."""
    db.execute("DELETE FROM patches WHERE path NOT IN (SELECT path FROM sources)")
    memory_table.drop_orphans(db)
