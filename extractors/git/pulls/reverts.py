"""Follow reverts: which change undoes which, and which landed again after a merge bot had reverted it."""

import re
from collections import defaultdict

from extractors.enrich.tags import TITLE_TAG
from extractors.git.changes import Change, MainLine, Revert
from extractors.git.commits import Commit
from extractors.git.conventions import named_in
from extractors.model.addresses import match_pull
from extractors.model.safe_text import title_key

_REVERT_TITLE = re.compile(
    rf"(?i)(?:\s*(?:{TITLE_TAG.pattern}))*\s*(?:\w+(?:\([^()]*\))?: )??(?:revert(?:s|ed|ing)?|back ?out)\b:?\s*"
    r"(?:D\d+: )?(?P<rest>.+)"
)
_QUOTED = re.compile(r"""["'“`](?P<title>.+)["'”`]|["“](?P<cut>.+)(?:…|\.\.\.)""")
_LAST_NUMBERS = re.compile(r"(?:\s*\(#\d+\))+$")
_SHORTEST_CUT_TITLE = 30


def follow_reverts(line: MainLine, with_commits: bool) -> None:
    """`with_commits` says whether the commits that no pull request claims will be in the graph."""
    by_number: dict[int, Change] = {}
    titles = _Titles()
    superseded = []
    for commit, _ in line.steps:
        change = line.change_of.get(commit.hash)
        lands = change is not None and change.landing is commit
        if change and change.number and lands:
            earlier = by_number.get(change.number)
            if earlier and earlier.reverted_by:
                _reland(line, earlier, change)
                superseded.append(id(earlier))
            by_number[change.number] = change
        if "evert" in commit.message or "changeset" in commit.message:  # The quick way past most commits.
            urls = named_in(commit.message, "reopens", "url")
            reopened = [link.number for url in urls if (link := match_pull(url))]
            targets = [by_number[number] for number in reopened if number in by_number]
            for target in [*targets, *_undone_by_hash(commit, line)]:
                if target is not change and _is_a_revert(commit):
                    _note(Revert(commit, _name_of(target)), change, target, with_commits)
                    target.is_reopened |= target.number in reopened
        if change and lands:
            if not change.reverts and (target_by_title := titles.reverted_by(change)):
                revert = Revert(commit, _name_of(target_by_title), is_by_title=True)
                _note(revert, change, target_by_title, with_commits)
            titles.add(change)
    gone = set(superseded)
    line.changes = [change for change in line.changes if id(change) not in gone]


def _undone_by_hash(revert: Commit, line: MainLine) -> list[Change]:
    """The changes whose commits a message names. One commit of several is not the whole pull request."""
    named = [commit for start in named_in(revert.message, "reverts", "commit") if (commit := line.commit_named(start))]
    reverting = line.change_of.get(revert.hash)
    messages = "".join(commit.message for commit in reverting.commits) if reverting else revert.message
    undone = []
    for commit in named:
        change = line.change_of.get(commit.hash)
        if not change:
            continue
        names_all = all(each.hash[:7] in messages for each in change.commits)
        if commit.is_merge or names_all or len(change.commits) == 1:
            undone.append(change)
    return undone


class _Titles:
    """The changes so far by their titles, for the reverts that only quote one."""

    def __init__(self) -> None:
        self._changes: dict[str, list[Change]] = defaultdict(list)

    def add(self, change: Change) -> None:
        if change.title:
            self._changes[_key_of(change.title)].append(change)

    def reverted_by(self, revert: Change) -> Change | None:
        """The latest change with the title that a revert quotes, or the one with the number that it quotes too."""
        found = _REVERT_TITLE.fullmatch(revert.title)
        if not found:
            return None
        quoted = _QUOTED.match(found["rest"])
        if quoted and quoted["cut"] and len(quoted["cut"]) >= _SHORTEST_CUT_TITLE:
            start = title_key(quoted["cut"])
            fitting = [change for key, changes in self._changes.items() if key.startswith(start) for change in changes]
            return fitting[0] if len(fitting) == 1 else None
        title = quoted["title"] if quoted and quoted["title"] else found["rest"]
        fitting = self._changes.get(_key_of(title), [])
        numbers = set(map(int, re.findall(r"\(#(\d+)\)", found["rest"])))
        if numbers:
            fitting = [change for change in fitting if change.number in numbers or len(fitting) == 1]
        return fitting[-1] if fitting else None


def _key_of(title: str) -> str:
    return title_key(_LAST_NUMBERS.sub("", title))


def _name_of(change: Change) -> int | str:
    return change.number or change.landing.hash


def _is_a_revert(commit: Commit) -> bool:
    """A squash lists the messages of its commits, and one of those may have reverted something on the way."""
    return commit.message.count("\n* ") < 2 or "revert" in commit.subject.lower()


def _note(revert: Revert, change: Change | None, target: Change, with_commits: bool) -> None:
    is_new = change is not None and all(each.target != revert.target for each in change.reverts)
    if change and is_new and (target.number or with_commits):
        change.reverts.append(revert)
    if not (change and change.number) and revert.commit not in target.reverted_by:
        target.reverted_by.append(revert.commit)


def _reland(line: MainLine, earlier: Change, again: Change) -> None:
    """One pull request, and so one change, whose last landing counts."""
    again.earlier_landings = [*earlier.earlier_landings, earlier.landing]
    again.reverted_by = earlier.reverted_by
    line.assign([earlier.landing, *earlier.commits], again)
