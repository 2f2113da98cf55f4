"""A cache of what was read from each commit's diff and each source file, so that an update reads only the new ones."""

import sqlite3
from collections.abc import Iterable


class CodeCache:
    """The cached patches and outlines of one source, in the table `patches`. Only the same `version` uses them."""

    def __init__(self, db: sqlite3.Connection, path: str, version: str) -> None:
        self._db, self._path, self._version = db, path, version
        db.execute("DELETE FROM patches WHERE path = ? AND version != ?", (path, version))
        self._bodies: dict[str, bytes] = dict(db.execute("SELECT hash, body FROM patches WHERE path = ?", (path,)))
        self._used: set[str] = set()

    def get(self, task: str, keys: list[str]) -> dict[str, bytes]:
        """The results of a task, for those of the keys that are cached."""
        names = {key: f"{task}:{key}" for key in keys}
        self._used.update(names.values())
        return {key: self._bodies[name] for key, name in names.items() if name in self._bodies}

    def add(self, task: str, bodies: Iterable[tuple[str, bytes]]) -> None:
        new = {f"{task}:{key}": body for key, body in bodies}
        self._bodies |= new
        rows = [(self._path, name, self._version, body) for name, body in new.items()]
        self._db.executemany("INSERT INTO patches VALUES (?, ?, ?, ?)", rows)

    def drop_unused(self) -> None:
        """Delete what this reading has not asked for, such as the outline of a file's last version."""
        unused = [(self._path, key) for key in self._bodies.keys() - self._used]
        self._db.executemany("DELETE FROM patches WHERE path = ? AND hash = ?", unused)


def drop_orphans(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM patches WHERE path NOT IN (SELECT path FROM sources)")
