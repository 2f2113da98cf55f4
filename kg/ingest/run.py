"""Read sources into a store, and take them out again."""

import os
import shlex
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from extractors.model.record import Note
from kg.errors import UsageError
from kg.ingest.bare_clones import name_of_copy, remove_copy
from kg.ingest.discovery import Source, find_sources, source_name
from kg.ingest.planning import IngestOptions, ReaderVersions, plan
from kg.ingest.report import Report
from kg.ingest.staging import Staging
from kg.pool import Pool
from kg.progress import Progress, silent
from kg.store.index.summaries.tallies import COMMITS, PULL_REQUESTS
from kg.store.records.moved_sources import printable_path
from kg.store.snapshot import reading
from kg.store.writer import writing
from kg.versions import clone_reader_version, reader_version


def ingest(
    folder: Path,
    paths: Iterable[str | os.PathLike[str]],
    ingest_options: IngestOptions,
    progress: Progress = silent,
    pool: Pool | None = None,
) -> Report:
    """Read the sources at or under some paths into the store in `folder`."""
    with TemporaryDirectory() as scratch:
        return read_sources(folder, find_sources(paths, Path(scratch)), ingest_options, progress, pool)


def read_sources(
    folder: Path, sources: list[Source], ingest_options: IngestOptions, progress: Progress, pool: Pool | None
) -> Report:
    """Stage the sources that have changed, and publish them together."""
    with writing(folder, progress, pool) as writer:
        with writer.records.transaction():
            versions = ReaderVersions(reader_version(folder), clone_reader_version(folder))
            planned = plan(sources, ingest_options, versions, writer.records.sources)
            notes = planned.notes | Staging(writer).run(planned.jobs)
        difference = writer.publish({source.name for source in sources})
    report = Report(read=len(planned.jobs), unchanged=planned.unchanged)
    report.add_difference(difference)
    for source in sources:
        report.add_notes(source.name, source.named, _with_advice(notes[source.name], source.name, folder))
    add_totals(folder, report)
    return report


def _with_advice(notes: list[Note], source: str, folder: Path) -> list[Note]:
    """Name the command that drops what was kept. It is not stored with the note, since files and stores move."""
    advised = []
    for note in notes:
        if note.kind == "kept":
            command = shlex.join(["kg", "forget", source, "--store", printable_path(str(folder))])
            advice = f'To drop what is kept, run "{command}", and then ingest it again.'
            advised.append(Note("kept", f"{note.reason} {advice}".lstrip()))
        else:
            advised.append(note)
    return advised


def forget(folder: Path, paths: Iterable[str | os.PathLike[str]], progress: Progress = silent) -> list[str]:
    """Take out the sources at or under some paths, which need not exist any more. Returns their names."""
    with reading(folder, progress) as snapshot:
        known = set(snapshot.records.paths())
    chosen: set[str] = set()
    for path in paths:
        chosen |= _sources_to_forget(folder, os.fspath(path), known)
    with writing(folder, progress) as writer:
        writer.publish(forgetting=sorted(chosen))
        for name in chosen:
            remove_copy(folder, name)
    return sorted(chosen)


def _sources_to_forget(folder: Path, path: str, known: set[str]) -> set[str]:
    """The names of the sources that one argument of `kg forget` stands for. Raises UsageError if there is none."""
    spellings = (path, path.lower().rstrip("/"))
    name = next((spelling for spelling in spellings if spelling in known), source_name(path))
    prefixes = (name.rstrip(os.sep) + os.sep, name + "/")
    names = {other for other in known if other == name or other.startswith(prefixes)}
    copy = name_of_copy(folder, path)
    # A local repository may be both ingested and cloned. Then its path means the first, and its URL the second.
    if copy and (path.startswith("file://") or not names):
        names = {copy}
    if not names or not path:
        raise UsageError(f'{path}: not a source of this store. "kg status --sources" lists them.')
    return names


def forget_staged(folder: Path, progress: Progress = silent) -> list[str]:
    """Drop what unfinished runs have staged, and return the names of those sources. The graph stays as it is."""
    with reading(folder, progress), writing(folder, progress) as writer, writer.records.transaction():
        paths = [source.path for source in writer.records.sources.all_staged()]
        for path in paths:
            writer.records.sources.unstage(path)
    return paths


def add_totals(folder: Path, report: Report) -> None:
    """Fill in the report's fields that describe the whole store."""
    with reading(folder) as snapshot:
        report.pull_requests = snapshot.tallies.total(PULL_REQUESTS)
        report.commits = snapshot.tallies.total(COMMITS)
        report.people = snapshot.count("?x a kg:Account MINUS { ?x a kg:Bot } MINUS { ?x a kg:Team }")
        report.repositories = len(snapshot.tallies.repositories())
        report.operators = snapshot.count("?x a kg:Operator")
        report.without_repository = snapshot.records.sources_without_repository()
