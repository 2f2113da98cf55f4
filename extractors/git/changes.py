"""The main line, divided into changes: pull requests, and the commits that none claims."""

from collections import defaultdict
from collections.abc import Iterator
from enum import StrEnum
from functools import cached_property

from msgspec import Struct

from extractors.git.commits import Commit, Commits, MainLineCommit, first_parents, in_order, roots_of
from extractors.git.conventions import Claim, split
from extractors.model.record import Fact, IdentitySign, OperatorEdit, Person


class PullRefMatch(StrEnum):
    """How a pull ref shows that its pull request landed, the surest first. The words are those of the evidence."""

    HEAD = "its pull ref is on the main line"
    REBASED = "its pull ref's commits were rebased onto the main line"
    SQUASHED = "a commit on the main line has the same content as its pull ref"


class BackportMatch(StrEnum):
    """How a release's branch shows that it has a change, the surest first. The words are those of the evidence."""

    COPIED = "a cherry-pick on the release's branch"
    NAMED = "a commit on the release's branch names it, and the tag's files have its lines"
    CONTENT = "the release's branch has the same edits, and the tag's files have its lines"


class Backport(Struct, frozen=True, array_like=True):
    """The commit that carried a change onto a release's branch."""

    commit: Commit
    number: int | None
    """Of the pull request that did so."""
    match: BackportMatch


class Shipping(Struct, frozen=True, array_like=True):
    """The first release of one line that has a change."""

    tag: str
    backport: Backport | None = None


class Revert(Struct, frozen=True, array_like=True):
    commit: Commit
    target: int | str
    """A pull request's number, or a commit's hash."""
    is_by_title: bool = False


ChangeKey = tuple[int | None, str]
"""A change's number and landing. Neither alone tells all changes apart."""


class Change(Struct, array_like=True):
    """All that its record is made from, apart from the list of its files."""

    landing: Commit
    """The commit with which it reached the main line."""
    commits: list[Commit]
    """Those that hold its work, the oldest first. A squash is its own."""
    on_first_parent_line: bool
    number: int | None = None
    claim: Claim | None = None
    fit: PullRefMatch | None = None
    in_batch: bool = False
    """Other changes landed with the same commit, so the diff of that commit is not its own."""
    gathers: bool = False
    """It brought in other people's work, whose commits are changes of their own."""
    gathered_by: int | None = None
    """Of such a commit, the number of the pull request that brought it in."""
    is_imported: bool = False
    """It was made in another repository, so a number in its message is one of that repository."""
    subtree: str = ""
    """The folder into which its history was merged. Git gives its paths without that folder."""
    is_on_release_branch: bool = False
    """It was made for a release's branch, and is not on the main line."""
    shipped: list[Shipping] = []
    """Its first release comes first."""
    is_unreleased: bool = False
    """The project has releases, and none of them has it."""
    reverts: list[Revert] = []
    reverted_by: list[Commit] = []
    """Those that are no pull request of their own."""
    earlier_landings: list[Commit] = []
    is_reopened: bool = False
    is_ignored_by_blame: bool = False
    referents: dict[str, int | str] = {}
    """As in its record."""
    fork_owner: Person | None = None
    signs: list[IdentitySign] = []
    from_code: list[Fact] = []
    operator_edits: list[OperatorEdit] = []

    @property
    def key(self) -> ChangeKey:
        return self.number, self.landing.hash

    @property
    def title(self) -> str:
        if self.claim and self.claim.title:
            return self.claim.title
        if self.gathers and len(self.commits) > 1:  # Each of them only names its own part.
            return ""
        return next(filter(None, (split(commit.message).subject for commit in self.commits)), "")

    @property
    def diffed(self) -> list[Commit]:
        """The commits whose diffs against their first parents add up to its own."""
        return [self.landing] if self.landing.is_merge and not self.in_batch else self.commits

    def path_of(self, path: str) -> str:
        """The project's path for one that git gives in this change's diff."""
        return f"{self.subtree}/{path}" if self.subtree else path


class MainLine:
    """The commits of the main line, and the change that each belongs to."""

    def __init__(self, commits: Commits, head: str) -> None:
        self.commits = commits
        self.steps = in_order(commits, head)
        self.first_parent_line = {commit.hash for commit in first_parents(commits, head)}
        self.roots = roots_of(self.steps)
        self.imported: set[str] = set()
        """The commits that were made in another repository."""
        self.changes: list[Change] = []
        self.change_of: dict[str, Change] = {}

    def add(self, landing: Commit, commits: list[Commit]) -> Change:
        change = Change(landing, commits, landing.hash in self.first_parent_line)
        change.is_imported = landing.hash in self.imported
        self.changes.append(change)
        self.assign([landing, *commits], change)
        return change

    def assign(self, commits: list[Commit], change: Change) -> None:
        self.change_of.update((commit.hash, change) for commit in commits)

    def commit_named(self, start: str) -> Commit | None:
        """The one commit whose hash starts with these seven digits or more."""
        fitting = [commit for commit in self._by_start.get(start[:7], []) if commit.hash.startswith(start)]
        return fitting[0] if len(fitting) == 1 else None

    @cached_property
    def _by_start(self) -> dict[str, list[Commit]]:
        by_start = defaultdict(list)
        for commit in self.commits.values():
            by_start[commit.hash[:7]].append(commit)
        return by_start

    def is_free(self, commit: Commit) -> bool:
        return commit.hash not in self.change_of

    def brought_in(self, *branches: range) -> list[Commit]:
        """The work on some branches of a merge that no change inside them has claimed."""
        commits = (self.steps[position].commit for branch in branches for position in branch)
        return [commit for commit in commits if self.is_free(commit) and not commit.is_merge]

    def work_of(self, step: MainLineCommit) -> list[Commit]:
        return self.brought_in(*step.branches) if step.branches else [step.commit]

    def unclaimed(self) -> Iterator[Commit]:
        """A merge holds no work of its own."""
        return (step.commit for step in self.steps if self.is_free(step.commit) and not step.commit.is_merge)
