"""What an ingest tells its caller."""

from dataclasses import dataclass, field

from extractors.model.record import Note
from kg.store.change_counts import PullRequestCounts


@dataclass(frozen=True)
class Problem:
    """A failure, a skipped part or a remark, with the source that it is about."""

    source: str
    reason: str
    place: str = ""
    """Where in the source, such as "line 14"."""
    count: int = 1


@dataclass
class Report:
    """What an ingest, a clone or a sync did.

    `pull_requests`, `commits`, `people`, `repositories`, `operators` and `without_repository` describe the whole store
    afterwards. The other fields describe this run.
    """

    pull_requests: int = 0
    people: int = 0
    repositories: int = 0
    operators: int = 0
    read: int = 0
    """How many sources were read. For a sync, how many pull requests were fetched."""
    unchanged: int = 0
    """How many sources did not have to be read again."""
    failed: list[Problem] = field(default_factory=list)
    skipped: list[Problem] = field(default_factory=list)
    """Files in a folder, and rows of a file, that are no pull requests."""
    unread: list[Problem] = field(default_factory=list)
    """Lines that look like events and fit no phrase. The reason is the line's text."""
    without_repository: list[str] = field(default_factory=list)
    """The sources of the store's pull requests that have no repository."""

    commits: int = 0
    """How many commits the store has that no pull request claims."""
    remarks: list[Problem] = field(default_factory=list)
    """Which branch of each clone was read, how much of it is in pull requests, and what it lacks.

    Of a file: the headings that were not understood, and what the store keeps though the file has lost it.
    """
    added: int = 0
    changed: int = 0
    removed: int = 0
    """`added`, `changed` and `removed` count pull requests."""

    def add_difference(self, difference: PullRequestCounts) -> None:
        self.added, self.changed, self.removed = difference.added, difference.changed, difference.removed

    def add_notes(self, source: str, named: bool, notes: list[Note]) -> None:
        """Sort a source's notes into `failed`, `remarks`, `unread` and `skipped`.

        A file that is no pull request is only a failure if the user named it.
        """
        for note in notes:
            problem = Problem(source, note.reason, note.place, note.count)
            if note.kind == "failed" or (note.kind == "skipped" and named):
                self.failed.append(problem)
            elif note.kind in ("remark", "cut", "kept"):
                self.remarks.append(problem)
            elif note.kind == "unread":
                self.unread.append(problem)
            else:
                self.skipped.append(problem)
