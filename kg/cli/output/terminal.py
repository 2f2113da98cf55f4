"""Write to the terminal. Whatever came from a source stays text there."""

import os
import shutil
import sys
import textwrap
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from extractors.model.safe_text import safe
from kg.progress import Progress
from kg.words import Verbatim

LOG_EVERY = 5  # Seconds between lines of progress where there is no terminal.


def say(text: str = "") -> None:
    print(safe(text))


def warn(text: str) -> None:
    print(safe(text), file=sys.stderr)


def styled(text: str, style: str) -> str:
    """Safe text, and bold, dim or yellow where a person is looking."""
    if not sys.stdout.isatty() or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return safe(text)
    return f"\x1b[{ {'bold': 1, 'dim': 2, 'yellow': 33}[style] }m{safe(text)}\x1b[0m"


def wrapped(text: str, first: str = "", later: str = "") -> str:
    """A terminal would break a line in the middle of a name or a date. The two other texts indent its lines."""
    width = shutil.get_terminal_size().columns
    if isinstance(text, Verbatim) or not sys.stdout.isatty():
        return first + text
    wrapper = textwrap.TextWrapper(width, first, later, break_long_words=False, break_on_hyphens=False)
    return wrapper.fill(text) or first


def short_path(source: str) -> str:
    """From the current folder, where that is shorter."""
    if not os.path.isabs(source):  # noqa: PTH117
        return source
    try:
        return min(source, os.path.relpath(source, utf8(os.getcwd())), key=len)  # noqa: PTH109
    except ValueError:  # Another drive.
        return source


def utf8(argument: str) -> str:
    """Under an ASCII locale, Python leaves the other bytes of an argument undecoded."""
    return argument.encode("utf-8", "surrogateescape").decode("utf-8", "replace")


@contextmanager
def showing_progress() -> Iterator[Progress]:
    """Nothing for short work. After that a bar on a terminal, and a line now and then in a log."""
    meter = _Meter()
    try:
        yield meter.show
    finally:
        meter.stop()


class _Meter:
    def __init__(self) -> None:
        self.due = time.monotonic() + (1.5 if sys.stderr.isatty() else LOG_EVERY)
        self.update: Progress | None = None
        self.stop: Callable[[], None] = lambda: None

    def show(self, task: str, done: int, total: int) -> None:
        now = time.monotonic()
        if now < self.due and not (self.update and not total):
            return
        if sys.stderr.isatty():
            self.update = self.update or self._start_bar()
            self.update(task, done, total)
            self.due = now + 0.1
        elif total != 1:
            warn(f"{task} {_fraction(done, total)}".strip() + " ...")
            self.due = now + LOG_EVERY

    def _start_bar(self) -> Progress:
        from rich import progress
        from rich.console import Console

        columns = progress.TextColumn("{task.description}", markup=False), progress.BarColumn()
        counts = progress.TextColumn("{task.fields[counts]}"), progress.TimeElapsedColumn()
        bar = progress.Progress(*columns, *counts, console=Console(stderr=True), transient=True)
        row = bar.add_task("", total=None, counts="")
        bar.start()
        self.stop = bar.stop

        def update(task: str, done: int, total: int) -> None:
            bar.tasks[0].total = total or None
            bar.update(row, description=safe(task), completed=done, counts=_fraction(done, total))

        return update


def _fraction(done: int, total: int) -> str:
    if total:
        return f"{done:,} of {total:,}"
    return f"{done:,}" if done else ""
