"""What a history shows about who is who. Merging weighs these signs; nothing is joined here."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from extractors.git.changes import Change, ChangeKey
from extractors.git.clone import Clone, lines_of
from extractors.git.commits import Commit
from extractors.git.main_line import MainLine
from extractors.git.pulls.logins import LoginDirectory
from extractors.git.pulls.refs import LONGEST_BRANCH, PullRefs
from extractors.memory import Memory, digest_of
from extractors.model.addresses import GITHUB, HOST, LOGIN, PROFILE_PREFIX, Repository, canonical_host
from extractors.model.people import account, is_common_name, mailbox_digest, name_key
from extractors.model.record import IdentitySign, Person, SignKind
from extractors.settings import Settings

_PULLED = re.compile(
    r"Merge (?:remote-tracking )?branch(?:es)? '(?P<branch>.*)' of "
    rf"(?:\w+://)?(?:\S+@)?(?P<host>{HOST})[:/]+(?P<owner>{LOGIN})/\S*(?: into (?P<target>\S+))?"
)
_TRUNKS = ("master", "main", "develop", "dev")
_LIST = re.compile(r"(?i)(?:contributors|authors|maintainers|committers|acknowledge?ments|credits)(?:\.\w+)?")

_LIKE_A_LOGIN = re.compile(r"[A-Za-z][A-Za-z0-9]*(?:[0-9]|-[a-z0-9])[A-Za-z0-9-]*")
_ENTRIES = (
    re.compile(rf"\[(?P<name>[^\[\]@]{{2,60}})\]\({PROFILE_PREFIX}(?P<login>{LOGIN})/?\)"),
    re.compile(rf"(?m)^[ *|-]*(?P<name>\w[\w .'-]{{2,60}}?)[ (|:,-]+(?:<[^>]*> *\(?)?\[?@(?P<login>{LOGIN})\b"),
)


class ListedPerson(NamedTuple):
    login: str
    file: str
    is_link_to_github: bool


def listed_people(clone: Clone, head: str) -> dict[str, ListedPerson]:
    """The project's own lists, by `name_key`. A name that stands there with two logins is left out."""
    entries = defaultdict(set)
    for path in lines_of(clone.ask("ls-tree", "--name-only", head)):
        if _LIST.fullmatch(path):
            text = clone.file_at(head, path)
            for found in (found for pattern in _ENTRIES for found in pattern.finditer(text)):
                entries[name_key(found["name"])].add(ListedPerson(found["login"], path, GITHUB in found[0]))
    return {name: min(found) for name, found in entries.items() if len({each.login.lower() for each in found}) == 1}


class Signs:
    def __init__(
        self,
        line: MainLine,
        refs: PullRefs,
        listed: dict[str, ListedPerson],
        home: Repository | None,
        settings: Settings,
        memory: Memory,
    ) -> None:
        self._line, self._refs, self._listed = line, refs, listed
        self._home, self._settings = home or Repository(""), settings
        self._directory = LoginDirectory(line, refs, self._home.host, memory)
        self._organisations = {Repository(name).owner.lower() for name in (self._home.name, *settings.projects)}
        self._found = memory.state("authors", dict[Person, list[IdentitySign]])
        self._changes_of = memory.table("changes of authors", set[ChangeKey])
        self.outdated_changes = line.old_keys_of(refs.changed)
        """The old changes whose branches have changed, or whose authors the project now knows otherwise."""
        for author, before in self._found.items():
            self._found[author] = list(self._look_up(author))
            if self._found[author] != before:
                self.outdated_changes += self._changes_of[digest_of(author).hex()]

    def fork_owner(self, change: Change) -> Person | None:
        return self._person(change.claim.owner) if change.claim else None

    def of(self, change: Change) -> list[IdentitySign]:
        branch = self._branch(change)
        # A bot's commits count here: somebody who mends a bot's branch is not alone on it.
        work = [commit for commit in branch if not commit.is_merge]
        if change.landing.is_merge:
            signs = self._of_a_merge(change, branch, work)
        else:
            signs = self._of_a_squash(change, branch, work)
        unique = {(sign.kind, sign.who, sign.other): sign for sign in signs}
        return [sign for sign in unique.values() if not any(map(self._settings.is_bot, (sign.who, sign.other)))]

    def _branch(self, change: Change) -> list[Commit]:
        if change.landing.is_merge and not change.in_batch:
            commits = self._line.first_parents(change.landing.parents[1], lambda commit: self._is_own(commit, change))
            return list(islice(commits, LONGEST_BRANCH))
        return self._refs.branch(change.number or 0)

    def _is_own(self, commit: str, change: Change) -> bool:
        is_free_or_own = self._line.key_of(commit) in (None, change.key)
        return is_free_or_own and not self._line.place_of(commit).on_first_parent_line

    def _of_a_squash(self, change: Change, branch: list[Commit], work: list[Commit]) -> Iterator[IdentitySign]:
        """GitHub signs a squash with the opener's main address, and the branch has the ones that they work with."""
        author = change.landing.author
        writers = {commit.author for commit in work}
        own = []
        for commit in branch:
            other = commit.author
            if other == author:
                own.append(commit)
            elif name_key(other.name) == name_key(author.name):
                own.append(commit)
                yield IdentitySign(SignKind.SAME_NAME_ON_BRANCH, author, other, commit.place)
            elif writers == {other} and change.landing.by_forge:
                own.append(commit)
                yield IdentitySign(SignKind.ALONE_ON_BRANCH, author, other, commit.place)
        yield from self._pulls(author, own)
        yield from self._looked_up(author, change)
        if change.landing.by_forge and not author.login and _is_like_a_login(author):
            yield IdentitySign(SignKind.NAMELESS, author, Person(author.name), change.landing.place)
        if owner := self.fork_owner(change):
            yield IdentitySign(SignKind.FORK, author, owner, change.landing.place)

    def _of_a_merge(self, change: Change, branch: list[Commit], work: list[Commit]) -> Iterator[IdentitySign]:
        writers = sorted({commit.author for commit in work})
        if len({name_key(writer.name) for writer in writers}) != 1:
            return
        for writer in writers:
            yield from self._pulls(writer, [commit for commit in branch if commit.author == writer])
            yield from self._looked_up(writer, change)
            if owner := self.fork_owner(change):
                yield IdentitySign(SignKind.FORK, writer, owner, change.landing.place)

    def _pulls(self, author: Person, own: list[Commit]) -> Iterator[IdentitySign]:
        """From "Merge branch 'x' of HOST:LOGIN/project". With two forks on one branch, one is a colleague's."""
        forks = {}
        for commit in own:
            found = _PULLED.match(commit.subject) if commit.is_merge else None
            if not found or _takes_in_another_topic(found):
                continue
            if canonical_host(found["host"]) == self._home.host and (owner := self._person(found["owner"])):
                forks[owner.login.lower()] = IdentitySign(SignKind.PULLED, author, owner, commit.place)
        if len(forks) == 1:
            yield from forks.values()

    def _looked_up(self, author: Person, change: Change) -> list[IdentitySign]:
        self._changes_of.setdefault(digest_of(author).hex(), set()).add(change.key)
        if author not in self._found:
            self._found[author] = list(self._look_up(author))
        return self._found[author]

    def _look_up(self, author: Person) -> Iterator[IdentitySign]:
        entry = self._listed.get(name_key(author.name))
        if entry and (self._home.host == GITHUB or not entry.is_link_to_github):
            yield IdentitySign(SignKind.LISTED, author, Person(entry.login), entry.file)
        if not author.login:
            yield from self._directory.signs(author)

    def _person(self, owner: str) -> Person | None:
        return None if owner.lower() in self._organisations else account(owner)


def _takes_in_another_topic(pull: re.Match[str]) -> bool:
    """That is how people build on a colleague's work. From their own fork, they pull the same branch or its trunk."""
    return pull["branch"] not in (pull["target"], *_TRUNKS)


def _is_like_a_login(author: Person) -> bool:
    """Among those whose login a noreply address shows, 19 of 20 names with a digit or a hyphen are that login."""
    if is_common_name(author.name) or not re.fullmatch(LOGIN, author.name) or "_" in author.name:
        return False
    is_also_the_mailbox = len(author.name) >= 7 and mailbox_digest(author.name) == author.mailbox
    return is_also_the_mailbox or bool(_LIKE_A_LOGIN.fullmatch(author.name))
