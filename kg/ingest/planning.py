"""Work out which sources have to be read, and with which options."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from extractors.errors import SourceError
from extractors.git.history import read_history
from extractors.git.survey import CloneSurvey, survey
from extractors.model.addresses import Repository, parse_repository
from extractors.model.record import Note
from extractors.readers import formats
from extractors.readers.source_file import Openable, SourceFile
from extractors.settings import RepoOption, Settings, SourceOptions
from kg.errors import UsageError
from kg.ingest.discovery import Source, SourceKind
from kg.ingest.urls import FileAtUrl, is_url
from kg.store.records.source_table import SourceState, SourceTable, SourceVersion


class IngestOptions(NamedTuple):
    """The options of one run. For an option that is None, each source keeps the value that it was last read with."""

    repository: Repository | None = None
    ref: str | None = None
    commits: bool | None = None
    diffs: bool | None = None
    encoding: str | None = None

    def for_source(self, source: Source, last: SourceOptions) -> SourceOptions:
        """These options laid over a source's `last` ones. A `ref` or `encoding` of "" clears the earlier value."""
        return SourceOptions(
            repo=RepoOption(self.repository, source.named) if self.repository else last.repo,
            ref=last.ref if self.ref is None else (self.ref or None),
            skips_commits=last.skips_commits if self.commits is None else not self.commits,
            diffs=last.diffs if self.diffs is None else self.diffs,
            encoding=last.encoding if self.encoding is None else (self.encoding or None),
        )


class Job(NamedTuple):
    """A source that has to be read, with its options and the version that the store will note for it."""

    source: Source
    options: SourceOptions
    version: SourceVersion
    clone: CloneSurvey | None = None

    def parts(self, settings: Settings) -> Iterator[formats.SourcePart]:
        """Yield the source's records, its notes, and the parts that a worker has yet to read."""
        path = self.source.path
        if self.clone:
            yield from read_history(self.clone, self.source.name, self.options, settings).parts()
        else:
            file: Openable = FileAtUrl(path) if is_url(path) else Path(path)
            yield from formats.parts(SourceFile(file, self.source.name, self.options.encoding))


@dataclass
class Plan:
    """The jobs of one run, and what is known of the sources that need none."""

    jobs: list[Job] = field(default_factory=list)
    notes: dict[str, list[Note]] = field(default_factory=dict)
    """For each source without a job, by name: why it cannot be read, or what its last reading noted."""
    unchanged: int = 0


def parse_repo_option(repo: str | None) -> Repository | None:
    """Parse the value of `--repo`, or raise UsageError."""
    if repo is None:
        return None
    repository = parse_repository(repo)
    if not repository:
        raise UsageError(
            f'"{repo}" is not a repository. Write it as OWNER/NAME, such as apache/tvm, or HOST/OWNER/NAME.'
        )
    return repository


def checked_encoding(encoding: str | None) -> str | None:
    """Return the value of `--encoding`, or raise UsageError if Python knows no such text encoding."""
    try:
        if encoding:
            b"text".decode(encoding, "replace")
    except (LookupError, ValueError) as error:
        raise UsageError(f'"{encoding}" is not the name of an encoding, such as gb18030 or cp1252.') from error
    return encoding


class ReaderVersions(NamedTuple):
    """Digests of all that shapes a reading, apart from the source itself."""

    of_files: str = ""
    of_clones: str = ""


def plan(
    sources: list[Source], ingest_options: IngestOptions, versions: ReaderVersions, known: SourceTable | None
) -> Plan:
    """Make a job for each source that the store does not have whole and in its present version.

    `known` is the store's table of sources, or None if there is no store.
    """
    planned = Plan()
    for source in sources:
        if source.passed_over:
            planned.notes[source.name] = [Note("skipped", source.passed_over)]
            continue
        published = known.published(source.name) if known else None
        staged = known.staged(source.name) if known else None
        last_options = published.options if published else SourceOptions()
        try:
            job = _job(source, ingest_options.for_source(source, last_options), versions)
        except SourceError as error:
            planned.notes[source.name] = [Note("failed", str(error))]
            continue
        latest = staged or published
        if latest and latest.state is SourceState.WHOLE and latest.version == job.version:
            planned.unchanged += 1
            planned.notes[source.name] = latest.notes
        else:
            planned.jobs.append(job)
    return planned


def _job(source: Source, options: SourceOptions, versions: ReaderVersions) -> Job:
    if source.error:
        raise SourceError(source.error)
    if source.kind is SourceKind.CLONE:
        clone = survey(Path(source.path), options, versions.of_clones)
        return Job(source, options, SourceVersion(clone.basis, clone.position), clone)
    inputs = (versions.of_files, source.stamp, options.repo, options.encoding)
    fingerprint = hashlib.sha256(repr(inputs).encode()).hexdigest()[:32]
    return Job(source, options, SourceVersion(fingerprint))
