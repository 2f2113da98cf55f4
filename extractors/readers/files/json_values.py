"""Stream the objects of a JSON file: one, an array of them, JSON Lines, or several of these run together."""

import json
import re
from collections.abc import Iterator
from itertools import count
from typing import Any, NamedTuple, TextIO

import msgspec

from extractors.errors import SourceError
from extractors.model.record import Note
from extractors.readers.page.text import place
from extractors.readers.source_file import BAD_BYTE

RECORD_LIMIT = 64 * 2**20
"""Characters in one object, with whatever stands between it and the one before."""
_CHUNK = 2**18
_LARGE = 2**22
_BETWEEN = re.compile(r"[\s,\[\]\ufeff]*+")
_DECODER = json.JSONDecoder()


class Item(NamedTuple):
    value: dict[str, Any]
    first_line: int
    last_line: int
    position: int | None
    """In the file's array, or arrays. None where it stands alone."""

    @property
    def pointer(self) -> str:
        """What the JSON pointer of one of its fields starts with."""
        return f"line {self.first_line}, " if self.position is None else f"/{self.position}"

    @property
    def place(self) -> str:
        return place(self.first_line, self.last_line)


def json_values(stream: TextIO, wrong_encoding: str) -> Iterator[Item | Note]:
    """A broken object is reported, and reading goes on at the next line that starts one."""
    reader = _Reader(stream)
    for position in count():
        if not reader.find_value():
            break
        line = reader.line
        try:
            value = reader.decode()
        except _BadByteError as error:
            yield Note("failed", wrong_encoding, f"line {error.line}")
        except (ValueError, RecursionError) as error:
            reason = "nested too deeply" if isinstance(error, RecursionError) else getattr(error, "msg", str(error))
            yield Note("failed", f"not valid JSON ({reason.removesuffix(' at')})", reader.broken_place(error))
            reader.skip_object()
        else:
            if not isinstance(value, dict):  # A broken line may start with something that parses, such as a number.
                yield Note("passed" if reader.depth > 0 else "failed", "not a JSON object", f"line {line}")
                reader.skip_object()
                continue
            yield Item(value, line, reader.line, position if reader.depth > 0 else None)
    if reader.depth > 0:
        raise SourceError("the JSON array never ends: the file is cut off")


class _BadByteError(Exception):
    """An object was whole, and has been passed over."""

    def __init__(self, line: int) -> None:
        self.line = line


class _Reader:
    """No token spans lines, so an error before the last line of the buffer is one in the file."""

    def __init__(self, stream: TextIO) -> None:
        self.stream, self.buffer, self.at, self.line = stream, "", 0, 1
        self.depth, self.indent = 0, ""
        self.has_bad_bytes = False
        self.is_large_one_whole = False  # Then the rest of the buffer need not be looked at again.
        self.pending = 0  # Characters that have been read since the end of the last object.

    def find_value(self) -> bool:
        while True:
            between = _BETWEEN.match(self.buffer, self.at)
            assert between
            self.depth += between[0].count("[") - between[0].count("]")
            if "\n" in between[0]:
                self.indent = between[0].rpartition("\n")[2]
            self._advance(between.end())
            if self.at < len(self.buffer) or not self._fill():
                return self.at < len(self.buffer)

    def decode(self) -> Any:
        while True:
            if self._is_large_and_goes_on() and self._fill():
                continue
            try:
                value, end = _DECODER.raw_decode(self.buffer, self.at)
                break
            except json.JSONDecodeError as error:
                if self.buffer.find("\n", error.pos) >= 0 or not self._fill():
                    raise
        bad = BAD_BYTE.search(self.buffer, self.at, end) if self.has_bad_bytes else None
        bad_line = self.line + self.buffer.count("\n", self.at, bad.start()) if bad else None
        self._advance(end)
        self.pending = len(self.buffer) - end
        if bad_line:
            raise _BadByteError(bad_line)
        return value

    def _is_large_and_goes_on(self) -> bool:
        """Building the first part of a huge object would take many times its size, only to be refused."""
        if self.pending < _LARGE or self.is_large_one_whole:
            return False
        try:
            msgspec.json.decode(self.buffer[self.at :].encode(errors="replace"), type=msgspec.Raw)
        except msgspec.DecodeError as error:
            if "truncated" in str(error):
                return True
        self.is_large_one_whole = True
        return False

    def broken_place(self, error: Exception) -> str:
        """In JSON Lines, a line that is cut short only shows as broken on the next."""
        position = error.pos if isinstance(error, json.JSONDecodeError) else self.at
        if self.buffer.find(f"\n{self.indent}{{", self.at, position + len(self.indent) + 2) >= 0:
            position = self.at
        return f"line {self.line + self.buffer.count(chr(10), self.at, min(position, len(self.buffer.rstrip())))}"

    def skip_object(self) -> None:
        mark = f"\n{self.indent}{{"
        while (found := self.buffer.find(mark, self.at)) < 0:
            self._advance(max(self.at, len(self.buffer) - len(mark)))
            if not self._fill():
                self._advance(len(self.buffer))
                return
        self._advance(found)

    def _advance(self, to: int) -> None:
        self.line += self.buffer.count("\n", self.at, to)
        self.at = to

    def _fill(self) -> bool:
        kept = len(self.buffer) - self.at
        if self.pending > RECORD_LIMIT:
            raise SourceError(f"at line {self.line}, no object ends within the limit of {RECORD_LIMIT // 2**20} MB")
        more = self.stream.read(max(_CHUNK, min(kept, RECORD_LIMIT - self.pending)))
        self.pending += len(more)
        if more:
            self.buffer, self.at = self.buffer[self.at :] + more, 0
            self.has_bad_bytes |= not more.isascii() and bool(BAD_BYTE.search(more))
            self.is_large_one_whole = False
        return bool(more)
