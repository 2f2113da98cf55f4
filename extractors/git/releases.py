"""Which tags are releases, and the first release that has each change: by ancestry, or else by a cherry-pick."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from extractors.data_files import word_list
from extractors.enrich.tags import TITLE_TAG
from extractors.git.changes import Change, MainLine, Shipping
from extractors.git.clone import Clone
from extractors.git.commits import Commit, Commits
from extractors.git.conventions import named_in

_VERSION = re.compile(
    r"(?P<prefix>.*?)[-_/@]?(?:v\.?)?(?P<numbers>\d+(?:[._]\d+)*)(?:[.-]?post\d+|[.-]final)?", re.IGNORECASE
)
_NUMBER_IN_SUBJECT = re.compile(r"\(#(\d+)\)")


class Release(NamedTuple):
    tag: str
    commit: str
    time: int


def version_numbers(tag: str) -> tuple[int, ...]:
    return tuple(map(int, re.findall(r"\d+", tag)))


def find_releases(clone: Clone, project: str) -> list[Release]:
    """Tags that are a plain version. Candidates, betas and snapshots have more words, before it or after it."""
    families = defaultdict(list)
    for name, ref in clone.refs.items():
        tag = name.removeprefix("refs/tags/")
        if tag != name and (found := _VERSION.fullmatch(tag)):
            is_dotted = not found["numbers"].isdecimal()
            families[found["prefix"].lower(), is_dotted].append(Release(tag, ref.commit, ref.time))
    own = {project.lower(), "", *word_list("english.toml", "before_a_version")}
    # Beside versions, a bare date or a build's number is a snapshot.
    for is_dotted in (True, False):
        releases = [release for prefix in sorted(own) for release in families[prefix, is_dotted]]
        if releases:
            return releases
    return _under_another_name({prefix: tags for (prefix, is_dotted), tags in families.items() if is_dotted})


def _under_another_name(families: dict[str, list[Release]]) -> list[Release]:
    """A project may go by another name in its tags, as llvm-project does in `llvmorg-17.0.1`."""
    names = [
        prefix for prefix in families if prefix.isalpha() and prefix not in word_list("english.toml", "no_release")
    ]
    largest = max((families[name] for name in sorted(names)), key=len, default=[])
    return largest if len(largest) >= 3 else []


def ship(line: MainLine, releases: list[Release], elsewhere: Commits) -> None:
    """`elsewhere` has the commits of release branches."""
    commits = line.commits | elsewhere
    picks = _Picks(line)
    first: dict[str, Shipping] = {}
    rank: dict[str, int] = {}
    seen: set[str] = set()
    for release in _oldest_first(releases, commits):
        rank[release.tag] = len(rank)
        new = list(_ancestors(release.commit, commits, seen))
        for commit in new:
            if commit.hash in line.commits:
                first.setdefault(commit.hash, Shipping(release.tag))
        for commit in new:
            if commit.hash not in line.commits:
                for original in picks.originals(commit):
                    first.setdefault(original.hash, Shipping(release.tag, pick=commit.hash))
    for change in line.changes:
        change.shipping = _first_with_all(change, first, rank)


def _first_with_all(change: Change, first: dict[str, Shipping], rank: dict[str, int]) -> Shipping | None:
    """A release has a merge if it has the merge itself, or all the commits that it merged."""
    options = []
    if change.landing.hash in first and (change.landing.is_merge or len(change.commits) == 1):
        options.append(first[change.landing.hash])
    if change.commits and all(commit.hash in first for commit in change.commits):
        options.append(max((first[commit.hash] for commit in change.commits), key=lambda each: rank[each.tag]))
    return min(options, key=lambda each: rank[each.tag], default=None)


def _oldest_first(releases: list[Release], commits: Commits) -> list[Release]:
    """By the latest commit in each, so that a wrong clock cannot put a release before one that it contains."""
    present = [release for release in releases if release.commit in commits]
    latest: dict[str, int] = {}
    for release in present:
        waiting = [release.commit]
        while waiting:
            commit = commits[waiting[-1]]
            parents = [parent for parent in commit.parents if parent in commits]
            if unknown := [parent for parent in parents if parent not in latest]:
                waiting += unknown
            else:
                latest[waiting.pop()] = max([commit.time, *(latest[parent] for parent in parents)])
    return sorted(present, key=lambda release: (latest[release.commit], version_numbers(release.tag), release.tag))


def _ancestors(tip: str, commits: Commits, seen: set[str]) -> Iterator[Commit]:
    """Those that no earlier release had."""
    waiting = [tip]
    while waiting:
        hash_ = waiting.pop()
        if hash_ in commits and hash_ not in seen:
            seen.add(hash_)
            yield commits[hash_]
            waiting += commits[hash_].parents


class _Picks:
    """Tells which commits of the main line one on a release branch is a copy of."""

    def __init__(self, line: MainLine) -> None:
        self._line = line
        self._by_signature = {commit.signature: commit for commit in line.commits.values()}
        self._by_number = {change.number: change.landing for change in line.changes if change.number}
        titles = Counter(_bare_title(commit.subject) for commit in line.commits.values())
        self._by_title = {
            title: commit
            for commit in line.commits.values()
            if titles[title := _bare_title(commit.subject)] == 1 and len(title) >= 20
        }

    def originals(self, pick: Commit) -> Iterator[Commit]:
        if pick.subject.lower().startswith("revert") and pick.signature not in self._by_signature:
            return
        for hash_ in named_in(pick.message, "picks", "commit"):
            if hash_ in self._line.commits:
                yield self._line.commits[hash_]
        for number in _NUMBER_IN_SUBJECT.findall(pick.subject):
            if int(number) in self._by_number:
                yield self._by_number[int(number)]
        if twin := self._by_signature.get(pick.signature) or self._by_title.get(_bare_title(pick.subject)):
            yield twin


def _bare_title(subject: str) -> str:
    """A backport's title gains tags such as "[cherry-pick]", and a number of its own."""
    return " ".join(TITLE_TAG.sub("", _NUMBER_IN_SUBJECT.sub("", subject)).lower().split())
