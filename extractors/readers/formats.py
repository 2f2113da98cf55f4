"""Choose the reader of a file by its content. A reader is a module with `fits(source)` and `read(source)`."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from extractors.errors import NotTextError, SourceError
from extractors.git.records import UnreadChanges
from extractors.model.record import Note, Record
from extractors.readers.files import archive, json_file, own_output, parquet, table, table_layout, unsupported
from extractors.readers.files.crawl_dump import UnreadPage
from extractors.readers.github_json import gh_text
from extractors.readers.page.formats import mhtml, saved_page
from extractors.readers.page.reader import NOT_A_PAGE
from extractors.readers.source_file import SourceFile

READERS = [parquet, archive, mhtml, unsupported, own_output, json_file, gh_text, table, saved_page]

UnreadPart = UnreadPage | UnreadChanges | archive.ArchiveMember
"""A part of a source that is slow to read, so that reading it can be left to another process."""
SourcePart = Record | Note | UnreadPart


def read(source: SourceFile) -> Iterator[Record | Note]:
    """Yield the records of a file, and notes on what could not be used.

    Raises SourceError if the file cannot be read, or not to its end.
    """
    return finish(parts(source))


def parts(source: SourceFile) -> Iterator[SourcePart]:
    """Split a file into records, notes and parts that are still unread.

    Only this step has to go through the file in order. `finish` does the rest, and may run in another process.
    """
    reader = next(reader for reader in READERS if reader.fits(source))
    for part in reader.read(source):
        if part is NOT_A_PAGE:  # Any text is tried as a page, so a table that no reader wanted ends up here.
            yield table_layout.refusal(source) or part
        else:
            yield part


def finish(parts: Iterable[SourcePart]) -> Iterator[Record | Note]:
    """Read the parts that are still unread, and pass the others on."""
    for part in parts:
        if isinstance(part, archive.ArchiveMember):
            yield from _read_member(part)
        elif isinstance(part, UnreadPart):
            yield from part.read()
        else:
            yield part


def _read_member(member: archive.ArchiveMember) -> Iterator[Record | Note]:
    """Read one file of an archive.

    As in a folder, it may hold no pull request, and its failure is only a note that leaves the other files readable.
    """
    source = member.as_source()
    try:
        if archive.fits(source):
            raise NotTextError("an archive inside the archive. Unpack the outer one first.")
        for item in read(source):
            if isinstance(item, Record):
                yield item
            elif item.kind == "skipped":
                yield Note("missing", item.reason)
            else:
                place = f"{member.path}, {item.place}" if item.place else member.path
                yield replace(item, place=place)
    except NotTextError as error:
        yield Note("missing", str(error))
    except SourceError as error:
        yield Note("failed", str(error), member.path)
