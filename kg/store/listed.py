"""Give SQLite a list of any length as one parameter."""

from collections.abc import Iterable

import msgspec

LISTED = "(SELECT value FROM json_each(?))"
"""What follows `IN`."""


def listed(values: Iterable[str]) -> str:
    """The parameter for `LISTED`."""
    return msgspec.json.encode(list(values)).decode()
