"""Read sources into a store."""

import os
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from kg.errors import UsageError
from kg.ingest.bare_clones import names_of_copies, remove_copy
from kg.ingest.discovery import Source, find_sources, source_name
from kg.ingest.planning import IngestOptions, plan
from kg.ingest.report import Report
from kg.ingest.staging import Staging
from kg.pool import Pool
from kg.progress import Progress, silent
from kg.store.snapshot import reading
from kg.store.writer import writing
from kg.versions import reader_version


def ingest(
    folder: Path,
    paths: Iterable[str | os.PathLike[str]],
    ingest_options: IngestOptions,
    progress: Progress = silent,
    pool: Pool | None = None,
) -> Report:
    with TemporaryDirectory() as scratch:
        return read_sources(folder, find_sources(paths, Path(scratch)), ingest_options, progress, pool)


def read_sources(
    folder: Path, sources: list[Source], ingest_options: IngestOptions, progress: Progress, pool: Pool | None
) -> Report:
    with writing(folder, progress, pool) as writer:
        with writer.records.transaction():
            planned = plan(sources, ingest_options, reader_version(folder), writer.records.sources)
            notes = planned.notes | Staging(writer).run(planned.jobs)
        difference = writer.publish({source.name for source in sources})
    summary = Report(read=len(planned.jobs), unchanged=planned.unchanged)
    summary.add_difference(difference)
    for source in sources:
        summary.add_notes(source.name, source.named, notes[source.name])
    add_totals(folder, summary)
    return summary


def forget(folder: Path, paths: Iterable[str | os.PathLike[str]], progress: Progress = silent) -> list[str]:
    """Take out the sources at or under some paths, which need not exist any more. Returns their names."""
    with reading(folder, progress) as snapshot:
        known = set(snapshot.records.paths())
    chosen: set[str] = set()
    for path in (os.fspath(path) for path in paths):
        name = next((other for other in (path, path.lower().rstrip("/")) if other in known), source_name(path))
        inside = (name.rstrip(os.sep) + os.sep, name + "/")
        under = {other for other in known if other == name or other.startswith(inside)}
        copies = names_of_copies(folder, path)
        if copies and (path.startswith("file://") or not under):  # The folder itself may be a source too.
            under = copies
        if not under or not path:
            raise UsageError(f'{path}: not a source of this store. "kg status --sources" lists them.')
        chosen |= under
    with writing(folder, progress) as writer:
        writer.publish(forgetting=sorted(chosen))
        for name in chosen:
            remove_copy(folder, name)
    return sorted(chosen)


def forget_staged(folder: Path, progress: Progress = silent) -> list[str]:
    """Drop what unfinished runs have left, and nothing that is in the graph."""
    with reading(folder, progress), writing(folder, progress) as writer, writer.records.transaction():
        paths = [source.path for source in writer.records.sources.all_staged()]
        for path in paths:
            writer.records.sources.unstage(path)
    return paths


def add_totals(folder: Path, summary: Report) -> None:
    with reading(folder) as snapshot:
        summary.pull_requests = snapshot.count("?x a kg:PullRequest")
        summary.commits = snapshot.count("?x a kg:Commit")
        summary.people = snapshot.count("?x a kg:Account MINUS { ?x a kg:Bot } MINUS { ?x a kg:Team }")
        summary.repositories = snapshot.count("SELECT DISTINCT ?x { ?pr kg:repository ?x }")
        summary.operators = snapshot.count("?x a kg:Operator")
        summary.without_repository = snapshot.records.sources_without_repository()
