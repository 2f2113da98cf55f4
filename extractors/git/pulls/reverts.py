"""Follow reverts: which change undoes which, and which landed again after a merge bot had reverted it."""

from collections import defaultdict

from extractors.git.changes import Change, MainLine, Revert
from extractors.git.commits import Commit
from extractors.git.pulls.conventions import named_in
from extractors.model.addresses import match_pull


def follow_reverts(line: MainLine, with_commits: bool) -> None:
    """`with_commits` says whether the commits that no pull request claims will be in the graph."""
    by_start = defaultdict(list)
    for hash_ in line.commits:
        by_start[hash_[:7]].append(hash_)
    by_number: dict[int, Change] = {}
    superseded = []
    for commit, _ in line.steps:
        change = line.change_of.get(commit.hash)
        if change and change.number and change.landing is commit:
            earlier = by_number.get(change.number)
            if earlier and earlier.reverted_by:
                _reland(line, earlier, change)
                superseded.append(id(earlier))
            by_number[change.number] = change
        if "evert" not in commit.message and "changeset" not in commit.message:  # The quick way, for most commits.
            continue
        reopened = [link.number for url in named_in(commit.message, "reopens", "url") if (link := match_pull(url))]
        targets = [by_number[number] for number in reopened if number in by_number]
        for named in named_in(commit.message, "reverts", "commit"):
            targets += [
                line.change_of[each]
                for each in by_start[named[:7]]
                if each.startswith(named) and each in line.change_of
            ]
        for target in targets:
            if target is not change and _is_a_revert(commit):
                _note(commit, change, target, with_commits)
                target.is_reopened |= target.number in reopened
    gone = set(superseded)
    line.changes = [change for change in line.changes if id(change) not in gone]


def _is_a_revert(commit: Commit) -> bool:
    """A squash lists the messages of its commits, and one of those may have reverted something on the way."""
    return commit.message.count("\n* ") < 2 or "revert" in commit.subject.lower()


def _note(commit: Commit, change: Change | None, target: Change, with_commits: bool) -> None:
    if change and (target.number or with_commits):
        named = target.number or target.landing.hash
        if all(revert.target != named for revert in change.reverts):
            change.reverts.append(Revert(commit, named))
    if not (change and change.number) and commit not in target.reverted_by:
        target.reverted_by.append(commit)


def _reland(line: MainLine, earlier: Change, again: Change) -> None:
    """One pull request, and so one change, whose last landing counts."""
    again.earlier_landings = [*earlier.earlier_landings, earlier.landing]
    again.reverted_by = earlier.reverted_by
    line.assign([earlier.landing, *earlier.commits], again)
