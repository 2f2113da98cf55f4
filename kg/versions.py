"""Digests of the code and data that shape a result, so that nobody has to remember to raise a version number."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files
from pathlib import Path

from extractors.corrections import corrections_files
from extractors.data_files import data_path
from extractors.settings import USER_FILES

__version__ = "0.2.0"

_KG = Path(__file__).parent
_EXTRACTORS = Path(str(files("extractors")))


@cache
def shipped_version() -> str:
    """Machines with the same one give the same triples.

    It covers whole layers, and imports run only downward, so no code on the way to a triple can be left out.
    """
    layers = [_EXTRACTORS, _KG / "merge", _KG / "rdf", _KG / "store", _KG / "ingest"]
    paths = [path for layer in layers for path in _files_under(layer, ".py")]
    paths += _files_under(data_path(), ".txt", ".toml", ".tsv", ".json", ".scm")
    return _digest_of_files(paths)


def _files_under(top: Path, *suffixes: str) -> Iterator[Path]:
    """Every command waits for this, and `Path.rglob` takes three times as long."""
    for folder, folders, names in os.walk(top):
        folders[:] = [name for name in folders if name not in ("__pycache__", "samples")]
        yield from (Path(folder, name) for name in names if name.endswith(suffixes))


def reader_version(store: Path) -> str:
    """When it changes, unchanged files are read again."""
    own_lists = [store / name for name in USER_FILES if (store / name).is_file()]
    return _digest([shipped_version(), _digest_of_files(own_lists)])


def catalogue_version(store: Path) -> str:
    """When it changes, operators are looked for again in the stored records, whose sources may be gone."""
    return _digest([shipped_version(), _digest_of_files(store.glob("operators/*.txt"))])


def clone_reader_version(store: Path) -> str:
    """When it changes, unchanged clones are read again: their maps rest on the user's operators and corrections."""
    return _digest([index_version(store), _digest_of_files(corrections_files(store))])


def index_version(store: Path) -> str:
    """When it changes, the index is rebuilt."""
    return _digest([reader_version(store), catalogue_version(store)])


def sync_version(query: str) -> str:
    """When it changes, a sync fetches everything again. That is slow, so it covers only what GitHub's answers meet."""
    folders = (".", "model", "enrich", "readers/github_json")
    readers = [path for folder in folders for path in (_EXTRACTORS / folder).glob("*.py")]
    readers += map(data_path, ("changes.toml", "paths.toml", "targets.toml"))
    return _digest([query, _digest_of_files(readers)])


def _digest_of_files(paths: Iterable[Path]) -> str:
    """The same wherever they are installed."""
    contents = sorted(os.fsencode(path.name) + path.read_bytes() for path in paths)
    return hashlib.sha256(b"\0".join(contents)).hexdigest()


def _digest(parts: list[str]) -> str:
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()[:16]
