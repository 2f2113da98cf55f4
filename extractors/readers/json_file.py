"""A JSON file, each of whose objects is told apart by its content."""

import re
from collections.abc import Iterator

from extractors.errors import SourceError
from extractors.exports import Export
from extractors.exports.node import Node
from extractors.model import Note, Record
from extractors.readers import crawl
from extractors.readers.json_values import json_values
from extractors.readers.source import SourceFile

# A page's title may start with a bracket too: "[GPU] Fix it".
_START = re.compile(r'(?:\[\s*)*(?:\{\s*["}]|\]\s*$)')
_WRAPPED = re.compile(r'(?://|/\*|#|```).*\s+(?:\[\s*)?\{\s*"')
_LINES = re.compile(r'(?m)^\{"')


def fits(source: SourceFile) -> bool:
    """Also where the first of some JSON Lines is broken."""
    rest = source.start.partition("\n")[2]
    return bool(_START.match(source.start) or _WRAPPED.match(source.start)) or (
        rest.startswith('{"') and len(_LINES.findall(rest)) >= rest.count("\n")
    )


def read(source: SourceFile) -> Iterator[Record | Note | crawl.UnreadPage]:
    if _WRAPPED.match(source.start) and not _LINES.search(source.start):
        raise SourceError("JSON with a comment or a code fence above it. Remove what is not JSON.")
    export = Export(source.name)
    with source.open("surrogateescape") as stream:
        for item in json_values(stream, source.wrong_encoding):
            if isinstance(item, Note):
                yield item
            elif crawl.fits(item.value):
                yield crawl.sift(source.name, item)
            else:
                yield from export.read(Node(item.value, item.pointer))
    yield from export.finish()
