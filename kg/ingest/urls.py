"""Files at any address that fsspec can reach, such as s3://bucket/crawl/*.parquet."""

import errno
import hashlib
import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple
from uuid import uuid4

from kg.errors import UsageError

READ_TIMEOUT_SECONDS = 300
"""Seconds without a byte after which a download is given up."""

_VERSION_KEYS = ("ETag", "etag", "generation", "mtime", "LastModified", "last_modified", "Last-Modified", "blob_id")
_SIGNING_PARAMETER = re.compile(
    r"(?i)x-amz-.*|x-goog-.*|signature|sig|s[tepv]|expires|policy|key-pair-id|(?:access_)?token"
)


class ListedFile(NamedTuple):
    """A file that was found at a URL. `named`, `stamp` and `size` become those of its Source."""

    url: str
    named: bool
    stamp: str
    size: int


class FileAtUrl(NamedTuple):
    """A remote file that a reader can open as it would a Path."""

    url: str

    def open(self, mode: Literal["rb"], /) -> io.BufferedReader:
        with as_os_errors():
            return io.BufferedReader(_Stream(self.url), 2**16)


def is_url(path: str) -> bool:
    return bool(re.match(r"[a-z][a-z0-9+]+://", path))


def public_name(url: str) -> str:
    """A URL as it may be stored and shown: without its login or its query, which may hold secrets.

    A digest stands for the query's parameters other than signatures, so that `?file=a` and `?file=b` stay apart.
    """
    name = re.sub(r"://[^/]*@", "://", url)
    if not url.startswith("http"):
        return name
    name, _, query = name.partition("?")
    fields = [
        field for field in query.split("&") if field and not _SIGNING_PARAMETER.fullmatch(field.partition("=")[0])
    ]
    if not fields:
        return name
    digest = hashlib.sha256("&".join(fields).encode()).hexdigest()[:8]
    return f"{name}?{digest}"


def file_system(url: str) -> tuple[Any, str]:
    """Return the fsspec file system for a URL, and the path in it."""
    try:
        import fsspec
    except ImportError as error:
        raise UsageError(f"{public_name(url)} needs an extra. In kg's clone, run: pip install '.[cluster]'") from error
    try:
        options = _web_options() if url.startswith("http") else {}
        system, path = fsspec.url_to_fs(url, **options)
    except (ImportError, ValueError) as error:  # They name the package to install, or the unknown protocol.
        raise UsageError(f"{public_name(url)}: {error}") from error
    return system, path


def _web_options() -> dict[str, object]:
    """The options for fsspec's HTTP client.

    By default, aiohttp ignores the proxies in the environment, and limits the time of a whole download.
    """
    import aiohttp

    timeout = aiohttp.ClientTimeout(total=None, sock_connect=60, sock_read=READ_TIMEOUT_SECONDS)
    return {"client_kwargs": {"timeout": timeout, "trust_env": True}}


def list_files(url: str) -> list[ListedFile]:
    """List the file at a URL, the files under it, or those that match its `*`. Hidden files are left out."""
    with as_os_errors():
        system, path = file_system(url)
        is_web = url.startswith("http")
        if "*" not in path and (is_web or not system.isdir(path)):
            return [_listed_file(url, True, system.info(path))]
        # A listing gives paths without the host. So each file's URL is `root_url` and its path below `root`.
        if "*" in path:
            found = system.glob(path, detail=True)
            root, root_url = _folder_before_glob(path), _folder_before_glob(url)
        else:
            found = system.find(path, detail=True)
            root, root_url = path.rstrip("/"), url.rstrip("/")
        files = []
        for name, info in sorted(found.items()):
            below = name.removeprefix(root)
            if info["type"] == "file" and "/." not in below:
                files.append(_listed_file(root_url + below, False, system.info(name) if is_web else info))
    if not files:
        raise FileNotFoundError(url)
    return files


def _folder_before_glob(pattern: str) -> str:
    return pattern.partition("*")[0].rpartition("/")[0]


def _listed_file(url: str, named: bool, info: dict[str, Any]) -> ListedFile:
    # A file that comes with no sign of its version gets a new one, so that it is read every time.
    version = " ".join(str(info[key]) for key in _VERSION_KEYS if info.get(key)) or uuid4().hex
    return ListedFile(url, named, f"{info['size']} {version}", info["size"] or 0)


class _Stream(io.RawIOBase):
    """An open fsspec file that raises only OSError, as readers expect. Each file system has errors of its own."""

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
    """Turn whatever a file system raises into an OSError whose message holds no secret of a URL."""
    try:
        yield
    except UsageError:
        raise
    except Exception as error:
        cause = error.__cause__ or error  # Over HTTP, fsspec calls every failure "not found".
        if isinstance(cause, FileNotFoundError):
            raise FileNotFoundError(errno.ENOENT, "no such file or folder") from error
        message = re.sub(r"\w+://[^\s'\"]+", lambda url: public_name(url[0]), str(cause) or repr(cause))
        raise OSError(errno.EIO, message) from error
