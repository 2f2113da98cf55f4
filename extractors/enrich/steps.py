"""The last step of every reading, whatever the format: add what follows from what a reader found."""

from extractors.enrich.foreign_logins import without_foreign_logins
from extractors.enrich.implied_facts import with_implied_facts
from extractors.enrich.links.from_text import with_links
from extractors.enrich.operators import with_operators
from extractors.model.record import Record
from extractors.operators.catalogue import Catalogue
from extractors.settings import Settings


def enrich(record: Record, settings: Settings, catalogue: Catalogue) -> Record:
    """The record with its implied facts, its links and its operators."""
    return read_text_again(without_foreign_logins(with_implied_facts(record, settings), settings), catalogue)


def read_text_again(record: Record, catalogue: Catalogue) -> Record:
    """The steps that need only the record's own text, and so can be repeated when its source is gone."""
    return with_operators(with_links(record), catalogue)
