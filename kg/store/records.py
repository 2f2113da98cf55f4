"""The SQLite file: sources and their records, which are the truth, and the name of the current index."""

import sqlite3
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import msgspec

from extractors.model import Note, Record
from kg.errors import StoreError
from kg.merge.identity import Identity, identify
from kg.merge.rivals import is_from_git

FILE = "kg.sqlite"
FORMAT = 1
"""Raise it, and add a migration, when the tables or the JSON of a Record change in a way that old files lack."""

_SCHEMA = f"""
BEGIN;
CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
-- A path has at most one published row, and one staged row that will replace it.
CREATE TABLE sources (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    path TEXT NOT NULL,
    staged INTEGER NOT NULL,
    fingerprint TEXT NOT NULL DEFAULT '',  -- empty until it has been read to its end
    repository TEXT NOT NULL,              -- as given with --repo; "!" follows if the source was named itself
    position TEXT NOT NULL DEFAULT '',     -- how far a clone, a sync or an unfinished reading has got
    replaces TEXT NOT NULL DEFAULT 'all',  -- of the published records: 'all', 'none' or 'same number'
    notes BLOB NOT NULL DEFAULT X'5b5d',
    UNIQUE (path, staged)
);
CREATE INDEX staged_sources ON sources (id) WHERE staged;
CREATE TABLE records (
    id INTEGER PRIMARY KEY,
    source INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE,
    number INTEGER NOT NULL,
    pull TEXT,  -- the IRI that it resolved to; NULL while it is staged
    from_git INTEGER NOT NULL,
    topical INTEGER NOT NULL,  -- its words show that it is about deep learning
    identity BLOB NOT NULL,
    body BLOB NOT NULL
);
CREATE INDEX records_by_source ON records (source, number);
CREATE INDEX records_by_number ON records (number);
CREATE INDEX records_by_pull ON records (pull, from_git, topical);
PRAGMA user_version = {FORMAT};
COMMIT;
"""
_CARRY_OVER = """
UPDATE records SET source = :new
WHERE source = (SELECT id FROM sources WHERE path = :path AND NOT staged)
  AND (:everything OR number NOT IN (SELECT number FROM records WHERE source = :new))
"""
_RECORD = msgspec.json.Decoder(Record)
_IDENTITY = msgspec.json.Decoder(Identity)
_NOTES = msgspec.json.Decoder(list[Note])


class Row(NamedTuple):
    """A record as it is stored."""

    number: int
    from_git: bool
    topical: bool
    identity: bytes
    body: bytes


def to_row(record: Record) -> Row:
    identity, body = msgspec.json.encode(identify(record)), msgspec.json.encode(record)
    return Row(int(record.text("number")), is_from_git(record), record.text("deepLearning") == "True", identity, body)


def decode(bodies: Iterable[bytes]) -> list[Record]:
    return [_RECORD.decode(body) for body in bodies]


class SourceRow(NamedTuple):
    fingerprint: str
    repository: str
    position: str
    notes: list[Note]


class Records:
    """Owns the connection. Nothing is kept outside a `transaction()`."""

    def __init__(self, folder: Path, *, create: bool = False) -> None:
        self.db = sqlite3.connect(folder / FILE, isolation_level=None, timeout=60)
        try:
            self._open(folder, create)
        except BaseException:
            self.db.close()
            raise

    def _open(self, folder: Path, create: bool) -> None:
        version = self.db.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT:
            raise StoreError(
                f"{folder} was written by a newer kg (format {version}; this one reads {FORMAT}). Upgrade kg."
            )
        if version == 0 and not create:
            raise no_store(folder)
        if version == 0:
            if self.db.execute("SELECT 1 FROM sqlite_master").fetchone():
                raise StoreError(f"{folder / FILE} belongs to another program. Name another folder with --store.")
            self.db.execute("PRAGMA journal_mode = WAL")
            self.db.executescript(_SCHEMA)
        self.db.execute("PRAGMA foreign_keys = ON")
        self.db.execute("PRAGMA cache_size = -65536")

    def close(self) -> None:
        self.db.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.db.execute("BEGIN")
        try:
            yield
        except BaseException:
            self.db.rollback()
            raise
        self.db.commit()

    def checkpoint(self) -> None:
        """Keep what the transaction has done so far."""
        self.db.commit()
        self.db.execute("BEGIN")

    def meta(self, key: str) -> str:
        row = self.db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
        return row[0] if row else ""

    def set_meta(self, **values: object) -> None:
        self.db.executemany("REPLACE INTO meta VALUES (?, ?)", [(key, str(value)) for key, value in values.items()])

    def readings(self, path: str) -> tuple[SourceRow | None, SourceRow | None]:
        """The published one of a path, and the one that an interrupted run has staged."""
        query = "SELECT staged, fingerprint, repository, position, notes FROM sources WHERE path = ?"
        rows = {
            row[0]: SourceRow(row[1], row[2], row[3], _NOTES.decode(row[4])) for row in self.db.execute(query, (path,))
        }
        return rows.get(False), rows.get(True)

    def paths(self) -> dict[str, int]:
        """The published sources, and how many pull requests each describes."""
        counting = "SELECT count(DISTINCT pull) FROM records WHERE source = sources.id"
        return dict(self.db.execute(f"SELECT path, ({counting}) FROM sources WHERE NOT staged ORDER BY path"))

    def sources_without_repository(self) -> list[str]:
        # Only a pull request with no repository has an IRI that starts with "urn:".
        query = "SELECT DISTINCT path FROM records JOIN sources ON source = sources.id WHERE pull GLOB 'urn:*'"
        return sorted(row[0] for row in self.db.execute(query))

    def has_records(self, path: str, *, staged: bool) -> bool:
        query = "SELECT 1 FROM sources JOIN records ON source = sources.id WHERE path = ? AND staged = ?"
        return self.db.execute(query, (path, staged)).fetchone() is not None

    def positions(self, prefix: str) -> dict[str, str]:
        """Those of the synced sources whose names start like this."""
        query = (
            "SELECT path, position FROM sources WHERE path > ? AND path < ? AND fingerprint = 'synced' ORDER BY staged"
        )
        return dict(self.db.execute(query, (prefix, prefix + "\uffff")))

    def stage(self, path: str, repository: str, replaces: str = "all") -> int:
        self.unstage(path)
        insert = "INSERT INTO sources (path, staged, repository, replaces) VALUES (?, 1, ?, ?)"
        return self.db.execute(insert, (path, repository, replaces)).lastrowid or 0

    def stage_updates(self, path: str, position: str) -> int:
        """For a source each of whose records is whole on its own, and can be published at any time."""
        row = self.db.execute("SELECT id FROM sources WHERE path = ? AND staged", (path,)).fetchone()
        source: int = row[0] if row else self.stage(path, "", "same number")
        self.finish(source, "synced", [], position)
        return source

    def stage_in_parts(self, path: str, repository: str, key: str, *, keeps_old: bool) -> tuple[int, int, list[Note]]:
        """Its row, and the parts and notes that an interrupted reading with the same key has left."""
        query = "SELECT id, position, notes FROM sources WHERE path = ? AND staged AND fingerprint = ''"
        for source, position, notes in self.db.execute(query, (path,)).fetchall():
            if position.rpartition(" ")[0] == key:
                return source, int(position.rpartition(" ")[2]), _NOTES.decode(notes)
        return self.stage(path, repository, "none" if keeps_old else "all"), 0, []

    def note_progress(self, source: int, key: str, parts: int, notes: list[Note]) -> None:
        self.finish(source, "", notes, f"{key} {parts}")

    def staged_paths(self) -> list[str]:
        """What interrupted runs have left."""
        return [row[0] for row in self.db.execute("SELECT path FROM sources WHERE staged")]

    def unstage(self, path: str) -> None:
        self.db.execute("DELETE FROM sources WHERE path = ? AND staged", (path,))

    def replace(self, source: int, row: Row) -> None:
        self.db.execute("DELETE FROM records WHERE source = ? AND number = ?", (source, row.number))
        self.add_all(source, [row])

    def add_all(self, source: int, rows: list[Row]) -> None:
        insert = "INSERT INTO records (source, number, from_git, topical, identity, body) VALUES (?, ?, ?, ?, ?, ?)"
        self.db.executemany(insert, [(source, *row) for row in rows])

    def all_bodies(self) -> Iterator[tuple[int, bytes]]:
        """By id, so that rows can be rewritten meanwhile."""
        for (row,) in self.db.execute("SELECT id FROM records").fetchall():
            yield row, self.db.execute("SELECT body FROM records WHERE id = ?", (row,)).fetchone()[0]

    def rewrite(self, row: int, new: Row) -> None:
        self.db.execute("UPDATE records SET topical = ?, body = ? WHERE id = ?", (new.topical, new.body, row))

    def finish(self, source: int, fingerprint: str, notes: list[Note], position: str = "") -> None:
        row = fingerprint, msgspec.json.encode(notes), position, source
        self.db.execute("UPDATE sources SET fingerprint = ?, notes = ?, position = ? WHERE id = ?", row)

    def promote(self, paths: Container[str]) -> tuple[set[int], set[str]]:
        """Publish those that are staged and whole. Returns the numbers and the pull requests that this touches."""
        whole = self.db.execute("SELECT id, path, replaces FROM sources WHERE staged AND fingerprint != ''")
        staged = [row for row in whole if row[1] in paths]
        numbers: set[int] = set()
        for source, path, replaces in staged:
            numbers.update(row[0] for row in self.db.execute("SELECT number FROM records WHERE source = ?", (source,)))
            if replaces != "all":
                self.db.execute(_CARRY_OVER, {"new": source, "path": path, "everything": replaces == "none"})
        removed, pulls = self.remove(path for _, path, _ in staged)
        self.db.executemany("UPDATE sources SET staged = 0 WHERE id = ?", [row[:1] for row in staged])
        return numbers | removed, pulls

    def remove(self, paths: Iterable[str]) -> tuple[set[int], set[str]]:
        """Take published sources out. Returns the numbers and the pull requests that this touches."""
        query = "SELECT number, pull FROM sources JOIN records ON source = sources.id WHERE path = ? AND NOT staged"
        rows: list[tuple[int, str]] = []
        for path in paths:
            rows += self.db.execute(query, (path,))
            self.db.execute("DELETE FROM sources WHERE path = ? AND NOT staged", (path,))
        return {number for number, _ in rows}, {pull for _, pull in rows}

    def identities(self, number: int) -> list[tuple[int, str | None, Identity]]:
        query = """SELECT records.id, pull, identity FROM records JOIN sources ON source = sources.id
                   WHERE number = ? AND NOT staged"""
        return [(row, pull, _IDENTITY.decode(identity)) for row, pull, identity in self.db.execute(query, (number,))]

    def assign(self, row: int, pull: str) -> None:
        self.db.execute("UPDATE records SET pull = ? WHERE id = ?", (pull, row))

    def numbers(self) -> set[int]:
        return {row[0] for row in self.db.execute("SELECT DISTINCT number FROM records")}

    def pulls(self) -> set[str]:
        return {row[0] for row in self.db.execute("SELECT DISTINCT pull FROM records WHERE pull IS NOT NULL")}

    def has_commit(self, pull: str) -> bool:
        return self.db.execute("SELECT 1 FROM records WHERE pull = ? AND from_git", (pull,)).fetchone() is not None

    def bodies(self, pull: str) -> list[bytes]:
        return [row[0] for row in self.db.execute("SELECT body FROM records WHERE pull = ?", (pull,))]


def no_store(folder: Path) -> StoreError:
    return StoreError(f'The store {folder} is empty. Fill it with "kg ingest PATH", or name another with --store.')
