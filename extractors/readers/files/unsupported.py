"""Refuse a PDF, a patch or the like, and say what to bring instead. The kinds are in `data/refusals.toml`."""

import re
from collections.abc import Iterator

from extractors.data_files import load_table
from extractors.errors import NotTextError
from extractors.model.record import Note
from extractors.readers.source_file import SourceFile

_BYTES_SEARCHED = 2**14
"""The headers of an e-mail may fill several thousand."""


def fits(source: SourceFile) -> bool:
    return bool(_reason_to_refuse(source))


def read(source: SourceFile) -> Iterator[Note]:
    raise NotTextError(_reason_to_refuse(source))


def _reason_to_refuse(source: SourceFile) -> str:
    start = source.head[:_BYTES_SEARCHED].decode(source.encoding, "replace").replace("\r\n", "\n").lstrip("\ufeff\n")
    rows = load_table("refusals.toml")["refusal"]
    return next((row["reason"] for row in rows if re.match(row["pattern"], start)), "")
