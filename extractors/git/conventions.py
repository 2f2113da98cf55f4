"""What a commit's message says about the pull requests that it lands, by the rows of `data/conventions.toml`."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, NamedTuple

from msgspec import Struct

from extractors.data_files import load_table
from extractors.model.addresses import LOGIN, NUMBER, PROFILE_PREFIX, Forge, Repository, match_pull

_SLOTS = {
    "number": NUMBER,
    "owner": LOGIN,
    "author": rf"{LOGIN}(?:\[bot\])?",
    "branch": r"\S*?",
    "title": r".*?",
    "approvers": r"\S*",
    "path": r"[\w./-]+",
    "url": r"https://\S+",
    "commit": r"[0-9a-f]{7,64}",
}
_APPROVAL = re.compile(r"(?m)^Approved by: *(\S.*)$")
_APPROVER = re.compile(rf"(?P<mark>{PROFILE_PREFIX}|@)?(?P<login>{LOGIN})")
_NUMBERED = re.compile(rf"\(#{NUMBER}\)\s*$|^Merge pull request #")


class Approver(Struct, frozen=True, array_like=True, gc=False):
    login: str
    line: str
    is_guess: bool = False
    """It is a name in another review tool, and need not be a login."""


class Claim(Struct, frozen=True, array_like=True, gc=False):
    """What a message says of one pull request. Any text may be empty."""

    number: int
    words: str
    """The line that gives the number."""
    repository: str
    title: str
    description: str
    owner: str
    """Of the fork that it came from."""
    branch: str
    author: str
    approvers: tuple[Approver, ...]
    doubtful: bool
    """People write the numbers of issues in the same way."""


class Message(NamedTuple):
    subject: str
    body: str


@dataclass(frozen=True)
class Convention:
    name: str
    example: str
    subject: str = ""
    line: str = ""
    forge: str = Forge.GITHUB
    foreign: bool = False
    elsewhere: bool = False
    doubtful: bool = False
    batch: bool = False
    title_below: bool = False
    gives: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def _subject(self) -> re.Pattern[str]:
        return _compile(self.subject or ".*")

    @cached_property
    def _line(self) -> re.Pattern[str]:
        return _compile(f"(?mi)^(?:{self.line}) *$")

    def matches(self, message: Message) -> Iterator["_ConventionMatch"]:
        subject = self._subject.fullmatch(message.subject)
        if not subject:
            return
        if not self.line:
            yield _ConventionMatch(self, _filled(subject), message.subject)
            return
        for line in self._line.finditer(message.body):
            yield _ConventionMatch(self, _filled(subject) | _filled(line), line[0])


class _ConventionMatch(NamedTuple):
    convention: Convention
    slots: dict[str, str]
    words: str

    @property
    def target(self) -> tuple[str, int] | None:
        """The repository, which may be empty, and the number."""
        if "number" in self.slots:
            return self.slots.get("path", ""), int(self.slots["number"])
        link = match_pull(self.slots.get("url", ""))
        return (link.name, link.number) if link else None


def _compile(pattern: str) -> re.Pattern[str]:
    """A slot may stand in several branches of a pattern, so each use gets a group of its own."""
    return re.compile(re.sub(r"\{([a-z]+)\}", lambda slot: f"(?P<{slot[1]}_{slot.start()}>{_SLOTS[slot[1]]})", pattern))


def _filled(match: re.Match[str]) -> dict[str, str]:
    return {group.rpartition("_")[0]: text for group, text in match.groupdict().items() if text}


@cache
def conventions() -> list[Convention]:
    return [Convention(**row) for row in load_table("conventions.toml")["convention"]]


@cache
def _lines(name: str) -> re.Pattern[str]:
    return _compile(f"(?m)^(?:{'|'.join(load_table('conventions.toml')[name])}) *$")


@cache
def _machine_lines() -> re.Pattern[str]:
    keys = "|".join(
        key.replace("-", " ").replace(" ", "[ -]") for key in load_table("conventions.toml")["machine_lines"]
    )
    return re.compile(rf"(?mi)^ *(?:Summary: *)?(?:{keys})[:=].*\n?|^See merge request \S+$|^-{{5,}}$|^Summary: *\n?")


def named_in(message: str, lines: str, slot: str) -> list[str]:
    """What one of the table's lists of lines finds, such as the commits that `reverts` name."""
    return [_filled(found)[slot] for found in _lines(lines).finditer(message)]


def is_copied(subject: str) -> bool:
    """Whether a subject ends with the number that its commit has in another repository."""
    return bool(_lines("copies").match(subject))


def split(message: str) -> Message:
    """A subject may be wrapped, or have the body right below it."""
    if preamble := _lines("preambles").match(message):
        message = message[preamble.end() :].lstrip()
    subject, _, body = message.partition("\n\n")
    first, _, rest = subject.partition("\n")
    if _machine_lines().match(first) and not first.startswith("Summary"):
        return Message("", message)
    if rest and (_NUMBERED.search(first) or _machine_lines().search(rest)):
        subject, body = first, f"{rest}\n\n{body}"
    return Message(" ".join(subject.split()), body)


def without_machine_lines(text: str) -> str:
    return _machine_lines().sub("", text).strip()


def cited_repositories(message: str) -> list[Repository]:
    """Those whose pull requests a message claims in so many words."""
    cited = []
    for match in _matches(split(message)):
        if match.target and match.target[0] and not match.convention.elsewhere:
            cited.append(Repository(match.target[0], forge=Forge(match.convention.forge)))
    return cited


def claims_in(text: str, home: Repository | None) -> list[Claim]:
    """One, or those of a batch. None if it landed only another project's or another forge's pull request."""
    message = split(text)
    matches = _matches(message)
    forge = home.forge if home else None
    if any(match.convention.foreign for match in matches):
        return []
    if forge is not Forge.GITHUB and any(match.convention.forge == Forge.GITLAB for match in matches):
        forge = Forge.GITLAB
    elif any(match.convention.forge == Forge.GITLAB for match in matches):
        return []

    own: list[tuple[_ConventionMatch, str, int]] = []
    theirs = set()
    for match in matches:
        if not match.target or match.convention.forge != (forge or Forge.GITHUB):
            continue
        name, number = match.target
        if not _is_same_project(name, home) or (match.convention.elsewhere and not home):
            theirs.add(number)
        elif not match.convention.elsewhere:
            own.append((match, name, number))
    named = {number: name for _, name, number in own if name}
    own = [(match, name, number) for match, name, number in own if number in named or number not in theirs]
    if not own:
        return []
    convention = own[0][0].convention
    fitting = {number: match for match, _, number in own if match.convention is convention}
    numbers = list(fitting) if convention.batch else list(fitting)[-1:]
    return [_claim(fitting[number], number, named.get(number, ""), message) for number in numbers]


def _matches(message: Message) -> list[_ConventionMatch]:
    return [match for convention in conventions() for match in convention.matches(message)]


def _is_same_project(name: str, home: Repository | None) -> bool:
    """The owner differs in a fork, and after a transfer."""
    return not name or not home or Repository(name).project.lower() == home.project.lower()


def _claim(match: _ConventionMatch, number: int, repository: str, message: Message) -> Claim:
    title, description = _title_and_description(match, message)
    slots = match.slots
    approvers = [Approver(login, match.words) for login in re.findall(LOGIN, slots.get("approvers", ""))]
    if not match.convention.batch:
        approvers += _approvers(message.body)
    return Claim(
        number=number,
        words=match.words,
        repository=repository,
        title=title,
        description=description,
        owner=slots.get("owner", ""),
        branch=slots.get("branch", "").removesuffix("."),
        author=slots.get("author", ""),
        approvers=tuple(approvers),
        doubtful=match.convention.doubtful and not repository,
    )


def _title_and_description(match: _ConventionMatch, message: Message) -> tuple[str, str]:
    if match.convention.batch:
        below = message.body.partition(match.words)[2]
        return match.slots.get("title", ""), without_machine_lines(re.split(r"(?m)^\d+: .* r=", below)[0])
    body = without_machine_lines(message.body)
    if match.convention.title_below or message.subject.startswith("Merge branch "):
        title, _, body = body.partition("\n")
    else:
        # A number at the end is its own, or the one that it has in the project that it is mirrored from.
        title = match.slots.get("title") or re.sub(rf" ?\(#{NUMBER}\)$", "", message.subject)
    body = body.strip()
    if title.endswith("…") and body.startswith("…"):  # GitHub cuts a long subject, and goes on in the body.
        rest, _, body = body.partition("\n")
        title = title[:-1] + rest[1:]
    return title.strip(), body


def _approvers(body: str) -> Iterator[Approver]:
    for line in _APPROVAL.finditer(body):
        for name in line[1].split(","):
            if found := _APPROVER.fullmatch(name.strip()):
                yield Approver(found["login"], line[0], is_guess=not found["mark"])
