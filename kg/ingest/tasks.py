"""The work of an ingest that needs no store, in the form in which it goes to a worker and comes back."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import msgspec

from extractors import readers
from extractors.errors import KgError, SourceError
from extractors.infer import complete
from extractors.model import Note, Record
from extractors.operators import with_operators
from extractors.operators.catalogue import Catalogue
from extractors.readers.source import Source
from extractors.settings import Settings
from kg.store.records import Row, decode, to_row

_RECORDS = msgspec.json.Decoder(list[Record])


class Reading(NamedTuple):
    """All that a small file gave, and the error that it ended in."""

    items: list[Row | Note]
    error: SourceError | None

    def replay(self) -> Iterator[Row | Note]:
        yield from self.items
        if self.error:
            raise self.error


def enrich(record: Record, settings: Settings, catalogue: Catalogue) -> Row:
    """Add what follows from a record, whatever its format."""
    return to_row(with_operators(complete(record, settings), catalogue))


def find_operators_again(catalogue: Catalogue, bodies: list[tuple[int, bytes]]) -> list[tuple[int, Row]]:
    records = decode(body for _, body in bodies)
    return [(row, to_row(with_operators(record, catalogue))) for (row, _), record in zip(bodies, records, strict=True)]


def read_files(settings: Settings, catalogue: Catalogue, files: list[tuple[Source, str]]) -> list[Reading]:
    """Each file comes with the repository that the user gave for it."""
    readings = []
    for source, repository in files:
        items: list[Row | Note] = []
        try:
            items.extend(guarded(_read_file, source, settings.given(repository), catalogue))
        except SourceError as error:
            readings.append(Reading(items, error))
        else:
            readings.append(Reading(items, None))
    return readings


def _read_file(source: Source, settings: Settings, catalogue: Catalogue) -> Iterator[Row | Note]:
    return (enrich(item, settings, catalogue) if isinstance(item, Record) else item for item in readers.read(source))


def pack(items: list[Record | Note]) -> tuple[bytes, list[Note]]:
    """JSON is several times as fast as pickle."""
    records = [item for item in items if isinstance(item, Record)]
    return msgspec.json.encode(records), [item for item in items if isinstance(item, Note)]


def enrich_packed(settings: Settings, catalogue: Catalogue, packed: tuple[bytes, list[Note]]) -> list[Row | Note]:
    return [*(enrich(record, settings, catalogue) for record in _RECORDS.decode(packed[0])), *packed[1]]


def guarded(read: Callable[..., Iterable[Row | Note]], *arguments: object) -> Iterator[Row | Note]:
    """A fault that one source brings out must not stop the others."""
    try:
        yield from read(*arguments)
    except KgError:
        raise
    except Exception as error:
        raise SourceError(f"kg has a fault that this source shows ({error!r}). Please report it.") from error
