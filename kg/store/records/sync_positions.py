"""How far each synced repository has been read. It is kept with the source."""

import msgspec

from kg.store.records.source_table import SourceTable


class PassPosition(msgspec.Struct):
    """Where the quick pass or the full pass stands. Each pages from the latest update backwards."""

    since: str = ""
    """Every pull request that was updated between `floor` and this moment has been fetched."""
    floor: str = ""
    """What was last updated before this day may be missing."""
    newest: str = ""
    """The latest update that has been seen."""
    after: str | None = None
    """GitHub's cursor, from which an unfinished pass goes on."""
    done: int = 0
    """How many pull requests lie before that cursor."""
    has_finished: bool = False
    """Whether it has ever reached its end."""
    pending: list[int] = []
    """The pull requests to fetch by number, because GitHub did not give them whole or git lacks their files."""
    withheld_since: str | None = None
    """If GitHub withheld a pull request without even its number: a moment since which that one was updated."""


class SyncPosition(msgspec.Struct):
    """Where the sync of one repository stands."""

    id: str
    """GitHub's id for the repository, which outlasts a rename."""
    former: list[str] = []
    """The repository's earlier names, under which other sources may know it."""
    version: str = ""
    """A digest of the query and of the code that read its answers."""
    finished: str = ""
    """When the last pass ended."""
    quick: PassPosition = msgspec.field(default_factory=PassPosition)
    full: PassPosition = msgspec.field(default_factory=PassPosition)

    def in_words(self, *, is_published: bool) -> str:
        """When the last sync ended and what it left out, or how far an unfinished one has got."""
        advice = "if it was interrupted, run it again to go on"
        if self.quick.after:
            return f"unfinished, with the reviews of the {self.quick.done:,} latest pull requests; {advice}"
        if self.full.after:
            return f"unfinished, with the timelines of the {self.full.done:,} latest pull requests; {advice}"
        if not self.finished or not is_published:
            return f"unfinished; {advice}"
        if self.quick.newest > self.full.newest:
            return f"{self.finished}, without the latest comments, labels and timelines"
        return self.finished


def positions(sources: SourceTable) -> dict[str, SyncPosition]:
    """The position of each synced repository, by its URL."""
    return {path: msgspec.json.decode(text, type=SyncPosition) for path, text in sources.sync_positions().items()}
