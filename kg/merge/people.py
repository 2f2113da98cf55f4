"""Join the addresses in commits to logins. A display name never joins anything."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from extractors.data import load_list
from extractors.errors import KgError
from extractors.model import Evidence, Person, Record
from extractors.names import LOGIN, signer
from kg.merge.rivals import choose_commit, is_from_git

FILE = "people.txt"
APART = "-"


class Link(NamedTuple):
    """A sign that an address belongs to a login. With no login, it only notes that the address is in use."""

    address: str
    login: str
    name: str = ""
    rule: str = ""
    source: str = ""
    place: str = ""
    weight: str = ""
    """Of two logins for one GitHub id, the one with the greater weight is today's."""


People = Mapping[str, Link]
"""By address, or by `@login` for a login that the user has renamed."""


def find_links(records: list[Record]) -> Iterator[Link]:
    """What the records of one pull request show."""
    records, _ = choose_commit(records)
    stated = (
        fact for record in records if not is_from_git(record) for fact in record.facts if not fact.evidence.inferred
    )
    authors = {
        fact.value.login.lower(): fact.value
        for fact in stated
        if fact.field == "author" and isinstance(fact.value, Person)
    }
    for record in filter(is_from_git, records):
        when = record.text("merged")
        for fact in record.facts:
            if isinstance(who := fact.value, Person) and who.address:
                where = record.source, fact.evidence.place
                yield Link(who.address, who.login, who.name, "GitHub's id in a noreply address", *where, f"0 {when}")
                # A bot may land somebody's commit under its own name, and the other way round.
                if fact.field == "author" and not fact.evidence.inferred and len(authors) == 1:
                    [author] = authors.values()
                    rule = f"the author of #{record.text('number')}, which this commit squashes"
                    if not (author.bot or who.bot) and (not who.login or who.address.startswith("id:")):
                        yield Link(who.address, author.login, who.name, rule, *where, f"1 {when}")


def decide(links: Iterable[Link], overrules: People) -> dict[str, Link]:
    """An id goes to its latest login. An address that points at two logins is shared, and joins neither."""
    by_address = defaultdict(list)
    for link in links:
        by_address[link.address].append(link)
    people = {
        address: max(signs, key=lambda link: (link.weight, link))
        for address, signs in by_address.items()
        if address.startswith("id:") or len({link.login.lower() for link in signs}) == 1
    }
    # An id that two people's pull requests point at was not renamed: one of them pushed the other's commit.
    for address, link in list(people.items()):
        own = [sign for sign in by_address[address] if sign.weight < "1"]
        if own and link.weight > "1" and any(sign.weight[2:] > link.weight[2:] for sign in own):
            people[address] = max(own, key=lambda sign: (sign.weight, sign))
    return {address: link for address, link in (people | dict(overrules)).items() if link.login != APART}


def strongest(links: Iterable[Link]) -> list[Link]:
    """Those on which a decision can turn: one of each kind for an address and a login."""
    ordered = sorted(links, key=lambda link: (link.weight, link))
    return list({(link.address, link.login.lower(), link.weight[:1]): link for link in ordered}.values())


def read_overrules(folder: Path) -> dict[str, Link]:
    """Lines of `ADDRESS = LOGIN`, `OLD_LOGIN = LOGIN`, or `ADDRESS = -` to join it to nobody."""
    path, overrules = folder / FILE, {}
    for line in load_list(path):
        who, _, login = (part.strip() for part in line.rpartition("="))
        key = signer("", who).address if "@" in who[1:] else f"@{who.lower().removeprefix('@')}" * bool(who)
        if not key or not re.fullmatch(f"{LOGIN}|{APART}", login):
            raise KgError(f'{path}: cannot use "{line}". Write ADDRESS = LOGIN, OLD_LOGIN = LOGIN or ADDRESS = -.')
        overrules[key] = Link(key, login, key * key.startswith("@"), "your own rule", FILE, FILE)
    return overrules


def identify_people(record: Record, people: People) -> Record:
    """The record with today's logins. Its evidence says which join gave them."""
    if not people:
        return record

    def join(who: Person, evidence: Evidence) -> tuple[Person, Evidence]:
        for key in ("address", "login"):
            link = people.get(who.address if key == "address" else f"@{who.login.lower()}")
            if link and link.login.lower() != who.login.lower():
                rule = f"{evidence.rule}; joined to {link.login} by {link.place}: {link.rule}"
                who, evidence = (
                    replace(who, login=link.login),
                    replace(evidence, rule=rule, inferred=evidence.inferred or link.weight > "1"),
                )
        return who, evidence

    facts = tuple(
        type(fact)(fact.field, *join(fact.value, fact.evidence)) if isinstance(fact.value, Person) else fact
        for fact in record.facts
    )
    events = tuple(
        replace(
            event,
            actor=event.actor and join(event.actor, event.evidence)[0],
            target=event.target and join(event.target, event.evidence)[0],
        )
        for event in record.events
    )
    return replace(record, facts=facts, events=events)
