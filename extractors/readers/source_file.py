"""A file as readers see it: text, whatever its encoding and compression."""

import io
import json
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import Any, BinaryIO, Literal, Protocol, TextIO, cast

from extractors.errors import KgError, NotTextError, SourceError

PAGE_LIMIT = 32 * 2**20
"""Characters in one page. The largest real pages, in HTML, have about a tenth of that."""
TOO_LARGE = f"larger than the limit of {PAGE_LIMIT // 2**20} MB for one page"
BAD_BYTE = re.compile("[\udc80-\udcff]")
"""What stands for a byte of another encoding, in a file that is opened with "surrogateescape"."""
_START = 65536


class Openable(Protocol):
    """A Path, or whatever else can be opened like one."""

    def open(self, mode: Literal["rb"], /) -> io.BufferedReader: ...


class SourceFile:
    def __init__(self, file: Openable, name: str, encoding: str | None = None) -> None:
        self.file, self.name, self.named_encoding = file, name, encoding

    @cached_property
    def head(self) -> bytes:
        with self.unpacked() as stream:
            return stream.read(_START)

    @cached_property
    def encoding(self) -> str:
        return self.named_encoding or json.detect_encoding(self.head)

    @cached_property
    def start(self) -> str:
        """The first characters, by which a reader knows its format."""
        text = self.head.decode(self.encoding, errors="replace").removeprefix("\ufeff")
        if "\0" in text:
            raise NotTextError("a binary file, not text")
        if text.count("\ufffd") > 8 + len(text) // 4:
            raise NotTextError(f"a binary file, or {self.wrong_encoding}")
        if not text.strip() and len(self.head) < _START:
            raise NotTextError("the file is empty")
        return text.lstrip() or text

    @property
    def wrong_encoding(self) -> str:
        expected = self.named_encoding or "UTF-8 or UTF-16"
        return f"not {expected} text. Save it as UTF-8, or ingest it by itself with --encoding NAME."

    def text(self) -> str:
        with self.open() as stream:
            text = stream.read(PAGE_LIMIT + 1 if len(self.head) == _START else -1)
        if len(text) > PAGE_LIMIT:
            raise SourceError(TOO_LARGE)
        return text.removeprefix("\ufeff")

    @contextmanager
    def open(self, errors: str = "strict") -> Iterator[TextIO]:
        with self.unpacked() if len(self.head) == _START else io.BytesIO(self.head) as stream:
            try:
                yield io.TextIOWrapper(stream, self.encoding, errors)
            except UnicodeError as error:
                raise SourceError(self.wrong_encoding) from error

    @contextmanager
    def unpacked(self) -> Iterator[BinaryIO]:
        from xopen import xopen

        with ExitStack() as stack:
            with _explaining_errors():
                file = stack.enter_context(_Nameless(self.file.open("rb")))
                stream = stack.enter_context(xopen(file, "rb", threads=0))
            yield io.BufferedReader(_Explained(cast("io.BufferedIOBase", stream)), _START)


class _Nameless(io.BufferedReader):
    """xopen would believe a name, and a browser may unpack a download and still call it `.gz`."""

    name = ""


class _Explained(io.RawIOBase):
    def __init__(self, stream: io.BufferedIOBase) -> None:
        self._stream = stream

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Any, /) -> int:
        with _explaining_errors():
            return self._stream.readinto1(buffer)

    def seek(self, offset: int, whence: int = 0, /) -> int:
        return self._stream.seek(offset, whence)

    def tell(self) -> int:
        return self._stream.tell()


@contextmanager
def _explaining_errors() -> Iterator[None]:
    """Each decompressor has errors of its own, and xopen chooses among several."""
    try:
        yield
    except (KgError, MemoryError):
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.errno:
            raise SourceError(f"cannot be read: {error.strerror}") from error
        raise SourceError("the compressed file is cut off or damaged. Download it again.") from error
