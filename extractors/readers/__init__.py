"""Choose the reader of a file by its content. A reader is a module with `fits(source)` and `read(source)`."""

from collections.abc import Iterable, Iterator

from extractors.git.records import UnreadChanges
from extractors.model import Note, Record
from extractors.readers import gh_text, json_file, parquet, saved_page
from extractors.readers.crawl import UnreadPage
from extractors.readers.source import SourceFile

READERS = [parquet, json_file, gh_text, saved_page]

Unread = UnreadPage | UnreadChanges
"""Reading it is the slow part of a source, and can be left to another process."""
Part = Record | Note | Unread


def read(source: SourceFile) -> Iterator[Record | Note]:
    """What a file states. Raises SourceError if it cannot be read, or not to its end."""
    return finish(parts(source))


def parts(source: SourceFile) -> Iterator[Part]:
    """The part of reading that has to go through the file in order."""
    reader = next(reader for reader in READERS if reader.fits(source))
    yield from reader.read(source)


def finish(parts: Iterable[Part]) -> Iterator[Record | Note]:
    for part in parts:
        if isinstance(part, Unread):
            yield from part.read()
        else:
            yield part
