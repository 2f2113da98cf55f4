"""Find a table's delimiter, header and columns: by the headings in `data/columns.toml`, or by a column of addresses."""

import csv
import io
import re
import unicodedata
from collections import Counter
from itertools import islice
from typing import Any, NamedTuple

from extractors.data_files import load_table
from extractors.model.addresses import (
    EXAMPLE_PULL_URL,
    NUMBER,
    Forge,
    Repository,
    canonical_url,
    match_pull_in_export,
    parse_repository,
    split_pull_url,
)
from extractors.model.record import Note
from extractors.readers.source_file import SourceFile

_DELIMITERS = ",\t;"
_SAMPLE_ROWS = 50
_LINES_SEARCHED_FOR_HEADER = 6
"""A spreadsheet may have a title above its header."""
_MAX_HEADINGS_NAMED = 30
_URL_CELL = re.compile(r"(?:[-*] |[0-9]+\. )?<?(?P<scheme>https?://)?(?P<rest>[\w-]+\.[\w.:-]+/[^\s<>,;]*)>?")

_LINK_IN_A_LIST = re.compile(r"(?:[-*] |[0-9]+\. )\[[^\[\]]*\]\((?P<url>[^\s()]+)\)")
_LINK_IN_A_SPREADSHEET = re.compile(r'=HYPERLINK\("(?P<url>[^"]+)".*\)')
MARKDOWN_DELIMITER = "|"


class TableRow(NamedTuple):
    line: int
    """The line on which the row ends."""
    cells: list[str]


class TableLayout(NamedTuple):
    header_line: int
    """The line on which the header ends, or 0 if there is none."""
    delimiter: str
    width: int
    columns: dict[str, int]
    """The position of each field that the table has."""
    unused_headings: list[str]


class PullAddress(NamedTuple):
    repository: Repository
    number: int


def url_in(cell: str) -> str:
    """The URL that is all of a cell, or "". It may lack its scheme, stand behind a list's bullet, or be a link."""
    cell = cell.strip()
    link = _LINK_IN_A_LIST.fullmatch(cell) or _LINK_IN_A_SPREADSHEET.fullmatch(cell)
    found = _URL_CELL.fullmatch(link["url"] if link else cell)
    return f"{found['scheme'] or 'https://'}{found['rest']}" if found else ""


def address_of_cell(cell: str) -> PullAddress | None:
    """The pull request or merge request whose URL is all of a cell."""
    url = url_in(cell)
    if link := match_pull_in_export(url):
        assert link.host
        return PullAddress(Repository(link.name, link.host), link.number)
    parts = split_pull_url(canonical_url(url[:1000]) or "")
    repository = parse_repository(parts.repository_url) if parts else None
    if parts and repository and repository.forge is Forge.GITLAB and re.fullmatch(f"!{NUMBER}", parts.suffix):
        return PullAddress(repository, int(parts.suffix[1:]))
    return None


def sample_text(source: SourceFile) -> str:
    return source.head.decode(source.encoding, "replace").removeprefix("\ufeff").replace("\r\n", "\n")


def dialect_of(delimiter: str) -> dict[str, Any]:
    """The options of `csv.reader`. In Markdown, quotes are only text, and a backslash escapes a bar."""
    options = {"delimiter": delimiter, "skipinitialspace": True}
    if delimiter == MARKDOWN_DELIMITER:
        return options | {"quoting": csv.QUOTE_NONE, "escapechar": "\\"}
    return options


def sample_rows(text: str, delimiter: str) -> list[TableRow]:
    """The first rows that are not empty, with their cells stripped."""
    reader = csv.reader(io.StringIO(text, newline=None), **dialect_of(delimiter))
    rows = (TableRow(reader.line_num, [cell.strip() for cell in cells]) for cells in reader)
    return list(islice((row for row in rows if any(row.cells)), _SAMPLE_ROWS))


def find_layout(source: SourceFile) -> TableLayout | None:
    """The layout of a table of pull requests, or None if the file is no such table."""
    text = sample_text(source)
    samples = {delimiter: sample_rows(text, delimiter) for delimiter in _DELIMITERS}
    if text.lstrip().startswith(MARKDOWN_DELIMITER):  # Below other text, it may be a table in a saved page.
        return _by_addresses(sample_rows(text, MARKDOWN_DELIMITER), MARKDOWN_DELIMITER)
    for find in (_by_headings, _by_addresses):
        for delimiter, rows in samples.items():
            if layout := find(rows, delimiter):
                return layout
    return None


def refusal(source: SourceFile) -> Note | None:
    """Say why a table that has no layout cannot be read. None if the file does not look like a table at all."""
    text = sample_text(source)
    for delimiter in f"{_DELIMITERS}|":
        rows = sample_rows(text, delimiter)
        widths = Counter(len(row.cells) for row in rows)
        width = max(widths, key=lambda width: (widths[width], width), default=0)
        is_named_a_table = source.name.lower().endswith((".csv", ".tsv"))
        if width > 1 and (is_named_a_table or widths[width] > max(1, 0.7 * len(rows))):
            headings = next(row.cells for row in rows if len(row.cells) == width)
            return _refusal_of(headings)
    rows = sample_rows(text, ",")
    return _refusal_of(rows[0].cells) if rows and source.name.lower().endswith((".csv", ".tsv")) else None


def _refusal_of(headings: list[str]) -> Note:
    return Note(
        "skipped",
        f"a table with the headings {list_headings(headings)}, which do not say what pull request a row is. "
        f"CSV or TSV needs a column of addresses ({EXAMPLE_PULL_URL}), "
        'or "number" together with "title", "author" or "state".',
    )


def list_headings(headings: list[str]) -> str:
    named = [f'"{" ".join(heading.split())[:40]}"' for heading in headings if heading]
    text = ", ".join(named[:_MAX_HEADINGS_NAMED])
    if len(named) > _MAX_HEADINGS_NAMED:
        text += f" and {len(named) - _MAX_HEADINGS_NAMED:,} more"
    return text


def _by_headings(rows: list[TableRow], delimiter: str) -> TableLayout | None:
    for position, row in enumerate(rows[:_LINES_SEARCHED_FOR_HEADER]):
        columns = _columns(row.cells)
        if columns.keys() & {"number", "url"} and columns.keys() & {"title", "author", "state"}:
            return _layout(row, rows[position + 1 :], delimiter)
    return None


def _by_addresses(rows: list[TableRow], delimiter: str) -> TableLayout | None:
    """The layout of a table with any headings or none, or of a plain list, if a column holds addresses."""
    column = _column_of_addresses(rows)
    if column is None:
        return None
    first = next(position for position, row in enumerate(rows) if url_in(_cell(row, column)))
    above, body = rows[:first], rows[first:]
    width = len(body[0].cells)
    above_ends = above[-1].line if above else 0
    if width == 1:
        return TableLayout(above_ends, delimiter, 1, {"url": 0}, []) if _is_list(above, body) else None
    other_rows = sum(len(row.cells) != width for row in body) + len(above[_LINES_SEARCHED_FOR_HEADER:])
    if 2 * other_rows >= len(body):
        return None
    header = next((row for row in above if len(row.cells) >= width and _cell(row, column)), None)
    if not header:
        unused = [f"column {position + 1}" for position in range(width) if position != column]
        return TableLayout(above_ends, delimiter, width, {"url": column}, unused)
    return _layout(header, [row for row in rows if row.line > header.line], delimiter)


def _is_list(above: list[TableRow], body: list[TableRow]) -> bool:
    """Whether nearly all lines are addresses, below a heading or two. A saved page may start with its address too."""
    if len(above) > 2 or any(re.search(r"#[0-9]", row.cells[0]) for row in above):
        return False
    entries = [row.cells for row in body if not row.cells[0].startswith("#")]
    addresses = [cells for cells in entries if len(cells) == 1 and (url_in(cells[0]) or cells[0].startswith("http"))]
    return len(addresses) >= 0.8 * len(entries)


def _layout(header: TableRow, body: list[TableRow], delimiter: str) -> TableLayout:
    columns = _columns(header.cells)
    understood = {name for names in load_table("columns.toml").values() for name in names.split()}
    named_urls = [url_in(_cell(row, columns["url"])) for row in body] if "url" in columns else []
    found = _column_of_addresses(body)
    if found is not None and not any(map(address_of_cell, named_urls)):
        if any(named_urls) or "issue" in map(_heading_key, header.cells):
            # The rows are other things that point at pull requests, so their titles and authors are not those.
            columns, understood = {"url": found}, set()
        elif _numbers_agree(body, found, columns):
            columns["url"] = found
    unused = [
        heading
        for position, heading in enumerate(header.cells)
        if heading and position not in columns.values() and _heading_key(heading) not in understood
    ]
    return TableLayout(header.line, delimiter, len(header.cells), columns, unused)


def _numbers_agree(body: list[TableRow], column: int, columns: dict[str, int]) -> bool:
    """Whether a column's addresses are the rows' own, as far as a column of numbers can tell."""
    if "number" not in columns or not columns.keys() & {"title", "author", "state"}:
        return True
    for row in body:
        address, digits = address_of_cell(_cell(row, column)), re.sub("[^0-9]", "", _cell(row, columns["number"]))
        if address and digits and str(address.number) not in digits:
            return False
    return True


def _column_of_addresses(rows: list[TableRow]) -> int | None:
    """The position of the column with the most addresses of pull requests, if any has one."""
    counts = Counter(
        position for row in rows for position, cell in enumerate(row.cells) if "/" in cell and address_of_cell(cell)
    )
    return max(sorted(counts), key=counts.__getitem__, default=None)


def _cell(row: TableRow, position: int) -> str:
    return row.cells[position] if position < len(row.cells) else ""


def _heading_key(heading: str) -> str:
    """A heading as `columns.toml` spells it."""
    return re.sub(r"\([^()]*\)$|[^\w#]|_", "", unicodedata.normalize("NFKC", heading[:100]).lower())


def _columns(headings: list[str]) -> dict[str, int]:
    """The position of each known field. Of several headings for one field, the first in `columns.toml` wins."""
    keys = list(map(_heading_key, headings))
    columns = {}
    for field, names in load_table("columns.toml").items():
        if name := next((name for name in names.split() if name in keys), None):
            columns[field] = keys.index(name)
    return columns
