"""Read a store. A snapshot stays whole and unchanged, whatever a writer does meanwhile."""

import shutil
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import pyoxigraph as ox

from extractors.model.addresses import split_pull_url
from kg.errors import StoreError
from kg.merge.context import MergeContext
from kg.merge.entity import Entity
from kg.merge.values import merge
from kg.progress import Progress, silent
from kg.rdf import iris
from kg.rdf.vocabulary import narrowest_class
from kg.store.index import folders
from kg.store.index.merge_context import load_context
from kg.store.records import schema
from kg.store.records.damage import damaged, is_damage
from kg.store.records.moved_sources import has_moved
from kg.store.records.record_table import RecordTable
from kg.versions import index_version

_TYPE = ox.NamedNode(f"{iris.PREFIXES['rdf']}type")
_LABEL = ox.NamedNode(f"{iris.PREFIXES['rdfs']}label")


@dataclass
class Snapshot:
    folder: Path
    records: RecordTable
    graph: ox.Store
    _labels: dict[str, str] = field(default_factory=dict)

    def select(self, query: str) -> list[dict[str, str]]:
        return as_text(self.graph.query(query, prefixes=iris.PREFIXES))

    def select_all(self, queries: Iterable[str]) -> list[list[dict[str, str]]]:
        """Side by side, since Oxigraph lets go of the interpreter while it works."""
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor() as threads:
            return list(threads.map(self.select, queries))

    def count(self, pattern: str) -> int:
        return int(self.select(f"SELECT (COUNT(*) AS ?count) {{ {pattern} }}")[0]["count"])

    def label(self, iri: str) -> str:
        if iri not in self._labels:
            labels = (quad.object for quad in self.graph.quads_for_pattern(ox.NamedNode(iri), _LABEL, None))
            self._labels[iri] = next(
                (label.value for label in labels if isinstance(label, ox.Literal)), iris.shorten(iri)
            )
        return self._labels[iri]

    def labels(self, things: Iterable[str]) -> dict[str, str]:
        """For a long table. A pull request's follows from its repository's, which spares a lookup for each row."""

        @cache
        def full_name(iri: str) -> str:
            return self.label(iri) if iris.is_address(iri) and self.kind(iri) == "Repository" else ""

        def label(iri: str) -> str:
            placed = split_pull_url(iri)
            if placed and (name := full_name(placed.repository_url)):
                return name + placed.suffix
            return self.label(iri)

        return {iri: label(iri) for iri in things}

    def kind(self, iri: str) -> str:
        """The narrowest class of a thing, such as "Bot", or "" if the graph does not have it."""
        types = (quad.object for quad in self.graph.quads_for_pattern(ox.NamedNode(iri), _TYPE, None))
        return narrowest_class(kind.value for kind in types if isinstance(kind, ox.NamedNode))

    def value(self, iri: str, name: str) -> str | None:
        """Of a `kg:` property that has at most one."""
        quads = self.graph.quads_for_pattern(ox.NamedNode(iri), ox.NamedNode(iris.KG + name), None)
        return next((quad.object.value for quad in quads if isinstance(quad.object, ox.NamedNode | ox.Literal)), None)

    def entity(self, iri: str) -> Entity:
        """With the evidence, which the index does not hold."""
        return merge(iri, self.records.stored(iri).records(), self.context)

    @cached_property
    def context(self) -> MergeContext:
        return load_context(self.records.db)

    def has(self, pattern: str) -> bool:
        return bool(self.graph.query(f"ASK {{ {pattern} }}", prefixes=iris.PREFIXES))

    @property
    def is_empty(self) -> bool:
        return next(iter(self.graph), None) is None


def as_text(solutions: object) -> list[dict[str, str]]:
    """For the project's own queries: each value as text, and unbound ones left out."""
    assert isinstance(solutions, ox.QuerySolutions)
    names = [variable.value for variable in solutions.variables]
    return [{name: term.value for name, term in zip(names, row, strict=True) if term is not None} for row in solutions]


class StaleIndexError(StoreError):
    """The index has to be rebuilt, which the next reader does."""


@contextmanager
def reading(folder: Path, progress: Progress = silent, *, repair: bool = True) -> Iterator[Snapshot]:
    """Raises StoreError where there is no store. An old format is migrated, and an unusable index rebuilt, first."""
    if not (folder / schema.DATABASE_FILE).is_file():
        raise schema.no_store(folder)
    try:
        with ExitStack() as stack:
            yield _open(folder, progress, repair, stack)
    except folders.DamageError as error:
        raise StaleIndexError(
            f"The index of {folder} is damaged. Nothing is lost: ask again, and it is rebuilt from the records."
        ) from error
    except Exception as error:
        if is_damage(error):
            raise damaged(folder, error) from error
        if isinstance(error, sqlite3.Error):
            raise StoreError(f"Cannot read the store {folder}: {error}.") from error
        raise


def _open(folder: Path, progress: Progress, repair: bool, held: ExitStack) -> Snapshot:
    for _ in range(10):
        with ExitStack() as stack:
            records = RecordTable(stack.enter_context(closing(schema.connect_to_read(folder))))
            stack.enter_context(records.transaction())
            if schema.format_of(records.db, folder) == 0:
                raise damaged(folder, "it is empty") if folders.is_any_in(folder) else schema.no_store(folder)
            must_follow = repair and has_moved(folder, records) and schema.is_writable(folder)
            if not must_follow and (graph := _open_index(folder, records, stack)) is not None:
                held.enter_context(stack.pop_all())
                return Snapshot(folder, records, graph)
            stale = records.meta("generation")
            if not repair:
                raise StaleIndexError(f"The index of {folder} has to be rebuilt.")
            if not schema.is_writable(folder):
                progress(f"{folder} is read-only and needs a new index, so a temporary copy gets one", 0, 0)
                folder = _copy(folder, records, Path(held.enter_context(TemporaryDirectory())))
        _repair(folder, stale, progress)
    raise StoreError(f"Cannot open the index of {folder}, even after rebuilding it.")


def _copy(folder: Path, records: RecordTable, target: Path) -> Path:
    """The records and the user's lists."""
    shutil.copytree(folder, target, ignore=shutil.ignore_patterns(*schema.OWN_FILES), dirs_exist_ok=True)
    target.chmod(0o700)
    with closing(schema.connect(target)) as copy:
        records.db.backup(copy)
        RecordTable(copy).set_meta(location="")  # Its sources stay where they are.
    return target


def _open_index(folder: Path, records: RecordTable, stack: ExitStack) -> ox.Store | None:
    """The index of an older format is of another version too."""
    if records.meta("index_version") != index_version(folder):
        return None
    try:
        return stack.enter_context(folders.reading(folders.location(folder, records.meta("generation"))))
    except (OSError, RuntimeError, sqlite3.Error):
        return None


def _repair(folder: Path, stale: str, progress: Progress) -> None:
    from kg.store.writer import writing  # Queries start faster without it.

    with closing(schema.connect(folder)) as db:
        if RecordTable(db).meta("generation") != stale:  # A writer replaced it between our two looks.
            return
    with writing(folder, progress) as writer:
        writer.repair()
