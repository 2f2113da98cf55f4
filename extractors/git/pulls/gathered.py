"""Give the commits that a pull request only gathered, as in a sync with another repository, to those who wrote them."""

from collections import Counter

from extractors.git.changes import Change
from extractors.git.commits import Commit
from extractors.git.conventions import is_copied
from extractors.git.main_line import MainLine
from extractors.git.pulls.refs import PullRefs
from extractors.memory import PastChangedError
from extractors.model.people import name_key
from extractors.settings import Settings


def split_gathered(line: MainLine, refs: PullRefs, settings: Settings) -> None:
    """Such a pull request keeps the commits of whoever gathered them. Each of the others becomes a change."""
    if any(line.sketch_at(key).gathers for key in line.old_keys_of(refs.changed)):
        raise PastChangedError("the branch of a pull request that gathered others has changed")
    for change in [change for change in line.changes if len(change.commits) > 1]:
        by_people = [commit for commit in change.commits if not settings.is_bot(commit.author)]
        if not _is_gathered(by_people):
            continue
        gatherer = _gatherer(change, by_people, refs)
        gathered = [commit for commit in by_people if is_copied(commit.subject) or not is_same_writer(commit, gatherer)]
        hashes = {commit.hash for commit in gathered}
        change.commits = [commit for commit in change.commits if commit.hash not in hashes]
        change.gathers = change.in_batch = True
        for commit in gathered:
            line.add(commit, [commit]).gathered_by = change.number


def main_writer(commits: list[Commit]) -> Commit:
    """The last commit of whoever wrote the most of these. A maintainer may add a last touch to somebody's branch."""
    counts = Counter(name_key(commit.name) for commit in commits)
    return max(reversed(commits), key=lambda commit: counts[name_key(commit.name)])


def _is_gathered(commits: list[Commit]) -> bool:
    """Whether they are copies from another repository, or the work of three people or more with none in the lead."""
    if any(is_copied(commit.subject) for commit in commits):
        return True
    if not commits:
        return False
    lead = main_writer(commits)
    others = [commit for commit in commits if not is_same_writer(commit, lead)]
    writers = min(len({name_key(commit.name) for commit in others}), len({commit.address for commit in others}))
    return writers >= 2 and len(others) >= len(commits) / 2


def _gatherer(change: Change, commits: list[Commit], refs: PullRefs) -> Commit | None:
    """A commit of whoever put the branch together: the fork's owner, or else who committed most of it."""
    owner = change.claim.owner.lower() if change.claim else ""
    offered = refs.branch(change.number or 0) or commits  # A rebase by the forge has replaced the committers.
    committed = Counter(name_key(commit.committer) for commit in offered)

    def claim_to_it(commit: Commit) -> tuple[bool, int]:
        is_owner = bool(owner) and owner in (commit.author.login.lower(), commit.name.lower())
        return is_owner, committed[name_key(commit.name)]

    return max((commit for commit in reversed(commits) if not is_copied(commit.subject)), key=claim_to_it, default=None)


def is_same_writer(commit: Commit, other: Commit | None) -> bool:
    """Whether two commits have one author."""
    return other is not None and (commit.address == other.address or name_key(commit.name) == name_key(other.name))
