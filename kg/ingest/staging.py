"""Stage each source that has changed. What has been staged survives an interruption."""

import time
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice

from extractors.enrich.steps import enrich
from extractors.git.code_reader import OUTLINES, CodeTask
from extractors.git.history import read_history
from extractors.memory import Memory
from extractors.model.record import Note
from extractors.readers import formats
from extractors.settings import Settings
from kg.ingest import tasks
from kg.ingest.cache_version import cache_version
from kg.ingest.planning import Job
from kg.ingest.rereading import Rereading
from kg.pool import batches
from kg.store.records.code_cache import CodeCache
from kg.store.records.memory_table import MemoryTable
from kg.store.records.source_table import Replaces, SourceState
from kg.store.writer import Writer

_OLD_RECORDS_KEPT = "What it said before is kept."
CHECKPOINT_SECONDS = 2
MAX_WHOLE_FILE_BYTES = 2**21
"""Bytes up to which a worker reads a file whole. A larger one is streamed, and the workers share its parts."""


class Staging:
    """Runs jobs and puts their records into the store, unseen until the writer publishes them."""

    def __init__(self, writer: Writer) -> None:
        self.writer, self.records, self.sources = writer, writer.records, writer.records.sources
        self.last_checkpoint = time.monotonic()
        self.expected_records: dict[str, int] = {}
        """How many records each clone will give, by its name."""

    def run(self, jobs: list[Job]) -> dict[str, list[Note]]:
        """Stage each job's source, and return the notes on it by its name."""
        notes = {}
        for done, (job, source_notes) in enumerate(self._stage_all(jobs)):
            self.writer.progress("Reading", done, len(jobs))
            notes[job.source.name] = source_notes
            if self._is_checkpoint_due():
                self._checkpoint()
        return notes

    def _stage_all(self, jobs: list[Job]) -> Iterator[tuple[Job, list[Note]]]:
        """Stage the files that workers read whole, and then stream the other sources one at a time."""
        small = [job for job in jobs if self._is_read_whole(job)]
        read = partial(tasks.read_whole, self.writer.settings, self.writer.catalogue)
        outcomes = chain.from_iterable(self.writer.pool.map(read, tasks.batch_jobs(small)))
        for job, outcome in zip(small, outcomes, strict=True):
            source_id = self._begin(job)
            self.records.add_all(source_id, outcome.rows)
            yield job, self._finish(job, source_id, outcome.notes, outcome.error)
        for job in jobs:
            if not self._is_read_whole(job):
                yield job, self._stream(job)

    def _is_read_whole(self, job: Job) -> bool:
        if job.source.size is None:
            return False
        # On a cluster, the point is that no file passes through this machine.
        return self.writer.pool.is_cluster or job.source.size <= MAX_WHOLE_FILE_BYTES

    def _begin(self, job: Job) -> int:
        """Start a new reading of a source, and return its id in the table of sources."""
        replaces = Replaces.OUTDATED if job.clone else Replaces.ALL
        return self.sources.stage(job.source.name, job.version, job.options, replaces)

    def _stream(self, job: Job) -> list[Note]:
        """Stage a large source chunk by chunk, going on where an interrupted reading of the same version stopped."""
        name = job.source.name
        staged = self.sources.staged(name)
        if staged and staged.state is SourceState.UNFINISHED and staged.version == job.version:
            source_id, done, notes = staged.id, staged.parts, staged.notes
        else:
            source_id, done, notes = self._begin(job), 0, []
        settings = self.writer.settings.with_repo(job.options.repo)
        parts: Iterable[formats.SourcePart] = islice(job.parts(settings), done, None)
        if job.clone:
            parts = self._new_parts(job, source_id, settings)
        read = partial(tasks.read_chunk, settings, self.writer.catalogue)
        for outcome in self.writer.pool.map_prepared(read, tasks.split_into_chunks(parts)):
            self.records.add_all(source_id, outcome.rows)
            done += outcome.parts
            notes += outcome.notes
            if outcome.error:
                return self._finish(job, source_id, notes, outcome.error)
            if self._is_checkpoint_due():
                notes = tasks.tally_notes(notes)
                self.sources.note(source_id, SourceState.UNFINISHED, notes, done)
                self._checkpoint()
            self.writer.progress(f"Reading {_base_name(name)}:", done, self.expected_records.get(name, 0))
        return self._finish(job, source_id, notes, None)

    def _new_parts(self, job: Job, source_id: int, settings: Settings) -> Iterator[formats.SourcePart]:
        """Yield the parts of a clone whose records the store lacks, or has with another stamp."""
        assert job.clone
        name, db = job.source.name, self.records.db
        cache, kept = CodeCache(db, name, cache_version()), MemoryTable(db, name)
        published = self.sources.published(name)
        is_an_update = published is not None and kept.belongs_to(published, cache_version())
        if job.clone.is_long:  # The workers would idle while this process outlines the history.
            self.writer.pool.prepare(partial(tasks.load_recogniser, self.writer.catalogue), for_few_tasks=is_an_update)
        runner = partial(self._run_code_task, name, cache)
        history = read_history(
            job.clone, name, job.options, settings, runner, kept.load() if is_an_update else Memory()
        )
        if history.memory.is_first_reading:
            cache.drop_unused()
            old_stamps = self.records.stamps(name, staged=False)
        else:
            cache.drop_unused(task=OUTLINES)
            old_stamps = history.old_stamps
        self.sources.note_history(source_id, history.coverage, history.layout, outdated=old_stamps - history.stamps)
        self.expected_records[name] = len(history.stamps - old_stamps)
        parts = history.parts(known=old_stamps | self.records.stamps(name, staged=True))
        # The workers of a cluster cannot see a clone on this machine.
        yield from formats.finish(parts) if self.writer.pool.is_cluster else parts
        kept.save(history.memory, job.version, cache_version())
        yield from (Note("remark", remark) for remark in history.coverage.remarks())

    def _run_code_task(self, name: str, cache: CodeCache, task: CodeTask, keys: list[str]) -> list[bytes]:
        """Return a task's result for each key. Only those that the store has not cached are read from the clone."""
        bodies = cache.get(task.what, keys)
        new = [key for key in keys if key not in bodies]
        unread = list(batches(new, task.keys_per_batch))
        # The workers of a cluster cannot see a clone on this machine.
        map_batches = map if self.writer.pool.is_cluster else self.writer.pool.map
        for done, (batch, read) in enumerate(zip(unread, map_batches(task.run, unread), strict=True)):
            cache.add(task.what, zip(batch, read, strict=True))
            bodies.update(zip(batch, read, strict=True))
            self.writer.progress(
                f"Reading the {task.what} of {_base_name(name)}:", done * task.keys_per_batch, len(new)
            )
            if self._is_checkpoint_due():
                self._checkpoint()
        return [bodies[key] for key in keys]

    def _is_checkpoint_due(self) -> bool:
        return time.monotonic() - self.last_checkpoint > CHECKPOINT_SECONDS

    def _checkpoint(self) -> None:
        self.records.checkpoint()
        self.last_checkpoint = time.monotonic()

    def _finish(self, job: Job, source_id: int, notes: list[Note], error: Note | None) -> list[Note]:
        """Mark a reading as whole or partial, or drop it, and return the final notes on its source.

        A reading that failed or was cut off never replaces the records of an earlier one.
        """
        name = job.source.name
        gave_records = self.records.has_records(name, staged=True)
        had_records = self.records.has_records(name, staged=False)
        keeps_records = job.clone is not None and had_records
        notes, failure = tasks.final_notes(job, notes, error, gave_records or keeps_records)
        if had_records and not (failure or gave_records or keeps_records):
            failure = notes.pop()  # The source has become empty, and its last note says why.
        elif had_records and not failure:
            failure = next((note for note in notes if note.kind == "cut"), None)
            if failure:
                notes.remove(failure)
        if not failure:
            if had_records and not job.clone:
                notes += self._keep_what_is_lost(job, source_id, has_gaps=any(note.is_a_gap for note in notes))
            self.sources.note(source_id, SourceState.WHOLE, notes)
            return notes
        if had_records:
            self.sources.unstage(name)
            failure = Note("failed", f"{failure.reason.rstrip('.')}. {_OLD_RECORDS_KEPT}", failure.place)
            notes.append(Note("kept", ""))
        elif gave_records:
            self.sources.note(source_id, SourceState.IN_PART, [])
        else:
            self.sources.unstage(name)
        return [*notes, failure]

    def _keep_what_is_lost(self, job: Job, source_id: int, has_gaps: bool) -> list[Note]:
        """Add to a file's new reading what only the published one has, and return a note if there is any."""
        published = self.sources.published(job.source.name)
        assert published
        settings = self.writer.settings.with_repo(job.options.repo)
        enrich_again = partial(enrich, settings=settings, catalogue=self.writer.catalogue)
        losses = Rereading(self.records, published.id, source_id, enrich_again).keep_losses(has_gaps)
        if not losses:
            return []
        return [Note("kept", f"It has lost {losses}. {_OLD_RECORDS_KEPT}")]


def _base_name(source_name: str) -> str:
    return source_name.rpartition("/")[2]
