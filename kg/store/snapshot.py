"""Read a store. A snapshot stays whole and unchanged, whatever a writer does meanwhile."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

import pyoxigraph as ox

from kg.errors import StoreError
from kg.merge.entity import Context, Pull
from kg.merge.values import merge
from kg.progress import Progress, silent
from kg.rdf import iris
from kg.store import domains, index, links
from kg.store.records import FILE, Records, decode, no_store
from kg.versions import index_version

_TYPE = ox.NamedNode(f"{iris.PREFIXES['rdf']}type")
_LABEL = ox.NamedNode(f"{iris.PREFIXES['rdfs']}label")


@dataclass
class Snapshot:
    folder: Path
    records: Records
    graph: ox.Store
    _labels: dict[str, str] = field(default_factory=dict)

    def select(self, query: str) -> list[dict[str, str]]:
        return as_text(self.graph.query(query, prefixes=iris.PREFIXES))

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
            repository, _, number = iri.rpartition("/pull/")
            return f"{name}#{number}" if number.isdecimal() and (name := full_name(repository)) else self.label(iri)

        return {iri: label(iri) for iri in things}

    def kind(self, iri: str) -> str:
        """The narrowest class of an entity, such as "Bot", or "" if the graph does not have it."""
        types = (quad.object for quad in self.graph.quads_for_pattern(ox.NamedNode(iri), _TYPE, None))
        names = [kind.value for kind in types if isinstance(kind, ox.NamedNode)]
        return max((name.removeprefix(iris.KG) for name in names if name.startswith(iris.KG)), default="")

    def pull(self, iri: str) -> Pull:
        """With the evidence, which the index does not hold."""
        return merge(iri, decode(self.records.bodies(iri)), self.context)

    @cached_property
    def context(self) -> Context:
        return load_context(self.records)

    @property
    def is_empty(self) -> bool:
        return next(iter(self.graph), None) is None


def as_text(solutions: object) -> list[dict[str, str]]:
    """For the project's own queries: each value as text, and unbound ones left out."""
    assert isinstance(solutions, ox.QuerySolutions)
    names = [variable.value for variable in solutions.variables]
    return [{name: term.value for name, term in zip(names, row, strict=True) if term is not None} for row in solutions]


def load_context(records: Records) -> Context:
    return Context(links.load_people(records.db), domains.load(records.db))


class StaleIndexError(StoreError):
    """The index has to be rebuilt, which the next reader does."""


@contextmanager
def reading(folder: Path, progress: Progress = silent, *, repair: bool = True) -> Iterator[Snapshot]:
    """Raises StoreError where there is no store. An index that cannot be used is rebuilt first."""
    if not (folder / FILE).is_file():
        raise no_store(folder)
    try:
        for _ in range(10):
            with ExitStack() as stack:
                records = stack.enter_context(closing(Records(folder)))
                stack.enter_context(records.transaction())
                if (graph := _open_index(folder, records, stack)) is not None:
                    yield Snapshot(folder, records, graph)
                    return
                stale = records.meta("generation")
            if not repair:
                raise StaleIndexError(f"The index of {folder} has to be rebuilt.")
            _repair(folder, stale, progress)
    except index.DamageError as error:
        raise StaleIndexError(
            f"The index of {folder} is damaged. Nothing is lost: ask again, and it is rebuilt from the records."
        ) from error
    except sqlite3.Error as error:
        raise StoreError(f"Cannot read the store {folder}: {error}.") from error
    raise StoreError(f"Cannot open the index of {folder}, even after rebuilding it.")


def _open_index(folder: Path, records: Records, stack: ExitStack) -> ox.Store | None:
    if records.meta("index_version") != index_version(folder):
        return None
    try:
        return stack.enter_context(index.reading(index.location(folder, records.meta("generation"))))
    except (OSError, RuntimeError, sqlite3.Error):
        return None


def _repair(folder: Path, stale: str, progress: Progress) -> None:
    from kg.store.writer import writing  # Queries start faster without it.

    with closing(Records(folder)) as records:
        if records.meta("generation") != stale:  # A writer replaced it between our two looks.
            return
    with writing(folder, progress) as writer:
        writer.repair()
