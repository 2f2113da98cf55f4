"""Tell the project's own numbers from those that commits brought along from another repository.

A history that was merged in, the history of a project that this one was forked from, and a contributor's fork all have
pull requests of their own. Pull refs show whose a number is. Without them, the history's shape and the run of its
numbers have to do.
"""

from bisect import bisect_left
from collections import defaultdict
from statistics import median
from typing import NamedTuple

from extractors.git.changes import MainLine
from extractors.git.commits import DAY, Commit
from extractors.git.conventions import Claim
from extractors.git.pulls.pull_refs import PullRefs
from extractors.model.addresses import Repository

_USUAL_WAIT = 14 * DAY
"""Nearly every pull request lands this soon after its last commit."""
_LONGEST_WAIT = 180 * DAY
_RUN = 10
"""So many claims in a row that the pull refs contradict are no accident."""
_MANY_REFS = 100


class _Numbered(NamedTuple):
    commit: Commit
    claim: Claim


class NumberJudge:
    def __init__(self, line: MainLine, claims: dict[str, list[Claim]], refs: PullRefs, home: Repository | None) -> None:
        self._line, self._refs = line, refs
        self._numbered = [_Numbered(commit, claim) for commit, _ in line.steps for claim in claims[commit.hash]]
        self._has_all_refs = self._are_refs_complete()
        self.imported = self._find_imported()
        """The commits of histories that came from another repository."""
        own = [each for each in self._numbered if each.commit.hash in line.first_parent_line]
        self._landed = sorted((commit.time, claim.number) for commit, claim in own if commit.hash not in self.imported)
        self._from_forks = _commits_from_forks(line, claims, home)

    def believes(self, claim: Claim, commit: Commit) -> bool:
        """Whether a commit lands this project's pull request of that number."""
        if commit.hash in self.imported:
            return False
        is_typed = claim.doubtful and not commit.by_forge  # Whoever typed "(#7)" may mean an issue.
        if commit.hash not in self._line.first_parent_line:
            return not is_typed and self._is_own_inside_a_branch(claim, commit)
        if not is_typed:
            return True
        if tip := self._refs.tip(claim.number):
            return min(abs(tip.time - commit.time), abs(tip.time - commit.written)) <= _LONGEST_WAIT
        return not self._has_all_refs

    def _is_own_inside_a_branch(self, claim: Claim, commit: Commit) -> bool:
        """A branch may have taken the project's pull requests, or those of the fork in which it was written."""
        if claim.repository or self._fits(claim, commit):
            return True
        usual = self._usual_number(commit.time)
        if commit.hash in self._from_forks:
            return claim.number not in self._refs.heads and claim.number >= 0.8 * usual
        return claim.number >= 0.5 * usual or commit.time < self._landed[0][0] - _USUAL_WAIT

    def _usual_number(self, time: int) -> float:
        """How far the project's numbers had come at that time."""
        at = bisect_left(self._landed, (time, 0))
        nearby = [number for _, number in self._landed[max(0, at - 5) : at] or self._landed[:1]]
        return median(nearby) if nearby else 0

    def _are_refs_complete(self) -> bool:
        """Whether a number that has no ref is no pull request. A user may have fetched only a few."""
        heads = self._refs.heads
        latest = [claim.number for commit, claim in self._numbered if commit.by_forge][-200:]
        if latest and sum(number in heads for number in latest) >= 0.9 * len(latest):
            return True
        return len(heads) >= max(_MANY_REFS, max(heads, default=0) / 4)

    def _fits(self, claim: Claim, commit: Commit) -> bool | None:
        """Whether the pull ref of that number leads to this commit. None if the refs say nothing about it."""
        tip = self._refs.tip(claim.number)
        if not tip:
            return False if self._has_all_refs and commit.time < self._refs.latest_time else None
        if tip.hash in commit.parents or tip.tree == commit.tree:
            return True
        base = self._refs.base(claim.number)
        if base and self._line.roots[base].isdisjoint(self._line.roots[commit.hash]):
            return False
        if base and commit.is_merge and tip.time > commit.time:
            return False
        return any(-DAY <= landed - tip.time <= _USUAL_WAIT for landed in (commit.time, commit.written))

    def _find_imported(self) -> set[str]:
        line = self._line
        strands: dict[frozenset[str], list[_Numbered]] = defaultdict(list)
        for each in self._numbered:
            strands[line.roots[each.commit.hash]].append(each)
        first_root = line.steps[0].commit.hash
        imported = set()
        for roots, strand in strands.items():
            fits = [(commit, fit) for commit, claim in strand if (fit := self._fits(claim, commit)) is not None]
            if first_root in roots:
                imported |= _contradicted_runs(fits)
            elif self._is_foreign_strand(strand, [fit for _, fit in fits]):
                imported |= {commit for commit, its_roots in line.roots.items() if its_roots == roots}
        return imported

    def _is_foreign_strand(self, strand: list[_Numbered], fits: list[bool]) -> bool:
        """Judge a history that grew from a root of its own. It may be the project's own, from before a rewrite."""
        if fits:
            return sum(fits) < len(fits) / 2
        if any(claim.repository for _, claim in strand):
            return False
        line = self._line
        roots = line.roots[strand[0].commit.hash]
        main = [each for each in self._numbered if each.commit.hash in line.first_parent_line]
        before = [each for each in main if not roots <= line.roots[each.commit.hash]]
        after = [claim.number for _, claim in main[len(before) :]]
        goes_on = not after or median(after[:_RUN]) > median(claim.number for _, claim in strand[-_RUN:])
        return bool(before) or not goes_on


def _contradicted_runs(fits: list[tuple[Commit, bool]]) -> set[str]:
    """The commits in long runs that the pull refs contradict. A run is not broken by one that fits by chance."""
    contradicted = set()
    for start in range(len(fits) - _RUN + 1):
        run = fits[start : start + _RUN]
        ends_fit = run[0][1] or run[-1][1]
        if not ends_fit and sum(fit for _, fit in run) <= 1:
            contradicted |= {commit.hash for commit, _ in run}
    return contradicted


def _commits_from_forks(line: MainLine, claims: dict[str, list[Claim]], home: Repository | None) -> set[str]:
    """The commits that a pull request from a fork has brought onto the first-parent line."""
    own = ("", home.owner.lower() if home else "")
    from_forks = set()
    for commit, branches in line.steps:
        if commit.hash in line.first_parent_line and any(
            claim.owner.lower() not in own for claim in claims[commit.hash]
        ):
            from_forks |= {line.steps[position].commit.hash for branch in branches for position in branch}
    return from_forks
