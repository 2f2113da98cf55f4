"""Tell the project's own numbers from those that commits brought along from another repository.

A history that was merged in, the history of a project that this one was forked from, and a contributor's fork all have
pull requests of their own. Pull refs show whose a number is. Without them, the history's shape and the run of its
numbers have to do.
"""

from bisect import bisect_left
from collections import defaultdict
from functools import cached_property
from statistics import median

from msgspec import Struct

from extractors.git.commits import DAY, Commit
from extractors.git.conventions import Claim
from extractors.git.main_line import MainLine
from extractors.git.pulls.refs import PullRefs
from extractors.memory import Memory, PastChangedError
from extractors.model.addresses import Repository

_USUAL_WAIT = 14 * DAY
"""Nearly every pull request lands this soon after its last commit."""
_LONGEST_WAIT = 180 * DAY
_RUN = 10
"""So many claims in a row that the pull refs contradict are no accident."""
_MANY_REFS = 100


class _Numbered(Struct, array_like=True, gc=False):
    """All that it takes to judge one claim. A new claim can tip the judgement of an old one, so these are kept."""

    commit: str
    time: int
    strand: int
    on_first_parent_line: bool
    is_from_a_fork: bool
    by_forge: bool
    number: int
    names_repository: bool
    is_typed: bool
    """Whoever typed "(#7)" may mean an issue."""
    ref_fits: bool | None = None
    """Whether the pull ref of that number leads to this commit. None without such a ref."""
    ref_is_recent: bool = False
    is_believed: bool = False


class _KeptJudgements(Struct):
    numbered: list[_Numbered] = []
    contradicted: set[str] = set()
    """The commits of the project's own root whose numbers are another repository's."""
    foreign_strands: set[int] = set()


class NumberJudge:
    """Judges all claims, old and new. Raises PastChangedError if an old one comes out otherwise than before."""

    def __init__(
        self, line: MainLine, claims: dict[str, list[Claim]], refs: PullRefs, home: Repository | None, memory: Memory
    ) -> None:
        self._line, self._refs = line, refs
        kept = memory.state("claims", _KeptJudgements)
        old, new = kept.numbered, _number(line, claims, home)
        self._compare_with_refs([*(each for each in old if each.number in refs.changed), *new])
        self._numbered = old + new
        self._has_all_refs = self._are_refs_complete()
        self._contradicted, self._foreign_strands = self._find_imported()

        is_as_before = (
            self._contradicted - line.commits.keys() == kept.contradicted
            and {strand for strand in self._foreign_strands if strand < line.old_strand_count} == kept.foreign_strands
            and all(self._believes(each) == each.is_believed for each in old)
        )
        if not is_as_before:
            raise PastChangedError("an old number is judged otherwise")
        for each in new:
            each.is_believed = self._believes(each)
        kept.numbered, kept.contradicted, kept.foreign_strands = (
            self._numbered,
            self._contradicted,
            self._foreign_strands,
        )
        self._believed = {(each.commit, each.number) for each in new if each.is_believed}
        self.imported = {commit for commit in line.commits if self._is_imported(commit, line.place_of(commit).strand)}
        """The new commits of histories that came from another repository."""

    def believes(self, claim: Claim, commit: Commit) -> bool:
        """Whether a new commit lands this project's pull request of that number."""
        return (commit.hash, claim.number) in self._believed

    def _believes(self, claim: _Numbered) -> bool:
        if self._is_imported(claim.commit, claim.strand):
            return False
        if not claim.on_first_parent_line:
            return not claim.is_typed and self._is_own_inside_a_branch(claim)
        if not claim.is_typed:
            return True
        if claim.ref_fits is not None:
            return claim.ref_is_recent
        return not self._has_all_refs

    def _is_imported(self, commit: str, strand: int) -> bool:
        return strand in self._foreign_strands or commit in self._contradicted

    def _is_own_inside_a_branch(self, claim: _Numbered) -> bool:
        """A branch may have taken the project's pull requests, or those of the fork in which it was written."""
        if claim.names_repository or self._fits(claim):
            return True
        usual = self._usual_number(claim.time)
        if claim.is_from_a_fork:
            return claim.number not in self._refs.heads and claim.number >= 0.8 * usual
        return claim.number >= 0.5 * usual or claim.time < self._landed[0][0] - _USUAL_WAIT

    @cached_property
    def _landed(self) -> list[tuple[int, int]]:
        """The time and the number of each of the project's own claims on the first-parent line."""
        own = [each for each in self._numbered if each.on_first_parent_line]
        return sorted((each.time, each.number) for each in own if not self._is_imported(each.commit, each.strand))

    def _usual_number(self, time: int) -> float:
        """How far the project's numbers had come at that time."""
        at = bisect_left(self._landed, (time, 0))
        nearby = [number for _, number in self._landed[max(0, at - 5) : at] or self._landed[:1]]
        return median(nearby) if nearby else 0

    def _are_refs_complete(self) -> bool:
        """Whether a number that has no ref is no pull request. A user may have fetched only a few."""
        heads = self._refs.heads
        latest = [each.number for each in self._numbered if each.by_forge][-200:]
        if latest and sum(number in heads for number in latest) >= 0.9 * len(latest):
            return True
        return len(heads) >= max(_MANY_REFS, max(heads, default=0) / 4)

    def _compare_with_refs(self, claims: list[_Numbered]) -> None:
        self._line.reader.load(claim.commit for claim in claims)
        self._refs.load(claim.number for claim in claims)
        for claim in claims:
            claim.ref_fits, claim.ref_is_recent = None, False
            if tip := self._refs.tip(claim.number):
                commit = self._line.reader[claim.commit]
                claim.ref_fits = self._leads_to(tip, self._refs.base(claim.number), commit)
                claim.ref_is_recent = min(abs(tip.time - commit.time), abs(tip.time - commit.written)) <= _LONGEST_WAIT

    def _leads_to(self, tip: Commit, base: str | None, commit: Commit) -> bool:
        if tip.hash in commit.parents or tip.tree == commit.tree:
            return True
        if base and self._line.roots_of(base).isdisjoint(self._line.roots_of(commit.hash)):
            return False
        if base and commit.is_merge and tip.time > commit.time:
            return False
        return any(-DAY <= landed - tip.time <= _USUAL_WAIT for landed in (commit.time, commit.written))

    def _fits(self, claim: _Numbered) -> bool | None:
        """Whether the pull refs bear a claim out. None if they say nothing about it."""
        if claim.ref_fits is None and self._has_all_refs and claim.time < self._refs.latest_time:
            return False
        return claim.ref_fits

    def _find_imported(self) -> tuple[set[str], set[int]]:
        """The commits whose numbers the refs contradict, and the strands that are another project's."""
        by_strand: dict[int, list[_Numbered]] = defaultdict(list)
        for each in self._numbered:
            by_strand[each.strand].append(each)
        contradicted, foreign = set(), set()
        for strand, claims in by_strand.items():
            fits = [(each.commit, fit) for each in claims if (fit := self._fits(each)) is not None]
            if self._line.has_own_root(self._line.strands[strand]):
                contradicted |= _contradicted_runs(fits)
            elif self._is_foreign_strand(claims, [fit for _, fit in fits]):
                foreign.add(strand)
        return contradicted, foreign

    def _is_foreign_strand(self, strand: list[_Numbered], fits: list[bool]) -> bool:
        """Judge a history that grew from a root of its own. It may be the project's own, from before a rewrite."""
        if fits:
            return sum(fits) < len(fits) / 2
        if any(each.names_repository for each in strand):
            return False
        strands = self._line.strands
        roots = strands[strand[0].strand]
        main = [each for each in self._numbered if each.on_first_parent_line]
        before = [each for each in main if not roots <= strands[each.strand]]
        after = [each.number for each in main[len(before) :]]
        goes_on = not after or median(after[:_RUN]) > median(each.number for each in strand[-_RUN:])
        return bool(before) or not goes_on


def _number(line: MainLine, claims: dict[str, list[Claim]], home: Repository | None) -> list[_Numbered]:
    """The claims of the new commits, in the order of the line."""
    from_forks = _commits_from_forks(line, claims, home)
    return [
        _Numbered(
            commit=commit.hash,
            time=commit.time,
            strand=line.place_of(commit.hash).strand,
            on_first_parent_line=commit.hash in line.first_parent_line,
            is_from_a_fork=commit.hash in from_forks,
            by_forge=commit.by_forge,
            number=claim.number,
            names_repository=bool(claim.repository),
            is_typed=claim.doubtful and not commit.by_forge,
        )
        for commit, _ in line.steps
        for claim in claims[commit.hash]
    ]


def _contradicted_runs(fits: list[tuple[str, bool]]) -> set[str]:
    """The commits in long runs that the pull refs contradict. A run is not broken by one that fits by chance."""
    contradicted = set()
    for start in range(len(fits) - _RUN + 1):
        if fits[start][1] or fits[start + _RUN - 1][1]:
            continue
        run = fits[start : start + _RUN]
        if sum(fit for _, fit in run) <= 1:
            contradicted |= {commit for commit, _ in run}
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
