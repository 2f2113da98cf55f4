"""Work out what has to be read of a source: all of it, or for a clone only the new commits."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from extractors import readers
from extractors.errors import SourceError
from extractors.git import home_of, read_history
from extractors.git.clone import Clone
from extractors.model import Fact
from extractors.names import REPOSITORY
from extractors.readers.source import Source
from extractors.settings import Settings
from kg.errors import UsageError
from kg.ingest.sources import Found
from kg.ingest.urls import RemoteFile, is_url
from kg.store.records import SourceRow


class Job(NamedTuple):
    source: Found
    repository: str
    fingerprint: str
    """With the position, it stays the same as long as reading would give the same."""
    position: str = ""
    """A clone's head."""
    after: str = ""
    """The head that the store has already."""
    home: Sequence[Fact] = ()

    @property
    def key(self) -> str:
        """Jobs with one key give the same parts, so one can go on where another was interrupted."""
        return f"{self.fingerprint} {self.after}..{self.position}"

    def parts(self, settings: Settings) -> Iterator[readers.Part]:
        path, name = self.source.path, self.source.name
        if self.source.is_clone:
            yield from read_history(Clone(Path(path)), name, list(self.home), settings, self.position, self.after)
        else:
            yield from readers.parts(Source(RemoteFile(path) if is_url(path) else Path(path), name))


def check_repository(repo: str | None) -> None:
    if repo is not None and not re.fullmatch(REPOSITORY, repo):
        raise UsageError(f'"{repo}" is not a repository. Write it as OWNER/NAME, such as apache/tvm.')


def plan(source: Found, known: SourceRow | None, repository: str, version: str) -> Job:
    if source.error:
        raise SourceError(source.error)
    if not source.is_clone:
        return Job(source, repository, f"{version} {source.stamp} {repository}")
    clone = Clone(Path(source.path))
    head = clone.head()
    home = home_of(clone, repository.removesuffix("!"), overrules=repository.endswith("!"))
    # Deepening a shallow clone adds commits below those that were read.
    state = repr((home, clone.mailmap(), clone.shallow_ends()))
    fingerprint = f"{version} {hashlib.sha256(state.encode()).hexdigest()[:16]}"
    same = known is not None and known.fingerprint == fingerprint
    after = known.position if known and same and clone.continues(known.position, head) else ""
    return Job(source, repository, fingerprint, head, after, home)
