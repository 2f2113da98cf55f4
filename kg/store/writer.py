"""Change a store. Records and index are published together, in one SQLite commit."""

import sqlite3
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import msgspec

from extractors.operators.catalogue import Catalogue
from extractors.settings import load_settings
from kg.errors import StoreError
from kg.ingest.tasks import find_operators_again
from kg.merge.identity import resolve
from kg.merge.people import read_overrules
from kg.pool import Pool, batches
from kg.progress import Progress, silent
from kg.rdf.triples import lines
from kg.store import domains, index, links, locks
from kg.store.claims import Claims
from kg.store.describing import describe_pulls
from kg.store.records import Records
from kg.store.snapshot import load_context
from kg.versions import catalogue_version, index_version

BATCH = 250
LARGEST_PATCH = 10_000
"""Pull requests. A patch is held in memory, and a rebuild is not."""
PATCHES = 16
"""Changes after which the index is compacted. Each leaves files behind that slow queries down."""


@contextmanager
def writing(folder: Path, progress: Progress = silent, pool: Pool | None = None) -> Iterator["Writer"]:
    """Create the store if need be, and wait for any other writer."""
    try:
        if not folder.exists():
            folder.mkdir(parents=True, exist_ok=True)
            (folder / ".gitignore").write_text("*\n")
        if not folder.is_dir():
            raise StoreError(f"{folder} is a file. A store is a folder.")
        seconds = 0
        while True:
            with locks.exclusive(folder / "kg.lock", seconds) as held:
                if held:
                    with closing(Records(folder, create=True)) as records, closing(pool or Pool()) as workers:
                        yield Writer(folder, records, workers, progress)
                    return
            progress(f"Waiting for another kg that is writing to {folder}", 0, 0)
            seconds = 1
    except (OSError, sqlite3.Error) as error:
        raise StoreError(f"Cannot write to the store {folder}: {error}. It is as it was before.") from error


class Writer:
    def __init__(self, folder: Path, records: Records, pool: Pool, progress: Progress) -> None:
        self.folder, self.records, self.pool, self.progress = folder, records, pool, progress
        self.settings = load_settings(folder)
        if not records.meta("catalogue_version"):
            records.set_meta(catalogue_version=catalogue_version(folder))

    @property
    def catalogue(self) -> Catalogue:
        return Catalogue.of(self.folder)

    def publish(self, paths: Container[str] = (), forgetting: Sequence[str] = ()) -> None:
        """Make some staged sources part of the graph, and take others out of it.

        Whatever else is staged stays so: its ingest may have been interrupted because it was a mistake.
        """
        try:
            self._publish(paths, forgetting)
        except index.DamageError:
            self._publish(paths, forgetting)  # This time it rebuilds the index.

    def _publish(self, paths: Container[str], forgetting: Sequence[str]) -> None:
        index.sweep(self.folder, self._current())
        try:
            with self.records.transaction():
                for path in forgetting:
                    self.records.unstage(path)
                numbers, pulls = self.records.promote(paths)
                more_numbers, more_pulls = self.records.remove(forgetting)
                self._update(numbers | more_numbers, pulls | more_pulls)
        finally:
            index.sweep(self.folder, self._current())

    def repair(self) -> None:
        """Rebuild the index if it is missing, damaged or of another version."""
        self.publish()

    def _current(self) -> Path:
        return index.location(self.folder, self.records.meta("generation") or 0)

    def _is_sound(self) -> bool:
        if self.records.meta("index_version") != index_version(self.folder):
            return False
        try:
            with index.reading(self._current()):
                return True
        except (OSError, RuntimeError, sqlite3.Error):
            return False

    def _update(self, numbers: set[int], pulls: set[str]) -> None:
        records, sound = self.records, self._is_sound()
        pulls |= self._resolve(numbers if sound else records.numbers())
        if sound and not pulls:
            return
        if not sound:
            self._find_operators_again()
            links.reset(records.db)
            domains.reset(records.db)
            pulls = records.pulls()
        pulls |= self._relink(pulls) | domains.update(records.db, pulls, self.settings)
        patches, size = int(records.meta("patches") or 0) + 1, int(records.meta("pulls") or 0)
        # Removing triples one by one soon costs more than loading them all.
        anew = not sound or len(pulls) > min(size / 10, LARGEST_PATCH)
        if anew:
            pulls = records.pulls()
            records.set_meta(pulls=len(pulls))
        generation = index.next_generation(self.folder, int(records.meta("generation") or 0))
        target = index.location(self.folder, generation)
        if anew:
            self._build_index(target, sorted(pulls))
        else:
            self._patch_index(target, sorted(pulls), compact=patches % PATCHES == 0)
        records.set_meta(
            generation=generation, patches=0 if anew else patches, index_version=index_version(self.folder)
        )

    def _find_operators_again(self) -> None:
        catalogue, version = self.catalogue, catalogue_version(self.folder)
        if self.records.meta("catalogue_version") != version:
            tasks = batches(self.records.all_bodies(), BATCH)
            for done, rows in enumerate(self.pool.map(partial(find_operators_again, catalogue), tasks)):
                self.progress("Looking for operators again:", done * BATCH, 0)
                for row, new in rows:
                    self.records.rewrite(row, new)
            self.records.set_meta(catalogue_version=version)

    def _resolve(self, numbers: Iterable[int]) -> set[str]:
        """Assign records to pull requests. Returns those that gained or lost one."""
        changed = set()
        for number in numbers:
            rows = self.records.identities(number)
            pulls = resolve(number, (identity for _, _, identity in rows))
            for row, old, identity in rows:
                if pulls[identity] != old:
                    self.records.assign(row, pulls[identity])
                    changed |= {pulls[identity], old or pulls[identity]}
        return changed

    def _relink(self, pulls: set[str]) -> set[str]:
        """Note what some pull requests show about people. Returns all those in which that changes somebody."""
        links.remove(self.records.db, pulls)
        tasks = batches(self._stored(sorted(filter(self.records.has_commit, pulls))), 500)
        for rows in self.pool.map(links.find, tasks):
            links.add(self.records.db, rows)
        return links.update_people(self.records.db, read_overrules(self.folder))

    def _stored(self, pulls: list[str]) -> Iterator[tuple[str, list[bytes]]]:
        return ((pull, self.records.bodies(pull)) for pull in pulls)

    def _build_index(self, target: Path, pulls: list[str]) -> None:
        def triples() -> Iterator[bytes]:
            claims = Claims(self.records.db, self.catalogue, anew=True)
            yield from self._describe(pulls, claims)
            self.progress("Indexing", 0, 0)
            for entities in batches(claims.changed_entities(), BATCH):
                yield "".join(lines(about) for _, about in entities).encode()

        index.build(target, triples())

    def _patch_index(self, target: Path, pulls: list[str], *, compact: bool) -> None:
        claims = Claims(self.records.db, self.catalogue, anew=False)
        for pull in pulls:
            claims.withdraw(pull)
        own = b"".join(self._describe(pulls, claims))
        entities = dict(claims.changed_entities())
        self.progress("Indexing", 0, 0)
        triples = own + "".join(map(lines, entities.values())).encode()
        index.patch(target, self._current(), triples, pulls, entities, compact=compact)

    def _describe(self, pulls: list[str], claims: Claims) -> Iterator[bytes]:
        context = msgspec.json.encode(load_context(self.records))
        describe = partial(describe_pulls, self.settings, context)
        for done, described in enumerate(self.pool.map(describe, batches(self._stored(pulls), BATCH))):
            self.progress("Merging", done * BATCH, len(pulls))
            claims.add(described.claims, described.counts)
            yield described.own
