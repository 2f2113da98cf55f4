"""Decide which changes a release's branch carries. Messages suggest them, and the lines in the tag's files decide."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain

from extractors.git.changes import BackportMatch, Change, ChangeKey
from extractors.git.code_reader import CodeReader
from extractors.git.commits import DAY, first_parents
from extractors.git.line_edits import LineEdit, added_lines, net_edits
from extractors.git.main_line import MainLine
from extractors.git.releases.ancestry import Ancestry
from extractors.git.releases.branches import BranchStep, Mention, Mentions, ReleaseBranch, find_branches
from extractors.git.releases.kept_branches import BranchEdits, KeptBranches
from extractors.git.releases.overlap import (
    FEWEST_UNNAMED_EDITS,
    SHARE_IF_NAMED,
    SHARE_IF_UNNAMED,
    file_names,
    has_most_files,
)

_SHARE_STILL_THERE = 0.25
"""With fewer of a backport's edits left in the tag's files, it was reverted."""
_FEWEST_TELLING_LINES = 3
_LONGEST_FORWARD_PORT = 60 * DAY
"""A fix may be made on the branch first, and reach the main line after the release."""


@dataclass
class BranchContent:
    """What one release's branch does."""

    branch: ReleaseBranch
    backports: list[Mention] = field(default_factory=list)
    withdrawn: list[Change] = field(default_factory=list)
    """Changes from before the branch began, which it reverts."""
    own_steps: list[BranchStep] = field(default_factory=list)
    """The work that was done for the branch itself, and is still there."""
    made: set[LineEdit] = field(default_factory=set)
    overwritten: dict[LineEdit, int] = field(default_factory=dict)
    """The lines that a backported change removes, with its time. A batch never shows that they were there."""


def read_branches(
    line: MainLine, ancestry: Ancestry, reader: CodeReader, kept: KeptBranches
) -> Iterator[BranchContent]:
    """The content of each release's branch, the oldest first."""
    branches = list(find_branches(line, ancestry))
    if not branches:
        return
    mentions = Mentions(line, line.changes)
    branches = [_without_main_line_work(branch, line, mentions) for branch in branches]
    branches = [branch for branch in branches if branch.steps]
    candidates = _Candidates(line, ancestry, mentions, branches, reader)
    per_branch = [candidates.of(branch) for branch in branches]
    commits = [step.commit for branch in branches for step in branch.steps]
    commits += [commit for its in per_branch for each in its for commit in each.change.diffed]
    edits = reader.line_edits(commits)
    kept.note_clues(mentions.asked)
    for branch, its_candidates in zip(branches, per_branch, strict=True):
        content = _Comparison(branch, edits).content(its_candidates, ancestry)
        its_edits = BranchEdits(candidates.changed_by(branch), content.made, set(content.overwritten))
        kept.add(branch.tip, candidates.period_of(branch), its_edits)
        yield content


def _without_main_line_work(branch: ReleaseBranch, line: MainLine, mentions: Mentions) -> ReleaseBranch:
    """A branch may have been merged back. Its commits are then changes of their own, and only its copies matter."""

    def matters(step: BranchStep) -> bool:
        if step.commit.hash not in line.commits:
            return True
        copied = (each.change for each in mentions.of(step) if each.match is BackportMatch.COPIED)
        return any(change is not line.assigned.get(step.commit.hash) for change in copied)

    return branch._replace(steps=list(filter(matters, branch.steps)))


class _Candidates:
    """Chooses the changes whose diffs are worth comparing with a branch."""

    def __init__(
        self, line: MainLine, ancestry: Ancestry, mentions: Mentions, branches: list[ReleaseBranch], reader: CodeReader
    ) -> None:
        self._line, self._ancestry, self._mentions = line, ancestry, mentions
        self._by_time = sorted((change for change in line.changes if not change.is_imported), key=_time_of)
        self._recent = {branch.tip: self._lacking(branch) for branch in branches}
        commits = [commit for change in chain(*self._recent.values()) for commit in change.diffed]
        commits += [step.commit for branch in branches for step in branch.steps]
        self._file_names = file_names(reader, commits)

    def period_of(self, branch: ReleaseBranch) -> tuple[int, int]:
        """The first and the last time at which a change that the branch carries may have landed."""
        commits = self._ancestry.commits
        below = (commit for commit in first_parents(commits, branch.tip) if commit.hash in self._line.first_parent_line)
        began = next((commit.time for commit in below), 0)
        return began - _LONGEST_FORWARD_PORT, commits[branch.tip].time + _LONGEST_FORWARD_PORT

    def _lacking(self, branch: ReleaseBranch) -> list[Change]:
        """The changes from the time of the branch that its tag does not descend from."""
        first, last = self.period_of(branch)
        start, end = bisect_left(self._by_time, first, key=_time_of), bisect_right(self._by_time, last, key=_time_of)
        return [change for change in self._by_time[start:end] if not _descends(branch, change, self._ancestry)]

    def changed_by(self, branch: ReleaseBranch) -> set[str]:
        return set().union(*(self._file_names[step.commit.hash] for step in branch.steps))

    def of(self, branch: ReleaseBranch) -> list[Mention]:
        """The surest first. An unnamed change is worth it if the branch changes nearly all of its files."""
        mentions = [mention for step in branch.steps for mention in self._mentions.of(step)]
        mentions.sort(key=lambda mention: list(BackportMatch).index(mention.match))
        changed = self.changed_by(branch)
        for change in self._recent[branch.tip]:
            if has_most_files(change, changed, self._file_names):
                mentions.append(Mention(change, BackportMatch.CONTENT, branch.steps[-1]))
        distinct: dict[tuple[ChangeKey, str], Mention] = {}
        for mention in mentions:
            is_inherited = _descends(branch, mention.change, self._ancestry)
            if not is_inherited or _is_revert(mention.step):
                distinct.setdefault((mention.change.key, mention.step.commit.hash if is_inherited else ""), mention)
        return list(distinct.values())


class _Comparison:
    """Compares one branch with changes of the main line."""

    def __init__(self, branch: ReleaseBranch, edits: dict[str, list[LineEdit]]) -> None:
        self._branch, self._edits = branch, edits
        self._in_tag = net_edits(edits[step.commit.hash] for step in branch.steps)
        self._by_step = [set(edits[step.commit.hash]) for step in branch.steps]
        self._explained: set[LineEdit] = set()
        """An edit is the copy of one change. Another that makes it again, after a revert, did not ship with it."""
        self._content = BranchContent(branch, made=set().union(*self._by_step))
        self._carriers: set[str] = set()

    def content(self, mentions: list[Mention], ancestry: Ancestry) -> BranchContent:
        content, carriers = self._content, self._carriers
        inherited = [each for each in mentions if _descends(self._branch, each.change, ancestry)]
        lacking = [each for each in mentions if not _descends(self._branch, each.change, ancestry)]
        doubtful = [mention for mention in lacking if not self._take_if_carried(mention)]
        # A change may only show once the later one that rewrote its lines is known.
        for mention in sorted(doubtful, key=lambda each: _time_of(each.change), reverse=True):
            self._take_if_carried(mention)
        for mention in inherited:
            undone = {-edit for edit in self._edits_of(mention.change)}
            if mention.step.commit.hash not in carriers and len(undone & self._in_tag) > len(undone) / 2:
                content.withdrawn.append(mention.change)
        content.own_steps = [
            step
            for step in self._branch.steps
            if step.commit.hash not in carriers and self._is_still_there(set(self._edits[step.commit.hash]))
        ]
        return content

    def _take_if_carried(self, mention: Mention) -> bool:
        """Note a change as a backport if the branch has made its edits, unless it has undone them again."""
        time, edits = _time_of(mention.change), self._edits_of(mention.change)
        carried = edits & self._content.made
        wanted = carried | {edit for edit in edits if self._content.overwritten.get(edit, 0) <= time}
        if not self._is_enough(mention.match, wanted, carried):
            return False
        self._explained |= carried
        step = mention.step if mention.match is BackportMatch.COPIED else self._main_maker(carried)
        self._carriers.add(step.commit.hash)
        if self._is_still_there(carried or set(self._edits[step.commit.hash])):
            self._content.backports.append(mention._replace(step=step))
            self._content.overwritten |= {-edit: time for edit in edits if edit < 0}
        return True

    def _edits_of(self, change: Change) -> set[LineEdit]:
        return net_edits(self._edits[commit.hash] for commit in change.diffed)

    def _is_enough(self, match: BackportMatch, wanted: set[LineEdit], carried: set[LineEdit]) -> bool:
        if match is BackportMatch.COPIED:
            return True
        added = added_lines(wanted)
        if not carried or (added and added.isdisjoint(carried)):
            return False
        share = len(carried) / len(wanted)
        if len(added) >= _FEWEST_TELLING_LINES:  # The branch may never have had the lines that it removes.
            share = max(share, len(added & carried) / len(added))
        if match is BackportMatch.NAMED:
            return share >= SHARE_IF_NAMED
        is_its_own = len(carried - self._explained) >= max(FEWEST_UNNAMED_EDITS, len(carried) / 4)
        return share >= SHARE_IF_UNNAMED and is_its_own

    def _main_maker(self, edits: set[LineEdit]) -> BranchStep:
        """The step that makes the most of these edits."""
        counts = [len(edits & made) for made in self._by_step]
        return self._branch.steps[counts.index(max(counts))]

    def _is_still_there(self, edits: set[LineEdit]) -> bool:
        return len(edits & self._in_tag) >= _SHARE_STILL_THERE * len(edits)


def _time_of(change: Change) -> int:
    return change.landing.time


def _descends(branch: ReleaseBranch, change: Change, ancestry: Ancestry) -> bool:
    """Whether the branch's tag has the change by ancestry."""
    tags = ancestry.descendants(branch.tip)
    return ancestry.holding(change) & tags == tags


def _is_revert(step: BranchStep) -> bool:
    return any("revert" in commit.subject.lower() for commit in (step.commit, *step.work))
