"""Files at any address that fsspec can reach, such as s3://bucket/crawl/*.parquet."""

import hashlib
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple
from uuid import uuid4

from kg.errors import UsageError

SILENCE = 300
"""Seconds without a byte after which a download is given up."""

_STAMPS = ("ETag", "etag", "generation", "mtime", "LastModified", "last_modified", "Last-Modified", "blob_id")
_SIGNING = re.compile(r"(?i)x-amz-.*|x-goog-.*|signature|sig|s[tepv]|expires|policy|key-pair-id|(?:access_)?token")


class Listed(NamedTuple):
    url: str
    named: bool
    stamp: str
    size: int


class FileAtUrl(NamedTuple):
    url: str

    def open(self, mode: Literal["rb"], /) -> io.BufferedReader:
        with as_os_errors():
            return io.BufferedReader(_Stream(self.url), 2**16)


def is_url(path: str) -> bool:
    return bool(re.match(r"[a-z][a-z0-9+]+://", path))


def public_name(url: str) -> str:
    """Without a password or a query, which may hold a secret. A digest tells queries for different files apart."""
    name = re.sub(r"://[^/]*@", "://", url)
    if not url.startswith("http"):
        return name
    name, _, query = name.partition("?")
    fields = [field for field in query.split("&") if field and not _SIGNING.fullmatch(field.partition("=")[0])]
    if not fields:
        return name
    return f"{name}?{hashlib.sha256('&'.join(fields).encode()).hexdigest()[:8]}"


def file_system(url: str) -> tuple[Any, str]:
    try:
        import fsspec
    except ImportError as error:
        raise UsageError(f"{public_name(url)} needs an extra. In kg's clone, run: pip install '.[cluster]'") from error
    try:
        system, path = fsspec.url_to_fs(url, **(_web_options() if url.startswith("http") else {}))
    except (ImportError, ValueError) as error:  # They name the package to install, or the unknown protocol.
        raise UsageError(f"{public_name(url)}: {error}") from error
    return system, path


def _web_options() -> dict[str, object]:
    """By default, aiohttp ignores the proxies in the environment, and limits the time of a whole download."""
    import aiohttp

    timeout = aiohttp.ClientTimeout(total=None, sock_connect=60, sock_read=SILENCE)
    return {"client_kwargs": {"timeout": timeout, "trust_env": True}}


def list_files(url: str) -> list[Listed]:
    """Those at an address, under it or matching it."""
    with as_os_errors():
        system, path = file_system(url)
        is_web = url.startswith("http")
        if "*" not in path and (is_web or not system.isdir(path)):
            return [_listed(url, True, system.info(path))]
        found = system.glob(path, detail=True) if "*" in path else system.find(path, detail=True)
        # A listing gives paths without the host, which the first part of the address has.
        root = path.partition("*")[0].rpartition("/")[0] if "*" in path else path.rstrip("/")
        start = url.partition("*")[0].rpartition("/")[0] if "*" in path else url.rstrip("/")
        files = [
            _listed(start + below, False, system.info(name) if is_web else info)
            for name, info in sorted(found.items())
            if info["type"] == "file" and "/." not in (below := name.removeprefix(root))
        ]
    if not files:
        raise FileNotFoundError(url)
    return files


def _listed(url: str, named: bool, info: dict[str, Any]) -> Listed:
    """A file that comes with no sign of its version is read every time."""
    version = " ".join(str(info[key]) for key in _STAMPS if info.get(key)) or uuid4().hex
    return Listed(url, named, f"{info['size']} {version}", info["size"] or 0)


class _Stream(io.RawIOBase):
    """Each of fsspec's file systems has errors of its own, and readers expect OSError."""

    def __init__(self, url: str) -> None:
        system, path = file_system(url)
        # Many web servers cannot give a part of a file, and only Parquet and zip need that.
        whole = url.startswith("http") and not url.partition("?")[0].endswith((".parquet", ".zip"))
        self._file = system.open(path, "rb", block_size=0 if whole else None)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Any, /) -> int:
        with as_os_errors():
            data = self._file.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def seek(self, offset: int, whence: int = 0, /) -> int:
        with as_os_errors():
            self._file.seek(offset, whence)
            return int(self._file.tell())

    def close(self) -> None:
        if hasattr(self, "_file"):
            self._file.close()
        super().close()


@contextmanager
def as_os_errors() -> Iterator[None]:
    try:
        yield
    except UsageError:
        raise
    except Exception as error:
        cause = error.__cause__ or error  # Over HTTP, fsspec calls every failure "not found".
        if isinstance(cause, FileNotFoundError):
            raise FileNotFoundError(2, "no such file or folder") from error
        raise OSError(
            5, re.sub(r"\w+://[^\s'\"]+", lambda url: public_name(url[0]), str(cause) or repr(cause))
        ) from error
