"""Find the sources that the user's paths stand for."""

import hashlib
import os
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from fnmatch import fnmatchcase
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, NamedTuple

from extractors.errors import KgError
from extractors.git.clone import is_clone
from kg.ingest.urls import is_url, list_files, public_name
from kg.ingest.work_trees import LikelyContent, find_in_work_tree
from kg.store.records.moved_sources import spelled
from kg.store.records.schema import DATABASE_FILE, OWN_FILES


class SourceKind(Enum):
    FILE = auto()
    STREAM = auto()
    CLONE = auto()


class Source(NamedTuple):
    path: str
    """Absolute, or a URL."""
    name: str
    """What the store calls it: its path, as text that can be printed."""
    named: bool
    """The user named it, rather than its folder."""
    kind: SourceKind = SourceKind.FILE
    stamp: str = ""
    """Changes when its content does."""
    size: int | None = None
    """Roughly a file's bytes once unpacked."""
    error: str = ""
    passed_over: str = ""
    """Why it is not read."""


def source_name(path: str | os.PathLike[str]) -> str:
    text = os.fspath(path).removeprefix("file://")
    return spelled(public_name(text).rstrip("/") if is_url(text) else os.path.realpath(text))


def is_store_file(path: Path) -> bool:
    return any(fnmatchcase(path.name, pattern) for pattern in OWN_FILES)


def find_sources(paths: Iterable[str | os.PathLike[str]], scratch: Path) -> list[Source]:
    """Each source once. Streams are copied into `scratch`, since readers look at a file twice."""
    found: dict[str, Source] = {}
    for path in (os.fspath(path).removeprefix("file://") for path in paths):
        if path == "-":
            sources: Iterable[Source] = [_spool(sys.stdin.buffer, scratch)]
        elif is_url(path):
            sources = _reach(path)
        else:
            sources = _walk(path, os.path.realpath(path), True, set(), scratch)
        for source in sources:
            if source.named or source.name not in found or found[source.name].passed_over:
                found[source.name] = source
    return list(found.values())


def _reach(url: str) -> Iterator[Source]:
    try:
        for each, named, stamp, size in list_files(url):
            yield Source(each, source_name(each), named, stamp=stamp, size=_unpacked(each, size))
    except OSError as error:
        yield _failure(url, source_name(url), True, error)


def _walk(path: str, real: str, named: bool, visited: set[tuple[int, int]], scratch: Path) -> Iterator[Source]:
    """Paths are text here, since Path objects would take most of the time of a run that finds nothing new."""
    name = spelled(real)
    try:
        status = os.stat(path)  # noqa: PTH116
        if stat.S_ISREG(status.st_mode):
            stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
            # /dev/stdin may lead to a file that has no name any more.
            reachable = real if os.access(real, os.F_OK) else path
            yield Source(reachable, name, named, stamp=stamp, size=_unpacked(real, status.st_size))
        elif not stat.S_ISDIR(status.st_mode):
            if named:  # A pipe, as from <(command).
                with Path(path).open("rb") as stream:
                    yield _spool(stream, scratch)
        elif is_clone(Path(real)):
            yield Source(real, name, named, SourceKind.CLONE)
            if Path(real, ".git").exists():
                yield from _in_work_tree(real, scratch)
        elif (status.st_dev, status.st_ino) not in visited:  # Links may form a loop.
            visited.add((status.st_dev, status.st_ino))
            is_store = Path(real, DATABASE_FILE).exists()
            for child in sorted(os.scandir(real), key=lambda child: child.name):
                if not child.name.startswith(".") and not (is_store and is_store_file(Path(child.name))):
                    target = os.path.realpath(child.path) if child.is_symlink() else child.path
                    yield from _walk(child.path, target, False, visited, scratch)
    except OSError as error:
        yield _failure(path, name, named, error)


def _in_work_tree(top: str, scratch: Path) -> Iterator[Source]:
    """Projects test their bots with made-up exports, which must not pass for facts."""
    for path, found in find_in_work_tree(top):
        if found is LikelyContent.PAGE:
            yield from _walk(path, os.path.realpath(path), False, set(), scratch)
        else:
            reason = "an export in a work tree may be test data. Name it or its folder to read it"
            yield Source(path, source_name(path), named=False, passed_over=reason)


def _unpacked(path: str, size: int) -> int:
    return size * (10 if path.endswith((".gz", ".tgz", ".zst", ".xz", ".bz2", ".zip", ".parquet")) else 1)


def _failure(path: str, name: str, named: bool, error: OSError) -> Source:
    reason = "no such file or folder" if isinstance(error, FileNotFoundError) else f"cannot be read: {error.strerror}"
    return Source(path, name, named, error=reason)


def _spool(stream: IO[bytes], scratch: Path) -> Source:
    """A stream has no name, so its content names it: the next one adds to the store instead of replacing it."""
    try:
        with NamedTemporaryFile(dir=scratch, delete=False) as file:
            shutil.copyfileobj(stream, file)
    except OSError as error:
        raise KgError(
            f"Cannot copy the input to {scratch.parent}: {error.strerror}. TMPDIR names the folder."
        ) from error
    with Path(file.name).open("rb") as copy:
        digest = hashlib.file_digest(copy, "sha256").hexdigest()[:12]
    return Source(file.name, f"stdin:{digest}", named=True, kind=SourceKind.STREAM, stamp=digest)
