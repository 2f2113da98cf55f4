"""A CSV or TSV table with a header, and a pull request in each row. The headings are in `data/columns.toml`."""

import csv
import re
import unicodedata
from collections.abc import Iterator
from itertools import islice
from typing import Any, NamedTuple

from extractors.data_files import load_table
from extractors.errors import SourceError
from extractors.model.addresses import match_pull_in_export, parse_repository
from extractors.model.dates import parse_date
from extractors.model.record import Note, Record
from extractors.readers.files.crawl_dump import OTHER_ROW
from extractors.readers.github_json.json_node import JsonNode
from extractors.readers.github_json.objects import IMPOSSIBLE_LOGINS, ExportReader
from extractors.readers.page.text import split_lines
from extractors.readers.source_file import BAD_BYTE, MAX_PAGE_CHARACTERS, SourceFile

_DATE_FIELDS = ("createdAt", "updatedAt", "closedAt", "mergedAt")
_PERSON_FIELDS = ("author", "mergedBy")
_LIST_FIELDS = ("labels", "assignees", "files")
_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_EMPTY_CELLS = ("", "null", "NULL", "None", "NaN", "nan", "NaT", "NA", "N/A", "n/a", "#N/A", "\\N", "-")
_NUMBER = re.compile(r"#?([0-9]{1,3}(?:[,.' ][0-9]{3}){1,2}|[0-9]{1,9})(?:\.0{1,2})?")
_YEAR_FIRST = re.compile(r"^([0-9]{4})[/.]([0-9]{2})[/.]([0-9]{2})")
_NAME_AND_NUMBER = re.compile(r"(\S+/\S+)#([0-9]{1,9})")
_LINES_SEARCHED_FOR_HEADER = 6
"""A spreadsheet may have a title above its header."""


class _TableHeader(NamedTuple):
    line: int
    delimiter: str
    width: int
    columns: dict[str, int]
    """The position of each field that the table has."""


def fits(source: SourceFile) -> bool:
    return _find_header(source) is not None


def read(source: SourceFile) -> Iterator[Record | Note]:
    header = _find_header(source)
    assert header
    csv.field_size_limit(MAX_PAGE_CHARACTERS)
    export = ExportReader(source.name)
    with source.open("surrogateescape") as stream:
        lines = iter(lambda: stream.readline(MAX_PAGE_CHARACTERS), "")
        below = islice(lines, header.line, None)
        rows = csv.reader(below, delimiter=header.delimiter, skipinitialspace=True, strict=True)
        line = header.line + 1
        try:
            for cells in rows:
                if BAD_BYTE.search("".join(cells)):
                    yield Note("failed", source.wrong_encoding, f"line {line}")
                elif any(map(str.strip, cells)):
                    yield from _read_row(export, header, cells, f"line {line}")
                line = header.line + rows.line_num + 1
        except csv.Error as error:
            raise SourceError(f"at line {line}, the table is cut off or has a stray quote ({error})") from error


def _find_header(source: SourceFile) -> _TableHeader | None:
    start = source.head[:8000].decode(source.encoding, "replace")
    for number, line in enumerate(split_lines(start)[:_LINES_SEARCHED_FOR_HEADER], 1):
        for delimiter in ",\t;":
            if delimiter not in line:
                continue
            cells = next(csv.reader([line], delimiter=delimiter))
            headings = [re.sub(r"[^a-z#]", "", cell.lower()) for cell in cells]
            columns = _columns(headings)
            if columns.keys() & {"number", "url"} and columns.keys() & {"title", "author", "state"}:
                return _TableHeader(number, delimiter, len(headings), columns)
    return None


def _columns(headings: list[str]) -> dict[str, int]:
    """The position of each known field. Of several headings for one field, the first in `columns.toml` wins."""
    columns = {}
    for field, names in load_table("columns.toml").items():
        if name := next((name for name in names.split() if name in headings), None):
            columns[field] = headings.index(name)
    return columns


def _read_row(export: ExportReader, header: _TableHeader, cells: list[str], place: str) -> Iterator[Record | Note]:
    """Turn a row into an object as `gh` exports it, and have the export's reader read that."""
    if any(map(str.strip, cells[header.width :])) or len(cells) <= max(header.columns.values()):
        yield Note("failed", f"the row has {len(cells)} cells, and the header has {header.width}", place)
        return
    texts = {field: cells[position].strip() for field, position in header.columns.items()}
    texts = {field: text for field, text in texts.items() if text not in _EMPTY_CELLS}
    pull = _identifying_fields(texts)
    if not pull and "://" in texts.get("url", ""):
        yield OTHER_ROW
        return
    if not pull:
        yield Note("failed", f'"{texts.get("number", "")[:40]}" is not the number of a pull request', place)
        return
    for field, text in texts.items():
        if field in _DATE_FIELDS:
            text = _YEAR_FIRST.sub(r"\1-\2-\3", text)
        if field in _DATE_FIELDS and not parse_date(text) and text.lower() not in _BOOLEANS:
            yield Note("failed", f'"{text[:40]}" is not a date of the form 2024-12-31, so it stays unknown', place)
        elif field in _PERSON_FIELDS and not JsonNode(text.removeprefix("@"), place).person():
            yield Note("passed", IMPOSSIBLE_LOGINS)
        elif field not in ("url", "number", "repository"):
            pull[field] = _json_value(field, text)
    yield from export.read(JsonNode(pull, f"{place}, "))


def _identifying_fields(texts: dict[str, str]) -> dict[str, Any]:
    """The fields that say which pull request it is. A row with the address of something else has none."""
    url, number = texts.get("url", ""), texts.get("number", "")
    if "://" in url:
        return {"url": url} if match_pull_in_export(url) else {}
    name = texts.get("repository", "")
    if named := _NAME_AND_NUMBER.fullmatch(number):
        name, number = named.groups()
    found = _NUMBER.fullmatch(unicodedata.normalize("NFKC", number))
    if not found:
        return {}
    value = int(re.sub("[^0-9]", "", found[1]))
    if repository := parse_repository(name):
        return {"url": repository.pull_url(value)}
    return {"number": value}


def _json_value(field: str, text: str) -> object:
    """A cell's text as the value that `gh` would export for the field. None if it cannot be told."""
    if field in ("merged", "isDraft"):
        return _BOOLEANS.get(text.lower())
    if field in _PERSON_FIELDS:
        return text.removeprefix("@")
    if field not in _LIST_FIELDS:
        return text
    members = [member.strip(" '\"") for member in re.split("[,;|\n]", text.strip("[]"))]
    if "{" in text or text.isdecimal():  # Whole objects as Python prints them, or only how many there are.
        return None
    return [{"path": member} if field == "files" else member for member in members if member]
