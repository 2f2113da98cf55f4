"""The reading that needs no store, in the form in which it goes to a worker and comes back."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec

from extractors.enrich.steps import enrich
from extractors.errors import KgError, NotTextError, SourceError
from extractors.git.patches import UnreadPatches
from extractors.git.records import UnreadChanges
from extractors.model.record import Note, Record
from extractors.operators.catalogue import Catalogue
from extractors.operators.recogniser import recogniser
from extractors.readers import formats
from extractors.readers.files.archive import ArchiveMember
from extractors.readers.files.crawl_dump import UnreadPage
from extractors.settings import Settings
from kg.ingest.discovery import SourceKind
from kg.ingest.planning import Job
from kg.pool import batches
from kg.store.records import patch_cache
from kg.store.records.rows import RecordRow, to_row

TASK = 2**18
"""Bytes of pages that make about a tenth of a second of work."""
NO_PULLS_IN_CLONE = (
    "a git clone in which no commit names a pull request of this repository. "
    "Add --commits to read the commits themselves."
)

_RECORDS = msgspec.json.Decoder(list[Record])


@dataclass
class Outcome:
    """What a source gave, or a chunk of it."""

    rows: list[RecordRow] = field(default_factory=list)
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


class Chunk(NamedTuple):
    """Some parts of a large source. Its records are JSON, which is several times as fast as pickle."""

    records: bytes
    others: list[Note | formats.Unread]
    parts: int
    error: Note | None


def whole_files(jobs: Iterable[Job], size: int = TASK) -> Iterator[list[Job]]:
    """A source of unknown size is a task of its own."""
    return batches(jobs, size, lambda job: size if job.source.size is None else job.source.size + 1000)


class _Input(NamedTuple):
    parts: Iterable[formats.Part]
    settings: Settings
    outcome: Outcome


def read_whole(settings: Settings, catalogue: Catalogue, jobs: list[Job]) -> list[Outcome]:
    given = {repo: settings.given(repo) for repo in {job.options.repo for job in jobs}}
    inputs = [_Input(job.parts(given[job.options.repo]), given[job.options.repo], Outcome()) for job in jobs]
    _read(inputs, catalogue)
    return [each.outcome for each in inputs]


def _read(inputs: list[_Input], catalogue: Catalogue) -> None:
    """Each step goes over many records before the next begins, which is a seventh faster than one record at a time."""
    for batch in batches(_records(inputs), 200):
        for record, (_, settings, outcome) in batch:
            with outcome.noting_errors():
                outcome.rows.append(to_row(enrich(record, settings, catalogue)))


def _records(inputs: list[_Input]) -> Iterator[tuple[Record, _Input]]:
    for each in inputs:
        outcome = each.outcome
        with outcome.noting_errors():
            for item in formats.finish(each.parts):
                if isinstance(item, Record):
                    yield item, each
                else:
                    outcome.notes.append(item)
        outcome.notes = tally(outcome.notes)


def chunks(parts: Iterable[formats.Part]) -> Iterator[Chunk]:
    """The last one has the error in which the source ended, if any."""
    ending = Outcome()

    def guarded() -> Iterator[formats.Part]:
        with ending.noting_errors():
            yield from parts

    for batch in batches(guarded(), TASK, _weight):
        records = msgspec.json.encode([part for part in batch if isinstance(part, Record)])
        size = sum(len(part.changes) if isinstance(part, UnreadChanges) else 1 for part in batch)
        yield Chunk(records, [part for part in batch if not isinstance(part, Record)], size, None)
    if ending.error:
        yield Chunk(b"[]", [], 0, ending.error)


def _weight(part: formats.Part) -> int:
    """In bytes of pages that are as much work."""
    if isinstance(part, UnreadChanges):
        return TASK
    if isinstance(part, UnreadPage):
        return len(part.text) + 1000
    if isinstance(part, ArchiveMember):
        return len(part.content) + 1000
    return 1300 if isinstance(part, Record) else 20


def read_chunk(settings: Settings, catalogue: Catalogue, chunk: Chunk) -> Outcome:
    outcome = Outcome(error=chunk.error, parts=chunk.parts)
    _read([_Input([*_RECORDS.decode(chunk.records), *chunk.others], settings, outcome)], catalogue)
    return outcome


def read_patches(unread: UnreadPatches) -> list[bytes]:
    return list(map(patch_cache.pack, unread.read()))


def load_recogniser(catalogue: Catalogue) -> None:
    list(recogniser(catalogue).find("fix layer norm"))


def tally(notes: list[Note]) -> list[Note]:
    """With one note for all the parts that were passed over for one reason."""
    single = []
    counts: Counter[Note] = Counter()
    for note in notes:
        if note.kind in ("passed", "missing"):
            counts[Note(note.kind, note.reason)] += note.count
        else:
            single.append(note)
    return [*single, *(Note(note.kind, note.reason, count=count) for note, count in counts.items())]


def conclude(job: Job, notes: list[Note], error: Note | None, gave_records: bool) -> tuple[list[Note], Note | None]:
    """The notes on a whole source, and the one that makes it a failure, if any."""
    notes = tally(notes)
    if error or gave_records:
        return notes, error
    if failures := [note for note in notes if note.kind == "failed"]:
        return failures[:-1], failures[-1]
    if all(note.kind in ("passed", "missing", "remark") for note in notes):
        reason = NO_PULLS_IN_CLONE if job.source.kind is SourceKind.CLONE else "it holds no pull request"
        return [Note("skipped", reason)], None
    return notes, None
