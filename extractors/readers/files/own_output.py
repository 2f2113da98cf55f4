"""Refuse the files that kg has written itself, in which inferred values would pass for stated ones.

Their marks are in `data/own_output.toml`.
"""

import re
from collections.abc import Iterable, Iterator

from extractors.data_files import load_table, word_list
from extractors.errors import NotTextError
from extractors.model.addresses import HOST, LOGIN, NUMBER, split_pull_url
from extractors.model.record import Note
from extractors.readers.files.table_layout import sample_rows, sample_text
from extractors.readers.source_file import SourceFile

REASON = "written by kg itself, so it is no evidence. Ingest the sources that it was made from."

_OWN_IRI = "urn:pullgraph:"
_PULL_LABEL = re.compile(rf"\S+/\S+[#!]{NUMBER}")
_ACCOUNT_IRI = re.compile(rf"https://{HOST}/{LOGIN}")
_FIRST_JSON_ROW = re.compile(r'\[\s*\{((?:\s*"[^"\n]+": .*\n)+)')
_JSON_KEY = re.compile(r'(?m)^\s*"([^"\n]+)": ')
_BETWEEN_PRINTED_COLUMNS = re.compile(r"\s*\|\s*|  +")


def fits(source: SourceFile) -> bool:
    text = sample_text(source)
    if any(re.match(pattern, text) for pattern in load_table("own_output.toml")["starts"]):
        return True
    if row := _FIRST_JSON_ROW.match(text):
        return has_own_headings(_JSON_KEY.findall(row[1]))
    saved_queries = load_table("own_output.toml")["saved_queries"]
    printed = _BETWEEN_PRINTED_COLUMNS.split(text.partition("\n")[0].strip("| "))
    if has_own_headings(printed) or " ".join(printed) in saved_queries:
        return True
    columns = _columns(text)
    if has_own_headings(columns):
        return True
    if any(cell.startswith(_OWN_IRI) for cells in columns.values() for cell in cells):
        return _has_only_variables(columns)
    return " ".join(columns) in saved_queries and _has_own_cells(columns, "pr")


def read(source: SourceFile) -> Iterator[Note]:
    raise NotTextError(REASON)


def has_own_headings(headings: Iterable[str]) -> bool:
    """Whether a table with these headings is an export or an answer of kg."""
    present = set(headings)
    return any(present.issuperset(own) for own in load_table("own_output.toml")["headings"])


def may_be_query_result(source: SourceFile) -> bool:
    """Whether a table may be the result of somebody's own query. Its headings could be any, so that is never sure."""
    columns = _columns(sample_text(source))
    if not _has_only_variables(columns) or fits(source):
        return False
    has_accounts = any(cells and all(map(_ACCOUNT_IRI.fullmatch, cells)) for cells in columns.values())
    variables = columns.keys() if has_accounts else columns.keys() & word_list("own_output.toml", "variables")
    return any(_has_own_cells(columns, variable) for variable in variables)


def _columns(text: str) -> dict[str, list[str]]:
    """The first cells that are not empty in each column of CSV or TSV, by heading."""
    first_line = text.partition("\n")[0]
    rows = [row.cells for row in sample_rows(text, max(",\t;", key=first_line.count))]
    if not rows:
        return {}
    headings, *body = rows
    whole_rows = [cells for cells in body if len(cells) == len(headings)]
    return {heading: [cells[at] for cells in whole_rows if cells[at]] for at, heading in enumerate(headings)}


def _has_only_variables(columns: dict[str, list[str]]) -> bool:
    return all(heading.isidentifier() for heading in columns)


def _has_own_cells(columns: dict[str, list[str]], variable: str) -> bool:
    """Whether a column names pull requests as a query's result does.

    That has either labels throughout or IRIs throughout, so it never has a bare login beside an address.
    """
    if any(map(_PULL_LABEL.fullmatch, columns[variable])):
        return True
    has_logins = any("://" not in cell for cell in columns.get("author", []) if not cell.startswith(_OWN_IRI))
    return any(cell.islower() and split_pull_url(cell) for cell in columns[variable]) and not has_logins
