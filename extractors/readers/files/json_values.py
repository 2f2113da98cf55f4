"""Stream the objects of a JSON file: one, an array of them, JSON Lines, or several of these run together."""

import json
import re
from collections.abc import Iterator
from itertools import count
from typing import Any, NamedTuple, TextIO

import msgspec

from extractors.errors import SourceError
from extractors.model.addresses import match_pull_in_export
from extractors.model.record import Note
from extractors.readers.page.text import place
from extractors.readers.source_file import BAD_BYTE

MAX_OBJECT_CHARACTERS = 64 * 2**20
"""Characters in one object, with whatever stands between it and the one before."""
_CHUNK_CHARACTERS = 2**18
_LARGE_OBJECT_CHARACTERS = 2**22
_BETWEEN_VALUES = re.compile(r"[\s,\[\]\ufeff]*+")
_DECODER = json.JSONDecoder()


class JsonObject(NamedTuple):
    """One top-level object of a JSON file, and where it stands."""

    value: dict[str, Any]
    first_line: int
    last_line: int
    position: int | None
    """Its index in the file's array, counted on through several arrays. None if it is in no array."""

    @property
    def pointer(self) -> str:
        """What the JSON pointer of one of its fields starts with."""
        return f"line {self.first_line}, " if self.position is None else f"/{self.position}"

    @property
    def place(self) -> str:
        return place(self.first_line, self.last_line)


def json_values(stream: TextIO, wrong_encoding: str) -> Iterator[JsonObject | Note]:
    """Yield the objects of a JSON stream.

    A broken one gives a note, and reading goes on at the next line that starts an object. `wrong_encoding` is the
    note's reason where a byte could not be decoded.
    """
    scanner = _JsonScanner(stream)
    for position in count():
        if not scanner.find_value():
            break
        line = scanner.line
        try:
            value = scanner.decode()
        except _BadByteError as error:
            yield Note("failed", wrong_encoding, f"line {error.line}")
        except (ValueError, RecursionError) as error:
            reason = "nested too deeply" if isinstance(error, RecursionError) else getattr(error, "msg", str(error))
            yield Note("failed", f"not valid JSON ({reason.removesuffix(' at')})", scanner.broken_place(error))
            scanner.skip_object()
        else:
            if scanner.depth > 0 and value is None:  # jq writes it for a missing object.
                continue
            if isinstance(value, str) and match_pull_in_export(value):
                value = {"url": value}
            if not isinstance(value, dict):  # A broken line may start with something that parses, such as a number.
                yield Note("passed" if scanner.depth > 0 else "failed", "not a JSON object", f"line {line}")
                if scanner.depth <= 0 or not isinstance(value, str):
                    scanner.skip_object()
                continue
            yield JsonObject(value, line, scanner.line, position if scanner.depth > 0 else None)
    if scanner.depth > 0:
        raise SourceError("the JSON array never ends: the file is cut off")


class _BadByteError(Exception):
    """An object has a byte that could not be decoded. The scanner has already moved past the object."""

    def __init__(self, line: int) -> None:
        self.line = line


class _JsonScanner:
    """Decodes one JSON value after another from a stream, and holds only a part of the stream in memory.

    No token spans lines, so a syntax error before the buffer's last line is in the file, and not due to the buffer's
    end.
    """

    def __init__(self, stream: TextIO) -> None:
        self.stream = stream
        self.buffer = ""
        self.at = 0  # The current position in the buffer.
        self.line = 1
        self.depth = 0  # How many arrays are open around the current value.
        self.indent = ""
        self.has_bad_bytes = False
        self.is_large_one_whole = False  # Then the rest of the buffer need not be looked at again.
        self.pending = 0  # Characters that have been read since the end of the last object.

    def find_value(self) -> bool:
        """Move to the start of the next value, past white space, commas and brackets. False at the stream's end."""
        while True:
            between = _BETWEEN_VALUES.match(self.buffer, self.at)
            assert between
            self.depth += between[0].count("[") - between[0].count("]")
            if "\n" in between[0]:
                self.indent = between[0].rpartition("\n")[2]
            self._advance(between.end())
            if self.at < len(self.buffer) or not self._fill():
                return self.at < len(self.buffer)

    def decode(self) -> Any:
        """Decode the value at the current position, reading as much more of the stream as it needs."""
        while True:
            if self._is_large_and_incomplete() and self._fill():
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

    def _is_large_and_incomplete(self) -> bool:
        """Whether the current value is large and goes on past the buffer.

        This check builds nothing. Decoding the first part of a huge object would take many times its size in memory,
        only for the object to be refused.
        """
        if self.pending < _LARGE_OBJECT_CHARACTERS or self.is_large_one_whole:
            return False
        try:
            msgspec.json.decode(self.buffer[self.at :].encode(errors="replace"), type=msgspec.Raw)
        except msgspec.DecodeError as error:
            if "truncated" in str(error):
                return True
        self.is_large_one_whole = True
        return False

    def broken_place(self, error: Exception) -> str:
        """The line to report for an error in decoding the current value."""
        position = error.pos if isinstance(error, json.JSONDecodeError) else self.at
        # In JSON Lines, a line that is cut short only shows as broken on the next.
        next_object = f"\n{self.indent}{{"
        if self.buffer.find(next_object, self.at, position + len(next_object)) >= 0:
            position = self.at
        position = min(position, len(self.buffer.rstrip()))
        line = self.line + self.buffer.count("\n", self.at, position)
        return f"line {line}"

    def skip_object(self) -> None:
        """Move to the next line that starts an object at the same indentation, or to the stream's end."""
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
        """Read more of the stream into the buffer, and drop what has been used. False at the stream's end."""
        kept = len(self.buffer) - self.at
        if self.pending > MAX_OBJECT_CHARACTERS:
            raise SourceError(
                f"at line {self.line}, no object ends within the limit of {MAX_OBJECT_CHARACTERS // 2**20} MB"
            )
        more = self.stream.read(max(_CHUNK_CHARACTERS, min(kept, MAX_OBJECT_CHARACTERS - self.pending)))
        self.pending += len(more)
        if more:
            self.buffer, self.at = self.buffer[self.at :] + more, 0
            if not more.isascii() and BAD_BYTE.search(more):
                self.has_bad_bytes = True
            self.is_large_one_whole = False
        return bool(more)
