"""How long work tells its caller where it is."""

from collections.abc import Callable

Progress = Callable[[str, int, int], None]
"""Called often, with what is being done, how much is done, and how much there is (0 if that is unknown)."""


def silent(task: str, done: int, total: int) -> None:
    pass
