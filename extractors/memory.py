"""What one reading of a clone keeps for the next, so that an update only works on what is new.

There is one way to read a history: add commits and refs to a memory. A first reading begins with an empty one. A memory
holds no e-mail address, and of a message no more than the letters of its title. An update reads old commits from git.
"""

import hashlib
from collections.abc import Callable, Iterator, Set
from typing import Any, Generic, NamedTuple, TypeVar

import msgspec

Kept = TypeVar("Kept")

RowReader = Callable[[str, str], bytes | None]
"""Takes the name of a table and a key, and returns what the last reading kept there."""


class PastChangedError(Exception):
    """What is new may overturn a decision on old commits, as a new release does. The history has to be read whole."""


class MemoryRow(NamedTuple):
    table: str
    key: str
    body: bytes | None
    """None if the row has to be deleted."""


class Table(Generic[Kept]):
    """Values by key. Each is loaded when it is first asked for, and may be changed in place."""

    def __init__(self, name: str, value_type: type[Kept], read_row: RowReader | None) -> None:
        self._name, self._read_row = name, read_row
        self._decoder = msgspec.msgpack.Decoder(value_type)
        self._values: dict[str, Kept] = {}
        self._as_loaded: dict[str, bytes | None] = {}

    def get(self, key: str) -> Kept | None:
        if self._read_row and key not in self._values and key not in self._as_loaded:
            body = self._as_loaded[key] = self._read_row(self._name, key)
            if body is not None:
                self._values[key] = self._decoder.decode(body)
        return self._values.get(key)

    def __getitem__(self, key: str) -> Kept:
        value = self.get(key)
        if value is None:
            raise KeyError(key)
        return value

    def __contains__(self, key: str) -> bool:
        return self.get(key) is not None

    def __setitem__(self, key: str, value: Kept) -> None:
        self._values[key] = value

    def setdefault(self, key: str, default: Kept) -> Kept:
        value = self.get(key)
        if value is None:
            value = self._values[key] = default
        return value

    def pop(self, key: str) -> Kept | None:
        value = self.get(key)
        self._values.pop(key, None)
        return value

    def changed_rows(self) -> Iterator[MemoryRow]:
        encoder = msgspec.msgpack.Encoder()
        for key in sorted(self._values):
            body = encoder.encode(self._values[key])
            if body != self._as_loaded.get(key):
                yield MemoryRow(self._name, key, body)
        for key, loaded in self._as_loaded.items():
            if loaded is not None and key not in self._values:
                yield MemoryRow(self._name, key, None)


class Log(Generic[Kept]):
    """A list that only grows. Adding to it does not load it."""

    def __init__(self, by_reading: Table[list[Kept]], old_readings: int) -> None:
        self._by_reading, self._old_readings = by_reading, old_readings

    def append(self, value: Kept) -> None:
        self._by_reading.setdefault(str(self._old_readings), []).append(value)

    def old(self) -> Iterator[Kept]:
        """What earlier readings have added."""
        for reading in range(self._old_readings):
            yield from self._by_reading.get(str(reading)) or []


class Memory:
    """The tables of one clone. Without `read_row`, they are empty."""

    def __init__(self, read_row: RowReader | None = None) -> None:
        self.is_first_reading = read_row is None
        self._read_row = read_row
        self._tables: list[Table[Any]] = []
        counts = self.table("counts", int)
        self._old_readings = counts.get("readings") or 0
        counts["readings"] = self._old_readings + 1

    def table(self, name: str, value_type: type[Kept]) -> Table[Kept]:
        table = Table(name, value_type, self._read_row)
        self._tables.append(table)
        return table

    def state(self, name: str, state_type: type[Kept]) -> Kept:
        """One value that is loaded whole, and changed in place. It begins with its type's defaults."""
        return self.table(name, state_type).setdefault("", state_type())

    def log(self, name: str, list_type: type[list[Kept]]) -> Log[Kept]:
        return Log(self.table(name, list_type), self._old_readings)

    def confirm(self, name: str, *premises: object) -> None:
        """Keep what a reading rests on. Raises PastChangedError if the last reading rested on something else."""
        digest = digest_of(*premises)
        if self.table(name, bytes).setdefault("", digest) != digest:
            raise PastChangedError(name)

    def changed_rows(self) -> Iterator[MemoryRow]:
        for table in self._tables:
            yield from table.changed_rows()


def replace_members(kept: set[Kept], present: Set[Kept]) -> set[Kept]:
    """Change a kept set in place, so that it is saved. Returns the members that have come or gone."""
    changed = kept.symmetric_difference(present)
    kept ^= changed
    return changed


def digest_of(*values: object) -> bytes:
    """Equal values give equal digests, whatever the order of their sets and dictionaries."""
    return hashlib.blake2b(_IN_ORDER.encode(values), digest_size=8).digest()


_IN_ORDER = msgspec.msgpack.Encoder(order="deterministic")
