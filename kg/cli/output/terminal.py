"""Write to the terminal. Control characters from a source are shown, and never obeyed."""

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

SECONDS_BETWEEN_LOG_LINES = 5  # Of progress, where there is no terminal.
SECONDS_BEFORE_BAR = 1.5
SECONDS_BETWEEN_BAR_UPDATES = 0.1

_ANSI_CODES = {"bold": 1, "dim": 2, "yellow": 33}


def say(text: str = "") -> None:
    """Print a result to standard output."""
    print(safe(text))


def warn(text: str) -> None:
    """Print a message to standard error."""
    print(safe(text), file=sys.stderr)


def styled(text: str, style: str) -> str:
    """The text made safe to print, and bold, dim or yellow if standard output is a terminal with colours."""
    if not sys.stdout.isatty() or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return safe(text)
    return f"\x1b[{_ANSI_CODES[style]}m{safe(text)}\x1b[0m"


def window_width() -> int | None:
    """How many columns the output has to fit. A pipe has no limit, unless COLUMNS gives one, as for a pager."""
    if sys.stdout.isatty() or os.environ.get("COLUMNS", "").isdecimal():
        return shutil.get_terminal_size().columns
    return None


def wrapped(text: str, first_indent: str = "", later_indent: str = "") -> str:
    """Indent the text, and on a terminal wrap it at spaces, so that no name or date is broken."""
    width = window_width()
    if isinstance(text, Verbatim) or not width:
        return first_indent + text
    wrapper = textwrap.TextWrapper(width, first_indent, later_indent, break_long_words=False, break_on_hyphens=False)
    return wrapper.fill(text) or first_indent


def short_path(source: str) -> str:
    """The path relative to the current folder, if that is shorter than the absolute one."""
    if not os.path.isabs(source):  # noqa: PTH117
        return source
    try:
        return min(source, os.path.relpath(source, utf8(os.getcwd())), key=len)  # noqa: PTH109
    except ValueError:  # Another drive.
        return source


def utf8(argument: str) -> str:
    """Decode an argument as UTF-8. Under an ASCII locale, Python leaves its other bytes undecoded."""
    return argument.encode("utf-8", "surrogateescape").decode("utf-8", "replace")


@contextmanager
def showing_progress() -> Iterator[Progress]:
    """Give a callback that shows progress: a bar on a terminal, or a line now and then in a log.

    Short work shows nothing.
    """
    display = _ProgressDisplay()
    try:
        yield display.show
    finally:
        display.stop()


class _ProgressDisplay:
    def __init__(self) -> None:
        self.due = time.monotonic() + (SECONDS_BEFORE_BAR if sys.stderr.isatty() else SECONDS_BETWEEN_LOG_LINES)
        self.update: Progress | None = None
        self.stop: Callable[[], None] = lambda: None

    def show(self, task: str, done: int, total: int) -> None:
        now = time.monotonic()
        is_uncounted_step_of_bar = self.update is not None and not total  # It may never report again.
        if now < self.due and not is_uncounted_step_of_bar:
            return
        if sys.stderr.isatty():
            self.update = self.update or self._start_bar()
            self.update(task, done, total)
            self.due = now + SECONDS_BETWEEN_BAR_UPDATES
        elif total != 1:
            warn(f"{task} {_fraction(done, total)}".strip() + " ...")
            self.due = now + SECONDS_BETWEEN_LOG_LINES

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
