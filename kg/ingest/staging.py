"""Stage each source that has changed. What has been staged survives an interruption."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain

from extractors.errors import NotTextError, SourceError
from extractors.model import Note
from extractors.readers.source import Source
from extractors.settings import repo_option
from kg.ingest import tasks
from kg.ingest.jobs import Job, plan
from kg.ingest.report import Problem, Report
from kg.ingest.sources import Found
from kg.pool import batches
from kg.store.records import Row
from kg.store.writer import Writer
from kg.versions import reader_version

CHECKPOINT_SECONDS = 2
SMALL = 2**21
"""Bytes up to which a worker reads a file whole. A larger one is streamed, and the workers share its records."""
NO_PULLS_IN_CLONE = "a git clone in which no commit names a pull request. To read its files as pages, name them."


class Staging:
    def __init__(self, writer: Writer, report: Report) -> None:
        self.writer, self.records, self.report = writer, writer.records, report
        self.saved = time.monotonic()

    def run(self, sources: list[Found], repo: str | None) -> None:
        notes: dict[str, list[Note]] = {}
        jobs = list(self._plan(sources, repo, notes))
        self.report.read = len(jobs)
        for done, (job, items) in enumerate(self._readings(jobs)):
            self.writer.progress("Reading", done, len(jobs))
            notes[job.source.name] = self._stage(job, items)
            if time.monotonic() - self.saved > CHECKPOINT_SECONDS:
                self.records.checkpoint()
                self.saved = time.monotonic()
        for source in sources:
            for note in notes[source.name]:
                self._problems(note, source.named).append(Problem(source.name, note.reason, note.place, note.count))

    def _plan(self, sources: list[Found], repo: str | None, notes: dict[str, list[Note]]) -> Iterator[Job]:
        """The jobs. The notes of sources that need none are those of their last reading."""
        version = reader_version(self.writer.folder)
        for source in sources:
            known = self.records.source(source.name)
            try:
                job = plan(
                    source,
                    known,
                    repo_option(repo, source.named) if repo else known.repository if known else "",
                    version,
                )
            except SourceError as error:
                notes[source.name] = [Note("failed", str(error))]
                continue
            if known and (known.fingerprint, known.position) == (job.fingerprint, job.position):
                self.report.unchanged += 1
                notes[source.name] = known.notes
            else:
                yield job

    def _readings(self, jobs: list[Job]) -> Iterator[tuple[Job, Iterable[Row | Note]]]:
        small = [job for job in jobs if 0 <= job.source.size <= SMALL]
        files = batches(((Source(job.source.path, job.source.name), job.repository) for job in small), 64)
        read = partial(tasks.read_files, self.writer.settings, self.writer.catalogue)
        for job, reading in zip(small, chain.from_iterable(self.writer.pool.map(read, files)), strict=True):
            yield job, reading.replay()
        yield from ((job, tasks.guarded(self._stream, job)) for job in jobs if not 0 <= job.source.size <= SMALL)

    def _stream(self, job: Job) -> Iterator[Row | Note]:
        settings = self.writer.settings.given(job.repository)
        enrich = partial(tasks.enrich_packed, settings, self.writer.catalogue)
        done = 0
        for items in self.writer.pool.map(enrich, map(tasks.pack, batches(job.read(settings), 200))):
            done += len(items)
            self.writer.progress(f"Reading {job.source.path.name}:", done, 0)
            yield from items

    def _stage(self, job: Job, items: Iterable[Row | Note]) -> list[Note]:
        name = job.source.name
        row = self.records.stage(name, job.repository, "none" if job.after else "all")
        notes: list[Note] = []
        passed: Counter[str] = Counter()
        try:
            for item in items:
                if isinstance(item, Row):
                    self.records.add(row, item)
                elif item.kind == "passed":
                    passed[item.reason] += 1
                else:
                    notes.append(item)
        except SourceError as error:
            kind = "skipped" if isinstance(error, NotTextError) else "failed"
            return [*notes, self._give_up(name, row, Note(kind, str(error)))]  # type: ignore[arg-type]
        notes += [Note("passed", reason, count=count) for reason, count in passed.items()]
        if not job.after and not self.records.has_records(name, staged=True):
            if failures := [note for note in notes if note.kind == "failed"]:
                return [*failures[:-1], self._give_up(name, row, failures[-1])]
            if all(note.kind == "passed" for note in notes):
                notes = [Note("skipped", NO_PULLS_IN_CLONE if job.source.is_clone else "it holds no pull request")]
        self.records.finish(row, job.fingerprint, notes, job.position)
        return notes

    def _give_up(self, name: str, row: int, why: Note) -> Note:
        """A part of a source never replaces the whole that was read before."""
        if self.records.has_records(name, staged=False):
            self.records.unstage(name)
            return Note("failed", f"{why.reason.rstrip('.')}. What it said before is kept.", why.place)
        if self.records.has_records(name, staged=True):
            self.records.finish(row, "read in part", [])
        else:
            self.records.unstage(name)
        return why

    def _problems(self, note: Note, named: bool) -> list[Problem]:
        if note.kind == "failed" or (note.kind == "skipped" and named):
            return self.report.failed
        return self.report.unread if note.kind == "unread" else self.report.skipped
