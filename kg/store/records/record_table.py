"""The records in the SQLite file, which are the truth, and the name of the current index."""

import sqlite3
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from extractors.model.addresses import repository_url_of
from extractors.model.fields import Kind
from extractors.model.record import Record
from kg.store.records.rows import EntityKey, RecordRow, StoredEntity, address_in, checksum, decode
from kg.store.records.source_table import Replaces, SourceTable


@dataclass
class TouchedEntities:
    """What has to be worked out again after records came or went."""

    keys: set[EntityKey] = field(default_factory=set)
    entities: set[str] = field(default_factory=set)


class PublishedRecord(NamedTuple):
    """A published record, as far as it takes to decide which entity it describes."""

    row: int
    entity: str | None
    identity: bytes


class NumberAndAddress(NamedTuple):
    """Which pull request some records of one source are about. The address is "" if its repository is unknown."""

    number: str
    address: str


class RecordTable:
    """Reads and writes the tables of records and of metadata. Changes that belong together need a `transaction()`."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self.sources = SourceTable(db)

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
        """Commit what the transaction has done so far, and begin another."""
        self.db.commit()
        self.db.execute("BEGIN")

    def meta(self, key: str) -> str:
        """A value from the table of metadata, or ""."""
        row = self.db.execute("SELECT value FROM meta WHERE key = ?", (key,)).fetchone()
        return row[0] if row else ""

    def set_meta(self, **values: object) -> None:
        self.db.executemany("REPLACE INTO meta VALUES (?, ?)", [(key, str(value)) for key, value in values.items()])

    def paths(self) -> dict[str, int]:
        """The published sources, and how many pull requests and commits each describes."""
        counting = "SELECT count(DISTINCT entity) FROM records WHERE source = sources.id AND kind IN (?, ?)"
        query = f"SELECT path, ({counting}) FROM sources WHERE NOT staged ORDER BY path"
        return dict(self.db.execute(query, (Kind.PULL_REQUEST, Kind.COMMIT)))

    def sources_without_repository(self) -> list[str]:
        query = "SELECT DISTINCT path FROM records JOIN sources ON source = sources.id WHERE home = ''"
        return sorted(path for (path,) in self.db.execute(query))

    def has_records(self, path: str, *, staged: bool) -> bool:
        query = "SELECT 1 FROM sources JOIN records ON source = sources.id WHERE path = ? AND staged = ?"
        return self.db.execute(query, (path, staged)).fetchone() is not None

    def numbers_from_clones(self, repository: str) -> set[int]:
        """The numbers of the pull requests that clones have given for the repository with this URL."""
        query = """SELECT name FROM records JOIN sources ON source = sources.id
                   WHERE home = ? AND kind = ? AND coverage IS NOT NULL"""
        return {int(name) for (name,) in self.db.execute(query, (repository, Kind.PULL_REQUEST))}

    def latest(self, path: str, key: EntityKey) -> Record | None:
        """A source's record with this key: the staged one if there is one, or else the published one."""
        query = """SELECT body FROM sources JOIN records ON source = sources.id
                   WHERE path = ? AND kind = ? AND name = ? ORDER BY staged DESC"""
        row = self.db.execute(query, (path, *key)).fetchone()
        return decode(row[0]) if row else None

    def stamps(self, path: str, *, staged: bool) -> set[str]:
        query = "SELECT stamp FROM sources JOIN records ON source = sources.id WHERE path = ? AND staged = ?"
        return {stamp for (stamp,) in self.db.execute(query, (path, staged))}

    def add_all(self, source: int, rows: list[RecordRow]) -> None:
        insert = """INSERT INTO records (source, kind, name, personal, topical, stamp, identity, body, checksum)
                    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"""
        values = [(source, *row.key, row.personal, row.topical, row.stamp, *_content(row)) for row in rows]
        self.db.executemany(insert, values)

    def replace(self, source: int, row: RecordRow) -> None:
        """Add a record to a source, in place of any with the same key."""
        self.db.execute("DELETE FROM records WHERE source = ? AND kind = ? AND name = ?", (source, *row.key))
        self.add_all(source, [row])

    def all_bodies(self) -> Iterator[tuple[int, bytes]]:
        return self._bodies("")

    def bodies_of(self, path: str) -> Iterator[tuple[int, bytes]]:
        return self._bodies("WHERE source IN (SELECT id FROM sources WHERE path = ?)", path)

    def _bodies(self, condition: str, *values: object) -> Iterator[tuple[int, bytes]]:
        """Yield the id and body of each undamaged record. Each is fetched alone, so rows can be rewritten meanwhile."""
        query = "SELECT body, identity, checksum FROM records WHERE id = ?"
        for (row,) in self.db.execute(f"SELECT id FROM records {condition}", values).fetchall():
            body, identity, kept = self.db.execute(query, (row,)).fetchone()
            if checksum(identity, body) == kept:  # Rewriting a damaged one would hide the damage.
                yield row, body

    def rewrite(self, row: int, new: RecordRow) -> None:
        update = "UPDATE records SET name = ?, topical = ?, identity = ?, body = ?, checksum = ? WHERE id = ?"
        self.db.execute(update, (new.key.name, new.topical, *_content(new), row))

    def promote(self, paths: Container[str], touched: TouchedEntities) -> None:
        """Publish the staged readings of some paths, in place of the published ones."""
        replacing = []
        for source in self.sources.ready(paths):
            touched.keys |= self._keys("WHERE source = ?", source.id)
            old = self.sources.published(source.path)
            if old and source.replaces is Replaces.OUTDATED:
                self._take_in(old.id, source.id, touched)
                continue
            if old and source.replaces is Replaces.SAME_KEY:
                self._keep_the_fuller(old.id, source.id)
            replacing.append(source)
        self.remove([source.path for source in replacing], touched)
        self.sources.publish(replacing)

    def _take_in(self, old: int, new: int, touched: TouchedEntities) -> None:
        """Put a staged reading into the published one, whose records mostly still hold, and are left where they are."""
        stamps = "SELECT value FROM sources, json_each(CAST(outdated AS TEXT)) WHERE sources.id = :new"
        outdated, values = f"FROM records WHERE source = :old AND stamp IN ({stamps})", {"old": old, "new": new}
        for kind, name, entity in self.db.execute(f"SELECT kind, name, entity {outdated}", values):
            touched.keys.add(EntityKey(Kind(kind), name))
            touched.entities.add(entity)
        self.db.execute(f"DELETE {outdated}", values)
        self.db.execute("UPDATE records SET source = :old WHERE source = :new", values)
        self.sources.publish_as(new, old)

    def _keep_the_fuller(self, old: int, new: int) -> None:
        """For each pull request, keep the records of the old reading if it has more of them than the new one."""
        newer = self.rows_by_pull_request(new)
        for pull_request, rows in self.rows_by_pull_request(old).items():
            rivals = newer.get(pull_request, [])
            if len(rivals) < len(rows):
                self.delete(rivals)
                self.db.executemany("UPDATE records SET source = ? WHERE id = ?", [(new, row) for row in rows])

    def rows_by_pull_request(self, source: int) -> dict[NumberAndAddress, list[int]]:
        """The ids of a source's rows, by their pull request."""
        rows = defaultdict(list)
        query = "SELECT id, name, identity FROM records WHERE source = ? ORDER BY id"
        for row, name, identity in self.db.execute(query, (source,)):
            rows[NumberAndAddress(name, address_in(identity))].append(row)
        return dict(rows)

    def bodies_at(self, rows: list[int]) -> list[bytes]:
        """The bodies of some rows. A damaged one is left out, so that reading its source again mends it."""
        return [body for row in rows for _, body in self._bodies("WHERE id = ?", row)]

    def delete(self, rows: list[int]) -> None:
        self.db.executemany("DELETE FROM records WHERE id = ?", [(row,) for row in rows])

    def remove(self, paths: Iterable[str], touched: TouchedEntities) -> None:
        """Take published sources out."""
        query = (
            "SELECT kind, name, entity FROM sources JOIN records ON source = sources.id WHERE path = ? AND NOT staged"
        )
        for path in paths:
            for kind, name, entity in self.db.execute(query, (path,)):
                touched.keys.add(EntityKey(Kind(kind), name))
                touched.entities.add(entity)
            self.sources.remove(path)

    def members(self, key: EntityKey) -> list[PublishedRecord]:
        """The published records that have this key."""
        query = """SELECT records.id, entity, identity FROM records JOIN sources ON source = sources.id
                   WHERE kind = ? AND name = ? AND NOT staged"""
        return [PublishedRecord(*row) for row in self.db.execute(query, key)]

    def assign(self, row: int, entity: str) -> None:
        """Note which entity a record describes."""
        self.db.execute(
            "UPDATE records SET entity = ?, home = ? WHERE id = ?", (entity, repository_url_of(entity), row)
        )

    def all_keys(self) -> set[EntityKey]:
        return self._keys("")

    def _keys(self, condition: str, *values: object) -> set[EntityKey]:
        rows = self.db.execute(f"SELECT kind, name FROM records {condition}", values)
        return {EntityKey(Kind(kind), name) for kind, name in rows}

    def entities(self) -> set[str]:
        return {entity for (entity,) in self.db.execute("SELECT DISTINCT entity FROM records WHERE entity IS NOT NULL")}

    def stored(self, entity: str) -> StoredEntity:
        """An entity with the bodies of all its records."""
        rows = self.db.execute("SELECT body FROM records WHERE entity = ?", (entity,))
        return StoredEntity(entity, [body for (body,) in rows])


def _content(row: RecordRow) -> tuple[bytes, bytes, int]:
    return row.identity, row.body, checksum(row.identity, row.body)
