"""The Oxigraph index. Each version is a folder of its own, which nothing changes once it is published."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import pyoxigraph as ox

from kg.errors import StoreError
from kg.pool import batches, in_order
from kg.rdf.iris import KG
from kg.rdf.terms import Triple
from kg.store import locks

BYTES_PER_LOAD = 2**24
"""So many bytes of triples are loaded at once. Given all, Oxigraph would wait for a million triples to begin."""

_FOLDER_NAME = re.compile(r"kg-index-\d+")
_OWN_FILES = {"lease", "graph", "graph.tmp", "damaged"}
_OWNING_PROPERTIES = {ox.NamedNode(KG + name) for name in ("review", "event", "rename", "operatorEdit")}
"""The properties whose objects belong to one entity alone, and are replaced with it."""
_begun: set[Path] = set()
"""The folders in which this process has begun an index."""


class IndexDamageError(RuntimeError):
    """A checksum failed in the middle of the work. The index has been marked, and will not open again."""


def location(store: Path, generation: int | str) -> Path:
    return store / f"kg-index-{generation}"


def is_any_in(store: Path) -> bool:
    """Whether a store's folder holds an index of any generation."""
    return any(_FOLDER_NAME.fullmatch(child.name) for child in store.iterdir())


def next_generation(store: Path, generation: int) -> int:
    """Pick the next number whose folder does not exist, and has never been used by this process.

    After a failure, a traceback may keep this process's lock on a folder, even on one that has been deleted.
    """
    while True:
        generation += 1
        index = location(store.absolute(), generation)
        if index not in _begun and not index.exists():
            _begun.add(index)
            return generation


@contextmanager
def reading(index: Path) -> Iterator[ox.Store]:
    """Open an index read-only, with a lease that keeps writers from deleting it. Marks it if it proves damaged."""
    with locks.shared(index / "lease"):
        if (index / "damaged").exists():
            raise IndexDamageError
        try:
            yield ox.Store.read_only(str(index / "graph"))
        except Exception as error:
            if not _is_corruption(error):
                raise
            if not os.access(index, os.W_OK):
                raise StoreError(f"{index} is damaged, and read-only. A copy of the store mends itself.") from error
            (index / "damaged").touch()
            raise IndexDamageError from error


def _is_corruption(error: BaseException | None) -> bool:
    """Whether an error, or one of its causes, is a failed checksum in RocksDB. Oxigraph has no class for that."""
    while error is not None:
        if isinstance(error, RuntimeError | OSError) and str(error).startswith("Corruption"):
            return True
        error = error.__cause__
    return False


def build(index: Path, triples: Iterable[bytes], threads: int) -> None:
    """Make an index from chunks of N-Triples. It loads the first while the last are still being made."""
    graph = ox.Store(_create(index))
    load = partial(graph.bulk_load, format=ox.RdfFormat.N_TRIPLES, lenient=True)
    parts = map(b"".join, batches(triples, BYTES_PER_LOAD, len))
    with ThreadPoolExecutor(threads) as loaders:
        for _ in in_order(partial(loaders.submit, load), parts, ahead=threads):
            pass
    graph.optimize()  # Or a lookup would have to try the files of each part.


def patch(
    index: Path, base: Path, triples: bytes, entities: Iterable[str], things: Iterable[str], *, compact: bool
) -> dict[str, list[Triple]]:
    """Make an index from another, in which the triples replace those of some entities and shared things.

    Returns the triples that each of those entities had before.
    """
    with reading(base) as old:
        path = _create(index)
        old.backup(path)  # Hard links, so it costs next to nothing.
        graph = ox.Store(path)
        replaced = {entity: _quads_of(graph, entity) for entity in entities}
        before = {quad for quads in replaced.values() for quad in quads}
        before.update(quad for thing in things for quad in graph.quads_for_pattern(ox.NamedNode(thing), None, None))
        after = set(ox.parse(triples, ox.RdfFormat.N_TRIPLES, lenient=True))
        for quad in before - after:
            graph.remove(quad)
        graph.extend(after - before)
        graph.flush()
        if compact:
            graph.optimize()
    return {entity: _written(quads) for entity, quads in replaced.items()}


def triples_of(graph: ox.Store, entity: str) -> list[Triple]:
    """The triples of an entity and of its own nodes, such as its reviews."""
    return _written(_quads_of(graph, entity))


def _quads_of(graph: ox.Store, entity: str) -> list[ox.Quad]:
    quads = list(graph.quads_for_pattern(ox.NamedNode(entity), None, None))
    owned = [quad.object for quad in quads if quad.predicate in _OWNING_PROPERTIES]
    for node in owned:
        assert isinstance(node, ox.NamedNode)
        quads += graph.quads_for_pattern(node, None, None)
    return quads


def _written(quads: list[ox.Quad]) -> list[Triple]:
    return [(str(quad.subject), str(quad.predicate), str(quad.object)) for quad in quads]


def _create(index: Path) -> Path:
    index.mkdir()
    (index / "lease").touch()
    return index / "graph"


def delete_unused(store: Path, current: Path) -> None:
    """Delete the other versions that no reader holds. A folder with other files in it is not one of them."""
    for index in store.iterdir():
        is_old = _FOLDER_NAME.fullmatch(index.name) and index != current and index.is_dir() and not index.is_symlink()
        if is_old and _OWN_FILES.issuperset(file.name for file in index.iterdir()):
            with locks.exclusive(index / "lease") as unused:
                if unused and (index / "graph").exists():
                    shutil.rmtree(index / "graph")
            if unused:
                shutil.rmtree(index)
