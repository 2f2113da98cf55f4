"""Divide the main line into changes: the pull requests that messages name, and the commits that none claims."""

from collections.abc import Iterator
from enum import StrEnum

from msgspec import Struct

from extractors.git.commits import Commit, Commits, MainLineCommit, first_parents, in_order
from extractors.git.conventions import Claim, claims_in, split
from extractors.git.imports import imported_commits
from extractors.model.addresses import Repository
from extractors.model.record import Fact, IdentitySign, OperatorEdit, Person


class PullRefMatch(StrEnum):
    """How a pull ref shows that its pull request landed, the surest first. The words are those of the evidence."""

    HEAD = "its pull ref is on the main line"
    REBASED = "its pull ref's commits were rebased onto the main line"
    SQUASHED = "a commit on the main line has the same content as its pull ref"


class Shipping(Struct, frozen=True, array_like=True):
    tag: str
    pick: str = ""
    """The commit that carried it onto the release's branch, where the release lacks the change itself."""


class Revert(Struct, frozen=True, array_like=True):
    commit: Commit
    target: int | str
    """A pull request's number, or a commit's hash."""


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
    """Other pull requests landed with the same commit."""
    shipping: Shipping | None = None
    reverts: list[Revert] = []
    reverted_by: list[Commit] = []
    """Those that are no pull request of their own."""
    earlier_landings: list[Commit] = []
    is_reopened: bool = False
    is_ignored_by_blame: bool = False
    fork_owner: Person | None = None
    signs: list[IdentitySign] = []
    from_code: list[Fact] = []
    operator_edits: list[OperatorEdit] = []

    @property
    def title(self) -> str:
        if self.claim and self.claim.title:
            return self.claim.title
        return split(self.commits[0].message).subject if self.commits else ""


class MainLine:
    """The commits of the main line, and the change that each belongs to."""

    def __init__(self, commits: Commits, head: str) -> None:
        self.commits = commits
        self.steps = in_order(commits, head)
        self.first_parent_line = {commit.hash for commit in first_parents(commits, head)}
        self.changes: list[Change] = []
        self.change_of: dict[str, Change] = {}

    def add(self, landing: Commit, commits: list[Commit]) -> Change:
        change = Change(landing, commits, landing.hash in self.first_parent_line)
        self.changes.append(change)
        self.assign([landing, *commits], change)
        return change

    def assign(self, commits: list[Commit], change: Change) -> None:
        self.change_of.update((commit.hash, change) for commit in commits)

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


def add_claimed(line: MainLine, home: Repository | None, pull_refs: dict[int, str]) -> None:
    """`pull_refs` has the last commit of each pull request, by its number."""
    claims = {step.commit.hash: claims_in(step.commit.message, home) for step in line.steps}
    claims |= {commit.hash: [] for commit in imported_commits(line.steps, claims, pull_refs)}
    sure = [claim.number for step in line.steps if step.commit.by_forge for claim in claims[step.commit.hash]]
    has_all_refs = bool(sure) and sum(number in pull_refs for number in sure) >= 0.9 * len(sure)

    def is_believed(claim: Claim, commit: Commit) -> bool:
        """Somebody who ends their own subject with "(#7)" may mean an issue, and inside a branch nearly always does."""
        if not claim.doubtful or commit.by_forge:
            return True
        if commit.hash not in line.first_parent_line:
            return False
        return claim.number in pull_refs or not has_all_refs

    for step in line.steps:
        believed = [claim for claim in claims[step.commit.hash] if is_believed(claim, step.commit)]
        if len(believed) == 1:
            _add_one(line, step, believed[0])
        elif believed:
            _add_batch(line, step, believed)


def _add_one(line: MainLine, step: MainLineCommit, claim: Claim) -> None:
    commit = step.commit
    before = line.change_of.get(commit.parents[0]) if len(commit.parents) == 1 else None
    if (
        before
        and before.claim
        and claim.repository
        and (before.number, before.claim.words) == (claim.number, claim.words)
    ):
        # Some scripts put the address into each commit of a pull request, and push them together.
        before.landing = commit
        before.commits.append(commit)
        line.assign([commit], before)
        return
    change = line.add(commit, line.work_of(step))
    change.number, change.claim = claim.number, claim


def _add_batch(line: MainLine, step: MainLineCommit, claims: list[Claim]) -> None:
    """Its branches are merged in the order of the message. If they are not one each, nobody knows whose is which."""
    for position, claim in enumerate(claims):
        commits = line.brought_in(step.branches[position]) if len(step.branches) == len(claims) else []
        change = line.add(step.commit, commits)
        change.number, change.claim, change.in_batch = claim.number, claim, True
    line.assign(line.brought_in(*step.branches), change)
