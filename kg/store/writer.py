"""Change a store. Records and index are published together, in one SQLite commit."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from extractors.operators.catalogue import Catalogue
from extractors.settings import load_settings
from kg.errors import StoreError
from kg.ingest.merge import merge
from kg.ingest.people import find_links, read_overrules
from kg.ingest.resolve import resolve
from kg.progress import Progress, silent
from kg.store import index, links, locks
from kg.store.claims import Claims
from kg.store.records import Records
from kg.store.triples import Description, lines
from kg.versions import index_version

PATCHES = 40
"""Changes after which the index is rebuilt. Each leaves files behind that slow queries down."""


@contextmanager
def writing(folder: Path, progress: Progress = silent) -> Iterator["Writer"]:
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
                    with closing(Records(folder, create=True)) as records:
                        yield Writer(folder, records, progress)
                    return
            progress(f"Waiting for another kg that is writing to {folder}", 0, 0)
            seconds = 1
    except (OSError, sqlite3.Error) as error:
        raise StoreError(f"Cannot write to the store {folder}: {error}. It is as it was before.") from error


class Writer:
    def __init__(self, folder: Path, records: Records, progress: Progress) -> None:
        self.folder, self.records, self.progress = folder, records, progress
        self.settings = load_settings(folder)
        self.catalogue = Catalogue(folder / "operators")

    def publish(self, forgetting: Sequence[str] = ()) -> None:
        """Make the staged sources part of the graph, and take others out of it."""
        with self._commit():
            for path in forgetting:
                self.records.unstage(path)
            numbers, pulls = self.records.promote()
            more_numbers, more_pulls = self.records.remove(forgetting)
            self._update(numbers | more_numbers, pulls | more_pulls)

    def repair(self) -> None:
        """Rebuild the index if it is missing, damaged or of another version."""
        with self._commit():
            self._update(set(), set())

    @contextmanager
    def _commit(self) -> Iterator[None]:
        index.sweep(self.folder, self._current())
        try:
            with self.records.transaction():
                yield
        finally:
            index.sweep(self.folder, self._current())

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
            links.reset(records.db)
        pulls |= self._relink(pulls if sound else records.pulls())
        patches, size = int(records.meta("patches") or 0) + 1, int(records.meta("pulls") or 0)
        # Removing triples one by one soon costs more than loading them all.
        anew = not sound or patches > PATCHES or 10 * len(pulls) > size
        if anew:
            pulls = records.pulls()
            records.set_meta(pulls=len(pulls))
        generation = int(records.meta("generation") or 0) + 1
        self._write_index(index.location(self.folder, generation), sorted(pulls), anew)
        records.set_meta(
            generation=generation, patches=0 if anew else patches, index_version=index_version(self.folder)
        )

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

    def _relink(self, pulls: Iterable[str]) -> set[str]:
        """Note what some pull requests show about people. Returns all those in which that changes somebody."""
        for pull in pulls:
            found = find_links(self.records.of(pull)) if self.records.has_commit(pull) else ()
            links.replace_links(self.records.db, pull, found)
        return links.update_people(self.records.db, read_overrules(self.folder))

    def _write_index(self, target: Path, pulls: list[str], anew: bool) -> None:
        claims, people = Claims(self.records.db, anew=anew), links.load_people(self.records.db)
        target.mkdir()
        triples, entities = target / "triples.nt", []
        with triples.open("w", encoding="utf-8", newline="") as file:
            for done, iri in enumerate(pulls):
                self.progress("Merging", done, len(pulls))
                if not anew:
                    claims.withdraw(iri)
                if records := self.records.of(iri):
                    description = Description(merge(iri, records, people), self.settings, self.catalogue)
                    file.write(lines(description.own))
                    claims.add(iri, description.claims)
            for entity, about in claims.changed_entities():
                entities.append(entity)
                file.write(lines(about))
        self.progress("Indexing", 0, 0)
        index.write(target, triples, None if anew else self._current(), pulls, entities)
        triples.unlink()
