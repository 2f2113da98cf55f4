"""Outline a clone's whole history without its diffs, so that only the changes that are new have to be read."""

import hashlib
import re
from collections import Counter
from collections.abc import Container, Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec

from extractors.addresses import GITHUB, Forge, forge_of
from extractors.fields import Kind
from extractors.git.changes import Change, Line, add_claimed
from extractors.git.clone import Clone
from extractors.git.commits import Commits, instant, read_commits
from extractors.git.conventions import cited_repositories
from extractors.git.coverage import Coverage
from extractors.git.layout import read_layout
from extractors.git.pull_refs import add_referenced, pull_heads
from extractors.git.records import Home, UnreadChanges
from extractors.git.releases import Release, find_releases, ship
from extractors.git.remotes import MainLine, Remote, find_main_line, find_remote
from extractors.git.reverts import follow_reverts
from extractors.git.signs import Signs, listed_people
from extractors.model import Evidence, Fact, Origin, Record
from extractors.settings import Options, RepoOption, Settings

BATCH = 200
"""Changes whose diffs one git process reads."""


class Survey(NamedTuple):
    """What a few quick questions tell about a clone."""

    path: Path
    main_line: MainLine
    mailmap_blob: str
    basis: str
    """It changes when a change that was read would now give another record."""
    position: str
    """It changes when there are other commits, tags or pull refs."""


def survey(path: Path, options: Options, reader: str) -> Survey:
    """`reader` is the version of the code that reads."""
    clone = Clone(path)
    is_bare = clone.is_bare
    main_line = find_main_line(clone, options.ref)
    mailmap = clone.file_at(main_line.head, ".mailmap")
    basis = _digest(reader, options.repo, find_remote(clone), mailmap, "" if is_bare else clone.working_mailmap())
    refs = {name: ref for name, ref in clone.refs.items() if not name.startswith("refs/heads/")}
    position = _digest(main_line, refs, clone.shallow_ends, options)
    return Survey(clone.path, main_line, f"{main_line.head}:.mailmap" if mailmap else "", basis, position)


class History:
    def __init__(self, surveyed: Survey, source: str, options: Options, settings: Settings) -> None:
        self._surveyed, self._source, self._settings = surveyed, source, settings
        clone = Clone(surveyed.path, surveyed.mailmap_blob)
        head = surveyed.main_line.head
        remote = find_remote(clone)
        line = Line(read_commits(clone, [head]), head)
        self._home = _find_home(remote, options.repo, line.commits)
        repository = self._home.repository

        heads = pull_heads(clone, remote.name if remote else None)
        add_claimed(line, repository, heads)
        # Below the end of a shallow clone, nobody knows which releases there were.
        releases = find_releases(clone, repository.project) if repository and not clone.shallow_ends else []
        elsewhere = read_commits(clone, [*heads.values(), *(release.commit for release in releases)], without=[head])
        releases = [release for release in releases if release.commit in line.commits or release.commit in elsewhere]
        add_referenced(line, heads, elsewhere)

        unclaimed = list(line.unclaimed())
        for commit in unclaimed:
            line.add(commit, [commit])
        follow_reverts(line, options.commits)
        ship(line, releases, elsewhere)
        _mark_ignored(line, clone.file_at(head, ".git-blame-ignore-revs"))
        signs = Signs(line, elsewhere, heads, listed_people(clone, head), repository, settings)
        for change in line.changes:
            change.fork_owner, change.signs = signs.fork_owner(change), signs.of(change)
        self.layout = read_layout(clone, head)

        basis = _digest(surveyed.basis, self._home)
        kept = [change for change in line.changes if change.number or options.commits]
        self._changes = {_stamp(basis, change): change for change in kept}
        self._releases = {_stamp(basis, release): release for release in releases}
        work = sum(not commit.is_merge for commit in line.commits.values())
        self.coverage = Coverage(
            repository=repository.url if repository else "",
            ref=surveyed.main_line.ref,
            commits=work,
            in_pull_requests=work - len(unclaimed),
            has_unclaimed=options.commits,
            pull_refs=len(heads),
            never_landed=len(heads.keys() - {change.number for change in line.changes}),
            releases=len(releases),
            is_shallow=bool(clone.shallow_ends),
            is_partial=clone.is_partial,
        )

    @property
    def stamps(self) -> set[str]:
        """Those of all its records."""
        return self._changes.keys() | self._releases.keys()

    def parts(self, known: Container[str] = ()) -> Iterator[Record | UnreadChanges]:
        """Without the records whose stamps are `known`."""
        for stamp, release in self._releases.items():
            if stamp not in known:
                yield self._release_record(release, stamp)
        new = [stamp for stamp in self._changes if stamp not in known]
        path, mailmap_blob = self._surveyed.path, self._surveyed.mailmap_blob
        for start in range(0, len(new), BATCH):
            changes = {stamp: self._changes[stamp] for stamp in new[start : start + BATCH]}
            yield UnreadChanges(self._source, path, mailmap_blob, self._home, self._settings, changes)

    def _release_record(self, release: Release, stamp: str) -> Record:
        tag = Evidence(f"tag {release.tag}", release.tag, "a tag that is a plain version")
        facts = [Fact("version", release.tag, tag), Fact("released", instant(release.time), tag)]
        for fact in self._home.facts:
            facts.append(Fact("releaseOf", fact.value, fact.evidence) if fact.field == "repository" else fact)
        return Record(self._source, tuple(facts), origin=Origin.GIT, kind=Kind.RELEASE, stamp=stamp)


def _find_home(remote: Remote | None, repo: RepoOption | None, commits: Commits) -> Home:
    """The user's option overrules the remote of a clone that they named."""
    latest = list(commits.values())[:500]
    cited = Counter(repository for commit in latest for repository in cited_repositories(commit.message))
    if repo and (repo.named or not remote):
        repository = repo.repository
        evidence = Evidence("the command line", str(repository), "--repo")
        if remote and repository.host == GITHUB:
            repository = remote.repository._replace(name=repository.name)
    elif remote:
        repository = remote.repository
        evidence = Evidence("the remote", repository.name, "remote")
        if remote.is_guess:
            evidence = evidence.infer("its ssh alias is taken for GitHub")
    elif cited and (commonest := cited.most_common(1)[0][0]).forge is Forge.GITHUB:
        repository = commonest
        evidence = Evidence("the log", repository.name, "most of the latest commits name this repository", True)
    else:
        return Home(None, ())
    if not forge_of(repository.host) and any(each.forge is Forge.GITLAB for each in cited):
        repository = repository._replace(forge=Forge.GITLAB)

    facts = [Fact("repository", repository.name, evidence)]
    if repository.host != GITHUB:
        facts += [Fact("host", repository.host, evidence), Fact("forge", repository.forge.value, evidence)]
    return Home(repository, tuple(facts))


def _mark_ignored(line: Line, listing: str) -> None:
    ignored = set(re.findall(r"(?m)^\s*([0-9a-f]{40,64})\b", listing))
    for change in line.changes:
        all_listed = bool(change.commits) and all(commit.hash in ignored for commit in change.commits)
        change.is_ignored_by_blame = all_listed or change.landing.hash in ignored


def _stamp(basis: str, outline: Change | Release) -> str:
    return hashlib.blake2b(msgspec.msgpack.encode(outline), key=basis.encode(), digest_size=10).hexdigest()


def _digest(*state: object) -> str:
    return hashlib.sha256(repr(state).encode()).hexdigest()[:32]
