"""The tasks that workers run to read sources, and the results that they send back. None needs a store."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

import msgspec

from extractors.enrich.steps import enrich
from extractors.errors import KgError, NotTextError, SourceError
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
from kg.store.records.rows import RecordRow, to_row

TASK_BYTES = 2**18
"""The size of one task: the bytes of pages that make about a tenth of a second of work."""
_NO_PULLS_IN_CLONE = (
    "a git clone in which no commit names a pull request of this repository. "
    "--no-commits leaves the commits themselves out, and --commits reads them."
)

_OVERHEAD_BYTES = 1000
"""The work that any file or page takes whatever its size, in bytes of pages."""
_RECORDS = msgspec.json.Decoder(list[Record])


@dataclass
class Outcome:
    """The rows and notes from reading a source, or a chunk of one."""

    rows: list[RecordRow] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    error: Note | None = None
    """Why the reading ended early, if it did."""
    parts: int = 0
    """How many of the source's parts were read."""

    @contextmanager
    def noting_errors(self) -> Iterator[None]:
        """Turn an exception into `error`, so that a fault in one source does not stop the others."""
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
    """Some parts of a large source, for one worker. The records are JSON, which is several times as fast as pickle."""

    records: bytes
    others: list[Note | formats.UnreadPart]
    parts: int
    error: Note | None


def batch_jobs(jobs: Iterable[Job], size: int = TASK_BYTES) -> Iterator[list[Job]]:
    """Group jobs into tasks of about `size` bytes. A source of unknown size fills a task."""

    def weigh(job: Job) -> int:
        if job.source.size is None:
            return size
        return job.source.size + _OVERHEAD_BYTES

    return batches(jobs, size, weigh)


class _Input(NamedTuple):
    """Some parts to read, with their settings and the outcome that collects their rows and notes."""

    parts: Iterable[formats.SourcePart]
    settings: Settings
    outcome: Outcome


def read_whole(settings: Settings, catalogue: Catalogue, jobs: list[Job]) -> list[Outcome]:
    """Read each job's source from start to end, and return an outcome for each."""
    settings_by_repo = {repo: settings.with_repo(repo) for repo in {job.options.repo for job in jobs}}
    inputs = []
    for job in jobs:
        job_settings = settings_by_repo[job.options.repo]
        inputs.append(_Input(job.parts(job_settings), job_settings, Outcome()))
    _read(inputs, catalogue)
    return [each.outcome for each in inputs]


def _read(inputs: list[_Input], catalogue: Catalogue) -> None:
    """Read and enrich the inputs' records, and add their rows to the outcomes.

    Each step goes over many records before the next begins, which is a seventh faster than one record at a time.
    """
    for batch in batches(_records(inputs), 200):
        for record, (_, settings, outcome) in batch:
            with outcome.noting_errors():
                outcome.rows.append(to_row(enrich(record, settings, catalogue)))


def _records(inputs: list[_Input]) -> Iterator[tuple[Record, _Input]]:
    """Yield each record with the input that it came from. Notes and errors go to that input's outcome."""
    for each in inputs:
        outcome = each.outcome
        with outcome.noting_errors():
            for item in formats.finish(each.parts):
                if isinstance(item, Record):
                    yield item, each
                else:
                    outcome.notes.append(item)
        outcome.notes = tally_notes(outcome.notes)


def split_into_chunks(parts: Iterable[formats.SourcePart]) -> Iterator[Chunk]:
    """Group a source's parts into tasks. If the source ends in an error, a last, empty chunk carries it."""
    ending = Outcome()

    def guarded() -> Iterator[formats.SourcePart]:
        with ending.noting_errors():
            yield from parts

    for batch in batches(guarded(), TASK_BYTES, _work_in_bytes):
        records = msgspec.json.encode([part for part in batch if isinstance(part, Record)])
        size = sum(len(part.changes) if isinstance(part, UnreadChanges) else 1 for part in batch)
        others = [part for part in batch if not isinstance(part, Record)]
        yield Chunk(records, others, size, None)
    if ending.error:
        yield Chunk(b"[]", [], 0, ending.error)


def _work_in_bytes(part: formats.SourcePart) -> int:
    """How much work a part is, as the bytes of pages that would take as long."""
    if isinstance(part, UnreadChanges):
        return TASK_BYTES
    if isinstance(part, UnreadPage):
        return len(part.text) + _OVERHEAD_BYTES
    if isinstance(part, ArchiveMember):
        return len(part.content) + _OVERHEAD_BYTES
    return 1300 if isinstance(part, Record) else 20


def read_chunk(settings: Settings, catalogue: Catalogue, chunk: Chunk) -> Outcome:
    outcome = Outcome(error=chunk.error, parts=chunk.parts)
    parts: list[formats.SourcePart] = [*_RECORDS.decode(chunk.records), *chunk.others]
    _read([_Input(parts, settings, outcome)], catalogue)
    return outcome


def load_recogniser(catalogue: Catalogue) -> None:
    """Make a worker load spaCy ahead of its first task, by looking for a name of several words."""
    list(recogniser(catalogue).find("fix layer norm"))


def tally_notes(notes: list[Note]) -> list[Note]:
    """Fold the "passed" and "missing" notes into one for each reason, with a count. Other notes stay as they are."""
    single = []
    counts: Counter[Note] = Counter()
    for note in notes:
        if note.kind in ("passed", "missing"):
            counts[Note(note.kind, note.reason)] += note.count
        else:
            single.append(note)
    return [*single, *(Note(note.kind, note.reason, count=count) for note, count in counts.items())]


def final_notes(job: Job, notes: list[Note], error: Note | None, gave_records: bool) -> tuple[list[Note], Note | None]:
    """Return the notes on a source that has been read, and apart from them the one that makes it a failure, if any."""
    notes = tally_notes(notes)
    if error or gave_records:
        return notes, error
    if failures := [note for note in notes if note.kind == "failed"]:
        return failures[:-1], failures[-1]
    if all(note.kind in ("passed", "missing", "remark") for note in notes):
        reason = _NO_PULLS_IN_CLONE if job.source.kind is SourceKind.CLONE else "it holds no pull request"
        return [Note("skipped", reason)], None
    return notes, None
