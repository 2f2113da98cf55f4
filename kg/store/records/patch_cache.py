"""What was read from each commit's diff, so that an update reads only the new ones. It can always be read again."""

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


class KeptPatches:
    """Those of one source, as one version of kg read them."""

    def __init__(self, db: sqlite3.Connection, path: str, version: str) -> None:
        self._db, self._path, self._version = db, path, version

    def keep_only(self, commits: set[str]) -> dict[str, bytes]:
        """Returns those of them that are here."""
        self._db.execute("DELETE FROM patches WHERE path = ? AND version != ?", (self._path, self._version))
        bodies = dict(self._db.execute("SELECT hash, body FROM patches WHERE path = ?", (self._path,)))
        gone = [(self._path, commit) for commit in bodies.keys() - commits]
        self._db.executemany("DELETE FROM patches WHERE path = ? AND hash = ?", gone)
        return {commit: body for commit, body in bodies.items() if commit in commits}

    def add(self, bodies: Iterable[tuple[str, bytes]]) -> None:
        rows = [(self._path, commit, self._version, body) for commit, body in bodies]
        self._db.executemany("INSERT INTO patches VALUES (?, ?, ?, ?)", rows)


def drop_those_without_a_source(db: sqlite3.Connection) -> None:
    db.execute("DELETE FROM patches WHERE path NOT IN (SELECT path FROM sources)")
