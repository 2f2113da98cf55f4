"""Make the records of some changes. It takes their diffs, and is the part of reading that workers share."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec

from extractors.enrich.links.references import MAY_REFER
from extractors.git.changes import Backport, Change
from extractors.git.clone import Clone
from extractors.git.commits import Commit, instant
from extractors.git.conventions import is_copied, split, without_machine_lines
from extractors.git.diffs import FileChange, read_files
from extractors.git.home import Home
from extractors.git.pulls.gathered import is_same_writer, main_writer
from extractors.git.pulls.trailers import SIGNATURE, NamedReviewer, reviewers_in
from extractors.model.fields import Kind
from extractors.model.file_roles import FileRole, role_of
from extractors.model.people import account, signer
from extractors.model.record import Event, Evidence, Fact, Origin, Passage, Person, Record, Rename
from extractors.model.safe_text import printable, prose, quote
from extractors.settings import Settings

MECHANICAL_FILE_COUNT = 150
"""Files from which a change is taken for mechanical."""

_CHANGE = msgspec.msgpack.Decoder(Change)


class UnreadChanges(NamedTuple):
    source: str
    path: Path
    mailmap_blob: str
    is_partial: bool
    home: Home
    settings: Settings
    changes: dict[str, bytes]
    """By the stamp that each record gets. They are MessagePack, which is several times as fast as pickle."""

    def read(self) -> Iterator[Record]:
        clone = Clone(self.path, self.mailmap_blob)
        changes = list(map(_CHANGE.decode, self.changes.values()))
        # A history's first commit may be an import, or the end of a shallow clone. That of a subtree is work.
        diffed = [commit for change in changes for commit in change.diffed if commit.parents or change.subtree]
        files = read_files(clone, diffed, self.is_partial)
        signatures = {line for change in changes for line in _co_author_lines(change)}
        signatures |= {reviewer.signature for change in changes for _, reviewer in _named_reviewers(change)}
        signers = _signers(clone, signatures - {""})
        for stamp, change in zip(self.changes, changes, strict=True):
            diffs = [(commit, _in_project(change, files.get(commit.hash, []))) for commit in change.diffed]
            yield _ChangeRecordBuilder(change, diffs, signers, self.home, self.settings).record(self.source, stamp)


def _in_project(change: Change, files: list[FileChange]) -> list[FileChange]:
    """The files under the paths that they have in this project."""
    if not change.subtree:
        return files
    return [
        FileChange(file.old and change.path_of(file.old), file.new and change.path_of(file.new), file.edited)
        for file in files
    ]


def _co_author_lines(change: Change) -> Iterator[str]:
    signed = change.commits if change.in_batch or change.fit else [change.landing]
    for commit in signed:
        yield from (line for line in commit.co_authors if SIGNATURE.fullmatch(line))


def _named_reviewers(change: Change) -> Iterator[tuple[Commit, NamedReviewer]]:
    """The message of a batch has the reviewers of all its pull requests."""
    commits = change.commits if change.in_batch else dict.fromkeys([change.landing, *change.commits])
    return ((commit, reviewer) for commit in commits for reviewer in reviewers_in(commit.message))


def _signers(clone: Clone, lines: set[str]) -> dict[str, Person]:
    """Git applies .mailmap to authors by itself, but not to trailers."""
    asked = sorted(lines)
    mapped = clone.read("check-mailmap", "--stdin", lines=asked).split("\n") if asked else []
    signers = {}
    for line, answer in zip(asked, mapped, strict=False):
        name, _, address = answer.removesuffix(">").rpartition("<")
        signers[line] = signer(name, address)
    return signers


class _ChangeRecordBuilder:
    def __init__(
        self,
        change: Change,
        diffs: list[tuple[Commit, list[FileChange]]],
        signers: dict[str, Person],
        home: Home,
        settings: Settings,
    ) -> None:
        self.change, self.diffs, self.signers, self.home, self.settings = change, diffs, signers, home, settings
        self.claim, self.landing = change.claim, change.landing
        if self.claim:
            self.said = self._message(self.claim.words)
        elif change.fit:
            self.said = Evidence(
                self.landing.place, f"the pull ref of {change.number}", change.fit.value, inferred=True
            )
        else:
            self.said = self._message(self.landing.subject)

    def record(self, source: str, stamp: str) -> Record:
        facts = (*self._identity(), *self._title(), *self._landing(), *self._people(), *self._files(), *self._reverts())
        facts += (*self._releases(), *self.change.from_code)
        kind = Kind.PULL_REQUEST if self.change.number else Kind.COMMIT
        return Record(
            source,
            facts,
            events=(*self._approvals(), *self._reviews(), *self._ups_and_downs(), *self._backports()),
            passages=(*self._description(), *self._messages_with_references()),
            origin=Origin.GIT,
            kind=kind,
            renames=tuple(self._renames()),
            stamp=stamp,
            signs=tuple(self.change.signs),
            operator_edits=tuple(self.change.operator_edits),
            referents=self.change.referents,
        )

    def _message(self, words: str, commit: Commit | None = None) -> Evidence:
        return Evidence((commit or self.landing).place, quote(words), "commit message")

    def _identity(self) -> Iterator[Fact]:
        if self.change.number:
            yield Fact("number", self.change.number, self.said)
        is_home_inferred = any(fact.evidence.inferred for fact in self.home.facts)
        if self.claim and self.claim.repository and is_home_inferred:
            yield Fact("repository", self.claim.repository, self.said)
        yield from self.home.facts
        unquoted = Evidence(self.landing.place, "", "")
        if self.landing.by_forge:
            yield Fact("committedByForge", True, unquoted)
        if self.change.on_first_parent_line:
            yield Fact("onFirstParentLine", True, unquoted)
        if self.change.is_imported or is_copied(self.landing.subject):
            yield Fact("hasForeignNumbers", True, unquoted)

    def _title(self) -> Iterator[Fact]:
        if self.claim and self.claim.title:
            yield Fact("title", prose(self.claim.title), self._message(self.claim.title))
            return
        title = prose(self.change.title)
        if title:
            commit = next(commit for commit in self.change.commits if split(commit.message).subject)
            evidence = self._message(title, commit)
            if self.change.number:
                evidence = evidence.infer("the subject of its first commit")
            yield Fact("title", title, evidence)

    def _description(self) -> Iterator[Passage]:
        if self.claim and (self.claim.title or self.claim.description):
            commit, text = self.landing, prose(self.claim.description)
        elif len(self.change.commits) == 1:
            [commit] = self.change.commits
            text = prose(without_machine_lines(split(commit.message).body))
        else:
            return
        if text and not (self.claim and text == self.claim.title):
            yield Passage("description", text, self._message(text, commit))

    def _messages_with_references(self) -> Iterator[Passage]:
        """The keywords in a branch's own commits close issues too."""
        if self.landing.is_merge or len(self.change.commits) > 1:
            for commit in self.change.commits:
                if MAY_REFER.search(commit.message):
                    text = prose(without_machine_lines(commit.message))
                    yield Passage("commit", text, self._message(commit.subject, commit))

    def _landing(self) -> Iterator[Fact]:
        change, when = self.change, instant(self.landing.time)
        if change.number and not change.is_reopened:  # What became of it after that, git does not know.
            yield Fact("state", "merged", self.said)
        yield Fact("mergeCommit", self.landing.hash, self.said)
        yield Fact("merged", when, Evidence(self.landing.place, when, "commit time", self.said.inferred))
        for commit in change.commits:
            if commit.hash != self.landing.hash:
                yield Fact("includesCommit", commit.hash, self._message(commit.subject, commit))
        if self.claim and self.claim.branch:
            yield Fact("headBranch", printable(self.claim.branch), self.said)
        if change.gathered_by:
            yield Fact("landedWith", change.gathered_by, self.said.infer("that pull request gathered it with others"))

    def _releases(self) -> Iterator[Fact]:
        place = self.landing.place
        if self.change.is_unreleased:
            yield Fact("unreleased", True, Evidence(place, "", "no tag of a release has it"))
        if self.change.is_on_release_branch:
            yield Fact("onReleaseBranch", True, Evidence(place, "", "the main line lacks it"))
        for position, shipping in enumerate(self.change.shipped):
            evidence = Evidence(place, shipping.tag, "the oldest release of its line whose tag descends from it")
            if shipping.backport:
                evidence = _backport_evidence(shipping.backport)
                yield Fact("backportedTo", shipping.tag, evidence)
            yield Fact("inRelease", shipping.tag, evidence)
            if position == 0:
                yield Fact("firstRelease", shipping.tag, evidence)

    def _backports(self) -> Iterator[Event]:
        for shipping in self.change.shipped:
            if backport := shipping.backport:
                details = {"release": shipping.tag, "commit": backport.commit.hash}
                if backport.number:
                    details["pullRequest"] = str(backport.number)
                yield Event("backported", _backport_evidence(backport), None, instant(backport.commit.time), details)

    def _people(self) -> Iterator[Fact]:
        if self.landing.is_merge:
            yield Fact("mergedBy", self.landing.author, _signature(self.landing))
        yield from self._author()
        for line in _co_author_lines(self.change):
            name = line.partition("<")[0]
            evidence = Evidence(self.landing.place, quote(f"Co-authored-by: {name}"), "commit trailer")
            yield Fact("coAuthor", self.signers[line], evidence)

    def _author(self) -> Iterator[Fact]:
        change = self.change
        if self.claim and (stated := account(self.claim.author)):
            yield Fact("author", stated, self.said)
            return
        if not self.landing.is_merge and not change.fit:
            yield Fact("author", self.landing.author, _signature(self.landing))
            return
        if change.fork_owner:
            yield Fact("author", change.fork_owner, self.said.infer("the owner of the fork that it came from"))
        by_people = [commit for commit in change.commits if not self.settings.is_bot(commit.author)]
        if change.commits:
            lead = main_writer(by_people or change.commits)
            evidence = _signature(lead).infer("the author of most of the branch's commits")
            yield Fact("branchAuthor" if change.fork_owner else "author", lead.author, evidence)
            for commit in {commit.author: commit for commit in by_people}.values():
                if not is_same_writer(commit, lead):
                    yield Fact("coAuthor", commit.author, _signature(commit).infer("they wrote one of its commits"))

    def _files(self) -> Iterator[Fact]:
        places = {path: commit.place for commit, files in self.diffs for file in files for path in file.paths}
        for path in sorted(places):
            yield Fact("file", path, Evidence(places[path], path, "diff"))
        product = [file for _, files in self.diffs for file in files if role_of(file.paths[-1]) is FileRole.PRODUCT]
        if more := sum(not file.old for file in product) - sum(not file.new for file in product):
            yield Fact("newFiles", more, Evidence(self.landing.place, "", ""))
        if rule := self._why_mechanical():
            yield Fact(
                "mechanical", True, Evidence(self.landing.place, quote(self.landing.subject), rule, inferred=True)
            )

    def _why_mechanical(self) -> str | None:
        files = {file for _, files in self.diffs for file in files}
        if self.change.is_ignored_by_blame:
            return ".git-blame-ignore-revs lists it"
        if "\ngit-subtree-split: " in self.landing.message:
            return "it is a squashed copy of another repository"
        if len(files) >= MECHANICAL_FILE_COUNT:
            return f"it sweeps over {len(files):,} files"
        if files and not any(file.edited for file in files):
            return "it only moves files"
        return None

    def _renames(self) -> Iterator[Rename]:
        edited = {file.new for _, files in self.diffs for file in files if file.edited}
        for _, files in self.diffs:
            for file in files:
                if file.old and file.new and file.old != file.new:
                    yield Rename(file.old, file.new, edited=file.old in edited or file.new in edited)

    def _reverts(self) -> Iterator[Fact]:
        for revert in self.change.reverts:
            evidence = self._message(revert.commit.message, revert.commit)
            if revert.is_by_title:
                evidence = evidence.infer("it quotes that change's title")
            yield Fact("reverts", revert.target, evidence)

    def _approvals(self) -> Iterator[Event]:
        if not self.claim:
            return
        for approver in self.claim.approvers:
            evidence = self._message(approver.line)
            if approver.is_guess:
                evidence = evidence.infer("the name is taken for a GitHub login")
            reviewer = account(approver.login)
            yield Event("reviewed", evidence, reviewer, details={"verdict": "approved"}, summary=not approver.is_guess)

    def _reviews(self) -> Iterator[Event]:
        events: dict[Person, Event] = {}
        for commit, named in _named_reviewers(self.change):
            reviewer = self.signers[named.signature] if named.signature else account(named.login)
            evidence = self._message(f"{named.key}: {named.login or named.signature.partition('<')[0]}", commit)
            if named.is_guess:
                evidence = evidence.infer("the name is taken for a GitHub login")
            details = {"verdict": "approved" if named.has_approved else "commented"}
            if reviewer:
                event = Event("reviewed", evidence, reviewer, details=details, summary=not named.is_guess)
                events.setdefault(reviewer, event)
        yield from events.values()

    def _ups_and_downs(self) -> Iterator[Event]:
        for kind, commits in (("landed", self.change.earlier_landings), ("reverted", self.change.reverted_by)):
            for commit in commits:
                evidence = self._message(commit.message, commit)
                yield Event(kind, evidence, commit.author, instant(commit.time), {"commit": commit.hash})


def _backport_evidence(backport: Backport) -> Evidence:
    return Evidence(backport.commit.place, quote(backport.commit.subject), backport.match.value, inferred=True)


def _signature(commit: Commit) -> Evidence:
    rule = "commit author, as .mailmap gives them" if commit.mapped else "commit author"
    return Evidence(commit.place, quote(commit.name), rule)
