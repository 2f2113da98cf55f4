"""Read a store. A snapshot stays whole and unchanged, whatever a writer does meanwhile."""

import shutil
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from functools import cache, cached_property, wraps
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Concatenate, ParamSpec, TypeVar

import pyoxigraph as ox

from extractors.git.coverage import Coverage
from extractors.git.layout import Layout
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
from kg.store.index.summaries.changes import ChangeTable
from kg.store.index.summaries.tallies import Tallies
from kg.store.index.summaries.words import WordTables
from kg.store.index.summaries.work_days import WorkDays
from kg.store.records import schema
from kg.store.records.damage import damaged, is_damage
from kg.store.records.moved_sources import has_moved
from kg.store.records.record_table import RecordTable
from kg.versions import index_version

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_CACHE_KILOBYTES = 2048
"""A reader needs most pages once, and using the same memory again is quicker than asking for more."""
_TYPE = ox.NamedNode(f"{iris.PREFIXES['rdf']}type")
_LABEL = ox.NamedNode(f"{iris.PREFIXES['rdfs']}label")


@dataclass
class Snapshot:
    """A store as it was at one moment: its records, and the index that was made from them."""

    folder: Path
    records: RecordTable
    graph: ox.Store
    copy: Path | None = None
    """The temporary copy that is read in place of a read-only folder whose index is unusable."""
    results: dict[object, Any] = field(default_factory=dict)
    """What `remembered` functions have returned."""
    _labels: dict[str, str] = field(default_factory=dict)
    _kinds: dict[str, str] = field(default_factory=dict)

    def select(self, query: str) -> list[dict[str, str]]:
        """Run one of the project's own SELECT queries. Each row has its bound values as text."""
        return as_text(self.graph.query(query, prefixes=iris.PREFIXES))

    def select_all(self, queries: Iterable[str]) -> list[list[dict[str, str]]]:
        """Run several queries at once, in threads. Oxigraph releases the GIL while it works."""
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor() as threads:
            return list(threads.map(self.select, queries))

    def count(self, pattern: str) -> int:
        """Count the matches of a SPARQL pattern, such as `?pr a kg:PullRequest`."""
        return int(self.select(f"SELECT (COUNT(*) AS ?count) {{ {pattern} }}")[0]["count"])

    def label(self, iri: str) -> str:
        """A thing's `rdfs:label`, or else its shortened IRI."""
        if iri not in self._labels:
            quads = self.graph.quads_for_pattern(ox.NamedNode(iri), _LABEL, None)
            labels = (quad.object.value for quad in quads if isinstance(quad.object, ox.Literal))
            self._labels[iri] = next(labels, iris.shorten(iri))
        return self._labels[iri]

    def load_names(self, things: Iterable[str]) -> None:
        """Look up the labels of many accounts, operators or repositories at once, which is quicker than one by one."""
        unknown = {iri for iri in things if iri not in self._labels}
        self._labels |= {thing.iri: thing.label for thing in self.words.names_of(unknown)}

    def labels(self, things: Iterable[str]) -> dict[str, str]:
        """The labels of many things, by IRI.

        A pull request's label is made from its repository's, which spares a lookup for each row of a long table.
        """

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
        if iri not in self._kinds:
            types = (quad.object for quad in self.graph.quads_for_pattern(ox.NamedNode(iri), _TYPE, None))
            self._kinds[iri] = narrowest_class(kind.value for kind in types if isinstance(kind, ox.NamedNode))
        return self._kinds[iri]

    def value(self, iri: str, name: str) -> str | None:
        """A thing's value for a `kg:` property that has at most one, or None."""
        return next(self.values(iri, name), None)

    def values(self, iri: str, name: str) -> Iterator[str]:
        quads = self.graph.quads_for_pattern(ox.NamedNode(iri), ox.NamedNode(iris.KG + name), None)
        return (quad.object.value for quad in quads if isinstance(quad.object, ox.NamedNode | ox.Literal))

    def entity(self, iri: str) -> Entity:
        """Merge an entity again from its records. That gives the evidence, which the index does not hold."""
        return merge(iri, self.records.stored(iri).records(), self.context)

    @cached_property
    def context(self) -> MergeContext:
        return load_context(self.records.db)

    @cached_property
    def changes(self) -> ChangeTable:
        return ChangeTable(self.records.db)

    @property
    def tallies(self) -> Tallies:
        return Tallies(self.records.db)

    @property
    def work_days(self) -> WorkDays:
        return WorkDays(self.records.db)

    @property
    def words(self) -> WordTables:
        return WordTables(self.records.db)

    @cached_property
    def bots(self) -> frozenset[str]:
        return frozenset(row["bot"] for row in self.select("SELECT ?bot { ?bot a kg:Bot }"))

    @cached_property
    def coverages(self) -> list[Coverage]:
        """The coverage of each clone."""
        return self.records.sources.coverages()

    def has(self, pattern: str) -> bool:
        """Whether a SPARQL pattern has any match."""
        return bool(self.graph.query(f"ASK {{ {pattern} }}", prefixes=iris.PREFIXES))

    @property
    def is_empty(self) -> bool:
        return next(iter(self.graph), None) is None


def remembered(
    function: Callable[Concatenate[Snapshot, Arguments], Result],
) -> Callable[Concatenate[Snapshot, Arguments], Result]:
    """Make a function work its result out once for each snapshot, since `kg view` asks hundreds of questions.

    Its other arguments must be hashable, and nobody may change the result.
    """

    @wraps(function)
    def remembering(snapshot: Snapshot, /, *arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        key = function, arguments, *options.items()
        if key not in snapshot.results:
            snapshot.results[key] = function(snapshot, *arguments, **options)
        result: Result = snapshot.results[key]
        return result

    return remembering


@remembered
def layout_of(snapshot: Snapshot, repository: str) -> Layout | None:
    """The layout that a clone gives for a repository, or None."""
    return snapshot.records.sources.layout_of(repository)


def as_text(solutions: object) -> list[dict[str, str]]:
    """Turn the solutions of a SELECT query into rows of text. Unbound variables are left out."""
    assert isinstance(solutions, ox.QuerySolutions)
    names = [variable.value for variable in solutions.variables]
    return [{name: term.value for name, term in zip(names, row, strict=True) if term is not None} for row in solutions]


class StaleIndexError(StoreError):
    """The index has to be rebuilt, which the next reader does."""


@contextmanager
def reading(
    folder: Path, progress: Progress = silent, *, repair: bool = True, copies: ExitStack | None = None
) -> Iterator[Snapshot]:
    """Open a snapshot of a store. Raises StoreError where there is none.

    An old format is migrated, and an unusable index rebuilt, first. Without `repair`, those raise StaleIndexError.
    A read-only store is repaired in a temporary copy, which is deleted with the snapshot, or else when `copies` closes.
    """
    if not (folder / schema.DATABASE_FILE).is_file():
        raise schema.no_store(folder)
    try:
        with ExitStack() as stack:
            yield _open(folder, progress, repair, stack, copies or stack)
    except folders.IndexDamageError as error:
        raise StaleIndexError(
            f"The index of {folder} is damaged. Nothing is lost: ask again, and it is rebuilt from the records."
        ) from error
    except Exception as error:
        if is_damage(error):
            raise damaged(folder, error) from error
        if isinstance(error, sqlite3.Error):
            raise StoreError(f"Cannot read the store {folder}: {error}.") from error
        raise


def _open(folder: Path, progress: Progress, repair: bool, held: ExitStack, copies: ExitStack) -> Snapshot:
    """Open a snapshot, with as many repairs as it takes. What must stay open goes onto `held`."""
    original = folder
    for _ in range(10):
        with ExitStack() as stack:
            records = RecordTable(stack.enter_context(closing(schema.connect_to_read(folder))))
            records.db.execute(f"PRAGMA cache_size = -{_CACHE_KILOBYTES}")
            stack.enter_context(records.transaction())
            if schema.format_of(records.db, folder) == 0:
                raise damaged(folder, "it is empty") if folders.is_any_in(folder) else schema.no_store(folder)
            must_follow_move = repair and has_moved(folder, records) and schema.is_writable(folder)
            graph = None if must_follow_move else _open_index(folder, records, stack)
            if graph is not None:
                held.enter_context(stack.pop_all())
                return Snapshot(original, records, graph, None if folder == original else folder)
            stale = records.meta("generation")
            if not repair:
                raise StaleIndexError(f"The index of {folder} has to be rebuilt.")
            if not schema.is_writable(folder):
                progress(f"{folder} is read-only and needs a new index, so a temporary copy gets one", 0, 0)
                target = copies.enter_context(TemporaryDirectory(ignore_cleanup_errors=True))
                folder = _copy(folder, records, Path(target))
        _repair(folder, stale, progress)
    raise StoreError(f"Cannot open the index of {folder}, even after rebuilding it.")


def _copy(folder: Path, records: RecordTable, target: Path) -> Path:
    """Copy a store's records and the user's lists to `target`, without the index and the clones."""
    shutil.copytree(folder, target, ignore=shutil.ignore_patterns(*schema.OWN_FILES), dirs_exist_ok=True)
    target.chmod(0o700)
    with closing(schema.connect(target)) as copy:
        records.db.backup(copy)
        RecordTable(copy).set_meta(location="")  # Its sources stay where they are.
    return target


def _open_index(folder: Path, records: RecordTable, stack: ExitStack) -> ox.Store | None:
    """Open the current index. None if it is unusable or of another version, as that of an older format always is."""
    if records.meta("index_version") != index_version(folder):
        return None
    try:
        return stack.enter_context(folders.reading(folders.location(folder, records.meta("generation"))))
    except (OSError, RuntimeError, sqlite3.Error):
        return None


def _repair(folder: Path, stale: str, progress: Progress) -> None:
    """Rebuild the index of the generation `stale`, unless a writer has replaced it meanwhile."""
    from kg.store.writer import writing  # Queries start faster without it.

    with closing(schema.connect(folder)) as db:
        if RecordTable(db).meta("generation") != stale:  # A writer replaced it between our two looks.
            return
    with writing(folder, progress) as writer:
        writer.repair()
