"""Change a store. Records and index are published together, in one SQLite commit."""

import secrets
import sqlite3
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from extractors.enrich.steps import read_text_again
from extractors.operators.catalogue import Catalogue
from extractors.settings import load_settings
from kg.errors import StoreError
from kg.pool import Pool, batches
from kg.progress import Progress, silent
from kg.rdf.terms import lines
from kg.store import locks
from kg.store.change_counts import DigestComparison, PullRequestCounts
from kg.store.index import deep_learning, folders, lookups, source_indexes, who_is_who
from kg.store.index.entity_triples import (
    ENTITIES_PER_BATCH,
    DescribedBatch,
    describe_entities,
    describe_with_packed_context,
    pack_context,
)
from kg.store.index.merge_context import load_context, load_context_for_workers
from kg.store.index.shared_things import SharedTripleTable
from kg.store.index.summaries.writing import SummaryWriter, summaries_of
from kg.store.people_file import read_overrules
from kg.store.records import code_cache, schema
from kg.store.records.damage import damaged, is_damage
from kg.store.records.migration import migrate
from kg.store.records.moved_sources import follow_move
from kg.store.records.record_table import RecordTable, TouchedEntities
from kg.store.records.rows import EntityKey, RecordRow, decode, entities_of, to_row
from kg.versions import catalogue_version, index_version

MAX_ENTITIES_PER_PATCH = 10_000
"""If more entities than this change, the index is rebuilt. A patch is held in memory, and a rebuild is not."""
MAX_ENTITIES_WITHOUT_WORKERS = 1000
"""Workers have to be sent a list of all the store's pull requests, which takes longer than merging a few."""
PATCHES_PER_COMPACTION = 16
"""The index is compacted after so many patches. Each leaves files behind that slow queries down."""


@contextmanager
def writing(folder: Path, progress: Progress = silent, pool: Pool | None = None) -> Iterator["Writer"]:
    """Open a store for writing, after any other writer has ended. It is created or migrated if need be."""
    try:
        _make_folder(folder)
        with (
            waiting_for_lock(folder / "kg.lock", progress),
            closing(schema.connect(folder)) as db,
            closing(pool or Pool()) as workers,
        ):
            version = schema.format_of(db, folder)
            if version == 0:
                schema.create(db, folder)
            elif version < schema.STORE_FORMAT:
                migrate(db, version, progress)
            writer = Writer(folder, RecordTable(db), workers, progress)
            follow_move(folder, writer.records)
            if writer.records.meta("generation") and not writer.records.meta("index_version"):
                writer.repair()  # Now, so that an upgrade or a move does not count as this run's work.
            yield writer
    except Exception as error:
        if is_damage(error):
            raise damaged(folder, error) from error
        if isinstance(error, OSError | sqlite3.Error):
            raise StoreError(f"Cannot write to the store {folder}: {error}. It is as it was before.") from error
        raise


def _make_folder(folder: Path) -> None:
    if not folder.exists():
        folder.mkdir(parents=True, exist_ok=True)
        (folder / ".gitignore").write_text("*\n")
    if not folder.is_dir():
        raise StoreError(f"{folder} is a file. A store is a folder.")


@contextmanager
def waiting_for_lock(lock: Path, progress: Progress) -> Iterator[None]:
    """Hold a lock in a store's folder. While another writer has it, wait and say so."""
    seconds = 0
    while True:
        with locks.exclusive(lock, seconds) as held:
            if held:
                yield
                return
        progress(f"Waiting for another kg that is writing to {lock.parent}", 0, 0)
        seconds = 1


class Writer:
    """The one writer of a store. Callers stage sources in `records`, and then `publish` them."""

    def __init__(self, folder: Path, records: RecordTable, pool: Pool, progress: Progress) -> None:
        self.folder, self.records, self.pool, self.progress = folder, records, pool, progress
        self.settings = load_settings(folder)
        if not records.meta("catalogue_version"):
            records.set_meta(catalogue_version=catalogue_version(folder))
        if not records.meta("secret"):
            records.set_meta(secret=secrets.token_hex())  # The key of its pseudonyms.

    @property
    def catalogue(self) -> Catalogue:
        return Catalogue.of(self.folder)

    def publish(self, paths: Container[str] = (), forgetting: Sequence[str] = ()) -> PullRequestCounts:
        """Make some staged sources part of the graph, and take others out of it.

        Whatever else is staged stays so: its ingest may have been interrupted because it was a mistake.
        """
        try:
            self._publish(paths, forgetting)
        except folders.IndexDamageError:
            self._publish(paths, forgetting)  # This time it rebuilds the index.
        return self._comparison.difference

    def _publish(self, paths: Container[str], forgetting: Sequence[str]) -> None:
        folders.delete_unused(self.folder, self._current_index())
        try:
            with self.records.transaction():
                self._comparison = DigestComparison(self.records.db)
                for path in forgetting:
                    self.records.sources.unstage(path)
                touched = TouchedEntities()
                self.records.promote(paths, touched)
                self.records.remove(forgetting, touched)
                if forgetting:
                    code_cache.drop_orphans(self.records.db)
                if self._is_index_usable():
                    self._update(touched)
                else:
                    self._rebuild_from_records()
        finally:
            folders.delete_unused(self.folder, self._current_index())

    def repair(self) -> None:
        """Rebuild the index if it is missing, damaged or of another version."""
        self.publish()

    def _current_index(self) -> Path:
        return folders.location(self.folder, self.records.meta("generation") or 0)

    def _is_index_usable(self) -> bool:
        """Whether the current index opens, and was made by this code from these lists."""
        if self.records.meta("index_version") != index_version(self.folder):
            return False
        try:
            with folders.reading(self._current_index()):
                return True
        except (OSError, RuntimeError, sqlite3.Error):
            return False

    def _update(self, touched: TouchedEntities) -> None:
        """Bring the index up to date with the records that came or went, by a patch or a rebuild."""
        entities = touched.entities | self._resolve(touched.keys)
        if not entities:
            return
        entities |= self._update_context(entities) | lookups.outdated_by(self.records.db, entities)
        size = int(self.records.meta("entities") or 0)
        if len(entities) > min(
            size / 10, MAX_ENTITIES_PER_PATCH
        ):  # Removing triples soon costs more than loading them all.
            self._build_index()
        else:
            self._patch_index(sorted(entities))

    def _rebuild_from_records(self) -> None:
        """Work out entities, operators, people and the index again, from the records alone."""
        self._read_texts_again()  # First, since rewriting a record may change its key.
        self._resolve(self.records.all_keys())
        who_is_who.reset(self.records.db)
        deep_learning.reset(self.records.db)
        self._update_context(self.records.entities())
        self._build_index()

    def _read_texts_again(self) -> None:
        """Look for operators and links in all stored records, if the catalogue or the code has changed."""
        version = catalogue_version(self.folder)
        if self.records.meta("catalogue_version") == version:
            return
        tasks = map(dict, batches(self.records.all_bodies(), ENTITIES_PER_BATCH))
        for done, rows in enumerate(self.pool.map(partial(_with_text_read_again, self.catalogue), tasks)):
            self.progress("Looking for operators again:", done * ENTITIES_PER_BATCH, 0)
            for row, new in rows.items():
                self.records.rewrite(row, new)
        self.records.set_meta(catalogue_version=version)

    def _resolve(self, keys: Iterable[EntityKey]) -> set[str]:
        """Assign records to entities. Returns those that gained or lost one."""
        changed = set()
        for key in keys:
            members = self.records.members(key)
            entities = entities_of(key, (member.identity for member in members))
            for member, entity in zip(members, entities, strict=True):
                if entity != member.entity:
                    self.records.assign(member.row, entity)
                    changed.add(entity)
                    if member.entity:
                        changed.add(member.entity)
        return changed

    def _update_context(self, entities: set[str]) -> set[str]:
        """Note what some entities show about people and repositories. Returns the entities that this affects."""
        db = self.records.db
        signs = who_is_who.SignTable(db)
        tasks = batches(map(self.records.stored, signs.renew(entities)), 2 * ENTITIES_PER_BATCH)
        for found in self.pool.map(partial(who_is_who.find_signs, self.settings), tasks):
            signs.add(found)
        rejoined = signs.decide(read_overrules(self.folder))
        rejudged = deep_learning.update(db, entities, self.settings)
        if rejoined is None:
            return self.records.entities()
        return rejoined | rejudged

    @contextmanager
    def _next_index(self) -> Iterator[Path]:
        """Yield the folder for a new index, and name it as the current one once it is made."""
        generation = folders.next_generation(self.folder, int(self.records.meta("generation") or 0))
        yield folders.location(self.folder, generation)
        self.records.set_meta(generation=generation, index_version=index_version(self.folder))

    def _build_index(self) -> None:
        entities = sorted(self.records.entities())
        self._comparison.drop_removed(self._comparison.known())
        lookups.reset(self.records.db)
        source_indexes.create(self.records.db)

        def triples() -> Iterator[bytes]:
            shared = SharedTripleTable(self.records.db, self.catalogue, rebuilding=True)
            summaries = SummaryWriter(self.records.db, rebuilding=True)
            yield from self._describe(entities, shared, summaries)
            self.progress("Indexing", 0, 0)
            for things in batches(shared.changed_things(), ENTITIES_PER_BATCH):
                summaries.add(summaries_of(dict(things)))
                yield "".join(lines(about) for _, about in things).encode()
            summaries.finish()

        with self._next_index() as target:
            folders.build(target, triples(), self.pool.jobs)
        self.records.set_meta(entities=len(entities), patches=0)

    def _patch_index(self, entities: list[str]) -> None:
        shared = SharedTripleTable(self.records.db, self.catalogue, rebuilding=False)
        for entity in entities:
            shared.withdraw(entity)
        self._comparison.drop_removed(entities)
        lookups.remove(self.records.db, entities)
        summaries = SummaryWriter(self.records.db, rebuilding=False)
        summaries.delete_rows(entities)
        triples = b"".join(self._describe(entities, shared, summaries))
        things = dict(shared.changed_things())
        summaries.delete_rows(things)
        summaries.add(summaries_of(things))
        triples += "".join(map(lines, things.values())).encode()
        self.progress("Indexing", 0, 0)
        done = int(self.records.meta("patches") or 0) + 1
        with self._next_index() as target:
            replaced = folders.patch(
                target, self._current_index(), triples, entities, things, compact=done % PATCHES_PER_COMPACTION == 0
            )
        summaries.subtract_counts(summaries_of(replaced))
        summaries.finish()
        self.records.set_meta(patches=done)

    def _describe(self, entities: list[str], shared: SharedTripleTable, summaries: SummaryWriter) -> Iterator[bytes]:
        """Merge entities and yield their N-Triples in chunks. Shared triples and summaries go to their tables."""
        tasks = batches(map(self.records.stored, entities), ENTITIES_PER_BATCH)
        if len(entities) <= MAX_ENTITIES_WITHOUT_WORKERS:
            results: Iterator[DescribedBatch] = map(
                partial(describe_entities, self.settings, load_context(self.records.db)), tasks
            )
        else:
            context = pack_context(load_context_for_workers(self.records.db))
            results = self.pool.map(partial(describe_with_packed_context, self.settings, context), tasks)
        for done, described in enumerate(results):
            self.progress("Merging", done * ENTITIES_PER_BATCH, len(entities))
            shared.add(described)
            summaries.add(described.summaries)
            lookups.add(self.records.db, described.lookups)
            self._comparison.compare(described.digests)
            yield described.triples


def _with_text_read_again(catalogue: Catalogue, bodies: dict[int, bytes]) -> dict[int, RecordRow]:
    """Look for operators and links again in some stored records. Both dictionaries are keyed by the id of the row."""
    return {row: to_row(read_text_again(decode(body), catalogue)) for row, body in bodies.items()}
