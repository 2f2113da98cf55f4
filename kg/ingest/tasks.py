"""The reading that needs no store, in the form in which it goes to a worker and comes back."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec

from extractors import readers
from extractors.errors import KgError, NotTextError, SourceError
from extractors.infer import complete
from extractors.model import Note, Record
from extractors.operators import with_operators
from extractors.operators.catalogue import Catalogue
from extractors.readers.crawl import UnreadPage
from extractors.settings import Settings
from kg.ingest.jobs import Job
from kg.pool import batches
from kg.store.records import Row, decode, to_row

TASK = 2**18
"""Bytes of pages that make about a tenth of a second of work."""
NO_PULLS_IN_CLONE = "a git clone in which no commit names a pull request. To read its files as pages, name them."

_RECORDS = msgspec.json.Decoder(list[Record])


@dataclass
class Reading:
    """What a source gave, or a stretch of it."""

    rows: list[Row] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    error: Note | None = None
    """Why it ended early."""
    parts: int = 0
    """How many of the source's parts it covers."""

    @contextmanager
    def noting_errors(self) -> Iterator[None]:
        """A fault that one source brings out must not stop the others."""
        try:
            yield
        except SourceError as error:
            self.error = Note("skipped" if isinstance(error, NotTextError) else "failed", str(error))
        except KgError:
            raise
        except MemoryError:
            self.error = Note("failed", "there is not enough memory to read it")
        except Exception as error:
            self.error = Note("failed", f"kg has a fault that this source shows ({error!r}). Please report it.")


class Stretch(NamedTuple):
    """Some parts of a large source. Its records are JSON, which is several times as fast as pickle."""

    records: bytes
    others: list[Note | UnreadPage]
    parts: int
    error: Note | None


def whole_files(jobs: Iterable[Job], size: int = TASK) -> Iterator[list[Job]]:
    return batches(jobs, size, lambda job: job.source.size + 1000 if job.source.size >= 0 else size)


def read_whole(settings: Settings, catalogue: Catalogue, jobs: list[Job]) -> list[Reading]:
    given = {repository: settings.given(repository) for repository in {job.repository for job in jobs}}
    return _read([(Reading(), job.parts(given[job.repository]), given[job.repository]) for job in jobs], catalogue)


def _read(sources: list[tuple[Reading, Iterable[readers.Part], Settings]], catalogue: Catalogue) -> list[Reading]:
    """Each step goes over many records before the next begins, which is a seventh faster than one record at a time."""

    def records() -> Iterator[tuple[Reading, Record]]:
        for reading, parts, settings in sources:
            with reading.noting_errors():
                for item in readers.finish(parts):
                    if isinstance(item, Record):
                        yield reading, complete(item, settings)
                    else:
                        reading.notes.append(item)
            reading.notes = tally(reading.notes)

    for batch in batches(records(), 200):
        for reading, record in batch:
            with reading.noting_errors():
                reading.rows.append(to_row(with_operators(record, catalogue)))
    return [reading for reading, *_ in sources]


def stretches(parts: Iterable[readers.Part]) -> Iterator[Stretch]:
    """The last one has the error in which the source ended, if any."""
    ending = Reading()

    def guarded() -> Iterator[readers.Part]:
        with ending.noting_errors():
            yield from parts

    for batch in batches(guarded(), TASK, _weight):
        records = msgspec.json.encode([part for part in batch if isinstance(part, Record)])
        yield Stretch(records, [part for part in batch if not isinstance(part, Record)], len(batch), None)
    if ending.error:
        yield Stretch(b"[]", [], 0, ending.error)


def _weight(part: readers.Part) -> int:
    return len(part.text) + 1000 if isinstance(part, UnreadPage) else 1300 if isinstance(part, Record) else 20


def read_stretch(settings: Settings, catalogue: Catalogue, stretch: Stretch) -> Reading:
    reading = Reading(error=stretch.error, parts=stretch.parts)
    return _read([(reading, [*_RECORDS.decode(stretch.records), *stretch.others], settings)], catalogue)[0]


def tally(notes: list[Note]) -> list[Note]:
    """With one note for all the parts that were passed over for one reason."""
    passed: Counter[str] = Counter()
    for note in notes:
        if note.kind == "passed":
            passed[note.reason] += note.count
    return [
        *(note for note in notes if note.kind != "passed"),
        *(Note("passed", why, "", n) for why, n in passed.items()),
    ]


def conclude(job: Job, notes: list[Note], error: Note | None, gave_records: bool) -> tuple[list[Note], Note | None]:
    """The notes on a whole source, and the one that makes it a failure, if any."""
    notes = tally(notes)
    if error or gave_records or job.after:
        return notes, error
    if failures := [note for note in notes if note.kind == "failed"]:
        return failures[:-1], failures[-1]
    if all(note.kind == "passed" for note in notes):
        return [Note("skipped", NO_PULLS_IN_CLONE if job.source.is_clone else "it holds no pull request")], None
    return notes, None


def find_operators_again(catalogue: Catalogue, bodies: list[tuple[int, bytes]]) -> list[tuple[int, Row]]:
    records = decode(body for _, body in bodies)
    return [(row, to_row(with_operators(record, catalogue))) for (row, _), record in zip(bodies, records, strict=True)]
