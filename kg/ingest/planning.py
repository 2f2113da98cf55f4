"""Work out which sources have to be read, and with which options."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from extractors.errors import SourceError
from extractors.git.code import PatchReader, read_here
from extractors.git.history import CloneSurvey, History, survey
from extractors.model.addresses import Repository, parse_repository
from extractors.model.record import Note
from extractors.readers import formats
from extractors.readers.source_file import Openable, SourceFile
from extractors.settings import RepoOption, Settings, SourceOptions
from kg.errors import UsageError
from kg.ingest.discovery import Source, SourceKind
from kg.ingest.urls import FileAtUrl, is_url
from kg.store.records.source_table import SourceTable, State, Version


class IngestOptions(NamedTuple):
    """The options of one run. What it leaves at None stays as each source was last given it."""

    repository: Repository | None = None
    ref: str | None = None
    commits: bool | None = None
    diffs: bool | None = None
    encoding: str | None = None

    def for_source(self, source: Source, last: SourceOptions) -> SourceOptions:
        return SourceOptions(
            repo=RepoOption(self.repository, source.named) if self.repository else last.repo,
            ref=last.ref if self.ref is None else self.ref or None,
            commits=last.commits if self.commits is None else self.commits,
            diffs=last.diffs if self.diffs is None else self.diffs,
            encoding=last.encoding if self.encoding is None else self.encoding or None,
        )


class Job(NamedTuple):
    source: Source
    options: SourceOptions
    version: Version
    clone: CloneSurvey | None = None

    def history(self, settings: Settings, reader: PatchReader = read_here) -> History:
        assert self.clone
        return History(self.clone, self.source.name, self.options, settings, reader)

    def parts(self, settings: Settings) -> Iterator[formats.Part]:
        path = self.source.path
        if self.clone:
            yield from self.history(settings).parts()
        else:
            file: Openable = FileAtUrl(path) if is_url(path) else Path(path)
            yield from formats.parts(SourceFile(file, self.source.name, self.options.encoding))


@dataclass
class Plan:
    jobs: list[Job] = field(default_factory=list)
    notes: dict[str, list[Note]] = field(default_factory=dict)
    """By name, of the sources that get no job: why they cannot be read, or what their last reading noted."""
    unchanged: int = 0


def given_repository(repo: str | None) -> Repository | None:
    if repo is None:
        return None
    repository = parse_repository(repo)
    if not repository:
        raise UsageError(
            f'"{repo}" is not a repository. Write it as OWNER/NAME, such as apache/tvm, or HOST/OWNER/NAME.'
        )
    return repository


def given_encoding(encoding: str | None) -> str | None:
    try:
        if encoding:
            b"text".decode(encoding, "replace")
    except (LookupError, ValueError) as error:
        raise UsageError(f'"{encoding}" is not the name of an encoding, such as gb18030 or cp1252.') from error
    return encoding


def plan(sources: list[Source], ingest_options: IngestOptions, reader: str, known: SourceTable | None) -> Plan:
    """`reader` is the version of the readers. Without a store, nothing is `known`."""
    planned = Plan()
    for source in sources:
        if source.passed_over:
            planned.notes[source.name] = [Note("skipped", source.passed_over)]
            continue
        published = known.published(source.name) if known else None
        staged = known.staged(source.name) if known else None
        try:
            job = _job(
                source, ingest_options.for_source(source, published.options if published else SourceOptions()), reader
            )
        except SourceError as error:
            planned.notes[source.name] = [Note("failed", str(error))]
            continue
        latest = staged or published
        if latest and latest.state is State.WHOLE and latest.version == job.version:
            planned.unchanged += 1
            planned.notes[source.name] = latest.notes
        else:
            planned.jobs.append(job)
    return planned


def _job(source: Source, options: SourceOptions, reader: str) -> Job:
    if source.error:
        raise SourceError(source.error)
    if source.kind is SourceKind.CLONE:
        clone = survey(Path(source.path), options, reader)
        return Job(source, options, Version(clone.basis, clone.position), clone)
    fingerprint = hashlib.sha256(repr((reader, source.stamp, options.repo, options.encoding)).encode()).hexdigest()[:32]
    return Job(source, options, Version(fingerprint))
