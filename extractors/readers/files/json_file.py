"""Read a JSON file. Each object in it is either a row of a crawl dump or something that GitHub exported."""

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
_START = re.compile(r'(?:\[\s*)*(?:\{\s*["}]|\]\s*$)|\[\s*"https?://')
_BELOW_COMMENT_OR_FENCE = re.compile(r'(?://|/\*|#|```).*\s+(?:\[\s*)?\{\s*"')
_OBJECT_LINE = re.compile(r'(?m)^\{"')


def fits(source: SourceFile) -> bool:
    if _START.match(source.start) or _BELOW_COMMENT_OR_FENCE.match(source.start):
        return True
    # The first line of JSON Lines may be broken. Then every later line starts an object.
    later_lines = source.start.partition("\n")[2]
    return later_lines.startswith('{"') and len(_OBJECT_LINE.findall(later_lines)) >= later_lines.count("\n")


def read(source: SourceFile) -> Iterator[Record | Note | crawl_dump.UnreadPage]:
    if _BELOW_COMMENT_OR_FENCE.match(source.start) and not _OBJECT_LINE.search(source.start):
        raise SourceError("JSON with a comment or a code fence above it. Remove what is not JSON.")
    export = ExportReader(source.name)
    with source.open("surrogateescape") as stream:
        for item in json_values(stream, source.wrong_encoding):
            if isinstance(item, Note):
                yield item
            elif crawl_dump.fits(item.value):
                yield crawl_dump.page_of_row(source.name, item)
            else:
                yield from export.read(JsonNode(item.value, item.pointer))
    yield from export.finish()
