"""A clone's pull refs, and those of their commits that are not on the main line."""

import re
from collections.abc import Iterable

from msgspec import Struct

from extractors.git.commits import Commit, Commits
from extractors.git.main_line import MainLine
from extractors.memory import Memory, PastChangedError
from extractors.model.addresses import PULL_REF

LONGEST_BRANCH = 500
"""Commits of a branch that are looked at."""

_LISTED_PULL_REF = re.compile(rf"^(?P<commit>\w+) {PULL_REF.pattern}$", re.MULTILINE)
_A_RELEASE = 0
"""Among the numbers of the refs that point at a commit, it stands for any release's tag."""


def pull_heads(ref_listing: str, remote: str) -> dict[int, str]:
    """The last commit of each pull request, by its number."""
    found = _LISTED_PULL_REF.findall(ref_listing)
    return {int(number): commit for commit, its_remote, number in found if its_remote in ("", remote)}


class _SideCommit(Struct, array_like=True, gc=False):
    """A commit off the main line. It is forgotten once nothing leads to it, as after a forced push."""

    parents: tuple[str, ...]
    children: list[str] = []
    refs: list[int] = []


class _KeptRefs(Struct):
    heads: dict[int, str] = {}
    times: dict[int, int] = {}
    """Of each head."""


class PullRefs:
    def __init__(self, heads: dict[int, str], releases: list[str], line: MainLine, memory: Memory) -> None:
        """`releases` are the tagged commits. Their branches are off the main line too."""
        self.heads, self._line = heads, line
        self._side = memory.table("side commits", _SideCommit)
        self._branches: dict[int, list[str]] = {}
        kept = memory.state("pull refs", _KeptRefs)
        moved = {number for number, _ in heads.items() ^ kept.heads.items()}

        self.landed = {commit for commit in line.commits if commit in self._side}
        """The new commits of the main line that were off it before."""
        self.changed = moved | self._refs_above(self.landed)
        """The numbers whose refs have come, moved or gone, or whose branches have partly landed."""
        if _A_RELEASE in self.changed:
            raise PastChangedError("a release has new commits of the main line")
        for commit in self.landed:
            self._side.pop(commit)

        tips = [(number, heads[number]) for number in sorted(moved & heads.keys())]
        if memory.is_first_reading:
            tips += [(_A_RELEASE, commit) for commit in releases]
        self.elsewhere = self._add(tips)
        """The commits off the main line that are new to the memory."""
        self.dropped: list[str] = []
        """Those to which nothing leads any more."""
        for number in moved & kept.heads.keys():
            self._remove_ref(number, kept.heads[number])
            kept.times.pop(number, None)

        self.load(self.changed)
        kept.heads = heads
        kept.times.update((number, tip.time) for number in moved if (tip := self.tip(number)))
        self.unread_heads = {heads[number] for number in moved if number in heads and number not in kept.times}
        """What some new refs point at that is no commit of the clone."""
        self.latest_time = max(kept.times.values(), default=0)

    def _refs_above(self, commits: Iterable[str]) -> set[int]:
        """The refs that lead to some commits off the main line."""
        numbers = set()
        waiting = list(commits)
        seen = set(waiting)
        while waiting:
            commit = self._side[waiting.pop()]
            numbers.update(commit.refs)
            waiting += [child for child in commit.children if child not in seen]
            seen.update(commit.children)
        return numbers

    def _add(self, tips: list[tuple[int, str]]) -> Commits:
        line, side = self._line, self._side
        found = line.reader.history([commit for _, commit in tips], without=[line.head])
        new = {name: commit for name, commit in found.items() if name not in line and name not in side}
        for commit in new.values():
            side[commit.hash] = _SideCommit(commit.parents)
        for commit in new.values():
            for parent in filter(None, map(side.get, commit.parents)):
                parent.children.append(commit.hash)
        for number, head in tips:
            if head in side:
                side[head].refs.append(number)
        return new

    def _remove_ref(self, number: int, head: str) -> None:
        if head not in self._side:
            return
        self._side[head].refs.remove(number)
        waiting = [head]
        while waiting:
            name = waiting.pop()
            commit = self._side.get(name)
            if not commit or commit.refs or commit.children:
                continue
            self._side.pop(name)
            self.dropped.append(name)
            for parent in filter(self._side.__contains__, commit.parents):
                self._side[parent].children.remove(name)
                waiting.append(parent)

    def load(self, numbers: Iterable[int]) -> None:
        """Read the commits of some refs with one call of git. Otherwise each old one takes a call of its own."""
        present = [number for number in numbers if number in self.heads]
        on_the_line = [self.heads[number] for number in present if self.heads[number] in self._line]
        self._line.reader.load([*on_the_line, *(commit for number in present for commit in self._hashes_of(number))])

    def tip(self, number: int) -> Commit | None:
        head = self.heads.get(number, "")
        return self._line.reader[head] if head in self._side or head in self._line else None

    def branch(self, number: int) -> list[Commit]:
        """Its own commits, the newest first, unless they are on the main line themselves."""
        return [self._line.reader[commit] for commit in self._hashes_of(number)]

    def _hashes_of(self, number: int) -> list[str]:
        if number not in self._branches:
            hashes = self._branches[number] = []
            at = self.heads.get(number, "")
            while len(hashes) < LONGEST_BRANCH and (commit := self._side.get(at)):
                hashes.append(at)
                at = commit.parents[0] if commit.parents else ""
        return self._branches[number]

    def base(self, number: int) -> str | None:
        """The commit of the main line from which it starts. None if that history has been rewritten since."""
        branch = self._hashes_of(number)
        below = self._side[branch[-1]].parents[:1] if branch else [self.heads.get(number, "")]
        return next((commit for commit in below if commit in self._line), None)
