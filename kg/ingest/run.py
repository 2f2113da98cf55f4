"""Read sources into a store."""

import os
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from kg.errors import UsageError
from kg.ingest.jobs import check_repository
from kg.ingest.sources import find_sources, source_name
from kg.ingest.staging import Staging
from kg.ingest.summary import Report
from kg.pool import Pool
from kg.progress import Progress, silent
from kg.store.snapshot import reading
from kg.store.writer import writing


def ingest(
    folder: Path,
    paths: Iterable[str | os.PathLike[str]],
    repo: str | None,
    progress: Progress = silent,
    pool: Pool | None = None,
) -> Report:
    check_repository(repo)
    report = Report()
    with TemporaryDirectory() as scratch:
        sources = find_sources(paths, Path(scratch))
        with writing(folder, progress, pool) as writer:
            with writer.records.transaction():
                Staging(writer, report).run(sources, repo)
            writer.publish({source.name for source in sources})
    add_totals(folder, report)
    return report


def forget(folder: Path, paths: Iterable[str | os.PathLike[str]], progress: Progress = silent) -> list[str]:
    """Take out the sources at or under some paths, which need not exist any more. Returns their names."""
    with reading(folder, progress) as snapshot:
        known = snapshot.records.paths()
    chosen: set[str] = set()
    for path in (os.fspath(path) for path in paths):
        name = next((other for other in (path, path.lower().rstrip("/")) if other in known), source_name(path))
        inside = (name.rstrip(os.sep) + os.sep, name + "/")
        under = {other for other in known if other == name or other.startswith(inside)}
        if not under or not path:
            raise UsageError(f'{path}: not a source of this store. "kg status --sources" lists them.')
        chosen |= under
    with writing(folder, progress) as writer:
        writer.publish(forgetting=sorted(chosen))
    return sorted(chosen)


def forget_staged(folder: Path, progress: Progress = silent) -> list[str]:
    """Drop what unfinished runs have left, and nothing that is in the graph."""
    with reading(folder, progress), writing(folder, progress) as writer, writer.records.transaction():
        for path in (paths := writer.records.staged_paths()):
            writer.records.unstage(path)
    return paths


def add_totals(folder: Path, report: Report) -> None:
    with reading(folder) as snapshot:
        report.pull_requests = snapshot.count("?x a kg:PullRequest")
        report.people = snapshot.count("?x a kg:Account MINUS { ?x a kg:Bot } MINUS { ?x a kg:Team }")
        report.repositories = snapshot.count("SELECT DISTINCT ?x { ?pr kg:repository ?x }")
        report.operators = snapshot.count("?x a kg:Operator")
        report.without_repository = snapshot.records.sources_without_repository()
