"""Take the e-mail addresses out of a whole record, whichever reader made it and whichever field holds them."""

from typing import Any

import msgspec
from msgspec.structs import asdict, replace

from extractors.model.email_addresses import may_hold_an_address
from extractors.model.record import Fact, Record
from extractors.model.safe_text import name_without_addresses, without_addresses

_PROSE = {"title", "description", "oldTitle", "newTitle", "text", "quote"}
"""The fields, details and attributes that hold sentences. Any other text is a name, which must stay distinct."""


def blank_addresses(record: Record) -> Record:
    """The record without e-mail addresses. Only its source stays as it is, since the store finds the file by it."""
    if not may_hold_an_address(msgspec.json.encode(record).decode()):
        return record
    blanked: Record = _blank("", record)
    return replace(blanked, source=record.source)


def _blank(name: str, value: Any) -> Any:
    """Blank every text within a value. It goes by types, so that a new attribute of a record is covered too."""
    if type(value) is str:  # Members of enumerations are our own words.
        return without_addresses(value) if name in _PROSE else name_without_addresses(value)
    if isinstance(value, Fact):
        return replace(value, value=_blank(value.field, value.value), evidence=_blank("", value.evidence))
    if isinstance(value, msgspec.Struct):
        return replace(value, **_blank("", asdict(value)))
    if isinstance(value, dict):
        return {key: _blank(key, item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return type(value)(_blank(name, item) for item in value)
    return value
