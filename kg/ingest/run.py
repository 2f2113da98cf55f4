"""Read sources into a store."""

import os
import re
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from extractors import readers
from extractors.errors import NotTextError, SourceError
from extractors.infer import complete
from extractors.model import Note, Record
from extractors.names import REPOSITORY
from extractors.operators import find_operators
from extractors.readers.source import Source
from kg.errors import UsageError
from kg.ingest.report import Problem, Report
from kg.ingest.sources import Found, find_sources, source_name
from kg.progress import Progress, silent
from kg.store.snapshot import reading
from kg.store.writer import Writer, writing
from kg.versions import reader_version

CHECKPOINT_SECONDS = 2
KEPT = " What it said before is kept."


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
    _add_totals(folder, report)
    return report


def forget(folder: Path, paths: Iterable[str | os.PathLike[str]], progress: Progress = silent) -> list[str]:
    """Take out the sources at or under some paths, which need not exist any more. Returns their names."""
    with reading(folder, progress) as snapshot:
        known = snapshot.records.paths()
    chosen: set[str] = set()
    for path in (os.fspath(path) for path in paths):
        name = path if path in known else source_name(path)
        under = {other for other in known if other == name or other.startswith(name.rstrip(os.sep) + os.sep)}
        if not under or not path:
            raise UsageError(f'{path}: not a source of this store. "kg status --sources" lists them.')
        chosen |= under
    with writing(folder, progress) as writer:
        writer.forget(sorted(chosen))
    return sorted(chosen)


class _Run:
    """Stages each source that has changed. What it has staged survives an interruption."""

    def __init__(self, writer: Writer, repo: str | None, report: Report) -> None:
        self.writer, self.records, self.repo, self.report = writer, writer.records, repo, report
        self.version = reader_version(writer.folder)
        self.saved = time.monotonic()

    def take(self, source: Found) -> None:
        if source.error:
            self._report(source, [Note("failed", source.error)])
            return
        known = self.records.source(source.name)
        repo = self.repo or (known.repository if known else "")
        fingerprint = f"{self.version} {source.stamp} {repo}"
        if known and known.fingerprint == fingerprint:
            self.report.unchanged += 1
            self._report(source, known.notes)
        else:
            self.report.read += 1
            self._report(source, self._stage(source, repo, fingerprint))
        if time.monotonic() - self.saved > CHECKPOINT_SECONDS:
            self.records.checkpoint()
            self.saved = time.monotonic()

    def _stage(self, source: Found, repo: str, fingerprint: str) -> list[Note]:
        row = self.records.stage(source.name, repo)
        notes: list[Note] = []
        passed: Counter[str] = Counter()
        try:
            for done, item in enumerate(self._read(source, repo)):
                if done >= 100:
                    self.writer.progress(f"Reading {source.path.name}", done, 0)
                if isinstance(item, Record):
                    self.records.add(row, item)
                elif item.kind == "passed":
                    passed[item.reason] += 1
                else:
                    notes.append(item)
        except SourceError as error:
            return notes + self._give_up(source, row, error)
        notes += [Note("passed", reason, count=count) for reason, count in passed.items()]
        if not self.records.has_records(source.name, staged=True) and all(note.kind == "passed" for note in notes):
            notes.append(Note("skipped", "it holds no pull request"))
        self.records.finish(row, fingerprint, notes)
        return notes

    def _give_up(self, source: Found, row: int, error: SourceError) -> list[Note]:
        """A part of a source never replaces the whole that was read before."""
        if self.records.has_records(source.name, staged=False):
            self.records.unstage(source.name)
            return [Note("failed", f"{str(error).rstrip('.')}.{KEPT}")]
        if self.records.has_records(source.name, staged=True):
            self.records.finish(row, "read in part", [])
        else:
            self.records.unstage(source.name)
        return [Note("skipped" if isinstance(error, NotTextError) else "failed", str(error))]

    def _read(self, source: Found, repo: str) -> Iterator[Record | Note]:
        settings = replace(self.writer.settings, repository=repo)
        try:
            for item in readers.read(Source(source.path, source.name)):
                if isinstance(item, Record):
                    item = complete(item, settings)
                    item = item.plus(list(find_operators(item, self.writer.catalogue)))
                yield item
        except SourceError:
            raise
        except Exception as error:  # One source must not stop the others.
            raise SourceError(f"kg has a fault that this file shows ({error!r}). Please report it.") from error

    def _report(self, source: Found, notes: list[Note]) -> None:
        for note in notes:
            failed = note.kind == "failed" or (note.kind == "skipped" and source.named)
            problems = (
                self.report.failed if failed else self.report.unread if note.kind == "unread" else self.report.skipped
            )
            problems.append(Problem(source.name, note.reason, note.place, note.count))


def _add_totals(folder: Path, report: Report) -> None:
    with reading(folder) as snapshot:
        report.pull_requests = snapshot.count("?x a kg:PullRequest")
        report.people = snapshot.count("?x a kg:Account MINUS { ?x a kg:Bot } MINUS { ?x a kg:Team }")
        report.repositories = snapshot.count("SELECT DISTINCT ?x { ?pr kg:repository ?x }")
        report.operators = snapshot.count("?x a kg:Operator")
        report.without_repository = snapshot.records.sources_without_repository()
