"""Which releases descend from each commit, and which release follows which."""

from collections import defaultdict
from collections.abc import Iterator

from extractors.git.changes import Change
from extractors.git.commits import Commits
from extractors.git.main_line import MainLine
from extractors.git.releases.tags import Release, version_numbers

ReleaseSet = int
"""Some releases, with one bit for each. The oldest has the lowest bit."""


class Ancestry:
    def __init__(self, line: MainLine, releases: list[Release], elsewhere: Commits) -> None:
        """`elsewhere` has the commits of the releases' branches."""
        self.commits = line.commits | elsewhere
        ages = _ages(releases, self.commits)
        self.releases = sorted(releases, key=lambda each: (ages[each.commit], version_numbers(each.tag), each.tag))
        """The oldest first."""
        self._bit = {release: 1 << position for position, release in enumerate(self.releases)}
        self.by_package: dict[str, ReleaseSet] = defaultdict(int)
        self._holders: dict[str, ReleaseSet] = defaultdict(int)
        for release, bit in self._bit.items():
            self.by_package[release.package] |= bit
            self._holders[release.commit] |= bit
        for commit in reversed(ages):
            for parent in self.commits[commit].parents:
                self._holders[parent] |= self._holders[commit]

        self._with_main_line = {release: self.descendants(release.commit) for release in self.releases}
        """For each release, those that have all that it has from the main line."""
        branch_points: dict[Release, list[str]] = defaultdict(list)
        for commit in filter(elsewhere.__contains__, ages):
            for parent in filter(line.commits.__contains__, elsewhere[commit].parents):
                for release in self.members(self._holders[commit]):
                    branch_points[release].append(parent)
        for release, points in branch_points.items():
            self._with_main_line[release] = self._holding_all(points)

    def descendants(self, commit: str) -> ReleaseSet:
        """The releases whose tags are this commit or descend from it."""
        return self._holders.get(commit, 0)

    def holding(self, change: Change) -> ReleaseSet:
        """The releases that descend from a change. A branch may have been tagged before it was merged."""
        return self.descendants(change.landing.hash) | self._holding_all([commit.hash for commit in change.commits])

    def _holding_all(self, commits: list[str]) -> ReleaseSet:
        holders = self.descendants(commits[0]) if commits else 0
        for commit in commits[1:]:
            holders &= self.descendants(commit)
        return holders

    def age_rank(self, release: Release) -> int:
        return self._bit[release].bit_length()

    def members(self, releases: ReleaseSet) -> Iterator[Release]:
        while releases:
            yield self._oldest(releases)
            releases &= releases - 1

    def firsts(self, releases: ReleaseSet, *, by_descent: bool) -> Iterator[Release]:
        """The first of each line among these. Every other one follows one of them, or descends from one."""
        while releases:
            first = self._oldest(releases)
            yield first
            implied = self.descendants(first.commit) if by_descent else self._with_main_line[first]
            releases &= ~(implied & self.by_package[first.package])

    def next_after(self, release: Release, *, by_descent: bool) -> Iterator[Release]:
        """The releases of the same package that directly follow this one, or directly descend from it."""
        related = self.descendants(release.commit) if by_descent else self._with_main_line[release]
        younger = -2 * self._bit[release]
        return self.firsts(related & younger & self.by_package[release.package], by_descent=by_descent)

    def _oldest(self, releases: ReleaseSet) -> Release:
        return self.releases[(releases & -releases).bit_length() - 1]


def _ages(releases: list[Release], commits: Commits) -> dict[str, tuple[int, int]]:
    """For each commit that a release has, parents first: the latest time in its history, and that history's depth.

    By these, a wrong clock cannot put a release before one that it contains.
    """
    ages: dict[str, tuple[int, int]] = {}
    waiting = [release.commit for release in releases]
    while waiting:
        commit = commits[waiting[-1]]
        parents = [parent for parent in commit.parents if parent in commits]
        if unknown := [parent for parent in parents if parent not in ages]:
            waiting += unknown
            continue
        latest = max([commit.time, *(ages[parent][0] for parent in parents)])
        depth = max((ages[parent][1] + 1 for parent in parents), default=0)
        ages[waiting.pop()] = latest, depth
    return ages
