"""How far each synced repository has been read. It is kept with the source."""

import msgspec

from kg.store.records.source_table import SourceTable


class Position(msgspec.Struct):
    id: str
    """The repository's, which outlasts a rename."""
    former: list[str] = []
    """Its earlier names, under which other sources may know it."""
    since: str = ""
    """Everything updated between the floor and this is in the store."""
    newest: str = ""
    """The latest update that the pass under way has seen."""
    after: str | None = None
    finished: str = ""
    version: str = ""
    """Of what was asked for, and how it was read."""
    floor: str = ""
    """What was last updated before this day may be missing."""
    retry: list[int] = []
    """The pull requests of which GitHub failed to give some list."""


def positions(sources: SourceTable) -> dict[str, Position]:
    """By the repository's URL."""
    return {path: msgspec.json.decode(text, type=Position) for path, text in sources.sync_positions().items()}
