"""Give each change the first release of each line that has it, and describe the releases themselves."""

from collections import defaultdict
from collections.abc import Iterator

from extractors.git.changes import Backport, Change, ChangeKey, Shipping
from extractors.git.code_reader import CodeReader
from extractors.git.commits import DAY, Commit, instant
from extractors.git.conventions import Claim, claims_in
from extractors.git.main_line import MainLine
from extractors.git.releases.ancestry import Ancestry, ReleaseSet
from extractors.git.releases.backports import BranchContent, read_branches
from extractors.git.releases.kept_branches import KeptBranches
from extractors.git.releases.tags import Release
from extractors.model.addresses import Repository
from extractors.model.record import Evidence, Fact

_IN_STEP = 30 * DAY
"""A package that is tagged this shortly before the whole project belongs to that release."""


def ship(line: MainLine, ancestry: Ancestry, reader: CodeReader, home: Repository | None, kept: KeptBranches) -> None:
    """Note the releases of each change of a whole history, and add the changes that only a release's branch has."""
    if not ancestry.releases:
        return
    shipper = _Shipper(line, ancestry, home)
    for content in read_branches(line, ancestry, reader, kept):
        shipper.add_branch(content)
    packages = ancestry.by_package.keys() - {""}
    paths = reader.paths(commit for change in line.changes for commit in change.diffed) if packages else {}
    for change in line.changes:
        files = [change.path_of(path) for commit in change.diffed for path in paths.get(commit.hash, [])]
        touched = {package for package in packages if any(file.startswith(f"{package}/") for file in files)}
        change.shipped = shipper.shippings_of(change, touched)


class _Shipper:
    def __init__(self, line: MainLine, ancestry: Ancestry, home: Repository | None) -> None:
        self._line, self._ancestry, self._home = line, ancestry, home
        self._backports: dict[ChangeKey, list[tuple[ReleaseSet, Backport]]] = defaultdict(list)
        self._withdrawn: dict[ChangeKey, ReleaseSet] = defaultdict(int)
        self._numbers = {change.number for change in line.changes}

    def add_branch(self, content: BranchContent) -> None:
        releases = self._ancestry.descendants(content.branch.tip)
        for change, match, step in content.backports:
            claim = self._own_claim(step.commit)
            number = claim.number if claim else None
            self._backports[change.key].append((releases, Backport(step.commit, number, match)))
        for change in content.withdrawn:
            self._withdrawn[change.key] |= releases
        if not content.branch.is_attached:
            return
        for step in content.own_steps:
            if step.work and step.commit.hash not in self._line.commits and self._line.is_free(step.commit):
                self._add_own_work(step.commit, step.work)

    def _own_claim(self, commit: Commit) -> Claim | None:
        """The pull request that a commit of a branch lands there. A cherry-pick only repeats its original's number."""
        claims = [claim for claim in claims_in(commit.message, self._home) if commit.by_forge or not claim.doubtful]
        return claims[0] if len(claims) == 1 and claims[0].number not in self._numbers else None

    def _add_own_work(self, landing: Commit, work: list[Commit]) -> None:
        claim = self._own_claim(landing)
        if not claim:
            for commit in work:
                self._line.add(commit, [commit]).is_on_release_branch = True
            return
        change = self._line.add(landing, work)
        change.take_claim(claim, landing)
        change.is_on_release_branch = True
        change.in_batch = landing.is_merge  # It may have merged the main line too.
        self._numbers.add(claim.number)

    def shippings_of(self, change: Change, packages: set[str]) -> list[Shipping]:
        """`packages` are those whose folders it touches. The first release comes first."""
        ancestry = self._ancestry
        wanted = sum(ancestry.by_package.get(package, 0) for package in ("", *packages))
        inherited = ancestry.holding(change) & ~self._withdrawn.get(change.key, 0)
        if not packages and not inherited & wanted:  # Such as the build's files, in a project that only tags packages.
            wanted = inherited & -inherited or wanted
        firsts = ancestry.firsts(inherited & wanted, by_descent=change.is_on_release_branch)
        found = {release: Shipping(release.tag) for release in firsts}
        covered = inherited
        for releases, backport in self._backports.get(change.key, []):
            for release in ancestry.firsts(releases & wanted & ~covered, by_descent=True):
                found[release] = Shipping(release.tag, backport)
            covered |= releases
        return [found[release] for release in self._first_release_first(list(found))]

    def _first_release_first(self, releases: list[Release]) -> list[Release]:
        by_age = sorted(releases, key=self._ancestry.age_rank)
        whole = next((release for release in by_age if not release.package), None)
        if whole and whole.time - by_age[0].time <= _IN_STEP:
            by_age.sort(key=lambda release: release is not whole)
        return by_age


def describe_releases(ancestry: Ancestry) -> Iterator[list[Fact]]:
    """The facts of each release."""
    earlier: dict[Release, list[Fact]] = defaultdict(list)
    for release in ancestry.releases:
        for later in ancestry.next_after(release, by_descent=False):
            rule = "it has all that this older release has from the main line"
            earlier[later].append(Fact("follows", release.tag, Evidence(f"tag {later.tag}", release.tag, rule)))
        for later in ancestry.next_after(release, by_descent=True):
            rule = "its tag descends from this one"
            earlier[later].append(Fact("descendsFrom", release.tag, Evidence(f"tag {later.tag}", release.tag, rule)))
    for release in ancestry.releases:
        tag = Evidence(f"tag {release.tag}", release.tag, "a tag of a family of releases")
        facts = [Fact("version", release.tag, tag), Fact("released", instant(release.time), tag)]
        facts.append(Fact("taggedCommit", release.commit, tag))
        if release.package:
            facts.append(Fact("package", release.package, tag.infer("the folder that has the tag's name")))
        yield facts + earlier[release]
