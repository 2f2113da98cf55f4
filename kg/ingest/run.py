"""Read sources into a store."""

import os
import re
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from extractors.errors import KgError, NotTextError, SourceError
from extractors.infer import complete
from extractors.model import Note, Record
from extractors.names import REPOSITORY
from extractors.operators import find_operators
from extractors.operators.catalogue import Catalogue
from extractors.settings import Settings
from kg.errors import UsageError
from kg.ingest.jobs import Job, plan
from kg.ingest.report import Problem, Report
from kg.ingest.sources import Found, find_sources, source_name
from kg.progress import Progress, silent
from kg.store.snapshot import reading
from kg.store.writer import Writer, writing
from kg.versions import reader_version

CHECKPOINT_SECONDS = 2
NO_PULLS_IN_CLONE = "a git clone in which no commit names a pull request. To read its files as pages, name them."


def ingest(
    folder: Path, paths: Iterable[str | os.PathLike[str]], repo: str | None, progress: Progress = silent
) -> Report:
    if repo is not None and not re.fullmatch(REPOSITORY, repo):
        raise UsageError(f'"{repo}" is not a repository. Write it as OWNER/NAME, such as apache/tvm.')
    report = Report()
    with TemporaryDirectory() as scratch:
        sources = find_sources(paths, Path(scratch))
        with writing(folder, progress) as writer:
            run = _Run(writer, repo, report)
            with writer.records.transaction():
                for done, source in enumerate(sources):
                    progress("Reading", done, len(sources))
                    run.take(source)
            writer.publish()
    add_totals(folder, report)
    return report


def forget(folder: Path, paths: Iterable[str | os.PathLike[str]], progress: Progress = silent) -> list[str]:
    """Take out the sources at or under some paths, which need not exist any more. Returns their names."""
    with reading(folder, progress) as snapshot:
        known = snapshot.records.paths()
    chosen: set[str] = set()
    for path in (os.fspath(path) for path in paths):
        name = next((other for other in (path, path.lower().rstrip("/")) if other in known), source_name(path))
        under = {other for other in known if other == name or other.startswith(name.rstrip(os.sep) + os.sep)}
        if not under or not path:
            raise UsageError(f'{path}: not a source of this store. "kg status --sources" lists them.')
        chosen |= under
    with writing(folder, progress) as writer:
        writer.publish(forgetting=sorted(chosen))
    return sorted(chosen)


def enrich(record: Record, settings: Settings, catalogue: Catalogue) -> Record:
    """Add what follows from a record, whatever its format."""
    record = complete(record, settings)
    return record.plus(list(find_operators(record, catalogue)))


class _Run:
    """Stages each source that has changed. What it has staged survives an interruption."""

    def __init__(self, writer: Writer, repo: str | None, report: Report) -> None:
        self.writer, self.records, self.repo, self.report = writer, writer.records, repo, report
        self.version = reader_version(writer.folder)
        self.saved = time.monotonic()

    def take(self, source: Found) -> None:
        known = self.records.source(source.name)
        repo = self.repo or (known.repository if known else "")
        try:
            if source.error:
                raise SourceError(source.error)
            job = plan(source, known, replace(self.writer.settings, repository=repo), self.version)
        except SourceError as error:
            self._report(source, [Note("failed", str(error))])
            return
        if known and (known.fingerprint, known.position) == (job.fingerprint, job.position):
            self.report.unchanged += 1
            self._report(source, known.notes)
        else:
            self.report.read += 1
            self._report(source, self._stage(source, repo, job))
        if time.monotonic() - self.saved > CHECKPOINT_SECONDS:
            self.records.checkpoint()
            self.saved = time.monotonic()

    def _stage(self, source: Found, repo: str, job: Job) -> list[Note]:
        row = self.records.stage(source.name, repo, "none" if job.continues else "all")
        notes: list[Note] = []
        passed: Counter[str] = Counter()
        try:
            for done, item in enumerate(self._enriched(job)):
                if done >= 100:
                    self.writer.progress(f"Reading {source.path.name}", done, 0)
                if isinstance(item, Record):
                    self.records.add(row, item)
                elif item.kind == "passed":
                    passed[item.reason] += 1
                else:
                    notes.append(item)
        except SourceError as error:
            return notes + self._give_up(
                source, row, Note("skipped" if isinstance(error, NotTextError) else "failed", str(error))
            )
        notes += [Note("passed", reason, count=count) for reason, count in passed.items()]
        if not job.continues and not self.records.has_records(source.name, staged=True):
            if failures := [note for note in notes if note.kind == "failed"]:
                return failures[:-1] + self._give_up(source, row, failures[-1])
            if all(note.kind == "passed" for note in notes):
                notes = [Note("skipped", NO_PULLS_IN_CLONE if job.position else "it holds no pull request")]
        self.records.finish(row, job.fingerprint, notes, job.position)
        return notes

    def _give_up(self, source: Found, row: int, why: Note) -> list[Note]:
        """A part of a source never replaces the whole that was read before."""
        if self.records.has_records(source.name, staged=False):
            self.records.unstage(source.name)
            return [Note("failed", f"{why.reason.rstrip('.')}. What it said before is kept.", why.place)]
        if self.records.has_records(source.name, staged=True):
            self.records.finish(row, "read in part", [])
        else:
            self.records.unstage(source.name)
        return [why]

    def _enriched(self, job: Job) -> Iterator[Record | Note]:
        try:
            for item in job.read():
                yield enrich(item, job.settings, self.writer.catalogue) if isinstance(item, Record) else item
        except KgError:
            raise
        except Exception as error:  # One source must not stop the others.
            raise SourceError(f"kg has a fault that this source shows ({error!r}). Please report it.") from error

    def _report(self, source: Found, notes: list[Note]) -> None:
        for note in notes:
            failed = note.kind == "failed" or (note.kind == "skipped" and source.named)
            problems = (
                self.report.failed if failed else self.report.unread if note.kind == "unread" else self.report.skipped
            )
            problems.append(Problem(source.name, note.reason, note.place, note.count))


def add_totals(folder: Path, report: Report) -> None:
    with reading(folder) as snapshot:
        report.pull_requests = snapshot.count("?x a kg:PullRequest")
        report.people = snapshot.count("?x a kg:Account MINUS { ?x a kg:Bot } MINUS { ?x a kg:Team }")
        report.repositories = snapshot.count("SELECT DISTINCT ?x { ?pr kg:repository ?x }")
        report.operators = snapshot.count("?x a kg:Operator")
        report.without_repository = snapshot.records.sources_without_repository()
