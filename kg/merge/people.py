"""Join the addresses in commits to logins. A display name never joins anything."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from enum import IntEnum, StrEnum
from typing import NamedTuple

from msgspec.structs import replace

from extractors.model import Event, Evidence, Fact, Origin, Person, Record
from kg.merge.rivals import choose_commit


class AliasKind(StrEnum):
    ADDRESS = "address"
    ID = "id"
    OLD_LOGIN = "old login"


class Alias(NamedTuple):
    """Something other than today's login by which a person is known."""

    kind: AliasKind
    value: str


class LinkKind(IntEnum):
    """The greater is believed before the lesser."""

    SIGNATURE = 0
    """The login stands in a noreply address."""
    SQUASH = 1
    """The commit squashes a pull request that this login opened."""
    USER = 2


class Link(NamedTuple):
    """A sign that an alias belongs to a login. With no login, it only notes that the alias is in use."""

    kind: LinkKind
    when: str
    alias: Alias
    login: str
    name: str
    rule: str
    source: str
    place: str

    @property
    def inferred(self) -> bool:
        return self.kind is LinkKind.SQUASH


People = Mapping[Alias, Link]
Overrules = Mapping[Alias, Link | None]
"""The user's own joins. None joins an alias to nobody."""


def alias_of(who: Person) -> Alias | None:
    if who.id:
        return Alias(AliasKind.ID, who.id)
    if who.address:
        return Alias(AliasKind.ADDRESS, who.address)
    return None


def find_links(records: list[Record]) -> Iterator[Link]:
    """What the records of one pull request show."""
    records = choose_commit(records).chosen
    author = _stated_author([record for record in records if record.origin is Origin.FORGE])
    for record in records:
        if record.origin is Origin.GIT:
            yield from _links_in_commit(record, author)


def _stated_author(records: list[Record]) -> Person | None:
    """The one author that the forge names."""
    authors = {}
    for record in records:
        for fact in record.facts:
            if fact.field == "author" and isinstance(fact.value, Person) and not fact.evidence.inferred:
                authors[fact.value.login.lower()] = fact.value
    return next(iter(authors.values())) if len(authors) == 1 else None


def _links_in_commit(record: Record, author: Person | None) -> Iterator[Link]:
    when = record.text("merged")
    for fact in record.facts:
        who = fact.value
        if not isinstance(who, Person) or not (alias := alias_of(who)):
            continue
        rule = "GitHub's id in a noreply address"
        signature = Link(LinkKind.SIGNATURE, when, alias, who.login, who.name, rule, record.source, fact.evidence.place)
        yield signature
        wrote_it = fact.field == "author" and not fact.evidence.inferred
        # A bot may land somebody's commit under its own name, and the other way round.
        if author and wrote_it and not author.bot and not who.bot:
            rule = f"the author of #{record.text('number')}, which this commit squashes"
            yield signature._replace(kind=LinkKind.SQUASH, login=author.login, rule=rule)


def decide(links: Iterable[Link], overrules: Overrules) -> dict[Alias, Link]:
    signs_by_alias = defaultdict(list)
    for link in links:
        if link.login:
            signs_by_alias[link.alias].append(link)
    people = {}
    for alias, signs in signs_by_alias.items():
        if alias.kind is AliasKind.ID:
            people[alias] = _latest_login(signs)
        elif len({sign.login.lower() for sign in signs}) == 1:  # An address that points at two logins is shared.
            people[alias] = max(signs)
    for alias, overrule in overrules.items():
        if overrule:
            people[alias] = overrule
        else:
            people.pop(alias, None)
    return people


def _latest_login(signs: list[Link]) -> Link:
    """Of the signs for one id. The forge shows today's login even on an old pull request, and so comes first."""
    best = max(signs)
    signatures = [sign for sign in signs if sign.kind is LinkKind.SIGNATURE]
    # If the old login still signs afterwards, it was not renamed: somebody else pushed this person's commit.
    if signatures and max(signatures).when > best.when:
        return max(signatures)
    return best


def strongest(links: Iterable[Link]) -> list[Link]:
    """Those on which a decision can turn: the latest of each kind for an alias and a login."""
    return list({(link.alias, link.login.lower(), link.kind): link for link in sorted(links)}.values())


def identify_people(record: Record, people: People) -> Record:
    """The record with today's logins. Its evidence says which join gave them."""
    if not people:
        return record
    facts = tuple(_join_fact(fact, people) if isinstance(fact.value, Person) else fact for fact in record.facts)
    events = tuple(_join_event(event, people) for event in record.events)
    return replace(record, facts=facts, events=events)


def _join_fact(fact: Fact, people: People) -> Fact:
    assert isinstance(fact.value, Person)
    who, evidence = fact.value, fact.evidence
    for link in _joins(who, people):
        who = replace(who, login=link.login)
        rule = f"{evidence.rule}; joined to {link.login} by {link.place}: {link.rule}"
        evidence = Evidence(evidence.place, evidence.quote, rule, evidence.inferred or link.inferred)
    return Fact(fact.field, who, evidence)


def _join_event(event: Event, people: People) -> Event:
    def joined(who: Person | None) -> Person | None:
        if who and (links := _joins(who, people)):
            return replace(who, login=links[-1].login)
        return who

    return replace(event, actor=joined(event.actor), target=joined(event.target))


def _joins(who: Person, people: People) -> list[Link]:
    """The links that change a person's login: from their address, and then from a login that the user has renamed."""
    links = []
    login = who.login.lower()
    alias = alias_of(who)
    if alias and (link := people.get(alias)) and link.login.lower() != login:
        links.append(link)
        login = link.login.lower()
    if (link := people.get(Alias(AliasKind.OLD_LOGIN, login))) and link.login.lower() != login:
        links.append(link)
    return links
