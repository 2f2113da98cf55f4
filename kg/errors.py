"""The errors of the graph's side. All derive from KgError."""

from extractors.errors import KgError


class UsageError(KgError):
    """The call itself is wrong, and nothing was done."""


class QueryError(UsageError):
    """A query cannot be run as it is written."""


class QuerySyntaxError(QueryError):
    """It knows its place, so that an editor can mark it."""

    def __init__(self, message: str, start: int = 0, stop: int = 0) -> None:
        super().__init__(message)
        self.start, self.stop = start, stop


class StoreError(KgError):
    """The store is absent, damaged, or cannot be written."""


class NotFoundError(KgError):
    """The store has no such thing."""
