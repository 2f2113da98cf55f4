"""Work out what has to be read of a source: all of it, or for a clone only the new commits."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from extractors import readers
from extractors.errors import SourceError
from extractors.git import home_of, read_history
from extractors.git.clone import Clone
from extractors.model import Fact, Note, Record
from extractors.readers.source import Source
from extractors.settings import Settings
from kg.ingest.sources import Found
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

    def read(self, settings: Settings) -> Iterator[Record | Note]:
        path, name = self.source.path, self.source.name
        if self.source.is_clone:
            return read_history(Clone(path), name, list(self.home), settings, self.position, self.after)
        return readers.read(Source(path, name))


def plan(source: Found, known: SourceRow | None, repository: str, version: str) -> Job:
    if source.error:
        raise SourceError(source.error)
    if not source.is_clone:
        return Job(source, repository, f"{version} {source.stamp} {repository}")
    clone = Clone(source.path)
    head = clone.head()
    home = home_of(clone, repository.removesuffix("!"), overrules=repository.endswith("!"))
    # Deepening a shallow clone adds commits below those that were read.
    state = repr((home, clone.mailmap(), clone.shallow_ends()))
    fingerprint = f"{version} {hashlib.sha256(state.encode()).hexdigest()[:16]}"
    same = known is not None and not known.staged and known.fingerprint == fingerprint
    after = known.position if known and same and clone.continues(known.position, head) else ""
    return Job(source, repository, fingerprint, head, after, home)
