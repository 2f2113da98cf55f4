"""The commits that a release has on a branch of its own, and the changes of the main line that their messages name."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from extractors.enrich.tags import TITLE_TAG
from extractors.git.changes import BackportMatch, Change
from extractors.git.commits import Commit, Commits, first_parents
from extractors.git.conventions import named_in
from extractors.git.main_line import MainLine
from extractors.git.releases.ancestry import Ancestry

_NUMBER = re.compile(r"(?<![\w.])\d{1,7}(?!\w|\.\d)")
_HASH = re.compile(r"\b[0-9a-f]{7,64}\b")
_NUMBER_IN_TITLE = re.compile(r"\(?#\d+\)?")
_QUOTED = re.compile(r'"(.+)"')


class BranchStep(NamedTuple):
    """A commit on the way from the main line to a tag."""

    commit: Commit
    work: list[Commit]
    """The commit itself, or those that it merges and that the main line lacks. The oldest comes first."""


class ReleaseBranch(NamedTuple):
    """What lies between a tag and the last release before it on its branch, or else the main line."""

    tip: str
    steps: list[BranchStep]
    """The oldest first."""
    is_attached: bool
    """It grew from the project's history, and not from a root of its own."""


def find_branches(line: MainLine, ancestry: Ancestry) -> Iterator[ReleaseBranch]:
    """The branch of each tagged commit that is not on the first-parent line, the oldest first."""
    commits = ancestry.commits
    tagged = dict.fromkeys(release.commit for release in ancestry.releases)
    for tip in tagged:
        chain: list[Commit] = []
        at: str | None = tip
        while at in commits and at not in line.first_parent_line and at not in line.imported:
            if at != tip and at in tagged:
                break
            if taken := _taken_over_by(commits[at], line, commits):
                at = taken
                continue
            chain.append(commits[at])
            at = next(iter(commits[at].parents), None)
        if chain:
            seen = {commit.hash for commit in chain} | tagged.keys()
            steps = [BranchStep(commit, _work_of(commit, line, commits, seen)) for commit in reversed(chain)]
            yield ReleaseBranch(tip, steps, is_attached=at is not None)


def _taken_over_by(merge: Commit, line: MainLine, commits: Commits) -> str | None:
    """The parent from which a merge takes a later state of the main line whole, as when git-flow finishes a release."""

    def base_of(tip: str) -> str | None:
        return next((each.hash for each in first_parents(commits, tip) if each.hash in line.first_parent_line), None)

    for parent in merge.parents[1:]:
        if parent in commits and commits[parent].tree == merge.tree and base_of(parent) != base_of(merge.parents[0]):
            return parent
    return None


def _work_of(step: Commit, line: MainLine, commits: Commits, seen: set[str]) -> list[Commit]:
    if not step.is_merge:
        return [step]
    work = []
    waiting = list(step.parents[1:])
    while waiting:
        commit = commits.get(waiting.pop())
        if commit and commit.hash not in seen and commit.hash not in line.commits:
            seen.add(commit.hash)
            waiting += commit.parents
            if not commit.is_merge:
                work.append(commit)
    return work[::-1]


class Mention(NamedTuple):
    change: Change
    match: BackportMatch
    step: BranchStep


class Clue(NamedTuple):
    """Something by which a message can name a change, such as its number."""

    kind: str
    value: object


def title_clue(change: Change) -> Clue:
    return Clue("title", _bare_title(change.title))


class Mentions:
    """Finds the changes that a branch's messages may mean. It is generous, since their content is checked later."""

    def __init__(self, line: MainLine, changes: list[Change]) -> None:
        self.asked: set[Clue] = set()
        """All that the messages have named, whether or not a change has it."""
        self._changes: dict[Clue, list[Change]] = defaultdict(list)
        # A pick that was merged back repeats its original's number.
        for change in sorted(changes, key=lambda each: each.on_first_parent_line):
            if change.number:
                self._changes[Clue("number", change.number)] = [change]
        for commit, change in line.assigned.items():
            self._changes[Clue("hash", commit[:7])] = [change]
        for change in changes:
            if len(change.commits) == 1:
                self._changes[Clue("signature", change.commits[0].signature)].append(change)
            self._changes[title_clue(change)].append(change)
        self._changes.pop(Clue("title", ""), None)

    @property
    def exact_clues(self) -> list[Clue]:
        """The numbers, hashes and signatures of the changes. A title, in contrast, may recur by chance."""
        return [clue for clue in self._changes if clue.kind != "title"]

    def _with(self, kind: str, value: object) -> list[Change]:
        self.asked.add(Clue(kind, value))
        return self._changes.get(Clue(kind, value), [])

    def of(self, step: BranchStep) -> Iterator[Mention]:
        for commit in dict.fromkeys([*step.work, step.commit]):
            yield from (Mention(change, BackportMatch.COPIED, step) for change in self._copied_by(commit))
            yield from (Mention(change, BackportMatch.NAMED, step) for change in self._named_by(commit))

    def _copied_by(self, commit: Commit) -> Iterator[Change]:
        yield from self._with("signature", commit.signature)
        if commit.subject.lower().startswith("revert"):
            return
        for picked in named_in(commit.message, "picks", "commit"):
            for change in self._with("hash", picked[:7]):
                if len(change.diffed) == 1 and change.diffed[0].hash.startswith(picked):
                    yield change
        for number in _NUMBER.findall(commit.subject):
            for change in self._with("number", int(number)):
                if change.title and _bare_title(change.title) in _bare_title(commit.subject):
                    yield change

    def _named_by(self, commit: Commit) -> Iterator[Change]:
        for number in _NUMBER.findall(commit.message):
            yield from self._with("number", int(number))
        for start in _HASH.findall(commit.message):
            yield from self._with("hash", start[:7])
        for title in (*commit.message.split("\n"), *_QUOTED.findall(commit.subject)):
            yield from self._with("title", _bare_title(title))


def _bare_title(subject: str) -> str:
    """A backport's title gains tags such as "[cherry-pick]" and a number of its own, or a bullet in a batch."""
    return " ".join(TITLE_TAG.sub("", _NUMBER_IN_TITLE.sub("", subject)).lower().lstrip("*- ").split())
