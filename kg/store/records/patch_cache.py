"""A cache of what was read from each commit's diff, so that an update reads only the new commits."""

import sqlite3
import zlib
from collections.abc import Iterable

import msgspec

from extractors.git.patches import Patch

_PATCH = msgspec.msgpack.Decoder(Patch)


def pack(patch: Patch) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(patch), 1)


def unpack(body: bytes) -> Patch:
    return _PATCH.decode(zlib.decompress(body))


class PatchCache:
    """The cached patches of one source. Only the version of kg that read a patch uses it."""

    def __init__(self, db: sqlite3.Connection, path: str, version: str) -> None:
        self._db, self._path, self._version = db, path, version

    def keep_only(self, commits: set[str]) -> dict[str, bytes]:
        """Delete the patches of other commits and of other versions. Returns those that remain, by commit."""
        self._db.execute("DELETE FROM patches WHERE path = ? AND version != ?", (self._path, self._version))
        bodies = dict(self._db.execute("SELECT hash, body FROM patches WHERE path = ?", (self._path,)))
        gone = [(self._path, commit) for commit in bodies.keys() - commits]
        self._db.executemany("DELETE FROM patches WHERE path = ? AND hash = ?", gone)
        return {commit: body for commit, body in bodies.items() if commit in commits}

    def add(self, bodies: Iterable[tuple[str, bytes]]) -> None:
        rows = [(self._path, commit, self._version, body) for commit, body in bodies]
        self._db.executemany("INSERT INTO patches VALUES (?, ?, ?, ?)", rows)


def drop_orphans(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM patches WHERE path NOT IN (SELECT path FROM sources)")
