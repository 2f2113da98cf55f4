"""The logins that stand anywhere in a project's commits, even in pull requests that never landed."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from msgspec import Struct

from extractors.git.commits import Commit
from extractors.git.main_line import MainLine
from extractors.git.pulls.refs import PullRefs
from extractors.memory import Memory
from extractors.model.addresses import GITHUB, LOGIN, NOREPLY
from extractors.model.likeness import Likeness, likeness
from extractors.model.people import is_common_name, is_distinctive_name, mailbox_digest, name_key
from extractors.model.record import IdentitySign, Person, SignKind
from extractors.model.safe_text import without_addresses

_MENTION = re.compile(rf"(?<![\w.`])@({LOGIN})(?![\w(./-])")


class _Sighting(Struct, frozen=True, array_like=True, gc=False):
    time: int
    commit: str
    login: str
    name: str
    """The distinctive name that stands beside it, or ""."""

    @property
    def age(self) -> tuple[int, str]:
        return self.time, self.commit

    @property
    def place(self) -> str:
        return Commit(self.commit).place


class _KnownLogin(Struct, array_like=True):
    """What the sightings of one login come to. The earliest count, so that new commits leave old signs as they are."""

    first: _Sighting
    first_with_name: list[_Sighting]
    """One for each spelling of the login and each name."""
    usual_names: dict[str, str]
    """By each spelling."""


class LoginDirectory:
    def __init__(self, line: MainLine, refs: PullRefs, host: str, memory: Memory) -> None:
        self._host = host
        self._known = memory.state("logins", dict[str, _KnownLogin])
        """By `mailbox_digest`, as are the sightings."""
        self._sightings = memory.table("sightings of logins", list[_Sighting])
        self._in_side_commits = memory.table("logins of side commits", set[str])
        self._changed: set[str] = set()
        for commit in line.commits.values():
            if commit.hash not in refs.landed:
                self._add(commit)
        for commit in refs.elsewhere.values():
            if logins := self._add(commit):
                self._in_side_commits[commit.hash] = logins
        for name in refs.dropped:
            self._remove(name)
        for login in self._changed:
            self._sum_up(login)

        self._named: dict[str, list[_Sighting]] = defaultdict(list)
        named = (sighting for known in self._known.values() for sighting in known.first_with_name)
        for sighting in sorted(named, key=lambda each: (each.age, each.login)):
            self._named[name_key(sighting.name)].append(sighting)

    def _add(self, commit: Commit) -> set[str]:
        """Note the logins in a commit, and return their digests."""
        digests = set()
        for login, name in self._logins_in(commit):
            digest = mailbox_digest(login)
            distinctive = without_addresses(name) if is_distinctive_name(name) else ""
            self._sightings.setdefault(digest, []).append(_Sighting(commit.time, commit.hash, login, distinctive))
            digests.add(digest)
        self._changed |= digests
        return digests

    def _logins_in(self, commit: Commit) -> Iterator[tuple[str, str]]:
        """Each login with the name beside it."""
        if self._host == GITHUB:
            if commit.author.login:
                yield commit.author.login, commit.name
            for line in commit.co_authors:
                name, _, address = line.removesuffix(">").rpartition("<")
                if noreply := NOREPLY.fullmatch(address):
                    yield noreply["login"], name
        if "@" in commit.message:
            yield from ((login, "") for login in _MENTION.findall(commit.message))

    def _remove(self, commit: str) -> None:
        for login in self._in_side_commits.pop(commit) or []:
            self._sightings[login] = [each for each in self._sightings[login] if each.commit != commit]
            self._changed.add(login)

    def _sum_up(self, login: str) -> None:
        sightings = sorted(self._sightings[login], key=lambda each: each.age)
        if not sightings:
            self._known.pop(login, None)
            return
        first_with_name: dict[tuple[str, str], _Sighting] = {}
        names: dict[str, Counter[str]] = defaultdict(Counter)
        for each in sightings:
            if each.name:
                first_with_name.setdefault((each.login, name_key(each.name)), each)
                names[each.login][each.name] += 1
        usual = {spelling: counts.most_common(1)[0][0] for spelling, counts in names.items()}
        self._known[login] = _KnownLogin(sightings[0], list(first_with_name.values()), usual)

    def signs(self, author: Person) -> Iterator[IdentitySign]:
        for sighting in self._named.get(name_key(author.name), []):
            if not self._has_another_name(sighting.login, author.name):
                yield IdentitySign(SignKind.NAMESAKE, author, Person(sighting.login), sighting.place)
        for kind, digest in ((SignKind.HANDLE, mailbox_digest(author.name)), (SignKind.MAILBOX, author.mailbox)):
            known = self._known.get(digest)
            if known and not is_common_name(known.first.login):
                yield IdentitySign(kind, author, Person(known.first.login), known.first.place)

    def _has_another_name(self, login: str, name: str) -> bool:
        """Whether a login mostly signs with somebody else's full name, so that this one only borrowed its address."""
        usual = self._known[mailbox_digest(login)].usual_names[login]
        return likeness(usual, name) is Likeness.DIFFERENT
