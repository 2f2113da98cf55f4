"""A noreply address gives a login on GitHub's own site. On another host, that login may be somebody else's."""

from msgspec.structs import replace

from extractors.model.addresses import GITHUB
from extractors.model.people import noreply_digest
from extractors.model.record import Fact, Person, Record
from extractors.settings import Settings


def without_foreign_logins(record: Record, settings: Settings) -> Record:
    """The record, in which whoever signs with another host's noreply address is known only by that address."""
    if record.text("host") in ("", GITHUB):
        return record

    def local_fact(fact: Fact) -> Fact:
        return replace(fact, value=local(fact.value)) if isinstance(fact.value, Person) else fact

    def local(who: Person) -> Person:
        is_signature = bool(who.login and who.name)  # A forge gives only the login, and other addresses only the name.
        if not is_signature:
            return who
        return Person(name=who.name, address=noreply_digest(who.login), bot=settings.is_bot(who))

    facts = map(local_fact, record.facts)
    events = (replace(event, actor=local(event.actor)) if event.actor else event for event in record.events)
    signs = (replace(sign, who=local(sign.who), other=local(sign.other)) for sign in record.signs)
    return replace(record, facts=tuple(facts), events=tuple(events), signs=tuple(signs))
