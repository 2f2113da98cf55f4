"""The Oxigraph index. Each version is a folder of its own, which nothing changes once it is published."""

import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import pyoxigraph as ox

from kg.store import locks
from kg.store.iris import KG

_NAME = re.compile(r"kg-index-\d+")
_OWNED = (ox.NamedNode(f"{KG}review"), ox.NamedNode(f"{KG}event"))


def location(store: Path, generation: int | str) -> Path:
    return store / f"kg-index-{generation}"


@contextmanager
def reading(index: Path) -> Iterator[ox.Store]:
    """No writer deletes the index while this is open."""
    with locks.shared(index / "lease"):
        yield ox.Store.read_only(str(index / "graph"))


def write(index: Path, triples: Path, base: Path | None, pulls: Iterable[str], entities: Iterable[str]) -> None:
    """Make an index from a file of triples. With a `base`, start from that, less some pull requests and entities."""
    (index / "lease").touch()
    if base is None:
        graph = ox.Store(index / "graph")
        graph.bulk_load(path=triples, format=ox.RdfFormat.N_TRIPLES, lenient=True)
    else:
        with reading(base) as old:
            old.backup(index / "graph")  # Hard links, so it costs next to nothing.
        graph = ox.Store(index / "graph")
        subjects = [*map(ox.NamedNode, entities)]
        for pull in map(ox.NamedNode, pulls):
            owned = (quad.object for link in _OWNED for quad in graph.quads_for_pattern(pull, link, None))
            subjects += [pull, *(node for node in owned if isinstance(node, ox.NamedNode))]
        for quad in [quad for subject in subjects for quad in graph.quads_for_pattern(subject, None, None)]:
            graph.remove(quad)
        graph.load(path=triples, format=ox.RdfFormat.N_TRIPLES, lenient=True)
    graph.flush()


def sweep(store: Path, current: Path) -> None:
    """Delete the other versions that no reader holds."""
    for index in store.iterdir():
        if _NAME.fullmatch(index.name) and index != current and index.is_dir():
            with locks.exclusive(index / "lease") as unused:
                if unused and (index / "graph").exists():
                    shutil.rmtree(index / "graph")
            if unused:
                shutil.rmtree(index)
