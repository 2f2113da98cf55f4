"""Work out what has to be read of each source: nothing, all of it, or for a clone only the new commits."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from extractors import readers
from extractors.addresses import Repository, parse_repository
from extractors.errors import SourceError
from extractors.git import home_of, read_history
from extractors.git.clone import Clone
from extractors.model import Fact, Note
from extractors.readers.source import SourceFile
from extractors.settings import RepoOption, Settings
from kg.errors import UsageError
from kg.ingest.sources import Source, SourceKind
from kg.ingest.urls import FileAtUrl, is_url
from kg.store.sources import SourceRow, Sources, State, Version


class Job(NamedTuple):
    source: Source
    repo: RepoOption | None
    version: Version
    after: str = ""
    """The head of a clone that the store has already."""
    home: Sequence[Fact] = ()

    def parts(self, settings: Settings) -> Iterator[readers.Part]:
        path, name = self.source.path, self.source.name
        if self.source.kind is SourceKind.CLONE:
            head = self.version.position
            yield from read_history(Clone(Path(path)), name, list(self.home), settings, head, self.after)
        else:
            yield from readers.parts(SourceFile(FileAtUrl(path) if is_url(path) else Path(path), name))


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


def plan(sources: list[Source], repository: Repository | None, reader: str, known: Sources | None) -> Plan:
    """`reader` is the version of the readers. Without a store, nothing is `known`."""
    planned = Plan()
    for source in sources:
        published = known.published(source.name) if known else None
        staged = known.staged(source.name) if known else None
        try:
            job = _job(source, _repo_for(source, repository, published), reader, published)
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


def _repo_for(source: Source, repository: Repository | None, published: SourceRow | None) -> RepoOption | None:
    """A source keeps the `--repo` that it was last given."""
    if repository:
        return RepoOption(repository, source.named)
    return published.repo if published else None


def _job(source: Source, repo: RepoOption | None, reader: str, published: SourceRow | None) -> Job:
    if source.error:
        raise SourceError(source.error)
    if source.kind is not SourceKind.CLONE:
        return Job(source, repo, Version(_fingerprint(reader, source.stamp, repo)))
    clone = Clone(Path(source.path))
    head = clone.head()
    home = home_of(clone, repo)
    # Deepening a shallow clone adds commits below those that were read.
    fingerprint = _fingerprint(reader, home, clone.mailmap(), clone.shallow_ends())
    after = ""
    if published and published.state is State.WHOLE and published.version.fingerprint == fingerprint:
        old_head = published.version.position
        after = old_head if clone.continues(old_head, head) else ""
    return Job(source, repo, Version(fingerprint, head), after, home)


def _fingerprint(*state: object) -> str:
    return hashlib.sha256(repr(state).encode()).hexdigest()[:32]
