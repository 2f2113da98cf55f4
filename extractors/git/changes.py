"""The changes into which the main line is divided: pull requests, and the commits that none claims."""

from enum import StrEnum

from msgspec import Struct

from extractors.git.commits import Commit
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


ChangeKey = str
"""A change's number and landing, with a space between them. Neither alone tells all changes apart."""


def number_in(key: ChangeKey) -> int:
    """It is 0 for a change without one."""
    return int(key.partition(" ")[0])


class Change(Struct, array_like=True):
    """All that its record is made from, apart from the list of its files."""

    landing: Commit
    """The commit with which it reached the main line."""
    commits: list[Commit]
    """Those that hold its work, the oldest first. A squash is its own."""
    on_first_parent_line: bool
    number: int | None = None
    claim: Claim | None = None
    claimed_in: str = ""
    """The hash of the commit whose message has that claim."""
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
        return f"{self.number or 0} {self.landing.hash}"

    def take_claim(self, claim: Claim, commit: Commit) -> None:
        self.number, self.claim, self.claimed_in = claim.number, claim, commit.hash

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
