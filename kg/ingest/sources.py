"""Find the sources that the user's paths stand for."""

import hashlib
import os
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, NamedTuple

from extractors.clean import printable
from extractors.git.clone import is_clone
from kg.store.records import FILE


class Found(NamedTuple):
    path: Path
    name: str
    """What the store calls it: its absolute path, as text."""
    named: bool
    """The user named it, rather than its folder."""
    stamp: str = ""
    """Changes when its content does."""
    size: int = -1
    """Roughly its bytes once unpacked, or -1 for a stream or a clone."""
    error: str = ""
    is_clone: bool = False


def source_name(path: str | os.PathLike[str]) -> str:
    """The same under every locale. Bytes that are not UTF-8 are spelled out."""
    text = os.fsencode(os.path.realpath(path)).decode("utf-8", "backslashreplace")
    return printable(text.replace("\n", "\\n").replace("\r", "\\r"))


def is_store_file(path: Path) -> bool:
    return path.name.startswith((FILE, "kg.lock", "kg-index-"))


def find_sources(paths: Iterable[str | os.PathLike[str]], scratch: Path) -> list[Found]:
    """Each source once. Streams are copied into `scratch`, since readers look at a file twice."""
    found: dict[str, Found] = {}
    for path in paths:
        if os.fspath(path) == "-":
            sources: Iterable[Found] = [_spool(sys.stdin.buffer, scratch)]
        else:
            sources = _walk(Path(path), True, set(), scratch)
        for source in sources:
            if source.named or source.name not in found:
                found[source.name] = source
    return list(found.values())


def _walk(path: Path, named: bool, visited: set[tuple[int, int]], scratch: Path) -> Iterator[Found]:
    try:
        status = path.stat()
        if stat.S_ISREG(status.st_mode):
            stamp = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
            yield Found(path, source_name(path), named, stamp, status.st_size * (10 if path.suffix == ".gz" else 1))
        elif not stat.S_ISDIR(status.st_mode):
            if named:  # A pipe, as from <(command).
                with path.open("rb") as stream:
                    yield _spool(stream, scratch)
        elif is_clone(path):
            yield Found(path, source_name(path), named, is_clone=True)
        elif (status.st_dev, status.st_ino) not in visited:  # Links may form a loop.
            visited.add((status.st_dev, status.st_ino))
            is_store = (path / FILE).exists()
            for child in sorted(path.iterdir()):
                if not child.name.startswith(".") and not (is_store and is_store_file(child)):
                    yield from _walk(child, False, visited, scratch)
    except FileNotFoundError:
        yield Found(path, source_name(path), named, error="no such file or folder")
    except OSError as error:
        yield Found(path, source_name(path), named, error=f"cannot be read: {error.strerror}")


def _spool(stream: IO[bytes], scratch: Path) -> Found:
    """A stream has no name, so its content names it: the next one adds to the store instead of replacing it."""
    with NamedTemporaryFile(dir=scratch, delete=False) as file:
        shutil.copyfileobj(stream, file)
    with Path(file.name).open("rb") as copy:
        digest = hashlib.file_digest(copy, "sha256").hexdigest()[:12]
    return Found(Path(file.name), f"stdin:{digest}", named=True, stamp=digest)
