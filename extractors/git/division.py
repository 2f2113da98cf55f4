"""Divide the new commits of a main line into changes, and place those in releases."""

import re

from msgspec import Struct

from extractors.corrections import Corrections
from extractors.git.clone import Clone
from extractors.git.code_reader import CodeReader
from extractors.git.main_line import MainLine
from extractors.git.patches import absent_blobs
from extractors.git.pulls.claimed import add_claimed
from extractors.git.pulls.gathered import split_gathered
from extractors.git.pulls.referenced import add_referenced
from extractors.git.pulls.refs import PullRefs
from extractors.git.pulls.reverts import follow_reverts
from extractors.git.releases.ancestry import Ancestry
from extractors.git.releases.kept_branches import KeptBranches
from extractors.git.releases.shipping import describe_releases, ship
from extractors.git.releases.tags import ProjectTags, check_release_corrections, learn_tags
from extractors.git.shallow import is_cut_off
from extractors.git.subtrees import find_subtrees
from extractors.memory import Memory, PastChangedError, replace_members
from extractors.model.addresses import Repository
from extractors.model.record import Fact
from extractors.settings import Settings


class _KeptDivision(Struct):
    work: int = 0
    """The commits that are no merges."""
    unclaimed: int = 0
    numbers_on_branches: set[int] = set()
    """The pull requests that have landed on a release's branch."""
    releases: list[list[Fact]] = []


class Division:
    """Call `divide`, and then `ship`. Only the second reads diffs."""

    def __init__(
        self, clone: Clone, line: MainLine, home: Repository | None, settings: Settings, memory: Memory
    ) -> None:
        self._clone, self._line, self._home, self._settings, self._memory = clone, line, home, settings, memory
        self.totals = memory.state("division", _KeptDivision)
        self.subtrees = find_subtrees(clone, line, memory)
        self.tags = ProjectTags([], [])
        if home:
            corrections = settings.corrections.get(home.name.lower(), Corrections())
            check_release_corrections(clone, home.name, corrections)
            self.tags = learn_tags(clone, home.project, corrections.releases)
        self.is_shallow = is_cut_off(clone, [line.head, *(release.commit for release in self.tags.releases)])
        # Below the end of a shallow clone, nobody knows which releases there were.
        self._releases = [] if self.is_shallow else self.tags.releases
        memory.confirm("the releases", self._releases, self.tags.doubt_until)
        listing = clone.file_at(line.head, ".git-blame-ignore-revs")
        self._ignored = set(re.findall(r"(?m)^\s*([0-9a-f]{40,64})\b", listing))

    def divide(self, pull_heads: dict[int, str], with_commits: bool) -> PullRefs:
        """`with_commits` says whether the commits that no pull request claims will be in the graph."""
        line, memory = self._line, self._memory
        refs = PullRefs(pull_heads, [release.commit for release in self._releases], line, memory)
        if absent := absent_blobs(self._clone, refs.unread_heads):
            raise self._clone.refusal(f"missing object {min(absent)} for a pull ref".encode())
        add_claimed(line, self._home, refs, memory)
        add_referenced(line, refs, memory)
        split_gathered(line, refs, self._settings)
        line.finish_dividing()
        for change in line.changes:
            change.subtree = self.subtrees.get(change.landing.hash) or ""
        self.totals.work += sum(not commit.is_merge for commit in line.commits.values())
        self.totals.unclaimed += sum(not (change.number or change.gathered_by) for change in line.changes)
        follow_reverts(line, with_commits, memory)
        self._mark_ignored()
        return refs

    def _mark_ignored(self) -> None:
        line, ignored = self._line, self._ignored
        changed = replace_members(self._memory.state("ignored by blame", set[str]), ignored)
        old = [line.sketch_of(commit) for commit in changed if commit in line and commit not in line.commits]
        if any(change.in_batch or change.gathered_by for change in filter(None, old)):
            raise PastChangedError("blame ignores a commit that may have landed several changes")
        line.recall(change.key for change in filter(None, old))
        for change in line.changes:
            all_listed = bool(change.commits) and all(commit.hash in ignored for commit in change.commits)
            change.is_ignored_by_blame = all_listed or change.landing.hash in ignored

    def ship(self, refs: PullRefs, reader: CodeReader) -> None:
        line, totals, branches = self._line, self.totals, KeptBranches(self._memory)
        if self._memory.is_first_reading:
            found = [each for each in self._releases if each.commit in line.commits or each.commit in refs.elsewhere]
            ancestry = Ancestry(line, found, refs.elsewhere)
            ship(line, ancestry, reader, self._home, branches)
            totals.releases = list(describe_releases(ancestry))
            backports = [each.backport.number for change in line.changes for each in change.shipped if each.backport]
            own = [change.number for change in line.changes if change.is_on_release_branch]
            totals.numbers_on_branches = set(filter(None, backports + own))
        elif branches.may_carry_a_new_change(line, reader):
            raise PastChangedError("a release's branch may carry a new change")
        for change in line.changes:
            # An older change may have shipped in a version that was not taken for a release.
            is_certain = bool(totals.releases) and change.landing.time > self.tags.doubt_until
            change.is_unreleased = is_certain and not change.shipped
