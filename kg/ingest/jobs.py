"""Work out what has to be read of a source: all of it, or for a clone only the new commits."""

import hashlib
from collections.abc import Callable, Iterator
from typing import NamedTuple

from extractors import readers
from extractors.git import home_of, read_history
from extractors.git.clone import Clone
from extractors.model import Note, Record
from extractors.readers.source import Source
from extractors.settings import Settings
from kg.ingest.sources import Found
from kg.store.records import SourceRow


class Job(NamedTuple):
    read: Callable[[], Iterator[Record | Note]]
    settings: Settings
    fingerprint: str
    """With the position, it is the same exactly if reading would give the same."""
    position: str = ""
    continues: bool = False
    """Its records add to those that the store has."""


def plan(source: Found, known: SourceRow | None, settings: Settings, version: str) -> Job:
    if not source.is_clone:
        fingerprint = f"{version} {source.stamp} {settings.repository}"
        return Job(lambda: readers.read(Source(source.path, source.name)), settings, fingerprint)
    clone = Clone(source.path)
    head = clone.head()
    home = home_of(clone, settings.repository, overrules=source.named)
    # Deepening a shallow clone adds commits below those that were read.
    state = repr((home, clone.mailmap(), clone.shallow_ends()))
    fingerprint = f"{version} {hashlib.sha256(state.encode()).hexdigest()[:16]}"
    same = known is not None and not known.staged and known.fingerprint == fingerprint
    after = known.position if known and same and clone.continues(known.position, head) else ""
    return Job(
        lambda: read_history(clone, source.name, home, settings, head, after), settings, fingerprint, head, bool(after)
    )
