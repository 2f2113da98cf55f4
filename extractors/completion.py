"""The last step of every reading, whatever the format: add what follows from what a reader found."""

from extractors.infer import infer
from extractors.model import Record
from extractors.operators.catalogue import Catalogue
from extractors.operators.facts import with_operators
from extractors.settings import Settings


def complete(record: Record, settings: Settings, catalogue: Catalogue) -> Record:
    return with_operators(infer(record, settings), catalogue)
