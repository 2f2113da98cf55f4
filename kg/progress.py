"""The callback through which long work reports its progress."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called often, with what is being done, how much is done, and how much there is (0 if that is unknown)."""


def silent(task: str, done: int, total: int) -> None:
    """Report no progress."""
