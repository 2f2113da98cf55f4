"""A file that is refused as what it is, with what to bring instead. The kinds are rows of `data/refusals.toml`."""

import re
from collections.abc import Iterator

from extractors.data_files import load_table
from extractors.errors import NotTextError
from extractors.model.record import Note
from extractors.readers.source_file import SourceFile

_REACH = 2**14
"""Bytes. The headers of an e-mail may fill several thousand."""


def fits(source: SourceFile) -> bool:
    return bool(_reason(source))


def read(source: SourceFile) -> Iterator[Note]:
    raise NotTextError(_reason(source))


def _reason(source: SourceFile) -> str:
    start = source.head[:_REACH].decode(source.encoding, "replace").replace("\r\n", "\n").lstrip("\ufeff\n")
    rows = load_table("refusals.toml")["refusal"]
    return next((row["reason"] for row in rows if re.match(row["pattern"], start)), "")
