"""Find the pull requests that landed with no number in any message, by the refs that the forge keeps for them."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from msgspec import Struct

from extractors.git.changes import PullRefMatch
from extractors.git.commits import DAY, Commit
from extractors.git.main_line import MainLine
from extractors.git.pulls.refs import PullRefs
from extractors.memory import Memory, PastChangedError, digest_of

CLOCK_SKEW = 3600
"""Seconds by which a commit may seem to have landed before it was made."""
TOGETHER = 5
"""Seconds within which one rebase makes its commits."""
LATER = 90 * DAY
"""Seconds after a landing by which higher numbers have surely landed too."""

_SURENESS = {fit: rank for rank, fit in enumerate(PullRefMatch)}


class _CommitTraits(Struct, frozen=True, array_like=True, gc=False):
    """What a commit has in common with its rebased copy. The texts are digests."""

    time: int
    signature: bytes
    authorship: bytes
    """When it was written, and by whom."""
    is_as_written: bool

    @classmethod
    def of(cls, commit: Commit) -> "_CommitTraits":
        authorship = digest_of(commit.written, commit.address)
        return cls(commit.time, digest_of(commit.signature), authorship, commit.time == commit.written)


class _LooseCommit(Struct, frozen=True, array_like=True, gc=False):
    """A commit of the main line that no message claims."""

    hash: str
    parents: tuple[str, ...]
    tree: str
    traits: _CommitTraits
    on_first_parent_line: bool
    is_imported: bool


class _UnclaimedRef(Struct, frozen=True, array_like=True, gc=False):
    """A pull ref whose number no message claims."""

    tree: str
    tip: _CommitTraits | None
    """Of its last own commit that is no merge. None if it has none, as when it is on the main line itself."""


class _KeptMatches(Struct):
    """A new ref may fit an old commit, and a new commit an old ref, so both are kept."""

    loose: list[_LooseCommit] = []
    refs: dict[int, _UnclaimedRef] = {}
    claimed: list[tuple[int, int]] = []
    """The time and the number of each pull request that a message claims."""
    landings: dict[str, tuple[int, PullRefMatch]] = {}
    """The pull request that each commit was taken to land."""


class _PossibleLanding(NamedTuple):
    number: int
    fit: PullRefMatch
    landing: _LooseCommit
    pushed: int = 0
    """The time of its last commit, if that is not on the main line itself."""

    def doubt(self) -> tuple[int, int, int]:
        """Of several refs that fit one commit, the least in doubt is its pull request.

        A commit that is already on the main line can be offered again, so there the first one wins. A rebased
        branch can be offered again until it lands, so there the one that was pushed to last wins, and then the last.
        """
        if self.fit is PullRefMatch.HEAD:
            return _SURENESS[self.fit], 0, self.number
        return _SURENESS[self.fit], -self.pushed, -self.number


def add_referenced(line: MainLine, refs: PullRefs, memory: Memory) -> None:
    """Raises PastChangedError if an old commit turns out to belong to another pull request than before."""
    kept = memory.state("unclaimed refs", _KeptMatches)
    _add_what_is_new(kept, line, refs)
    landings = _find_landings(kept, refs)
    old = {commit: landing for commit, landing in landings.items() if commit not in line.commits}
    if old != kept.landings or any(number in refs.changed for number, _ in old.values()):
        raise PastChangedError("a pull ref says something new about an old commit")
    kept.landings = landings

    refs.load(landings[commit][0] for commit in landings.keys() - old.keys())
    # In the order of the main line, so that a pull request that is stacked on another leaves that one its commits.
    for step in line.steps:
        if step.commit.hash not in landings or not line.is_free(step.commit):
            continue
        number, fit = landings[step.commit.hash]
        commits = line.work_of(step) if step.branches else _run_up_to(line, step.commit, fit, refs.branch(number))
        if commits:
            change = line.add(step.commit, commits)
            change.number, change.fit = number, fit


def _add_what_is_new(kept: _KeptMatches, line: MainLine, refs: PullRefs) -> None:
    for commit, _ in line.steps:
        if line.is_free(commit):
            place = commit.hash in line.first_parent_line, commit.hash in line.imported
            kept.loose.append(_LooseCommit(commit.hash, commit.parents, commit.tree, _CommitTraits.of(commit), *place))
    newly_claimed = [(change.landing.time, change.number) for change in line.changes if change.number]
    kept.claimed += newly_claimed
    for number in (*refs.changed, *(number for _, number in newly_claimed)):
        kept.refs.pop(number, None)
    for number in refs.changed - {number for _, number in kept.claimed}:
        if head := refs.tip(number):
            work = (_CommitTraits.of(commit) for commit in refs.branch(number) if not commit.is_merge)
            kept.refs[number] = _UnclaimedRef(head.tree, next(work, None))


def _find_landings(kept: _KeptMatches, refs: PullRefs) -> dict[str, tuple[int, PullRefMatch]]:
    finder = _Finder(kept.loose)
    by_landing = defaultdict(list)
    for number, ref in kept.refs.items():
        if candidate := finder.find(number, refs.heads[number], ref):
            by_landing[candidate.landing.hash].append(candidate)
    winners = [min(rivals, key=_PossibleLanding.doubt) for rivals in by_landing.values()]
    latest = _LatestNumbers(kept.claimed, winners)
    return {each.landing.hash: (each.number, each.fit) for each in winners if not latest.was_opened_later(each)}


class _Finder:
    def __init__(self, loose: list[_LooseCommit]) -> None:
        self._by_hash = {commit.hash: commit for commit in loose}
        self._merge_of: dict[str, _LooseCommit] = {}
        self._by_signature: dict[bytes, _LooseCommit] = {}
        self._by_author: dict[bytes, list[_LooseCommit]] = defaultdict(list)
        self._by_tree: dict[str, _LooseCommit] = {}
        for commit in loose:
            if commit.is_imported:
                continue
            if len(commit.parents) == 2:
                self._merge_of.setdefault(commit.parents[1], commit)
            elif commit.parents:
                self._by_signature.setdefault(commit.traits.signature, commit)
                self._by_author[commit.traits.authorship].append(commit)
                self._by_tree.setdefault(commit.tree, commit)

    def find(self, number: int, head: str, ref: _UnclaimedRef) -> _PossibleLanding | None:
        if head in self._by_hash:
            return self._on_the_main_line(number, self._by_hash[head])
        tip = ref.tip
        if not tip:
            return None
        # A backport is a copy too, but one that was made afterwards.
        earliest = tip.time - CLOCK_SKEW if tip.is_as_written else tip.time
        for fit, landing in self._twins(tip, ref.tree):
            if landing and landing.traits.time >= earliest:
                return _PossibleLanding(number, fit, landing, tip.time)
        return None

    def _on_the_main_line(self, number: int, head: _LooseCommit) -> _PossibleLanding | None:
        if head.hash in self._merge_of and not head.on_first_parent_line:
            return _PossibleLanding(number, PullRefMatch.HEAD, self._merge_of[head.hash])
        return _PossibleLanding(number, PullRefMatch.HEAD, head) if head.parents else None

    def _twins(self, tip: _CommitTraits, tree: str) -> Iterator[tuple[PullRefMatch, _LooseCommit | None]]:
        yield PullRefMatch.REBASED, self._by_signature.get(tip.signature)
        reworded = self._by_author.get(tip.authorship, [])
        yield PullRefMatch.REBASED, reworded[0] if len(reworded) == 1 else None
        yield PullRefMatch.SQUASHED, self._by_tree.get(tree)


def _run_up_to(line: MainLine, landing: Commit, fit: PullRefMatch, branch: list[Commit]) -> list[Commit]:
    """A landing, and the commits right below that belong to its pull request too."""
    signatures = {commit.signature for commit in branch if not commit.is_merge}
    run = [landing]
    for commit in islice(line.first_parents(landing.hash), 1, None):
        if fit is PullRefMatch.HEAD:  # Git does not keep where a branch began.
            is_own = commit.address == landing.address and abs(commit.time - landing.time) <= TOGETHER
        else:
            is_own = commit.signature in signatures
        if not is_own or len(commit.parents) != 1:
            break
        owner = line.sketch_of(commit.hash)
        if owner and (owner.number or owner.gathered_by):
            break
        if owner:
            raise PastChangedError("an old commit belongs to a new pull request")
        run.append(commit)
    return run[::-1]


class _LatestNumbers:
    """How far the numbers had come at any time."""

    def __init__(self, claimed: list[tuple[int, int]], candidates: list[_PossibleLanding]) -> None:
        landed = sorted([*claimed, *((each.landing.traits.time, each.number) for each in candidates)])
        self._times = [time for time, _ in landed]
        self._numbers = [number for _, number in landed]

    def was_opened_later(self, candidate: _PossibleLanding) -> bool:
        """A stale branch that somebody refs long afterwards has an old commit of the main line as its head."""
        start = bisect_right(self._times, candidate.landing.traits.time + LATER)
        afterwards = self._numbers[start : start + 20]
        return len(afterwards) == 20 and sorted(afterwards)[10] < candidate.number
