"""The table of sources. A reading is staged first, and replaces the published one in a single commit."""

import sqlite3
from collections.abc import Container, Iterable
from enum import StrEnum
from typing import NamedTuple

import msgspec

from extractors.git.coverage import Coverage
from extractors.git.layout import Layout
from extractors.model.record import Note
from extractors.settings import SourceOptions

_NOTES = msgspec.json.Decoder(list[Note])
_OPTIONS = msgspec.json.Decoder(SourceOptions)


class SourceState(StrEnum):
    """How far the reading of a source has got."""

    UNFINISHED = "unfinished"
    """It is being read, or was when the run was interrupted. It is never published."""
    WHOLE = "whole"
    IN_PART = "in part"
    """It ended in an error, and is read again next time."""
    SYNCED = "synced"


class Replaces(StrEnum):
    """Which of a source's published records a staged reading replaces."""

    ALL = "all"
    OUTDATED = "outdated"
    """The records whose stamps the reading lists as outdated."""
    SAME_KEY = "same key"
    """The records of each pull request for which the reading has as many records, or more."""


class SourceVersion(NamedTuple):
    """Tells whether a source has changed: it stays the same as long as reading would give the same records."""

    fingerprint: str
    position: str = ""


class SourceRow(NamedTuple):
    """One reading of a source, staged or published."""

    id: int
    path: str
    state: SourceState
    version: SourceVersion
    parts: int
    options: SourceOptions
    replaces: Replaces
    notes: list[Note]


class SourceTable:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def published(self, path: str) -> SourceRow | None:
        return next(iter(self._select("path = ? AND NOT staged", path)), None)

    def staged(self, path: str) -> SourceRow | None:
        return next(iter(self._select("path = ? AND staged", path)), None)

    def all_staged(self) -> list[SourceRow]:
        return self._select("staged")

    def all_paths(self) -> set[str]:
        return {path for (path,) in self._db.execute("SELECT path FROM sources")}

    def ready(self, paths: Container[str]) -> list[SourceRow]:
        """The staged readings of some paths that have ended, and so can be published."""
        return [row for row in self.all_staged() if row.path in paths and row.state is not SourceState.UNFINISHED]

    def sync_positions(self) -> dict[str, str]:
        """Each synced source's position as JSON, by path. A staged one wins, since it is further on."""
        return {row.path: row.version.position for row in self._select("state = ? ORDER BY staged", SourceState.SYNCED)}

    def _select(self, condition: str, *values: object) -> list[SourceRow]:
        columns = "id, path, state, fingerprint, position, parts, options, replaces, notes"
        rows = self._db.execute(f"SELECT {columns} FROM sources WHERE {condition}", values)
        return [
            SourceRow(
                source,
                path,
                SourceState(state),
                SourceVersion(fingerprint, position),
                parts,
                _OPTIONS.decode(options),
                Replaces(replaces),
                _NOTES.decode(notes),
            )
            for source, path, state, fingerprint, position, parts, options, replaces, notes in rows
        ]

    def coverages(self) -> list[Coverage]:
        """The coverage of each published clone."""
        rows = self._db.execute("SELECT coverage FROM sources WHERE coverage IS NOT NULL AND NOT staged ORDER BY path")
        return [msgspec.json.decode(coverage, type=Coverage) for (coverage,) in rows]

    def coverage_of(self, path: str) -> Coverage | None:
        """The coverage of one published clone."""
        query = "SELECT coverage FROM sources WHERE path = ? AND coverage IS NOT NULL AND NOT staged"
        row = self._db.execute(query, (path,)).fetchone()
        return msgspec.json.decode(row[0], type=Coverage) if row else None

    def stage(self, path: str, version: SourceVersion, options: SourceOptions, replaces: Replaces) -> int:
        """Begin a reading, in place of any other that is staged. Returns its id."""
        self.unstage(path)
        insert = """INSERT INTO sources (path, staged, state, fingerprint, position, options, replaces)
                    VALUES (?, 1, ?, ?, ?, ?, ?)"""
        values = (path, SourceState.UNFINISHED, *version, msgspec.json.encode(options), replaces)
        source = self._db.execute(insert, values).lastrowid
        assert source
        return source

    def note_history(self, source: int, coverage: Coverage, layout: Layout, outdated: set[str]) -> None:
        """Store what a clone's reading found about it as a whole, and the stamps of the records that it outdates."""
        values = map(msgspec.json.encode, (coverage, layout, sorted(outdated)))
        self._db.execute("UPDATE sources SET coverage = ?, layout = ?, outdated = ? WHERE id = ?", (*values, source))

    def layout_of(self, repository: str) -> Layout | None:
        """The layout that a published clone gives for the repository with this URL, or None."""
        query = "SELECT coverage, layout FROM sources WHERE layout IS NOT NULL AND NOT staged ORDER BY path"
        for coverage, layout in self._db.execute(query).fetchall():
            if msgspec.json.decode(coverage, type=Coverage).repository == repository:
                return msgspec.json.decode(layout, type=Layout)
        return None

    def stage_sync(self, path: str, position: str) -> int:
        """Begin or continue the staged reading of a sync, and store its position. Returns its id.

        Each record of a sync is whole on its own, so what it has staged can be published at any time.
        """
        staged = self.staged(path)
        source = staged.id if staged else self.stage(path, SourceVersion(""), SourceOptions(), Replaces.SAME_KEY)
        self._db.execute(
            "UPDATE sources SET state = ?, position = ? WHERE id = ?", (SourceState.SYNCED, position, source)
        )
        return source

    def note(self, source: int, state: SourceState, notes: list[Note], parts: int = 0) -> None:
        """Store a reading's state, its notes, and how many parts it has staged."""
        update = "UPDATE sources SET state = ?, notes = ?, parts = ? WHERE id = ?"
        self._db.execute(update, (state, msgspec.json.encode(notes), parts, source))

    def unstage(self, path: str) -> None:
        self._db.execute("DELETE FROM sources WHERE path = ? AND staged", (path,))

    def remove(self, path: str) -> None:
        self._db.execute("DELETE FROM sources WHERE path = ? AND NOT staged", (path,))

    def publish(self, sources: Iterable[SourceRow]) -> None:
        self._db.executemany("UPDATE sources SET staged = 0 WHERE id = ?", [(source.id,) for source in sources])

    def publish_as(self, staged: int, published: int) -> None:
        """Give a published reading all that a staged one has noted, and drop the staged one."""
        columns = "state, fingerprint, position, parts, options, coverage, layout, replaces, notes"
        update = f"UPDATE sources SET ({columns}) = (SELECT {columns} FROM sources WHERE id = ?) WHERE id = ?"
        self._db.execute(update, (staged, published))
        self._db.execute("DELETE FROM sources WHERE id = ?", (staged,))
