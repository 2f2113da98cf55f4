"""Give a record today's logins. Its evidence says which join gave them."""

from collections.abc import Mapping

from msgspec.structs import replace

from extractors.model.record import Event, Evidence, Fact, Person, Record
from kg.merge.people.joins import Join
from kg.merge.people.links import RULES, Alias, AliasKind, alias_of

People = Mapping[Alias, Join]


def identify_people(record: Record, home: str, people: People) -> Record:
    if not people:
        return record
    facts = _without_company(record, people)
    facts = tuple(_join_fact(fact, home, people) if isinstance(fact.value, Person) else fact for fact in facts)
    events = tuple(_join_event(event, home, people) for event in record.events)
    return replace(record, facts=facts, events=events)


def _without_company(record: Record, people: People) -> tuple[Fact, ...]:
    """A company's fork is no person, so the author is whoever wrote the branch."""
    writer = record.fact("branchAuthor")
    if not writer or Alias(AliasKind.FORK, record.text("author").lower()) not in people:
        return record.facts
    return tuple(replace(writer, field="author") if fact.field == "author" else fact for fact in record.facts)


def _join_fact(fact: Fact, home: str, people: People) -> Fact:
    assert isinstance(fact.value, Person)
    join = _join_of(fact.value, home, people)
    if not join:
        return fact
    evidence, link = fact.evidence, join.link
    rule = f"{evidence.rule}; joined to {join.login or 'their other addresses'} by {link.place}: {RULES[link.kind]}"
    evidence = Evidence(evidence.place, evidence.quote, rule, evidence.inferred or link.inferred)
    return Fact(fact.field, _joined(fact.value, join), evidence)


def _join_event(event: Event, home: str, people: People) -> Event:
    def joined(who: Person | None) -> Person | None:
        if who and (join := _join_of(who, home, people)):
            return _joined(who, join)
        return who

    return replace(event, actor=joined(event.actor), target=joined(event.target))


def _join_of(who: Person, home: str, people: People) -> Join | None:
    """None if it would change nothing."""
    join = people.get(alias_of(who, home))
    if not join or (who.login and who.login.lower() == join.login.lower()):
        return None
    return join


def _joined(who: Person, join: Join) -> Person:
    return replace(who, login=join.login) if join.login else replace(who, address=join.address)
