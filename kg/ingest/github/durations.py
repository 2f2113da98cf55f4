"""Say how long a sync will take: before it starts, and while it runs."""

import time
from math import ceil

from extractors.model.addresses import Repository
from kg.ingest.github.queries import FULL, QUICK_WITH_FILES
from kg.words import counted

# Guesses, not measurements. GitHub cuts a query off after ten seconds.
_SECONDS_PER_QUICK_PAGE = 2.5
_SECONDS_PER_FULL_PAGE = 7.0


def what_a_sync_adds(repository: Repository, pull_requests: int) -> str:
    """Advice for somebody who has only a clone, of a repository with about so many pull requests."""
    quick = _in_words(ceil(pull_requests / QUICK_WITH_FILES.page_size) * _SECONDS_PER_QUICK_PAGE)
    full = _in_words(ceil(pull_requests / FULL.page_size) * _SECONDS_PER_FULL_PAGE)
    return (
        f'With a token, "kg sync {repository}" adds reviews, logins, opening days and open pull requests in {quick}. '
        f"Comments, labels and timelines follow in {full}, and --quick leaves them out."
    )


class TimeLeft:
    """Estimates the rest of a task from its speed since the first report. It may have been under way by then."""

    def __init__(self) -> None:
        self._first: tuple[float, float] | None = None

    def in_words(self, share_done: float) -> str:
        """A clause such as ", about 3 minutes left", or "" while the speed is unknown."""
        now = time.monotonic()
        if not self._first or share_done <= self._first[1]:
            self._first = now, share_done
            return ""
        start, share_at_start = self._first
        return f", {_in_words((now - start) * (1 - share_done) / (share_done - share_at_start))} left"


def _in_words(seconds: float) -> str:
    if seconds < 60:
        return "under a minute"
    if seconds < 90 * 60:
        return f"about {counted(round(seconds / 60), 'minute')}"
    return f"about {counted(round(seconds / 3600), 'hour')}"
