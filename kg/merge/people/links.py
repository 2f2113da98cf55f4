"""Find the links in one entity's records: the signs that a name, an address or an id belongs to a login."""

from collections.abc import Iterator
from enum import IntEnum, StrEnum, auto
from typing import NamedTuple

from extractors.model.addresses import GITHUB, repository_at
from extractors.model.people import name_key
from extractors.model.record import Origin, Person, Record, SignKind
from extractors.settings import Settings
from kg.merge.findings import latest_moment
from kg.merge.rival_commits import choose_commit


class AliasKind(StrEnum):
    ADDRESS = "address"
    ID = "id"
    LOGIN = "login"
    NAME = "name"
    """The name of somebody who signs with no usable address. It identifies them in one repository only."""
    BORROWED = "borrowed"
    """An address under a name that is not its owner's, as when somebody commits at a colleague's machine."""
    FORK = "fork"
    """A login as the owner of a fork, which may be a company."""


class Alias(NamedTuple):
    """One of the ways in which sources know a person."""

    kind: AliasKind
    value: str


class LinkKind(IntEnum):
    """What kind of sign a link is. Of several links that say the same, the greatest is shown as the reason."""

    SEEN = 0
    """No sign of a login: the alias is merely in use under some name."""
    SHARED_NAME = auto()
    NAMELESS = auto()
    MAILBOX = auto()
    ALONE_ON_BRANCH = auto()
    PULLED = auto()
    FORK = auto()
    HANDLE = auto()
    NAMESAKE = auto()
    SAME_NAME_ON_BRANCH = auto()
    LISTED = auto()
    SIGNATURE = auto()
    SQUASH = auto()
    USER = auto()


LINK_RULES = {
    LinkKind.SHARED_NAME: "the same distinctive name in one project",
    LinkKind.SIGNATURE: "GitHub's id for the account",
    LinkKind.SQUASH: "the author of the pull request that this commit squashes, or of the commit, as GitHub gives it",
    LinkKind.USER: "your own rule",
    **{LinkKind[kind.name]: kind.value for kind in SignKind},
}
"""How the evidence words each kind of link."""


class IdentityLink(NamedTuple):
    """A sign that an alias belongs to a login, or to the same person as another alias."""

    kind: LinkKind
    when: str
    alias: Alias
    name: str
    mailbox: str
    """A digest of the part of the address before the "@"."""
    repository: str
    """The URL of the repository in which the sign was found."""
    source: str
    place: str
    login: str = ""
    other: Alias = Alias(AliasKind.NAME, "")
    other_name: str = ""
    times: int = 1
    """How many links it stands for. They differ only in `when` and `place`, and it is the latest of them."""

    @property
    def inferred(self) -> bool:
        return self.kind not in (LinkKind.SIGNATURE, LinkKind.USER)


def alias_of(who: Person, repository: str) -> Alias:
    """The surest alias that a person has: their id, login, address or name, in that order.

    `repository` is the URL of the repository in which they appear. A name holds only there, and an id on its host.
    """
    if who.id:
        return Alias(AliasKind.ID, f"{repository_at(repository).host or GITHUB} {who.id}")
    if who.login:
        return Alias(AliasKind.LOGIN, who.login.lower())
    if who.address:
        return Alias(AliasKind.ADDRESS, who.address)
    return Alias(AliasKind.NAME, f"{repository} {name_key(who.name)}")


def borrowed_alias(alias: Alias, name: str) -> Alias:
    """The alias that stands for a signature, if its name turns out not to be that of the address's owner."""
    return Alias(AliasKind.BORROWED, f"{alias.value} {name_key(name)}")


def address_of(borrowed: Alias) -> Alias:
    return Alias(AliasKind.ADDRESS, borrowed.value.partition(" ")[0])


def people_in(record: Record) -> Iterator[tuple[Person, str]]:
    """Yield each person in a record's facts and events, with their place in the source."""
    for fact in record.facts:
        if isinstance(fact.value, Person):
            yield fact.value, fact.evidence.place
    for event in record.events:
        for who in (event.actor, event.target):
            if who:
                yield who, event.evidence.place


def find_links(records: list[Record], repository: str, settings: Settings) -> Iterator[IdentityLink]:
    """Yield the links in the records of one entity, whose repository has the URL `repository`."""
    records = choose_commit(records).chosen
    opener = _stated_author([record for record in records if record.origin is Origin.FORGE])
    for record in records:
        yield from _links_in(record, repository, opener, settings)


def _stated_author(records: list[Record]) -> Person | None:
    """The author that the records state. None if they state none, or disagree."""
    authors = {}
    for record in records:
        for fact in record.facts:
            if fact.field == "author" and isinstance(fact.value, Person) and not fact.evidence.inferred:
                authors[fact.value.login.lower()] = fact.value
    return next(iter(authors.values())) if len(authors) == 1 else None


def _links_in(record: Record, repository: str, opener: Person | None, settings: Settings) -> Iterator[IdentityLink]:
    when = latest_moment(record)

    def link(kind: LinkKind, who: Person, place: str, login: str = "") -> IdentityLink:
        alias = alias_of(who, repository)
        return IdentityLink(kind, when, alias, who.name, who.mailbox, repository, record.source, place, login)

    places = dict(people_in(record))
    places |= {sign.other: sign.place for sign in record.signs if sign.other.name}
    places |= {sign.who: sign.place for sign in record.signs if sign.who not in places}
    for who, place in places.items():
        if not settings.is_bot(who) and not who.is_team:
            yield link(LinkKind.SIGNATURE if who.login else LinkKind.SEEN, who, place, who.login)
    for sign in record.signs:
        signed = link(LinkKind[sign.kind.name], sign.who, sign.place, sign.other.login)
        yield signed._replace(other=alias_of(sign.other, repository), other_name=sign.other.name)

    author = record.fact("author")
    if record.origin is not Origin.GIT or not author or not isinstance(author.value, Person):
        return
    if record.fact("branchAuthor"):
        fork = Alias(AliasKind.FORK, author.value.login.lower())
        yield link(LinkKind.SEEN, author.value, author.evidence.place)._replace(alias=fork)
    # A bot may land somebody's commit under its own name, and the other way round.
    if opener and not author.evidence.inferred and not settings.is_bot(opener) and not settings.is_bot(author.value):
        yield link(LinkKind.SQUASH, author.value, author.evidence.place, opener.login)
