"""Read sources into a store."""

import os
import re
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

from extractors.names import REPOSITORY
from kg.errors import UsageError
from kg.ingest.report import Report
from kg.ingest.sources import find_sources, source_name
from kg.ingest.staging import Staging
from kg.progress import Progress, silent
from kg.store.snapshot import reading
from kg.store.writer import writing


def ingest(
    folder: Path,
    paths: Iterable[str | os.PathLike[str]],
    repo: str | None,
    progress: Progress = silent,
    jobs: int | None = None,
) -> Report:
    if repo is not None and not re.fullmatch(REPOSITORY, repo):
        raise UsageError(f'"{repo}" is not a repository. Write it as OWNER/NAME, such as apache/tvm.')
    report = Report()
    with TemporaryDirectory() as scratch:
        sources = find_sources(paths, Path(scratch))
        with writing(folder, progress, jobs) as writer:
            with writer.records.transaction():
                Staging(writer, report).run(sources, repo)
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


def add_totals(folder: Path, report: Report) -> None:
    with reading(folder) as snapshot:
        report.pull_requests = snapshot.count("?x a kg:PullRequest")
        report.people = snapshot.count("?x a kg:Account MINUS { ?x a kg:Bot } MINUS { ?x a kg:Team }")
        report.repositories = snapshot.count("SELECT DISTINCT ?x { ?pr kg:repository ?x }")
        report.operators = snapshot.count("?x a kg:Operator")
        report.without_repository = snapshot.records.sources_without_repository()
