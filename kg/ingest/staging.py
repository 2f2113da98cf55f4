"""Stage each source that has changed. What has been staged survives an interruption."""

import time
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, islice
from pathlib import Path

from extractors.git.patches import Patch, UnreadPatches
from extractors.model.record import Note
from extractors.readers import formats
from extractors.settings import Settings
from kg.ingest import tasks
from kg.ingest.planning import Job
from kg.pool import batches
from kg.store.records import patch_cache
from kg.store.records.source_table import Replaces, State
from kg.store.writer import Writer
from kg.versions import shipped_version

KEPT = "What it said before is kept."
CHECKPOINT_SECONDS = 2
PATCHES = 300
"""Commits whose diffs one git process reads."""
SMALL = 2**21
"""Bytes up to which a worker reads a file whole. A larger one is streamed, and the workers share its parts."""


class Staging:
    def __init__(self, writer: Writer) -> None:
        self.writer, self.records, self.sources = writer, writer.records, writer.records.sources
        self.saved = time.monotonic()
        self.expected: dict[str, int] = {}
        """How many records each clone will give, by its name."""

    def run(self, jobs: list[Job]) -> dict[str, list[Note]]:
        """Returns the notes on each source, by its name."""
        notes = {}
        for done, (job, said) in enumerate(self._stage_all(jobs)):
            self.writer.progress("Reading", done, len(jobs))
            notes[job.source.name] = said
            if self._is_checkpoint_due():
                self._checkpoint()
        return notes

    def _stage_all(self, jobs: list[Job]) -> Iterator[tuple[Job, list[Note]]]:
        small = [job for job in jobs if self._is_read_whole(job)]
        read = partial(tasks.read_whole, self.writer.settings, self.writer.catalogue)
        outcomes = chain.from_iterable(self.writer.pool.map(read, tasks.whole_files(small)))
        for job, outcome in zip(small, outcomes, strict=True):
            source = self._begin(job)
            self.records.add_all(source, outcome.rows)
            yield job, self._finish(job, source, outcome.notes, outcome.error)
        for job in jobs:
            if not self._is_read_whole(job):
                yield job, self._stream(job)

    def _is_read_whole(self, job: Job) -> bool:
        if job.source.size is None:
            return False
        # On a cluster, the point is that no file passes through this machine.
        return self.writer.pool.is_cluster or job.source.size <= SMALL

    def _begin(self, job: Job) -> int:
        replaces = Replaces.OUTDATED if job.clone else Replaces.ALL
        return self.sources.stage(job.source.name, job.version, job.options, replaces)

    def _stream(self, job: Job) -> list[Note]:
        """It goes on where an interrupted reading of the same version stopped."""
        name = job.source.name
        staged = self.sources.staged(name)
        if staged and staged.state is State.UNFINISHED and staged.version == job.version:
            source, done, notes = staged.id, staged.parts, staged.notes
        else:
            source, done, notes = self._begin(job), 0, []
        settings = self.writer.settings.given(job.options.repo)
        parts: Iterable[formats.Part] = islice(job.parts(settings), done, None)
        if job.clone:
            parts = self._new_parts(job, source, settings)
        read = partial(tasks.read_chunk, settings, self.writer.catalogue)
        for outcome in self.writer.pool.map(read, tasks.chunks(parts)):
            self.records.add_all(source, outcome.rows)
            done += outcome.parts
            notes += outcome.notes
            if outcome.error:
                return self._finish(job, source, notes, outcome.error)
            if self._is_checkpoint_due():
                notes = tasks.tally(notes)
                self.sources.note(source, State.UNFINISHED, notes, done)
                self._checkpoint()
            self.writer.progress(f"Reading {name.rpartition('/')[2]}:", done, self.expected.get(name, 0))
        return self._finish(job, source, notes, None)

    def _new_parts(self, job: Job, source: int, settings: Settings) -> Iterator[formats.Part]:
        """Of a clone, only the records that the store does not have as they are now."""
        name = job.source.name
        if job.clone and job.clone.is_long:  # The workers would idle while this process outlines the history.
            self.writer.pool.prepare(partial(tasks.load_recogniser, self.writer.catalogue))
        history = job.history(settings, partial(self._read_patches, name))
        published = self.records.stamps(name, staged=False)
        self.sources.note_history(source, history.coverage, history.layout, outdated=published - history.stamps)
        self.expected[name] = len(history.stamps - published)
        parts = history.parts(known=published | self.records.stamps(name, staged=True))
        # The workers of a cluster cannot see a clone on this machine.
        yield from formats.finish(parts) if self.writer.pool.is_cluster else parts
        yield from (Note("remark", remark) for remark in history.coverage.remarks())

    def _read_patches(self, name: str, clone: Path, commits: list[str]) -> list[Patch]:
        kept = patch_cache.KeptPatches(self.records.db, name, shipped_version())
        bodies = kept.keep_only(set(commits))
        new = [commit for commit in commits if commit not in bodies]
        unread = [UnreadPatches(clone, batch) for batch in batches(new, PATCHES)]
        on_workers = map if self.writer.pool.is_cluster else self.writer.pool.map
        for done, (task, read) in enumerate(zip(unread, on_workers(tasks.read_patches, unread), strict=True)):
            kept.add(zip(task.commits, read, strict=True))
            bodies.update(zip(task.commits, read, strict=True))
            self.writer.progress(f"Reading the diffs of {name.rpartition('/')[2]}:", done * PATCHES, len(new))
            if self._is_checkpoint_due():
                self._checkpoint()
        return [patch_cache.unpack(bodies[commit]) for commit in commits]

    def _is_checkpoint_due(self) -> bool:
        return time.monotonic() - self.saved > CHECKPOINT_SECONDS

    def _checkpoint(self) -> None:
        self.records.checkpoint()
        self.saved = time.monotonic()

    def _finish(self, job: Job, source: int, notes: list[Note], error: Note | None) -> list[Note]:
        """A part of a source never replaces the whole that was read before."""
        name = job.source.name
        gave_records = self.records.has_records(name, staged=True)
        had_records = self.records.has_records(name, staged=False)
        keeps_records = job.clone is not None and had_records
        notes, failure = tasks.conclude(job, notes, error, gave_records or keeps_records)
        if had_records and not (failure or gave_records or keeps_records):
            failure = notes.pop()
        elif had_records and not failure and (cut := next((note for note in notes if note.kind == "cut"), None)):
            failure = notes.pop(notes.index(cut))
        if not failure:
            if had_records and not job.clone and any(note.is_a_gap for note in notes):
                self.sources.let_replace(source, Replaces.SAME_KEY)
                notes.append(Note("remark", f"Some of it cannot be read. {KEPT}"))
            self.sources.note(source, State.WHOLE, notes)
            return notes
        if had_records:
            self.sources.unstage(name)
            failure = Note("failed", f"{failure.reason.rstrip('.')}. {KEPT}", failure.place)
        elif gave_records:
            self.sources.note(source, State.IN_PART, [])
        else:
            self.sources.unstage(name)
        return [*notes, failure]
