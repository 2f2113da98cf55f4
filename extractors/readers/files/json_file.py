"""A JSON file, each of whose objects is told apart by its content."""

import re
from collections.abc import Iterator

from extractors.errors import SourceError
from extractors.model.record import Note, Record
from extractors.readers.files import crawl_dump
from extractors.readers.files.json_values import json_values
from extractors.readers.github_json.json_node import JsonNode
from extractors.readers.github_json.objects import ExportReader
from extractors.readers.source_file import SourceFile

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


def read(source: SourceFile) -> Iterator[Record | Note | crawl_dump.UnreadPage]:
    if _WRAPPED.match(source.start) and not _LINES.search(source.start):
        raise SourceError("JSON with a comment or a code fence above it. Remove what is not JSON.")
    export = ExportReader(source.name)
    with source.open("surrogateescape") as stream:
        for item in json_values(stream, source.wrong_encoding):
            if isinstance(item, Note):
                yield item
            elif crawl_dump.fits(item.value):
                yield crawl_dump.sift(source.name, item)
            else:
                yield from export.read(JsonNode(item.value, item.pointer))
    yield from export.finish()
