"""Digests of the code and data that shape a result, so that nobody has to remember to raise a version number."""

import hashlib
import os
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import extractors
from extractors.data import data_path
from extractors.settings import USER_FILES

_KG = Path(__file__).parent


def reader_version(store: Path) -> str:
    """When it changes, unchanged files are read again."""
    return _digest([_shipped_readers(), *_user_files(store)])


def index_version(store: Path) -> str:
    """When it changes, the index is rebuilt."""
    return _digest([_shipped_graph(), *_user_files(store), catalogue_version(store).encode()])


def catalogue_version(store: Path) -> str:
    """When it changes, operators are looked for again in the stored records, whose sources may be gone."""
    learned = sorted(store.glob("operators/*.txt"))
    return _digest([_shipped_operators(), *(os.fsencode(path.name) + path.read_bytes() for path in learned)])


@cache
def shipped_version() -> str:
    """Machines with the same one give the same triples."""
    return _digest([_shipped_readers(), _shipped_operators(), _shipped_graph(), _contents(_KG.glob("cluster/*.py"))])


@cache
def _shipped_operators() -> bytes:
    return _contents([*Path(extractors.__file__).parent.glob("operators/*.py"), *data_path().glob("operators/*.*")])


@cache
def _shipped_readers() -> bytes:
    return _contents([*Path(extractors.__file__).parent.rglob("*.py"), *_lists(), *data_path().glob("*.toml")])


@cache
def _shipped_graph() -> bytes:
    return _contents([*_KG.glob("ingest/*.py"), *_KG.glob("store/*.py"), *_lists()])


def _lists() -> list[Path]:
    return list(data_path().glob("*.txt"))


def _user_files(store: Path) -> list[bytes]:
    return [name.encode() + (store / name).read_bytes() for name in USER_FILES if (store / name).is_file()]


def _contents(paths: Iterable[Path]) -> bytes:
    """Wherever they are installed."""
    return _digest(sorted(path.name.encode() + path.read_bytes() for path in paths)).encode()


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:16]
