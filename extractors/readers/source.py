"""A file as readers see it: text, whatever its encoding and compression."""

import gzip
import io
import json
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Literal, Protocol, TextIO, cast

from extractors.errors import NotTextError, SourceError

PAGE_LIMIT = 32 * 2**20
"""Characters in one page. The largest real pages, in HTML, have about a tenth of that."""
TOO_LARGE = f"larger than the limit of {PAGE_LIMIT // 2**20} MB for one page"
_START = 65536


class File(Protocol):
    """A Path, or whatever else can be opened like one."""

    def open(self, mode: Literal["rb"], /) -> io.BufferedReader: ...


class SourceFile:
    def __init__(self, file: File, name: str) -> None:
        self.file, self.name = file, name

    @cached_property
    def head(self) -> bytes:
        with self.unpacked() as stream:
            return stream.read(_START)

    @cached_property
    def start(self) -> str:
        """The first characters, by which a reader knows its format."""
        text = self.head.decode(json.detect_encoding(self.head), errors="replace")
        if "\0" in text or text.count("\ufffd") > 8 + len(text) // 4:
            raise NotTextError("a binary file, not text")
        if not text.strip() and len(self.head) < _START:
            raise NotTextError("the file is empty")
        return text.lstrip() or text

    def text(self) -> str:
        with self.open() as stream:
            text = stream.read(PAGE_LIMIT + 1 if len(self.head) == _START else -1)
        if len(text) > PAGE_LIMIT:
            raise SourceError(TOO_LARGE)
        return text

    @contextmanager
    def open(self) -> Iterator[TextIO]:
        with self.unpacked() if len(self.head) == _START else io.BytesIO(self.head) as stream:
            try:
                yield io.TextIOWrapper(stream, json.detect_encoding(self.head))
            except UnicodeError as error:
                raise SourceError("not UTF-8 or UTF-16 text. Save it as UTF-8.") from error

    @contextmanager
    def unpacked(self) -> Iterator[io.BufferedReader]:
        try:
            with self.file.open("rb") as file:
                yield (
                    cast("io.BufferedReader", gzip.GzipFile(fileobj=file)) if file.peek(2)[:2] == b"\x1f\x8b" else file
                )
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise SourceError("the gzip file is cut off or damaged. Download it again.") from error
        except OSError as error:
            raise SourceError(f"cannot be read: {error.strerror or error}") from error
