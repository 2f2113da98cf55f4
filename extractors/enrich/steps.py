"""The last step of every reading, whatever the format: add what follows from what a reader found."""

from extractors.enrich.foreign_logins import without_foreign_logins
from extractors.enrich.implied_facts import with_implied_facts
from extractors.enrich.operators import with_operators
from extractors.model.record import Record
from extractors.operators.catalogue import Catalogue
from extractors.settings import Settings


def enrich(record: Record, settings: Settings, catalogue: Catalogue) -> Record:
    """The record with its implied facts and its operators."""
    return with_operators(without_foreign_logins(with_implied_facts(record, settings), settings), catalogue)
