"""The errors that a caller would treat differently."""


class KgError(Exception):
    """The root of every error that `kg` raises on purpose. The message is written for the user."""


class SourceError(KgError):
    """A source cannot be read, or not to its end."""


class NotTextError(SourceError):
    """A file is empty, binary or a known other kind. That is no surprise in a folder, and a failure if it is named."""
