"""One pass over a repository's pull requests, the latest update first. It is quick or full."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import NamedTuple

from extractors.model.dates import days_between
from kg.ingest.github.durations import TimeLeft
from kg.ingest.github.page_size import PageSize
from kg.ingest.github.pulls import PullFetcher
from kg.ingest.github.queries import (
    FULL,
    ISSUE_LIST,
    QUICK,
    QUICK_WITH_FILES,
    THREAD_LIST,
    TIMELINE_LIST,
)
from kg.ingest.github.replies import FetchedPull, ResultPage, is_given
from kg.ingest.github.synced_source import SyncedSource
from kg.pool import batches
from kg.progress import Progress
from kg.store.records.sync_positions import PassPosition

MAX_ROUNDS = 3
"""A pull request that is updated during a pass moves above it, so a long round is followed by another."""

_WORDS_FOR_LISTS = {
    TIMELINE_LIST: "timeline",
    THREAD_LIST: "inline comments",
    ISSUE_LIST: "closing issues",
    "reviewRequests": "review requests",
}


class _Gaps(NamedTuple):
    """What is missing from a fetched pull request."""

    forbidden: set[str]
    failed: set[str]
    has_unlisted_files: bool


class Pass:
    """`floor` is the day of `--since`, or ""."""

    def __init__(
        self, fetcher: PullFetcher, source: SyncedSource, progress: Progress, floor: str, *, is_quick: bool
    ) -> None:
        self._fetcher, self._source, self._progress, self._is_quick = fetcher, source, progress, is_quick
        position = source.position.quick if is_quick else source.position.full
        if floor < position.floor:
            position = PassPosition()
        if floor > position.since:
            position.since = position.floor = floor
        if is_quick:
            source.position.quick = position
        else:
            source.position.full = position
        self._position = position
        self._widest = QUICK_WITH_FILES if is_quick else FULL
        self._selection = self._widest
        """What the next page asks for. The latest pull requests are mostly open, so git does not have their files."""
        self.fetched: dict[int, _Gaps] = {}
        """The gaps of each pull request that has been fetched, by its number."""
        self._tried: set[int] = set()
        """The pending pull requests that have had their chance in this run."""
        self._total = 0
        self._time_left = TimeLeft()

    def run(self) -> None:
        """Fetch all that has been updated since the last pass of this kind, and what that one left pending."""
        if not self._is_quick:  # A size that was too large for the quick pass is too large for this one.
            self._fetcher.page_size = PageSize(min(FULL.page_size, self._fetcher.page_size.current))
        if self._position.after:  # What has changed since the interruption has moved above the place where it stopped.
            self._round()
        for _ in range(MAX_ROUNDS):
            if self._round() == 1:
                break
        if self._position.withheld_since is not None:
            self._find_withheld(self._position.withheld_since)
        self._fetch_pending(at_least=1)

    def _round(self) -> int:
        """Page from the latest update back to where the last round began, and return how many pages that took."""
        position = self._position
        pages = 0
        while True:
            pages += 1
            page = self._fetcher.page(position.after, self._selection)
            due = _updated_since(page, position.since)
            pulls = [pull for pull in due if pull]
            self._complete(pulls)
            if len(pulls) < len(due):
                self._note_withheld(due)
            self._total = page.total
            position.newest = max([position.newest, position.since, *(pull.updated for pull in pulls)])
            position.after, position.done = page.cursor, position.done + len(due)
            is_done = page.is_last or len(due) < len(page.pulls)
            if is_done:
                position.since, position.after, position.done, position.has_finished = position.newest, None, 0, True
                self._source.position.finished = datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC")
            self._source.stage_pulls(pulls)
            if is_done:
                return pages
            self._choose_selection(pulls)
            self._fetch_pending(at_least=self._widest.page_size)
            self._source.publish_if_due()
            if pulls:
                self._show_progress(pulls[-1].updated)

    def _note_withheld(self, due: list[FetchedPull | None]) -> None:
        """Note how far back a page's withheld pull requests may lie: no further than the one that ends the page."""
        position = self._position
        since = due[-1].updated if due[-1] else position.since
        position.withheld_since = since if position.withheld_since is None else min(since, position.withheld_since)

    def _complete(self, pulls: list[FetchedPull]) -> None:
        """Fetch the rest of their lists, and note which of them are pending."""
        pending = set(self._position.pending)
        for pull in pulls:
            if self._is_quick and not self._needs_files(pull):
                pull.drop_files()  # Or its record would depend on which kind of page it came in.
            # Each further hundred files costs a point, and only an open pull request needs them at once.
            self._fetcher.complete(pull, all_files=not self._is_quick or pull.fields.get("state") == "OPEN")
            asks_files = "files" in pull.selection.lists
            is_unlisted = asks_files and not is_given(pull.fields.get("files")) and "files" not in pull.failed
            self.fetched[pull.number] = _Gaps(pull.forbidden, pull.failed, is_unlisted)
            pending.discard(pull.number)
            if pull.failed:
                pending.add(pull.number)
                self._tried.add(pull.number)
            elif not asks_files and self._needs_files(pull):
                pending.add(pull.number)
                self._tried.discard(pull.number)
        self._position.pending = sorted(pending)

    def _needs_files(self, pull: FetchedPull) -> bool:
        """Whether the quick pass has to ask GitHub for a pull request's files."""
        from_git = self._source.numbers_from_git
        state = pull.fields.get("state")
        if state == "CLOSED" and from_git:  # Git has it if a bot landed it, and an abandoned one can wait.
            return False
        return state == "OPEN" or pull.number not in from_git

    def _choose_selection(self, last_page: list[FetchedPull]) -> None:
        """Leave the files out of the next quick page, unless fetching the missing ones by number would cost more."""
        if self._is_quick:
            lacking = sum(map(self._needs_files, last_page))
            self._selection = QUICK if 3 * lacking < len(last_page) else QUICK_WITH_FILES

    def _fetch_pending(self, at_least: int) -> None:
        """Fetch the pending pull requests by number, in batches of `at_least` so many."""
        untried = [number for number in reversed(self._position.pending) if number not in self._tried]
        size = min(self._widest.page_size, self._fetcher.page_size.current)
        for numbers in batches(untried, size):
            if len(numbers) < min(size, at_least):
                return
            batch = self._fetcher.by_number(numbers, self._widest)
            self._tried.update(numbers)
            self._complete(batch.pulls)
            self._position.pending = [number for number in self._position.pending if number not in batch.gone]
            self._source.stage_pulls(batch.pulls)

    def _find_withheld(self, since: str) -> None:
        """List only the numbers, which GitHub gives more readily, and make pending those that the store lacks."""
        after, is_whole, missing = None, True, set()
        while True:
            self._progress("Looking for the pull requests that GitHub withheld", 0, 0)
            page = self._fetcher.numbers(after)
            due = _updated_since(page, since)
            is_whole = is_whole and all(due)
            unseen = [pull for pull in due if pull and pull.number not in self.fetched]
            missing.update(self._source.outdated(unseen, needs_whole=not self._is_quick))
            after = page.cursor
            if page.is_last or len(due) < len(page.pulls):
                break
        self._position.pending = sorted(missing.union(self._position.pending))
        if is_whole:
            self._position.withheld_since = None
        self._source.stage_pulls([])

    def _show_progress(self, reached: str) -> None:
        """`reached` is when the last pull request that was fetched had been updated."""
        position = self._position
        task = "Fetching reviews" if self._is_quick else "Fetching timelines"
        if not position.since:
            left = self._time_left.in_words(position.done / max(1, self._total))
            self._progress(f"{task}{left}:", position.done, self._total)
            return
        # GitHub does not count those that were updated since a day, so the days stand in for them.
        span = days_between(position.since, position.newest)
        left = self._time_left.in_words(days_between(reached, position.newest) / span) if span else ""
        self._progress(f"{task} since {position.since[:10]}, now at {reached[:10]}{left}:", position.done, 0)

    def what_is_left(self) -> str:
        """A clause such as " (10 of 60 are left)", or "" if none is left or the count is unknown."""
        left = self._total - self._position.done
        if left <= 0 or self._position.since:
            return ""
        return f" ({left:,} of {self._total:,} {'are' if self._is_quick else 'timelines are'} left)"

    def remarks(self) -> Iterator[str]:
        if numbers := [number for number, gaps in self.fetched.items() if gaps.forbidden]:
            yield f"The token may not see some teams, issues or events, which stay unknown: {_some_of(numbers)}."
        if numbers := [number for number, gaps in self.fetched.items() if gaps.has_unlisted_files]:
            yield f"GitHub does not list the files of {_some_of(numbers)}, as happens with a huge diff."
        if self._position.floor:
            yield f"Those last updated before {self._position.floor} may be missing. Sync without --since for them."

    def failures(self) -> Iterator[str]:
        withheld = []
        for number in sorted(self._tried.intersection(self._position.pending)):
            if number in self.fetched and (failed := self.fetched[number].failed):
                lists = " and ".join(_WORDS_FOR_LISTS.get(name, name) for name in sorted(failed))
                yield f"GitHub did not give all the {lists} of #{number}. The rest is kept. The next sync tries again."
            else:
                withheld.append(number)
        if withheld:
            yield f"GitHub withheld {_some_of(withheld)}. The next sync tries again."
        if self._position.withheld_since is not None:
            yield "GitHub withheld at least one pull request, and even its number. The next sync tries again."


def _updated_since(page: ResultPage, since: str) -> list[FetchedPull | None]:
    """The start of a page, up to the first pull request that was last updated before a moment."""
    older = (position for position, pull in enumerate(page.pulls) if pull and pull.updated < since)
    return page.pulls[: next(older, len(page.pulls))]


def _some_of(numbers: list[int]) -> str:
    some = ", ".join(f"#{number}" for number in sorted(numbers)[:5])
    return f"{some} and more" if len(numbers) > 5 else some
