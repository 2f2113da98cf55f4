"""Follow reverts: which change undoes which, and which landed again after a merge bot had reverted it."""

import re
from collections import defaultdict

from extractors.enrich.tags import TITLE_TAG
from extractors.git.changes import Change, ChangeKey, Revert, number_in
from extractors.git.commits import Commit
from extractors.git.conventions import named_in
from extractors.git.main_line import MainLine
from extractors.memory import Memory, PastChangedError, digest_of
from extractors.model.addresses import match_pull
from extractors.model.safe_text import title_key

_REVERT_TITLE = re.compile(
    rf"(?i)(?:\s*(?:{TITLE_TAG.pattern}))*\s*(?:\w+(?:\([^()]*\))?: )??(?:revert(?:s|ed|ing)?|back ?out)\b:?\s*"
    r"(?:D\d+: )?(?P<rest>.+)"
)
_QUOTED = re.compile(r"""["'“`](?P<title>.+)["'”`]|["“](?P<cut>.+)(?:…|\.\.\.)""")
_LAST_NUMBERS = re.compile(r"(?:\s*\(#\d+\))+$")
_SHORTEST_CUT_TITLE = 30


def follow_reverts(line: MainLine, with_commits: bool, memory: Memory) -> None:
    """`with_commits` says whether the commits that no pull request claims will be in the graph."""
    last_landings = memory.table("last landings", ChangeKey)
    titles = _Titles(memory)
    for commit, _ in line.steps:
        change = line.assigned.get(commit.hash)
        lands = change is not None and change.landing is commit
        if change and change.number and lands:
            key = last_landings.get(str(change.number))
            if key and (earlier := line.change_at(key)).reverted_by:
                change.earlier_landings = [*earlier.earlier_landings, earlier.landing]
                change.reverted_by = list(earlier.reverted_by)
                line.supersede(earlier, change)
            last_landings[str(change.number)] = change.key
        if "evert" in commit.message or "changeset" in commit.message:  # The quick way past most commits.
            urls = named_in(commit.message, "reopens", "url")
            reopened = [link.number for url in urls if (link := match_pull(url))]
            targets = [line.change_at(key) for number in reopened if (key := last_landings.get(str(number)))]
            for target in [*targets, *_undone_by_hash(commit, line)]:
                if target is not change and _is_a_revert(commit):
                    _note(Revert(commit, _name_of(target)), change, line.last_landing_of(target), with_commits)
                    target.is_reopened |= target.number in reopened
        if change and lands:
            if not change.reverts and (key := titles.reverted_by(change)):
                target = line.last_landing_of(line.change_at(key))
                _note(Revert(commit, _name_of(target), is_by_title=True), change, target, with_commits)
            titles.add(change)
    line.drop_superseded()


def _undone_by_hash(revert: Commit, line: MainLine) -> list[Change]:
    """The changes whose commits a message names. One commit of several is not the whole pull request."""
    named = filter(None, map(line.commit_named, named_in(revert.message, "reverts", "commit")))
    reverting = line.assigned.get(revert.hash)
    messages = "".join(commit.message for commit in reverting.commits) if reverting else revert.message
    undone = []
    for commit in named:
        change = line.change_of(commit)
        if not change:
            continue
        names_all = all(each.hash[:7] in messages for each in change.commits)
        if line.reader[commit].is_merge or names_all or len(change.commits) == 1:
            undone.append(change)
    return undone


class _Titles:
    """The changes so far by their titles, for the reverts that only quote one."""

    def __init__(self, memory: Memory) -> None:
        self._by_digest = memory.table("titles", list[ChangeKey])
        self._new: dict[str, list[ChangeKey]] = defaultdict(list)
        self._are_all_new = memory.is_first_reading

    def add(self, change: Change) -> None:
        if title := change.title:
            key = _key_of(title)
            self._by_digest.setdefault(_digest(key), []).append(change.key)
            self._new[key].append(change.key)

    def reverted_by(self, revert: Change) -> ChangeKey | None:
        """The latest change with the title that a revert quotes, or the one with the number that it quotes too."""
        found = _REVERT_TITLE.fullmatch(revert.title)
        if not found:
            return None
        quoted = _QUOTED.match(found["rest"])
        if quoted and quoted["cut"] and len(quoted["cut"]) >= _SHORTEST_CUT_TITLE:
            return self._only_one_starting(title_key(quoted["cut"]))
        title = quoted["title"] if quoted and quoted["title"] else found["rest"]
        fitting = self._by_digest.get(_digest(_key_of(title))) or []
        numbers = set(map(int, re.findall(r"\(#(\d+)\)", found["rest"])))
        if numbers:
            fitting = [key for key in fitting if number_in(key) in numbers or len(fitting) == 1]
        return fitting[-1] if fitting else None

    def _only_one_starting(self, start: str) -> ChangeKey | None:
        if not self._are_all_new:
            raise PastChangedError("a revert quotes only the start of a title")
        fitting = [key for title, keys in self._new.items() if title.startswith(start) for key in keys]
        return fitting[0] if len(fitting) == 1 else None


def _digest(key: str) -> str:
    return digest_of(key).hex()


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
