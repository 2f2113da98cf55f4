"""Bring a store up to date with a repository. Each page that is fetched is kept, whatever happens next."""

import time
from collections.abc import Iterator
from datetime import UTC, date, datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

import httpx
import msgspec

from extractors.enrich.steps import enrich
from extractors.errors import KgError
from extractors.model.addresses import Repository, repository_at
from extractors.model.fields import Kind
from extractors.model.record import Evidence, Fact, Record
from extractors.readers.github_json.json_node import JsonNode
from extractors.readers.github_json.objects import ExportReader
from kg.ingest.github.client import GitHubError, GraphqlClient
from kg.ingest.github.gaps import with_gaps
from kg.ingest.github.hosts import endpoint_of, repository_to_sync, token_for
from kg.ingest.github.pulls import FetchedPull, PullFetcher
from kg.ingest.github.queries import TIMELINE_LIST, QueryBuilder
from kg.ingest.report import Problem, Report
from kg.ingest.run import add_totals
from kg.progress import Progress, silent
from kg.store.records.rows import EntityKey, to_row
from kg.store.records.sync_positions import SyncPosition, positions
from kg.store.writer import Writer, writing
from kg.versions import sync_version
from kg.words import counted

MAX_PASSES = 3
"""A pull request that is updated during a pass moves above it, so a long pass is followed by another."""

_WORDS_FOR_LISTS = {TIMELINE_LIST: "timeline", "reviewRequests": "review requests"}


def sync(folder: Path, repository: str, progress: Progress = silent, since: date | None = None) -> Report:
    """Fetch the pull requests that have changed since the last sync into the store in `folder`.

    Raises KgError if nothing can be asked at all. A failure on the way is in the report, and the next sync goes on.
    """
    asked = repository_to_sync(repository)
    token = token_for(asked.host)
    report = Report()
    with _http_client() as http:
        try:
            client = GraphqlClient(http, endpoint_of(asked.host), token, partial(_wait, progress))
            fetcher = PullFetcher(client, asked.name)
        except GitHubError as error:
            raise GitHubError(f"{repository}: {error}.") from error
        source = Repository(fetcher.full_name, asked.host).url
        with writing(folder, progress) as writer:
            run = _Sync(writer, fetcher, source, asked, str(since or ""))
            try:
                with writer.records.transaction():
                    run.fetch()
            except GitHubError as error:
                kept = f"What was fetched is kept{run.what_is_left()}, and the next sync goes on."
                report.failed.append(Problem(source, f"{error}. {kept}"))
            report.add_difference(writer.publish([source], forgetting=[] if report.failed else run.renamed))
            report.read = len(run.fetched)
            report.remarks += [Problem(source, remark) for remark in (*fetcher.remarks, *run.remarks())]
            report.failed += [Problem(source, failure) for failure in run.failures()]
    add_totals(folder, report)
    return report


def _http_client() -> httpx.Client:
    try:
        return httpx.Client(timeout=60)
    except (ValueError, httpx.InvalidURL) as error:  # Its message would quote the proxy's password.
        raise KgError("The proxy in the environment must start with http://, https:// or socks5://.") from error


def _wait(progress: Progress, seconds: float, reason: str) -> None:
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        progress(f"{reason}. Trying again in {left:.0f} s", 0, 0)
        time.sleep(min(1, left))


class _Gaps(NamedTuple):
    """The lists of a fetched pull request that are not whole, as FetchedPull has them."""

    forbidden: set[str]
    failed: set[str]


class _Sync:
    """One run of a sync. `floor` is the day of `--since`, or ""."""

    def __init__(self, writer: Writer, fetcher: PullFetcher, source: str, asked: Repository, floor: str) -> None:
        self.writer, self.fetcher, self.source = writer, fetcher, source
        self.fetched: dict[int, _Gaps] = {}
        """The gaps of each pull request that this run has fetched, by its number."""
        self._total = self._withheld = 0
        self.catalogue = writer.catalogue
        known = {
            url: position
            for url, position in positions(writer.records.sources).items()
            if position.id == fetcher.id and repository_at(url).host == asked.host
        }
        self.renamed = [url for url in known if url != source]
        """The sources that hold this repository under an earlier name."""
        self.position = self._starting_position(known, asked, floor)

    def _starting_position(self, known: dict[str, SyncPosition], asked: Repository, floor: str) -> SyncPosition:
        """Where the last sync stopped, or a new position if everything has to be fetched again.

        `known` has the positions of earlier syncs of this repository, under any of its names.
        """
        names = {asked.name.lower()}
        for url, position in known.items():
            names.update([repository_at(url).name, *position.former])
        former_names = sorted(names - {self.fetcher.full_name.lower()})
        fresh = SyncPosition(self.fetcher.id, former_names, version=sync_version(QueryBuilder().page()), floor=floor)
        # Every record has to carry each old name, and each field that this kg asks for.
        last = known.get(self.source, fresh)
        goes_on = (last.former, last.version) == (fresh.former, fresh.version) and last.floor <= floor
        start = last if goes_on else fresh
        if floor > start.since:
            start.since = start.floor = floor
        return start

    def fetch(self) -> None:
        """Fetch again the pull requests whose lists failed last time, and then all that have been updated."""
        for number in list(self.position.retry):
            pull = self.fetcher.one(number)
            if pull:
                self.fetcher.complete(pull)
            self.position.retry.remove(number)
            self._stage([pull] if pull else [])
        if self.position.after:  # What has changed since the interruption has moved above the place where it stopped.
            self._pass()
        for _ in range(MAX_PASSES):
            if self._pass() == 1:
                return

    def _pass(self) -> int:
        """Page from the latest update back to where the last pass began, and return how many pages that took."""
        position = self.position
        pages = 0
        while True:
            pages += 1
            page = self.fetcher.page(position.after)
            changed = [pull for pull in page.pulls if pull.updated >= position.since]
            for pull in changed:
                self.fetcher.complete(pull)
            self._total = page.total
            self._withheld += page.withheld
            position.newest = max([position.newest, position.since, *(pull.updated for pull in changed)])
            position.after = page.cursor
            is_done = page.is_last or len(changed) < len(page.pulls)
            if is_done:
                position.since, position.after = position.newest, None
                position.finished = datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC")
            self._stage(changed)
            self._show_progress(changed)
            if is_done:
                return pages

    def _show_progress(self, changed: list[FetchedPull]) -> None:
        since = self.position.since
        if not since:
            self.writer.progress("Fetching", self.writer.records.count(self.source), self._total)
        elif changed:
            days = f"Fetching those updated since {since[:10]}, now at {changed[-1].updated[:10]}:"
            self.writer.progress(days, len(self.fetched), 0)

    def _stage(self, pulls: list[FetchedPull]) -> None:
        """Stage some pull requests together with the position, and commit both."""
        records, position = self.writer.records, self.position
        numbers = {pull.number for pull in pulls}
        failed = {pull.number for pull in pulls if pull.failed}
        position.retry = sorted((set(position.retry) - numbers) | failed)
        source_id = records.sources.stage_sync(self.source, msgspec.json.encode(position).decode())
        for pull in pulls:
            record = enrich(self._record(pull), self.writer.settings, self.catalogue)
            records.replace(source_id, to_row(record))
            self.fetched[pull.number] = _Gaps(pull.forbidden, pull.failed)
        records.checkpoint()

    def _record(self, pull: FetchedPull) -> Record:
        record = next(ExportReader(self.source).read(JsonNode(pull.fields, f"#{pull.number} ")))
        if not isinstance(record, Record):
            raise GitHubError(f"GitHub's answer for #{pull.number} is not a pull request")
        former = [Fact("formerRepository", name, Evidence("the API", name, "renamed")) for name in self.position.former]
        earlier = self.writer.records.latest(self.source, EntityKey(Kind.PULL_REQUEST, str(pull.number)))
        return with_gaps(record.plus(former), pull.forbidden | pull.failed, earlier)

    def what_is_left(self) -> str:
        """A clause such as " (10 of 60 are left)", or "" if none is left or `--since` makes the count unknown."""
        left = self._total - self.writer.records.count(self.source)
        if left <= 0 or self.position.floor:
            return ""
        return f" ({left:,} of {self._total:,} are left)"

    def remarks(self) -> Iterator[str]:
        numbers = sorted(number for number, gaps in self.fetched.items() if gaps.forbidden)
        if numbers:
            some = ", ".join(f"#{number}" for number in numbers[:5])
            if len(numbers) > 5:
                some += " and more"
            yield f"The token may not see some teams or events, which stay unknown: {some}."
        if self._withheld:
            yield f"GitHub withheld {counted(self._withheld, 'pull request')} altogether."
        if self.position.floor:
            yield f"Those last updated before {self.position.floor} may be missing. Sync without --since for them."

    def failures(self) -> Iterator[str]:
        for number, gaps in sorted(self.fetched.items()):
            if gaps.failed:
                lists = " and ".join(_WORDS_FOR_LISTS.get(name, name) for name in sorted(gaps.failed))
                yield f"GitHub did not give all the {lists} of #{number}. The rest is kept. The next sync tries again."
