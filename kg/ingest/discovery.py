"""Find the sources that the user's paths stand for."""

import hashlib
import os
import re
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from fnmatch import fnmatchcase
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, NamedTuple

from extractors.errors import KgError, SourceError
from extractors.git.clone import is_clone
from extractors.readers.files import own_output
from extractors.readers.source_file import SourceFile
from kg.ingest.urls import is_url, list_files, public_name
from kg.ingest.work_trees import LikelyContent, find_in_work_tree
from kg.store.records.moved_sources import printable_path
from kg.store.records.schema import DATABASE_FILE, OWN_FILES

_TABLE_NAME = re.compile(r"(?i)\.[ct]sv(?:\.(?:gz|zst|xz|bz2))?$")


class SourceKind(Enum):
    FILE = auto()
    STREAM = auto()
    CLONE = auto()


class Source(NamedTuple):
    """A file, stream or clone that was found and has not been read yet."""

    path: str
    """An absolute path, or a URL."""
    name: str
    """What the store calls it: its path, as text that can be printed."""
    named: bool
    """Whether the user named the source itself, rather than a folder that holds it."""
    kind: SourceKind = SourceKind.FILE
    stamp: str = ""
    """A text that changes when the content does, such as a file's size and times."""
    size: int | None = None
    """Roughly a file's bytes once unpacked."""
    error: str = ""
    """Why the source cannot be read, if it cannot."""
    passed_over: str = ""
    """Why the source is left out on purpose, if it is."""


def source_name(path: str | os.PathLike[str]) -> str:
    """What the store calls the source at a path or URL: its real path, or the URL without secrets."""
    text = os.fspath(path).removeprefix("file://")
    if is_url(text):
        return printable_path(public_name(text).rstrip("/"))
    return printable_path(os.path.realpath(text))


def is_store_file(path: Path) -> bool:
    """Whether a path has the name of one of a store's own files, such as `kg.sqlite`."""
    return any(fnmatchcase(path.name, pattern) for pattern in OWN_FILES)


def find_sources(paths: Iterable[str | os.PathLike[str]], scratch: Path) -> list[Source]:
    """List the sources at or under some paths and URLs, each once. "-" is standard input.

    Streams are copied into `scratch`, since readers look at a file twice.
    """
    found: dict[str, Source] = {}
    for path in (os.fspath(path).removeprefix("file://") for path in paths):
        if path == "-":
            sources: Iterable[Source] = [_spool(sys.stdin.buffer, scratch)]
        elif is_url(path):
            sources = _sources_at_url(path)
        else:
            sources = _walk(path, os.path.realpath(path), True, set(), scratch)
        for source in sources:
            if source.named or source.name not in found or found[source.name].passed_over:
                found[source.name] = source
    return list(found.values())


def _sources_at_url(url: str) -> Iterator[Source]:
    try:
        for file in list_files(url):
            size = _unpacked_size(file.url, file.size)
            yield Source(file.url, source_name(file.url), file.named, stamp=file.stamp, size=size)
    except OSError as error:
        yield _unreadable_source(url, source_name(url), True, error)


def _walk(path: str, real: str, named: bool, visited: set[tuple[int, int]], scratch: Path) -> Iterator[Source]:
    """Yield the sources at or under a local path. `real` is `path` with its links resolved.

    Paths are text here, since Path objects would take most of the time of a run that finds nothing new.
    """
    name = printable_path(real)
    try:
        status = os.stat(path)  # noqa: PTH116
        if stat.S_ISREG(status.st_mode):
            stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
            # /dev/stdin may lead to a file that has no name any more.
            reachable = real if os.access(real, os.F_OK) else path
            size = _unpacked_size(real, status.st_size)
            passed_over = "" if named else _reason_to_pass_over(real)
            yield Source(reachable, name, named, stamp=stamp, size=size, passed_over=passed_over)
        elif not stat.S_ISDIR(status.st_mode):
            if named:  # A pipe, as from <(command).
                with Path(path).open("rb") as stream:
                    yield _spool(stream, scratch)
        elif is_clone(Path(real)):
            yield Source(real, name, named, SourceKind.CLONE)
            if Path(real, ".git").exists():
                yield from _sources_in_work_tree(real, scratch)
        elif (status.st_dev, status.st_ino) not in visited:  # Links may form a loop.
            visited.add((status.st_dev, status.st_ino))
            is_store = Path(real, DATABASE_FILE).exists()
            for child in sorted(os.scandir(real), key=lambda child: child.name):
                if child.name.startswith(".") or (is_store and is_store_file(Path(child.name))):
                    continue
                target = os.path.realpath(child.path) if child.is_symlink() else child.path
                yield from _walk(child.path, target, False, visited, scratch)
    except OSError as error:
        yield _unreadable_source(path, name, named, error)


def _reason_to_pass_over(path: str) -> str:
    """Why a file that was found in a folder is only read if the user names it, or ""."""
    if not _TABLE_NAME.search(path):
        return ""
    try:
        is_result = own_output.may_be_query_result(SourceFile(Path(path), path))
    except SourceError:  # Reading it will report that.
        return ""
    return 'a table that looks like a result of "kg query". If it is your own, name it to read it' if is_result else ""


def _sources_in_work_tree(top: str, scratch: Path) -> Iterator[Source]:
    """Yield the saved pages in a clone's work tree, and its exports as passed over.

    Projects test their bots with made-up exports, which must not pass for facts.
    """
    for path, found in find_in_work_tree(top):
        if found is LikelyContent.PAGE:
            yield from _walk(path, os.path.realpath(path), False, set(), scratch)
        else:
            reason = "an export in a work tree may be test data. Name it or its folder to read it"
            yield Source(path, source_name(path), named=False, passed_over=reason)


def _unpacked_size(path: str, size: int) -> int:
    """A guess at a file's bytes once it is unpacked."""
    if path.endswith((".gz", ".tgz", ".zst", ".xz", ".bz2", ".zip", ".parquet")):
        return 10 * size
    return size


def _unreadable_source(path: str, name: str, named: bool, error: OSError) -> Source:
    reason = "no such file or folder" if isinstance(error, FileNotFoundError) else f"cannot be read: {error.strerror}"
    return Source(path, name, named, error=reason)


def _spool(stream: IO[bytes], scratch: Path) -> Source:
    """Copy a stream into a file in `scratch`, and name the source by a digest of its content.

    With a fixed name, each stream would replace the one before it in the store.
    """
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
