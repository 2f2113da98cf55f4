"""A file as readers see it: text, whatever its encoding and compression."""

import io
import json
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import Any, BinaryIO, Literal, Protocol, TextIO

from extractors.errors import KgError, NotTextError, SourceError
from extractors.readers.compression import decompressed, decompression_error

MAX_PAGE_CHARACTERS = 32 * 2**20
"""Characters in one page. The largest real pages, in HTML, have about a tenth of that."""
PAGE_TOO_LARGE = f"larger than the limit of {MAX_PAGE_CHARACTERS // 2**20} MB for one page"
BAD_BYTE = re.compile("[\udc80-\udcff]")
"""Finds a byte that could not be decoded, in text that was read with `errors="surrogateescape"`."""
_HEAD_BYTES = 65536


class Openable(Protocol):
    """A Path, or whatever else can be opened like one."""

    def open(self, mode: Literal["rb"], /) -> io.BufferedReader: ...


class SourceFile:
    """A file to be read, with its name as a source and the encoding that the user named, if any."""

    def __init__(self, file: Openable, name: str, encoding: str | None = None) -> None:
        self.file = file
        self.name = name
        self.named_encoding = encoding

    @cached_property
    def head(self) -> bytes:
        """The first bytes, after decompression."""
        with self.unpacked() as stream:
            return stream.read(_HEAD_BYTES)

    @property
    def _head_is_whole_file(self) -> bool:
        return len(self.head) < _HEAD_BYTES

    @cached_property
    def encoding(self) -> str:
        return self.named_encoding or json.detect_encoding(self.head)

    @cached_property
    def start(self) -> str:
        """The first characters, by which a reader knows its format.

        Raises NotTextError if the file is binary or empty.
        """
        text = self.head.decode(self.encoding, errors="replace").removeprefix("\ufeff")
        if "\0" in text:
            raise NotTextError("a binary file, not text")
        if text.count("\ufffd") > 8 + len(text) // 4:
            raise NotTextError(f"a binary file, or {self.wrong_encoding}")
        if not text.strip() and self._head_is_whole_file:
            raise NotTextError("the file is empty")
        return text.lstrip() or text

    @property
    def wrong_encoding(self) -> str:
        """The message for text that cannot be decoded."""
        expected = self.named_encoding or "UTF-8 or UTF-16"
        return f"not {expected} text. Save it as UTF-8, or ingest it by itself with --encoding NAME."

    def text(self) -> str:
        """The whole text. Raises SourceError if it is larger than a page may be."""
        with self.open() as stream:
            text = stream.read(-1 if self._head_is_whole_file else MAX_PAGE_CHARACTERS + 1)
        if len(text) > MAX_PAGE_CHARACTERS:
            raise SourceError(PAGE_TOO_LARGE)
        return text.removeprefix("\ufeff")

    @contextmanager
    def open(self, errors: str = "strict") -> Iterator[TextIO]:
        opened = io.BytesIO(self.head) if self._head_is_whole_file else self.unpacked()
        with opened as stream:
            try:
                yield io.TextIOWrapper(stream, self.encoding, errors)
            except UnicodeError as error:
                raise SourceError(self.wrong_encoding) from error

    @contextmanager
    def unpacked(self) -> Iterator[BinaryIO]:
        """Open the file as bytes, decompressed if it is compressed."""
        with ExitStack() as stack:
            with _explaining_errors():
                file = stack.enter_context(_UnnamedFile(self.file.open("rb")))
                stream = stack.enter_context(decompressed(file))
            yield io.BufferedReader(_ErrorExplainingStream(stream), _HEAD_BYTES)


class _UnnamedFile(io.BufferedReader):
    """A file that hides its name, so that xopen tells the compression by the content.

    A browser may unpack a download and still call it `.gz`.
    """

    name = ""


class _ErrorExplainingStream(io.RawIOBase):
    """A stream that raises a SourceError where its decompressor fails."""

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
    """Turn any failure to read or decompress into a SourceError.

    It catches broadly because each decompressor has errors of its own, and xopen chooses among several.
    """
    try:
        yield
    except (KgError, MemoryError):
        raise
    except Exception as error:
        if isinstance(error, OSError) and error.errno:
            raise SourceError(f"cannot be read: {error.strerror}") from error
        raise decompression_error(error) from error
