"""Outline a clone's whole history, so that only the changes that are new have to be made into records."""

import hashlib
import re
from collections import Counter
from collections.abc import Container, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from extractors.corrections import Corrections
from extractors.git.changes import MainLine
from extractors.git.clone import Clone
from extractors.git.code import CodeSettings, ProjectCode, may_have_operators
from extractors.git.code_reader import CodeReader, TaskRunner, run_here
from extractors.git.commits import Commits, read_commits
from extractors.git.conventions import cited_repositories
from extractors.git.coverage import Coverage, Diffs
from extractors.git.implementations import ImplementationRecords, PartialRecord
from extractors.git.layout import read_layout
from extractors.git.pulls.claimed import add_claimed
from extractors.git.pulls.gathered import split_gathered
from extractors.git.pulls.pull_refs import PullRefs, add_referenced, pull_heads
from extractors.git.pulls.referents import note_referents
from extractors.git.pulls.reverts import follow_reverts
from extractors.git.pulls.signs import Signs, listed_people
from extractors.git.records import Home, UnreadChanges
from extractors.git.releases.ancestry import Ancestry
from extractors.git.releases.shipping import describe_releases, ship
from extractors.git.releases.tags import ProjectTags, check_release_corrections, learn_tags
from extractors.git.remotes import DefaultBranch, Remote, find_default_branch, find_remote
from extractors.git.shallow import is_cut_off
from extractors.git.subtrees import find_subtrees
from extractors.model.addresses import GITHUB, Forge, forge_of
from extractors.model.fields import Kind
from extractors.model.record import Evidence, Fact, Origin, Record
from extractors.settings import RepoOption, Settings, SourceOptions

LONG = 2000
"""Commits of a history whose outline takes about as long as starting a process."""
CHANGES_PER_BATCH = 200
"""Changes whose diffs one git process reads."""


class CloneSurvey(NamedTuple):
    """What a few quick questions tell about a clone."""

    path: Path
    main_line: DefaultBranch
    mailmap_blob: str
    is_partial: bool
    """It lacks some of the main line's content."""
    basis: str
    """It changes when a change that was read would now give another record."""
    position: str
    """It changes when there are other commits, tags or pull refs, or when a partial clone gets more content."""

    @property
    def is_long(self) -> bool:
        return bool(Clone(self.path).read("rev-list", f"--skip={LONG}", "--max-count=1", self.main_line.head))


def survey(path: Path, options: SourceOptions, reader: str) -> CloneSurvey:
    """`reader` is the version of the code that reads."""
    clone = Clone(path)
    main_line = find_default_branch(clone, options.ref)
    mailmap = clone.file_at(main_line.head, ".mailmap")
    mailmap_blob = f"{main_line.head}:.mailmap" if mailmap else ""
    is_partial = clone.lacks_content(main_line.head)
    basis = _digest(reader, options.repo, find_remote(clone), mailmap, is_partial)
    refs = {name: ref for name, ref in clone.refs.items() if not name.startswith("refs/heads/")}
    content = clone.read("count-objects", "-v") if is_partial else ""  # A checkout may have fetched CODEOWNERS.
    position = _digest(main_line, refs, clone.shallow_ends, content, options)
    return CloneSurvey(clone.path, main_line, mailmap_blob, is_partial, basis, position)


class History:
    def __init__(
        self,
        surveyed: CloneSurvey,
        source: str,
        options: SourceOptions,
        settings: Settings,
        runner: TaskRunner = run_here,
    ) -> None:
        self._surveyed, self._source, self._options, self._settings = surveyed, source, options, settings
        self._clone = clone = Clone(surveyed.path, surveyed.mailmap_blob)
        self._head = head = surveyed.main_line.head
        self._remote = find_remote(clone)
        self._line = line = MainLine(read_commits(clone, [head]), head)
        self._home = _find_home(self._remote, options.repo, line.commits)
        name = self._home.repository.name if self._home.repository else ""
        self._name, self._corrections = name, settings.corrections.get(name.lower(), Corrections())
        self._subtrees = find_subtrees(clone, line)

        reader = CodeReader(clone, runner)
        diffs = self._diffs_to_read()
        with ThreadPoolExecutor(1) as thread:  # The reader mostly waits for its workers.
            dividing = thread.submit(self._divide)
            code = self._read_code(reader) if diffs is Diffs.READ else None
            refs, tags, ancestry = dividing.result()
        ship(line, ancestry, reader, self._home.repository, tags.doubt_until)
        self._note_people(refs)
        coverage = self._coverage(refs, ancestry)
        if code and not code.has_operators:
            code, diffs = None, Diffs.NO_OPERATORS

        kept = [change for change in line.changes if change.number or not options.skips_commits]
        drafts = [PartialRecord(Kind.RELEASE, facts) for facts in describe_releases(ancestry)]
        if code:
            drafts += ImplementationRecords(code, line)
            for change in kept:
                if not change.is_on_release_branch:
                    code.describe(change)
            coverage = replace(coverage, operators=len(code.history.today.operators), unread=code.unread_diffs)
        self.coverage = replace(coverage, diffs=diffs)
        layout = read_layout(clone, head, self._home.repository)
        self.layout = replace(layout, project_map=code.summary if code else None, tags=tags.families)
        basis = _digest(surveyed.basis, self._home)
        self._changes = {_stamp(basis, outline): outline for outline in map(msgspec.msgpack.encode, kept)}
        self._drafts = {_stamp(basis, msgspec.msgpack.encode(draft)): draft for draft in drafts}

    def _read_code(self, reader: CodeReader) -> ProjectCode:
        settings = CodeSettings(self._name, self._settings.catalogue, self._corrections, self._subtrees)
        return ProjectCode(self._clone, self._line, self._head, reader, settings)

    def _diffs_to_read(self) -> Diffs:
        repository = self._home.repository
        is_declared = self._settings.is_deep_learning.get(repository.name.lower()) if repository else None
        if is_declared is False:
            return Diffs.NO_OPERATORS
        if not self._options.diffs:
            return Diffs.DECLINED
        if self._surveyed.is_partial:
            return Diffs.ABSENT
        if is_declared or may_have_operators(self._clone, self._line, self._head):
            return Diffs.READ
        return Diffs.NO_OPERATORS

    def _divide(self) -> tuple[PullRefs, ProjectTags, Ancestry]:
        """Give each commit of the line its change."""
        clone, line, head, repository = self._clone, self._line, self._head, self._home.repository
        heads = pull_heads(clone, self._remote.name if self._remote else None)
        tags = ProjectTags([], [])
        if repository:
            check_release_corrections(clone, self._name, self._corrections)
            tags = learn_tags(clone, repository.project, self._corrections.releases)
        self._is_shallow = is_cut_off(clone, [head, *(release.commit for release in tags.releases)])
        releases = [] if self._is_shallow else tags.releases  # Below its end, nobody knows which releases there were.
        elsewhere = read_commits(clone, [*heads.values(), *(release.commit for release in releases)], without=[head])
        releases = [release for release in releases if release.commit in line.commits or release.commit in elsewhere]

        refs = PullRefs(heads, line, elsewhere)
        add_claimed(line, repository, refs)
        add_referenced(line, refs)
        split_gathered(line, refs, self._settings)
        for commit in list(line.unclaimed()):
            line.add(commit, [commit])
        for change in line.changes:
            change.subtree = self._subtrees.get(change.landing.hash, "")
        follow_reverts(line, not self._options.skips_commits)
        note_referents(line, refs, not self._options.skips_commits)
        _mark_ignored(line, clone.file_at(head, ".git-blame-ignore-revs"))
        return refs, tags, Ancestry(line, releases, elsewhere)

    def _note_people(self, refs: PullRefs) -> None:
        signs = Signs(self._line, refs, listed_people(self._clone, self._head), self._home.repository, self._settings)
        for change in self._line.changes:
            change.fork_owner, change.signs = signs.fork_owner(change), signs.of(change)

    def _coverage(self, refs: PullRefs, ancestry: Ancestry) -> Coverage:
        changes, repository = self._line.changes, self._home.repository
        work = sum(not commit.is_merge for commit in self._line.commits.values())
        unclaimed = sum(not (change.number or change.gathered_by or change.is_on_release_branch) for change in changes)
        landed = {change.number for change in changes}
        landed |= {each.backport.number for change in changes for each in change.shipped if each.backport}
        return Coverage(
            repository=repository.url if repository else "",
            ref=self._surveyed.main_line.ref,
            commits=work,
            in_pull_requests=work - unclaimed,
            has_unclaimed=not self._options.skips_commits,
            pull_refs=len(refs.heads),
            never_landed=len(refs.heads.keys() - landed),
            releases=len(ancestry.releases),
            is_shallow=self._is_shallow,
            is_partial=self._surveyed.is_partial,
        )

    @property
    def stamps(self) -> set[str]:
        """Those of all its records."""
        return self._changes.keys() | self._drafts.keys()

    def parts(self, known: Container[str] = ()) -> Iterator[Record | UnreadChanges]:
        """Without the records whose stamps are `known`."""
        for stamp, draft in self._drafts.items():
            if stamp not in known:
                yield self._record(draft, stamp)
        new = [stamp for stamp in self._changes if stamp not in known]
        surveyed = self._surveyed
        for start in range(0, len(new), CHANGES_PER_BATCH):
            changes = {stamp: self._changes[stamp] for stamp in new[start : start + CHANGES_PER_BATCH]}
            yield UnreadChanges(
                self._source,
                surveyed.path,
                surveyed.mailmap_blob,
                surveyed.is_partial,
                self._home,
                self._settings,
                changes,
            )

    def _record(self, draft: PartialRecord, stamp: str) -> Record:
        facts = list(draft.facts)
        for fact in self._home.facts:
            facts.append(replace(fact, field=draft.kind.repository_field) if fact.field == "repository" else fact)
        return Record(self._source, tuple(facts), origin=Origin.GIT, kind=draft.kind, stamp=stamp)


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


def _mark_ignored(line: MainLine, listing: str) -> None:
    ignored = set(re.findall(r"(?m)^\s*([0-9a-f]{40,64})\b", listing))
    for change in line.changes:
        all_listed = bool(change.commits) and all(commit.hash in ignored for commit in change.commits)
        change.is_ignored_by_blame = all_listed or change.landing.hash in ignored


def _stamp(basis: str, outline: bytes) -> str:
    return hashlib.blake2b(outline, key=basis.encode(), digest_size=10).hexdigest()


def _digest(*state: object) -> str:
    return hashlib.sha256(repr(state).encode()).hexdigest()[:32]
