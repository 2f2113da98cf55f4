"""How far each synced repository has been read. It is kept with the source."""

import msgspec

from kg.store.records.source_table import SourceTable


class SyncPosition(msgspec.Struct):
    """Where the sync of one repository stands."""

    id: str
    """GitHub's id for the repository, which outlasts a rename."""
    former: list[str] = []
    """The repository's earlier names, under which other sources may know it."""
    since: str = ""
    """Every pull request that was updated between `floor` and this moment is in the store."""
    newest: str = ""
    """The latest update that the pass under way has seen."""
    after: str | None = None
    """GitHub's cursor, from which the pass under way goes on."""
    finished: str = ""
    """When the last whole pass ended."""
    version: str = ""
    """A digest of the query and of the code that read its answers."""
    floor: str = ""
    """What was last updated before this day may be missing."""
    retry: list[int] = []
    """The pull requests of which GitHub failed to give some list."""


def positions(sources: SourceTable) -> dict[str, SyncPosition]:
    """The position of each synced repository, by its URL."""
    return {path: msgspec.json.decode(text, type=SyncPosition) for path, text in sources.sync_positions().items()}
