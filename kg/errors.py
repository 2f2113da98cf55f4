"""The errors that the `kg` package raises. All derive from KgError."""

from extractors.errors import KgError


class UsageError(KgError):
    """The call itself is wrong, and nothing was done."""


class QueryError(UsageError):
    """A query cannot be run as it is written."""


class QuerySyntaxError(QueryError):
    """A query does not parse. `start` and `stop` are offsets into its text, so that an editor can mark the place."""

    def __init__(self, message: str, start: int = 0, stop: int = 0) -> None:
        super().__init__(message)
        self.start, self.stop = start, stop


class UnknownNameError(QueryError):
    """A query uses names that can match nothing. `reasons` has a sentence for each, by the name as it is written."""

    def __init__(self, message: str, reasons: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.reasons = reasons or {}


class StoreError(KgError):
    """The store is absent, damaged, or cannot be written."""


class NotFoundError(KgError):
    """The store has no such thing."""
