"""A CSV, TSV or Markdown table with a pull request in each row, or a plain list of their addresses."""

import csv
import re
import unicodedata
from collections.abc import Iterator
from itertools import islice
from typing import Any, TextIO

from msgspec.structs import replace

from extractors.errors import SourceError
from extractors.model.addresses import Forge, PullLink, parse_repository
from extractors.model.dates import parse_date
from extractors.model.record import Note, Record
from extractors.readers.files.crawl_dump import OTHER_ROW
from extractors.readers.files.table_layout import (
    TableLayout,
    address_of_cell,
    dialect_of,
    find_layout,
    list_headings,
    url_in,
)
from extractors.readers.github_json.json_node import JsonNode, PullAddressField
from extractors.readers.github_json.objects import IMPOSSIBLE_LOGINS
from extractors.readers.github_json.pull_request import JsonRecordBuilder
from extractors.readers.source_file import BAD_BYTE, MAX_PAGE_CHARACTERS, SourceFile

_MAX_CELLS_PER_ROW = 2**20
_DATE_FIELDS = ("createdAt", "updatedAt", "closedAt", "mergedAt")
_PERSON_FIELDS = ("author", "mergedBy")
_LIST_FIELDS = ("labels", "assignees", "files")
_ADDRESS_FIELDS = ("url", "number", "repository")
_RECORD_FIELDS = {
    **{field: field.removesuffix("At") for field in _DATE_FIELDS},
    **{field: field.removesuffix("s") for field in _LIST_FIELDS},
    "url": "number",
    "body": "description",
    "isDraft": "draft",
    "baseRefName": "baseBranch",
    "headRefName": "headBranch",
}
"""What a record calls a column's field, where that is not the export's name for it."""
_BOOLEANS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_EMPTY_CELLS = ("", "null", "NULL", "None", "NaN", "nan", "NaT", "NA", "N/A", "n/a", "#N/A", "\\N", "-")
_NUMBER = re.compile(r"#?([0-9]{1,3}(?:[,.' ][0-9]{3}){1,2}|[0-9]{1,9})(?:\.0{1,2})?")
_YEAR_FIRST = re.compile(r"^([0-9]{4})[/.]([0-9]{2})[/.]([0-9]{2})")
_YEAR_LAST = re.compile(r"^([0-9]{1,2})([/.-])([0-9]{1,2})\2([0-9]{4})\b")
_EXPONENT = re.compile(r"([1-9])[.,]([0-9]{1,8})[Ee]\+?0?([0-9])")
_RULE_CELL = re.compile(r"[-: ]*")
_CODE_FENCE = "```"
_NAME_AND_NUMBER = re.compile(r"(\S+/\S+)#([0-9]{1,9})")
_BETWEEN_MEMBERS = re.compile("[,;|\n]")
_LINK_TO_A_COMMENT = re.compile(r"#(?:issuecomment-|pullrequestreview-|discussion_r|note_)")


def fits(source: SourceFile) -> bool:
    return find_layout(source) is not None


def read(source: SourceFile) -> Iterator[Record | Note]:
    layout = find_layout(source)
    assert layout
    csv.field_size_limit(MAX_PAGE_CHARACTERS)
    table = _TableReader(source.name, layout)
    with source.open("surrogateescape") as stream:
        lines = _RowLines(stream, layout.delimiter)
        for _ in islice(lines, layout.header_line):
            lines.start_row()
        try:
            for cells in csv.reader(lines, strict=True, **dialect_of(layout.delimiter)):
                if any(map(BAD_BYTE.search, cells)):
                    yield Note("failed", source.wrong_encoding, lines.place)
                elif any(map(str.strip, cells)):
                    yield from table.read_row(cells, lines.place, lines.ends_inside_a_cell)
                lines.start_row()
        except csv.Error as error:
            raise SourceError(f"at {lines.place}, the table is cut off or has a stray quote ({error})") from error
    if layout.unused_headings:
        yield Note("remark", f"These headings were not understood: {list_headings(layout.unused_headings)}.")


class _RowLines:
    """The lines of a table. A row that is too large is refused before the CSV parser has to hold it."""

    def __init__(self, stream: TextIO, delimiter: str) -> None:
        self.stream, self.delimiter = stream, delimiter
        self.lines_read = 0
        self.ends_inside_a_cell = False
        """The file's last line has been read, and has neither a line end nor a closing quote."""
        self.start_row()

    def start_row(self) -> None:
        self.place = f"line {self.lines_read + 1}"
        self.characters = self.cells = 0

    def __iter__(self) -> Iterator[str]:
        while line := self.stream.readline(MAX_PAGE_CHARACTERS + 1 - self.characters):
            self.lines_read += 1
            self.characters += len(line)
            self.cells += line.count(self.delimiter)
            if self.characters > MAX_PAGE_CHARACTERS or self.cells > _MAX_CELLS_PER_ROW:
                limit = f"{MAX_PAGE_CHARACTERS // 2**20} MB or a million cells"
                raise SourceError(f"at {self.place}, a row is larger than the limit of {limit}")
            self.ends_inside_a_cell = not line.endswith(("\n", '"'))
            yield line


class _TableReader:
    """Reads the rows of one table in order. It remembers the last column, to tell whether the last cell is whole."""

    def __init__(self, source: str, layout: TableLayout) -> None:
        self.source, self.layout = source, layout
        self.last_fields = {field for field, position in layout.columns.items() if position == layout.width - 1}
        self.seen_in_last_column: set[str] = set()

    def read_row(self, cells: list[str], place: str, ends_inside_a_cell: bool) -> Iterator[Record | Note]:
        layout = self.layout
        is_comment_in_list = layout.width == 1 and cells[0].startswith("#")
        is_rule_of_markdown = all(map(_RULE_CELL.fullmatch, cells))
        if is_comment_in_list or is_rule_of_markdown or cells == [_CODE_FENCE]:
            return
        is_cut_off = ends_inside_a_cell and len(cells) < layout.width
        if is_cut_off or any(map(str.strip, cells[layout.width :])) or len(cells) <= max(layout.columns.values()):
            yield Note("failed", f"the row has {len(cells)} cells, and the header has {layout.width}", place)
            return
        texts = {field: cells[position].strip() for field, position in layout.columns.items()}
        open_fields = self.last_fields if ends_inside_a_cell and len(cells) == layout.width else set()
        last_name = self._last_name(texts)
        if open_fields and self._is_start_of_another(last_name):
            reason = f'the table ends in "{last_name}", which looks cut off and stays unknown'
            yield Note("failed", f"{reason}. If it is whole, add a line end.", place)
            if open_fields & {"url", "number"}:
                return
            texts = {field: text for field, text in texts.items() if field not in open_fields}
        elif open_fields & set(_PERSON_FIELDS) and last_name and last_name not in self.seen_in_last_column:
            yield Note("remark", f'The table ends in the login "{last_name}" with no line end, so it may be cut off.')
        self.seen_in_last_column.add(last_name)
        blank = [field for field, text in texts.items() if text in _EMPTY_CELLS and field not in open_fields]
        for item in _read_cells(self.source, texts, place):
            if isinstance(item, Record):
                last_field = min(map(_record_field, open_fields), default="")
                yield replace(item, blank_fields=tuple(map(_record_field, blank)), last_field=last_field)
            else:
                yield item

    def _last_name(self, texts: dict[str, str]) -> str:
        """The login, label or number in which a row ends. It is "" for free text, whose cut cannot be told."""
        for field in sorted(self.last_fields):
            if field in ("url", "number"):
                return found[0] if (found := re.search(r"[0-9]+$", texts[field][-20:])) else ""
            if field in (*_PERSON_FIELDS, *_LIST_FIELDS, "repository") and texts[field] not in _EMPTY_CELLS:
                return _BETWEEN_MEMBERS.split(texts[field][-200:])[-1].strip()
        return ""

    def _is_start_of_another(self, name: str) -> bool:
        """Whether a name is new to the last column, and only the start of one that the rows above have."""
        seen = self.seen_in_last_column - {""}
        if not name or name in seen:
            return False
        if name.isdecimal() and any(len(other) <= len(name) for other in seen):  # 12, 11, ... 2, 1 is whole.
            return False
        return any(other.startswith(name) for other in seen)


def _record_field(field: str) -> str:
    return _RECORD_FIELDS.get(field, field)


def _read_cells(source: str, cells: dict[str, str], place: str) -> Iterator[Record | Note]:
    """Turn a row's cells into an object as `gh` exports it, and read that."""
    texts = {field: text for field, text in cells.items() if text not in _EMPTY_CELLS}
    builder = _builder_of_row(texts, f"{place}, ")
    if not builder:
        if "://" in texts.get("url", "") or not (texts.get("url") or "number" in cells):
            yield OTHER_ROW
        else:
            text = texts.get("number") or texts.get("url", "")
            reason = f'"{text[:40]}" is not the' if text else "the row has no"
            yield Note("failed", f"{reason} number or address of a pull request", place)
        return
    if _LINK_TO_A_COMMENT.search(texts.get("url", "")):  # The author and the date are then the comment's.
        texts = {}
    pull: dict[str, Any] = {}
    for field, text in texts.items():
        if field in _DATE_FIELDS:
            text = _with_iso_day(text)
        if field in _DATE_FIELDS and not parse_date(text) and text.lower() not in _BOOLEANS:
            yield Note("failed", f'"{text[:40]}" is not a date of the form 2024-12-31, so it stays unknown', place)
        elif field in _PERSON_FIELDS and not JsonNode(text.removeprefix("@"), place).person():
            yield Note("passed", IMPOSSIBLE_LOGINS)
        elif field not in _ADDRESS_FIELDS:
            pull[field] = _json_value(field, text)
    builder.add_pull(JsonNode(pull, f"{place}, "))
    if builder.impossible_logins:
        yield Note("passed", IMPOSSIBLE_LOGINS, count=builder.impossible_logins)
    yield builder.record(source)


def _builder_of_row(texts: dict[str, str], place: str) -> JsonRecordBuilder | None:
    """A builder that holds which pull request a row is. None if it has no number, or the address of something else."""
    builder = JsonRecordBuilder()
    if url := url_in(texts.get("url", "")):
        address = address_of_cell(url)
        if not address:
            return None
        repository, number = address
    else:
        name, digits = texts.get("repository", ""), texts.get("number", "")
        if named := _NAME_AND_NUMBER.fullmatch(digits):
            name, digits = named.groups()
        number = _parse_number(digits)
        if not 0 < number < 10**9:
            return None
        named_repository = parse_repository(name)
        if not named_repository:
            builder.add_fact("number", number, JsonNode(number, f"{place}/number"))
            return builder
        repository, url = named_repository, named_repository.pull_url(number)
    node = JsonNode(url, f"{place}/url")
    builder.add_address(PullAddressField(PullLink(repository.name, number, repository.host, url), node))
    if repository.forge is not Forge.GITHUB:
        builder.add_fact("forge", repository.forge.value, node)
    return builder


def _parse_number(text: str) -> int:
    """A whole number as a spreadsheet may write it, or 0. "4.8E+02" may have been rounded, and "4.80E+02" has not."""
    text = unicodedata.normalize("NFKC", text)
    if found := _EXPONENT.fullmatch(text):
        first, decimals, exponent = found[1], found[2], int(found[3])
        is_exact = len(decimals) >= exponent and not decimals[exponent:].strip("0")
        return int(first + decimals[:exponent]) if is_exact else 0
    found = _NUMBER.fullmatch(text)
    return int(re.sub("[^0-9]", "", found[1])) if found else 0


def _with_iso_day(text: str) -> str:
    """Rewrite a day as 2024-12-31, if it can be only one. With dots the day is first, and 01/02/2024 could be two."""
    found = _YEAR_LAST.match(text)
    if not found:
        return _YEAR_FIRST.sub(r"\1-\2-\3", text)
    day, month = int(found[1]), int(found[3])
    if month > 12:
        day, month = month, day
    elif day <= 12 and day != month and found[2] != ".":
        return text
    return f"{found[4]}-{month:02}-{day:02}{text[found.end() :]}"


def _json_value(field: str, text: str) -> object:
    """A cell's text as the value that `gh` would export for the field. None if it cannot be told."""
    if field in ("merged", "isDraft"):
        return _BOOLEANS.get(text.lower())
    if field in _PERSON_FIELDS:
        return text.removeprefix("@")
    if field not in _LIST_FIELDS:
        return text
    members = [member.strip(" '\"") for member in _BETWEEN_MEMBERS.split(text.strip("[]"))]
    if "{" in text or text.isdecimal():  # Whole objects as Python prints them, or only how many there are.
        return None
    return [{"path": member} if field == "files" else member for member in members if member]
