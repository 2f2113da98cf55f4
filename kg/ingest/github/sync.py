"""Bring a store up to date with a repository. Each page that is fetched is kept, whatever happens next."""

from datetime import date
from functools import partial
from pathlib import Path

from extractors.model.addresses import Repository
from kg.ingest.github.client import GitHubError, TooHeavyError, Wait
from kg.ingest.github.connection import connected
from kg.ingest.github.direct_commits import fetch_commit_authors
from kg.ingest.github.hosts import repository_to_sync
from kg.ingest.github.passes import Pass
from kg.ingest.github.pulls import PullFetcher
from kg.ingest.github.synced_source import SyncedSource
from kg.ingest.report import Problem, Report
from kg.ingest.run import add_totals
from kg.progress import Progress, silent
from kg.store.writer import waiting_for_lock, writing

_LONG_WAIT_SECONDS = 60


def sync(
    folder: Path, repository: str, progress: Progress = silent, since: date | None = None, quick: bool = False
) -> Report:
    """Fetch the pull requests that have changed since the last sync into the store in `folder`.

    With `quick`, the full pass is left out. Raises KgError if nothing can be asked at all. A failure on the way is in
    the report, and the next sync goes on.
    """
    asked = repository_to_sync(repository)
    with connected(asked.host, progress) as client:
        try:
            fetcher = PullFetcher(client, asked.name)
        except GitHubError as error:
            raise GitHubError(f"{repository}: {error}.") from error
        with writing(folder, progress):
            lock = folder / "kg-sync.lock"  # Its folder exists now.
        with waiting_for_lock(lock, progress):
            source = SyncedSource(folder, Repository(fetcher.full_name, asked.host), fetcher.id, asked, progress)
            client.wait = partial(_publish_and_wait, source, client.wait)
            report = _fetch(fetcher, source, progress, str(since or ""), quick)
    add_totals(folder, report)
    return report


def _publish_and_wait(source: SyncedSource, wait: Wait, seconds: float, reason: str) -> None:
    if seconds >= _LONG_WAIT_SECONDS:
        source.publish()
    wait(seconds, reason)


def _fetch(fetcher: PullFetcher, source: SyncedSource, progress: Progress, floor: str, only_quick: bool) -> Report:
    """Run the passes that are needed, and publish what they give. `floor` is the day of `--since`, or ""."""
    position = source.position
    # Once the timelines are there, what has changed since is little, and fetching it twice would gain nothing.
    has_timelines = position.full.has_finished and position.full.floor <= floor
    passes = []
    if only_quick or position.quick.after or not has_timelines:
        passes.append(Pass(fetcher, source, progress, floor, is_quick=True))
    if not only_quick:
        passes.append(Pass(fetcher, source, progress, floor, is_quick=False))
    failures: list[str] = []
    try:
        for current in passes:
            current.run()
            source.publish()
            if current is passes[0]:
                failures += _logins_of_commits(fetcher, source)
    except GitHubError as error:
        failures.append(f"{error}. What was fetched is kept{current.what_is_left()}, and the next sync goes on.")
    else:
        failures += current.failures()  # The full pass has tried again whatever the quick one missed.
    replaced = [url for url, old in source.under_earlier_names.items() if not (only_quick and old.full.newest)]
    report = Report(read=len({number for each in passes for number in each.fetched}))
    report.add_difference(source.finish(forgetting=[] if failures else replaced))
    report.failed = [Problem(source.url, failure) for failure in failures]
    report.remarks = [Problem(source.url, remark) for remark in (*fetcher.remarks, *current.remarks())]
    if only_quick and not position.full.has_finished:
        report.remarks.append(Problem(source.url, "A sync without --quick adds comments, labels and timelines."))
    return report


def _logins_of_commits(fetcher: PullFetcher, source: SyncedSource) -> list[str]:
    """Fetch them, and return the failure if there is one. It is no reason to leave out the timelines."""
    try:
        fetch_commit_authors(fetcher, source)
    except TooHeavyError as error:
        return [f"{error} for the authors of commits. The next sync tries again."]
    return []
