"""The commits of a clone, without their diffs."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from msgspec import Struct

from extractors.git.clone import Clone, lines_of
from extractors.model.addresses import GITHUB_COMMITTER
from extractors.model.people import signer
from extractors.model.record import Person

DAY = 86400
"""Seconds."""

_PLACEHOLDERS = ("%H", "%P", "%T", "%aN", "%aE", "%ae", "%at", "%cn", "%ce", "%ct", "%B")
_CO_AUTHORS = "%(trailers:key=Co-authored-by,valueonly,unfold)"


class Commit(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """One that has only its hash is blank, and stands for the real one where no message or address may be kept."""

    hash: str
    parents: tuple[str, ...] = ()
    tree: str = ""
    name: str = ""
    address: str = ""
    mapped: bool = False
    """.mailmap has changed its author's address."""
    written: int = 0
    committer: str = ""
    by_forge: bool = False
    """One of GitHub's buttons made it."""
    time: int = 0
    message: str = ""
    co_authors: tuple[str, ...] = ()
    """Each as `Name <address>`, from the lines that git takes for trailers."""

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0].strip()

    @property
    def author(self) -> Person:
        return signer(self.name, self.address)

    @property
    def is_merge(self) -> bool:
        return len(self.parents) > 1

    @property
    def with_first_parent(self) -> str:
        """The line that asks `git diff-tree --stdin` for its diff."""
        return " ".join((self.hash, *self.parents[:1]))

    @property
    def place(self) -> str:
        return f"commit {self.hash[:10]}"

    @property
    def signature(self) -> tuple[int, str]:
        """What a rebase and a cherry-pick leave as it was."""
        return self.written, self.subject


Commits = dict[str, Commit]
"""By hash."""


class MainLineCommit(NamedTuple):
    """A commit of the main line."""

    commit: Commit
    branches: list[range]
    """For each parent after the first, the positions of the commits that only it brought in."""


class CommitReader:
    """Gives the commits of a clone by their hashes, and asks git for those that it has not read yet."""

    def __init__(self, clone: Clone) -> None:
        self._clone = clone
        self._read: Commits = {}

    def history(self, tips: Iterable[str], without: Iterable[str]) -> Commits:
        """Where clocks were wrong, git may also give a few of the commits that it should leave out."""
        commits = read_commits(self._clone, tips, without)
        self._read |= commits
        return commits

    def load(self, hashes: Iterable[str]) -> None:
        """Read many with one call of git."""
        unread = {name for name in hashes if name not in self._read}
        self._read |= read_commits(self._clone, unread, limit="--no-walk")

    def __getitem__(self, name: str) -> Commit:
        if name not in self._read:
            self.load([name])
        return self._read[name]


def read_commits(clone: Clone, tips: Iterable[str], without: Iterable[str] = (), limit: str = "--do-walk") -> Commits:
    """The tips and their ancestors, as far as `limit` allows, which is an option of `git log`."""
    placeholders = (*_PLACEHOLDERS, _CO_AUTHORS)
    options = (limit, "--ignore-missing", "--stdin", "-z", "--encoding=UTF-8", f"--format={'%x00'.join(placeholders)}")
    wanted = list(tips)
    if not wanted:  # Git would take HEAD.
        return {}
    fields = clone.read("log", *options, lines=[*wanted, *(f"^{commit}" for commit in without)]).split("\0")
    size = len(placeholders)
    commits = (_commit(*fields[at : at + size]) for at in range(0, len(fields) - 1, size))
    return {commit.hash: commit for commit in commits}


def _commit(*fields: str) -> Commit:
    hash_, parents, tree, name, address, typed, written, committer, committed_by, time, message, co_authors = fields
    return Commit(
        hash=hash_,
        parents=tuple(parents.split()),
        tree=tree,
        name=name,
        address=address,
        mapped=address.lower() != typed.lower(),
        written=int(written) if written.isdecimal() else 0,
        committer=committer,
        by_forge=committed_by == GITHUB_COMMITTER or committer == "GitHub Enterprise",
        time=int(time) if time.isdecimal() else 0,
        message=message.replace("\r\n", "\n").strip(),
        co_authors=tuple(lines_of(co_authors)),
    )


def in_order(commits: Commits, head: str) -> list[MainLineCommit]:
    """Parents first, and the commits that a merge brings in right before it. With a stack, since histories are deep."""
    steps: list[MainLineCommit] = []
    seen = {head}
    stack: list[tuple[Commit, list[int]]] = [(commits[head], [])]
    while stack:
        commit, starts = stack[-1]
        starts.append(len(steps))
        if len(starts) > len(commit.parents):
            stack.pop()
            steps.append(MainLineCommit(commit, list(map(range, starts[1:], starts[2:]))))
            continue
        parent = commit.parents[len(starts) - 1]
        if parent not in seen and parent in commits:
            seen.add(parent)
            stack.append((commits[parent], []))
    return steps


def first_parents(commits: Commits, tip: str) -> Iterator[Commit]:
    """From the tip down, as long as they are among the commits."""
    commit = commits.get(tip)
    while commit:
        yield commit
        commit = commits.get(commit.parents[0]) if commit.parents else None


def instant(seconds: int) -> str:
    """A commit may claim any time, even one past the year 9999."""
    return datetime.fromtimestamp(min(seconds, 2**37), UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
