"""Find the pull requests that landed with no number in any message, by the refs that the forge keeps for them."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from extractors.git.changes import MainLine, PullRefMatch
from extractors.git.clone import Clone
from extractors.git.commits import DAY, Commit, Commits, first_parents
from extractors.model.addresses import PULL_REF

CLOCK_SKEW = 3600
"""Seconds by which a commit may seem to have landed before it was made."""
TOGETHER = 5
"""Seconds within which one rebase makes its commits."""
LATER = 90 * DAY
"""Seconds after a landing by which higher numbers have surely landed too."""
LONGEST_BRANCH = 500
"""Commits of a branch that are looked at."""

_SURENESS = {fit: rank for rank, fit in enumerate(PullRefMatch)}


class _PossibleLanding(NamedTuple):
    number: int
    fit: PullRefMatch
    landing: Commit
    branch: list[Commit]
    """Its own commits, the newest first, if they are not on the main line themselves."""

    def doubt(self) -> tuple[int, int, int]:
        """Of several refs that fit one commit, the least in doubt is its pull request.

        A commit that is already on the main line can be offered again, so there the first one wins. A rebased
        branch can be offered again until it lands, so there the one that was pushed to last wins, and then the last.
        """
        if self.fit is PullRefMatch.HEAD:
            return _SURENESS[self.fit], 0, self.number
        return _SURENESS[self.fit], -self.branch[0].time, -self.number


def pull_heads(clone: Clone, remote: str | None) -> dict[int, str]:
    """The last commit of each pull request, by its number."""
    heads = {}
    for name, ref in clone.refs.items():
        found = PULL_REF.fullmatch(name)
        if found and found["remote"] in (None, remote):
            heads[int(found["number"])] = ref.commit
    return heads


class PullRefs:
    """The pull refs of a clone. `elsewhere` has those of their commits that are not on the main line."""

    def __init__(self, heads: dict[int, str], line: MainLine, elsewhere: Commits) -> None:
        self.heads, self.elsewhere, self._line = heads, elsewhere, line
        self.latest_time = max((tip.time for tip in map(self.tip, heads) if tip), default=0)

    def tip(self, number: int) -> Commit | None:
        head = self.heads.get(number, "")
        return self.elsewhere.get(head) or self._line.commits.get(head)

    def branch(self, number: int) -> list[Commit]:
        """Its own commits, the newest first, unless they are on the main line themselves."""
        return list(islice(first_parents(self.elsewhere, self.heads.get(number, "")), LONGEST_BRANCH))

    def base(self, number: int) -> str | None:
        """The commit of the main line from which it starts. None if that history has been rewritten since."""
        branch = self.branch(number)
        below = branch[-1].parents[:1] if branch else [self.heads.get(number, "")]
        return next((commit for commit in below if commit in self._line.commits), None)


def add_referenced(line: MainLine, refs: PullRefs) -> None:
    claimed = {change.number for change in line.changes}
    finder = _Finder(line, refs)
    by_landing = defaultdict(list)
    for number, head in refs.heads.items():
        if number not in claimed and (candidate := finder.find(number, head)):
            by_landing[candidate.landing.hash].append(candidate)
    winners = {commit: min(rivals, key=_PossibleLanding.doubt) for commit, rivals in by_landing.items()}
    latest = _LatestNumbers(line, list(winners.values()))

    # In the order of the main line, so that a pull request that is stacked on another leaves that one its commits.
    for step in line.steps:
        candidate = winners.get(step.commit.hash)
        if not candidate or not line.is_free(step.commit) or latest.was_opened_later(candidate):
            continue
        commits = line.work_of(step) if step.branches else _run_up_to(line, candidate)
        if commits:
            change = line.add(step.commit, commits)
            change.number, change.fit = candidate.number, candidate.fit


class _Finder:
    def __init__(self, line: MainLine, refs: PullRefs) -> None:
        self._line, self._refs = line, refs
        self._merge_of: dict[str, Commit] = {}
        self._by_signature: dict[tuple[int, str], Commit] = {}
        self._by_author: dict[tuple[int, str], list[Commit]] = defaultdict(list)
        self._by_tree: dict[str, Commit] = {}
        for commit, _ in line.steps:
            if not line.is_free(commit) or commit.hash in line.imported:
                continue
            if len(commit.parents) == 2:
                self._merge_of.setdefault(commit.parents[1], commit)
            elif commit.parents:
                self._by_signature.setdefault(commit.signature, commit)
                self._by_author[commit.written, commit.address].append(commit)
                self._by_tree.setdefault(commit.tree, commit)

    def find(self, number: int, head: str) -> _PossibleLanding | None:
        if head in self._line.commits:
            return self._on_the_main_line(number, self._line.commits[head])
        branch = [commit for commit in self._refs.branch(number) if not commit.is_merge]
        if not branch:
            return None
        tip = branch[0]
        for fit, landing in self._twins(tip, self._refs.elsewhere[head]):
            # A backport is a copy too, but one that was made afterwards.
            if landing and (
                tip.time <= landing.time or (tip.time == tip.written and tip.time <= landing.time + CLOCK_SKEW)
            ):
                return _PossibleLanding(number, fit, landing, branch)
        return None

    def _on_the_main_line(self, number: int, head: Commit) -> _PossibleLanding | None:
        if not self._line.is_free(head):
            return None
        if head.hash in self._merge_of and head.hash not in self._line.first_parent_line:
            return _PossibleLanding(number, PullRefMatch.HEAD, self._merge_of[head.hash], [])
        return _PossibleLanding(number, PullRefMatch.HEAD, head, []) if head.parents else None

    def _twins(self, tip: Commit, head: Commit) -> Iterator[tuple[PullRefMatch, Commit | None]]:
        yield PullRefMatch.REBASED, self._by_signature.get(tip.signature)
        reworded = self._by_author.get((tip.written, tip.address), [])
        yield PullRefMatch.REBASED, reworded[0] if len(reworded) == 1 else None
        yield PullRefMatch.SQUASHED, self._by_tree.get(head.tree)


def _run_up_to(line: MainLine, candidate: _PossibleLanding) -> list[Commit]:
    """Its landing, and the commits right below that are its own too."""
    landing = candidate.landing
    signatures = {commit.signature for commit in candidate.branch}
    run = [landing]
    for commit in islice(first_parents(line.commits, landing.hash), 1, None):
        if candidate.fit is PullRefMatch.HEAD:  # Git does not keep where a branch began.
            is_own = commit.address == landing.address and abs(commit.time - landing.time) <= TOGETHER
        else:
            is_own = commit.signature in signatures
        if not is_own or not line.is_free(commit) or len(commit.parents) != 1:
            break
        run.append(commit)
    return run[::-1]


class _LatestNumbers:
    """How far the numbers had come at any time."""

    def __init__(self, line: MainLine, candidates: list[_PossibleLanding]) -> None:
        landed = [(change.landing.time, change.number or 0) for change in line.changes]
        landed += [(each.landing.time, each.number) for each in candidates]
        landed.sort()
        self._times = [time for time, _ in landed]
        self._numbers = [number for _, number in landed]

    def was_opened_later(self, candidate: _PossibleLanding) -> bool:
        """A stale branch that somebody offers long afterwards has an old commit of the main line as its head."""
        start = bisect_right(self._times, candidate.landing.time + LATER)
        afterwards = self._numbers[start : start + 20]
        return len(afterwards) == 20 and sum(number < candidate.number for number in afterwards) > 10
