"""Digests of the code and data that shape a result, so that nobody has to remember to raise a version number."""

import hashlib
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
    return _digest([_shipped_graph(), *_user_files(store)])


@cache
def _shipped_readers() -> bytes:
    return _contents([*Path(extractors.__file__).parent.rglob("*.py"), *_lists(), *data_path().glob("*.toml")])


@cache
def _shipped_graph() -> bytes:
    return _contents([*_KG.glob("ingest/*.py"), *_KG.glob("store/*.py"), *_lists()])


def _lists() -> list[Path]:
    return [*data_path().glob("*.txt"), *data_path().glob("operators/*.*")]


def _user_files(store: Path) -> list[bytes]:
    paths = [*(store / name for name in USER_FILES), *sorted(store.glob("operators/*.txt"))]
    return [path.name.encode(errors="replace") + path.read_bytes() for path in paths if path.is_file()]


def _contents(paths: Iterable[Path]) -> bytes:
    return _digest(path.read_bytes() for path in sorted(paths)).encode()


def _digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()[:16]
