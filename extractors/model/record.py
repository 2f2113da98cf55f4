"""The Record and its parts: what every reader returns, and all that the graph is built from.

Stores keep Records as JSON arrays in field order, so a new field goes last and needs a default.
"""

from enum import StrEnum
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from extractors.model.addresses import GITHUB, Forge, Repository
from extractors.model.fields import FIELDS, Kind


class Evidence(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """Why a fact is believed."""

    place: str
    """Where in the source: "lines 3-5", a JSON pointer, or "commit 1a2b3c4d5e"."""
    quote: str
    rule: str
    inferred: bool = False

    def infer(self, rule: str) -> "Evidence":
        """The same place and quote, as evidence for a conclusion that `rule` draws from them."""
        return Evidence(self.place, self.quote, rule, inferred=True)


class Person(Struct, frozen=True, array_like=True, omit_defaults=True, order=True, gc=False):
    """An account as one source names it. A team's login is `org/team`."""

    login: str = ""
    name: str = ""
    address: str = ""
    """A digest of the e-mail address, which is enough to compare it."""
    bot: bool = False
    id: str = ""
    """GitHub's number for the account, which outlasts a change of login."""
    mailbox: str = ""
    """A digest of the address's first part, which may be a login."""
    is_user: bool = False
    """GitHub says that the account is a user, and not an app."""

    def __str__(self) -> str:
        return self.login or self.name

    @property
    def is_team(self) -> bool:
        return "/" in self.login


Value = str | int | bool | Person


class Fact(Struct, frozen=True, array_like=True, gc=False):
    """One value of a field in the table of `extractors.model.fields`."""

    field: str
    value: Value
    evidence: Evidence


class Event(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """Something that happened. A review is an event of the kind "reviewed", with a `verdict` in its details."""

    kind: str
    evidence: Evidence
    actor: Person | None = None
    when: str = ""
    details: dict[str, str] = {}
    target: Person | None = None
    """Who was asked, assigned or dismissed."""
    id: str = ""
    """GitHub's number for the event."""
    summary: bool = False
    """The event comes from a list of what holds now, such as the sidebar, and may repeat one of the timeline."""


class Passage(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """Free text. A "commit" is the pull request's own, and a "reference" is a commit that points at it."""

    role: Literal["description", "comment", "commit", "reference"]
    text: str
    evidence: Evidence
    author: Person | None = None


class Rename(Struct, frozen=True, array_like=True, gc=False):
    """A file that a change moved from the path `old` to `new`."""

    old: str
    new: str
    edited: bool
    """The file was changed too, by more than a move itself calls for."""


class OperatorEdit(Struct, frozen=True, array_like=True, gc=False):
    """How much of one operator's code a change edits."""

    operator: str
    lines: int


class SignKind(StrEnum):
    """The reasons to take two names for one person. Each value is the wording that the evidence shows."""

    SAME_NAME_ON_BRANCH = "the same name signs commits on the pull request's own branch"
    ALONE_ON_BRANCH = "nobody else committed to the pull request's own branch"
    FORK = "the fork that their pull request came from"
    PULLED = "the fork that they pulled their own branch from"
    LISTED = "the project's own list of its people"
    NAMESAKE = "the same distinctive name stands beside that login in the project"
    HANDLE = "their name is that login, which the project knows"
    MAILBOX = "the first part of their address is that login, which the project knows"
    NAMELESS = "GitHub signs a squash with the login of whoever has set no name, and this has a login's shape"


class IdentitySign(Struct, frozen=True, array_like=True, gc=False):
    """A reason to take two signatures, or a signature and a login, for one person."""

    kind: SignKind
    who: Person
    other: Person
    place: str


class Relation(StrEnum):
    """How a change is linked to something else. Each value is a field's name."""

    CLOSES = "closes"
    CAUSED_BY = "causedBy"
    REVERTS = "reverts"
    MENTIONS = "mentions"


class TargetKind(StrEnum):
    """What one record knows about the thing that it links to."""

    UNKNOWN = "unknown"
    """On GitHub, issues and pull requests share their numbers."""
    PULL = "pull"
    ISSUE = "issue"
    COMMIT = "commit"
    """It was named by a hash, and is the change that has that commit."""


class Target(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    kind: TargetKind
    key: int | str
    """A number, or the hash of a commit that no pull request claims."""
    repository: str = ""
    """Empty for the record's own."""
    title: str = ""


class Link(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """A link as one record has it. The merge makes a fact of it, once it is known what the target is."""

    relation: Relation
    target: Target
    evidence: Evidence
    is_from_text: bool = False
    """Otherwise the forge lists it."""


class Origin(StrEnum):
    """Where a record comes from."""

    FORGE = "forge"
    """A page, an export or the API."""
    GIT = "git"


class Record(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """One source's view of one thing. Of a pull request, any fact but the number may be absent."""

    source: str
    facts: tuple[Fact, ...]
    events: tuple[Event, ...] = ()
    passages: tuple[Passage, ...] = ()
    origin: Origin = Origin.FORGE
    kind: Kind = Kind.PULL_REQUEST
    renames: tuple[Rename, ...] = ()
    stamp: str = ""
    """A digest of all that the record is made from, if its source has one. An update skips a stamp that it has."""
    signs: tuple[IdentitySign, ...] = ()
    page_length: int = 0
    """The characters of text on the page that it was read from, or 0 if that was no page."""
    blank_fields: tuple[str, ...] = ()
    """The fields for which a table has a column, and this row an empty cell."""
    last_field: str = ""
    """The field in whose cell a table ends without a line end, so that its value may be cut off."""
    operator_edits: tuple[OperatorEdit, ...] = ()
    links: tuple[Link, ...] = ()
    referents: dict[str, int | str] = {}
    """What git knows of the words in its text: the change that has a hash, and each "#12" that has a pull ref."""

    def fact(self, field: str) -> Fact | None:
        """The first fact of a field. Readers put the best one first."""
        name = FIELDS[field].name  # A misspelt field must not pass for an absent fact.
        for fact in self.facts:
            if fact.field == name:
                return fact
        return None

    def text(self, field: str) -> str:
        """The first value of a field as text, or "" if it is unknown."""
        fact = self.fact(field)
        return str(fact.value) if fact else ""

    def all(self, field: str) -> list[Fact]:
        """Every fact of a field."""
        name = FIELDS[field].name
        return [fact for fact in self.facts if fact.field == name]

    def plus(self, facts: "list[Fact]") -> "Record":
        """A copy of the record with more facts at the end."""
        return replace(self, facts=(*self.facts, *facts)) if facts else self

    def repository_named(self, name: str) -> Repository:
        """The repository of this name on the record's own host."""
        return Repository(name, self.text("host") or GITHUB, Forge(self.text("forge") or Forge.GITHUB))


class Note(Struct, frozen=True, array_like=True, omit_defaults=True):
    """Something that a reader could not use.

    - "failed": it should have been readable.
    - "skipped": it is no pull request, which is a failure only if the user named the file.
    - "passed": a part of a larger file is no pull request, which is to be expected.
    - "missing": a part should be a pull request, and is something else, such as an error page.
    - "cut": it ends early. What it has is of use, unless the store has had more from it.
    - "unread": a line looks like an event, but no phrase fits.
    - "remark": nothing is wrong, but the user should know what was read, or what the source lacks.
    - "kept": the store keeps something that the source no longer says.
    """

    kind: Literal["failed", "skipped", "passed", "missing", "cut", "unread", "remark", "kept"]
    reason: str
    place: str = ""
    count: int = 1

    @property
    def is_a_gap(self) -> bool:
        """Whether the source may once have had a pull request at the note's place."""
        return self.kind in ("failed", "missing")
