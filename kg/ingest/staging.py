"""Stage each source that has changed. What has been staged survives an interruption."""

import time
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice

from extractors.errors import SourceError
from extractors.model import Note
from extractors.settings import repo_option
from kg.ingest import tasks
from kg.ingest.jobs import Job, plan
from kg.ingest.sources import Found
from kg.ingest.summary import Report, add_notes
from kg.store.writer import Writer
from kg.versions import reader_version

CHECKPOINT_SECONDS = 2
SMALL = 2**21
"""Bytes up to which a worker reads a file whole. A larger one is streamed, and the workers share its parts."""


class Staging:
    def __init__(self, writer: Writer, report: Report) -> None:
        self.writer, self.records, self.report = writer, writer.records, report
        self.saved = time.monotonic()

    def run(self, sources: list[Found], repo: str | None) -> None:
        notes: dict[str, list[Note]] = {}
        jobs = list(self._plan(sources, repo, notes))
        self.report.read = len(jobs)
        for done, (job, said) in enumerate(self._stage_all(jobs)):
            self.writer.progress("Reading", done, len(jobs))
            notes[job.source.name] = said
            self._checkpoint()
        for source in sources:
            add_notes(self.report, source.name, source.named, notes[source.name])

    def _plan(self, sources: list[Found], repo: str | None, notes: dict[str, list[Note]]) -> Iterator[Job]:
        """The jobs. The notes of sources that need none are those of their last reading."""
        version = reader_version(self.writer.folder)
        for source in sources:
            known, staged = self.records.readings(source.name)
            repository = repo_option(repo, source.named) if repo else known.repository if known else ""
            try:
                job = plan(source, known, repository, version)
            except SourceError as error:
                notes[source.name] = [Note("failed", str(error))]
                continue
            latest = staged or known
            if latest and (latest.fingerprint, latest.position) == (job.fingerprint, job.position):
                self.report.unchanged += 1
                notes[source.name] = latest.notes
            else:
                yield job

    def _stage_all(self, jobs: list[Job]) -> Iterator[tuple[Job, list[Note]]]:
        # On a cluster, the point is that no file passes through this machine.
        limit = float("inf") if self.writer.pool.is_cluster else SMALL
        small = [job for job in jobs if 0 <= job.source.size <= limit]
        read = partial(tasks.read_whole, self.writer.settings, self.writer.catalogue)
        readings = chain.from_iterable(self.writer.pool.map(read, tasks.whole_files(small)))
        for job, reading in zip(small, readings, strict=True):
            row = self.records.stage(job.source.name, job.repository)
            self.records.add_all(row, reading.rows)
            yield job, self._finish(job, row, reading.notes, reading.error)
        yield from ((job, self._stream(job)) for job in jobs if not 0 <= job.source.size <= limit)

    def _stream(self, job: Job) -> list[Note]:
        name, settings = job.source.name, self.writer.settings.given(job.repository)
        row, done, notes = self.records.stage_in_parts(name, job.repository, job.key, keeps_old=bool(job.after))
        read = partial(tasks.read_stretch, settings, self.writer.catalogue)
        for reading in self.writer.pool.map(read, tasks.stretches(islice(job.parts(settings), done, None))):
            self.records.add_all(row, reading.rows)
            done += reading.parts
            notes += reading.notes
            if reading.error:
                return self._finish(job, row, notes, reading.error)
            if self._is_checkpoint_due():
                self.records.note_progress(row, job.key, done, notes := tasks.tally(notes))
                self._checkpoint()
            self.writer.progress(f"Reading {name.rpartition('/')[2]}:", done, 0)
        return self._finish(job, row, notes, None)

    def _is_checkpoint_due(self) -> bool:
        return time.monotonic() - self.saved > CHECKPOINT_SECONDS

    def _checkpoint(self) -> None:
        if self._is_checkpoint_due():
            self.records.checkpoint()
            self.saved = time.monotonic()

    def _finish(self, job: Job, row: int, notes: list[Note], error: Note | None) -> list[Note]:
        """A part of a source never replaces the whole that was read before."""
        name = job.source.name
        gave_records = self.records.has_records(name, staged=True)
        notes, failure = tasks.conclude(job, notes, error, gave_records)
        if not failure:
            self.records.finish(row, job.fingerprint, notes, job.position)
            return notes
        if self.records.has_records(name, staged=False):
            self.records.unstage(name)
            failure = Note("failed", f"{failure.reason.rstrip('.')}. What it said before is kept.", failure.place)
        elif gave_records:
            self.records.finish(row, "read in part", [])
        else:
            self.records.unstage(name)
        return [*notes, failure]
