"""Apply the joins to a record, so that each person in it has today's login. The evidence names the join."""

from collections.abc import Mapping

from msgspec.structs import replace

from extractors.model.record import Event, Evidence, Fact, Person, Record
from kg.merge.people.joins import Join
from kg.merge.people.links import LINK_RULES, Alias, AliasKind, alias_of, borrowed_alias

People = Mapping[Alias, Join]
"""Whom each joined alias stands for."""


def find_join(alias: Alias, name: str, people: People) -> Join | None:
    """Whom an alias stands for when it signs with this name."""
    return people.get(borrowed_alias(alias, name)) or people.get(alias)


def apply_joins(record: Record, repository: str, people: People) -> Record:
    """Return the record with each person replaced by whom they are joined to. `repository` is a URL."""
    if not people:
        return record
    facts = _without_company(record, people)
    facts = tuple(_join_fact(fact, repository, people) if isinstance(fact.value, Person) else fact for fact in facts)
    events = tuple(_join_event(event, repository, people) for event in record.events)
    return replace(record, facts=facts, events=events)


def _without_company(record: Record, people: People) -> tuple[Fact, ...]:
    """Return the record's facts. If the author is a company that owns the fork, the branch's author replaces it."""
    writer = record.fact("branchAuthor")
    if not writer or Alias(AliasKind.FORK, record.text("author").lower()) not in people:
        return record.facts
    return tuple(replace(writer, field="author") if fact.field == "author" else fact for fact in record.facts)


def _join_fact(fact: Fact, repository: str, people: People) -> Fact:
    assert isinstance(fact.value, Person)
    join = _join_of(fact.value, repository, people)
    if not join:
        return fact
    evidence, link = fact.evidence, join.link
    rule = (
        f"{evidence.rule}; joined to {join.login or 'their other addresses'} by {link.place}: {LINK_RULES[link.kind]}"
    )
    evidence = Evidence(evidence.place, evidence.quote, rule, evidence.inferred or link.inferred)
    return Fact(fact.field, _joined(fact.value, join), evidence)


def _join_event(event: Event, repository: str, people: People) -> Event:
    def joined(who: Person | None) -> Person | None:
        if who and (join := _join_of(who, repository, people)):
            return _joined(who, join)
        return who

    return replace(event, actor=joined(event.actor), target=joined(event.target))


def _join_of(who: Person, repository: str, people: People) -> Join | None:
    """Find a person's join. None if they have none, or if it would change nothing."""
    join = find_join(alias_of(who, repository), who.name, people)
    if not join or (who.login and who.login.lower() == join.login.lower()):
        return None
    return join


def _joined(who: Person, join: Join) -> Person:
    return replace(who, login=join.login) if join.login else replace(who, address=join.address)
