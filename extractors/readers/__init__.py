"""Choose the reader of a file by its content. A reader is a module with `fits(source)` and `read(source)`."""

from collections.abc import Iterator

from extractors.model import Note, Record
from extractors.readers import gh_text, json_file, saved_page
from extractors.readers.source import Source

READERS = [json_file, gh_text, saved_page]


def read(source: Source) -> Iterator[Record | Note]:
    """What a file states. Raises SourceError if it cannot be read, or not to its end."""
    reader = next(reader for reader in READERS if reader.fits(source))
    yield from reader.read(source)
