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
from kg.ingest.github.client import Client, GitHubError
from kg.ingest.github.gaps import with_gaps
from kg.ingest.github.hosts import endpoint_of, repository_to_sync, token_for
from kg.ingest.github.pulls import FetchedPull, Pulls
from kg.ingest.github.queries import TIMELINE, Queries
from kg.ingest.report import Problem, Report
from kg.ingest.run import add_totals
from kg.progress import Progress, silent
from kg.store.records.rows import Key, to_row
from kg.store.records.sync_positions import Position, positions
from kg.store.writer import Writer, writing
from kg.versions import sync_version
from kg.words import counted

PASSES = 3
"""A pull request that is updated during a pass moves above it, so a long pass is followed by another."""

_WORDS_FOR_LISTS = {TIMELINE: "timeline", "reviewRequests": "review requests"}


def sync(folder: Path, repository: str, progress: Progress = silent, since: date | None = None) -> Report:
    """Raises if nothing can be asked at all. A failure on the way is in the summary, and the next run goes on."""
    asked = repository_to_sync(repository)
    token = token_for(asked.host)
    summary = Report()
    with _connection() as http:
        try:
            pulls = Pulls(Client(http, endpoint_of(asked.host), token, partial(_wait, progress)), asked.name)
        except GitHubError as error:
            raise GitHubError(f"{repository}: {error}.") from error
        source = Repository(pulls.full_name, asked.host).url
        with writing(folder, progress) as writer:
            run = _Sync(writer, pulls, source, asked, str(since or ""))
            try:
                with writer.records.transaction():
                    run.fetch()
            except GitHubError as error:
                kept = f"What was fetched is kept{run.what_is_left()}, and the next sync goes on."
                summary.failed.append(Problem(source, f"{error}. {kept}"))
            summary.add_difference(writer.publish([source], forgetting=[] if summary.failed else run.renamed))
            summary.read = len(run.fetched)
            summary.remarks += [Problem(source, remark) for remark in (*pulls.remarks, *run.remarks())]
            summary.failed += [Problem(source, failure) for failure in run.failures()]
    add_totals(folder, summary)
    return summary


def _connection() -> httpx.Client:
    try:
        return httpx.Client(timeout=60)
    except (ValueError, httpx.InvalidURL) as error:  # Its message would quote the proxy's password.
        raise KgError("The proxy in the environment must start with http://, https:// or socks5://.") from error


def _wait(progress: Progress, seconds: float, reason: str) -> None:
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        progress(f"{reason}. Trying again in {left:.0f} s", 0, 0)
        time.sleep(min(1, left))


class _Sync:
    def __init__(self, writer: Writer, pulls: Pulls, source: str, asked: Repository, floor: str) -> None:
        self.writer, self.pulls, self.source = writer, pulls, source
        self.fetched: dict[int, Gaps] = {}
        """By number."""
        self._total = self._withheld = 0
        self.catalogue = writer.catalogue
        known = {
            url: position
            for url, position in positions(writer.records.sources).items()
            if position.id == pulls.id and repository_at(url).host == asked.host
        }
        self.renamed = [url for url in known if url != source]
        names = {asked.name.lower()}
        for url, position in known.items():
            names.update([repository_at(url).name, *position.former])
        version = sync_version(Queries().page())
        fresh = Position(pulls.id, sorted(names - {pulls.full_name.lower()}), version=version, floor=floor)
        # Every record has to carry each old name, and each field that this kg asks for.
        last = known.get(source, fresh)
        goes_on = (last.former, last.version) == (fresh.former, fresh.version) and last.floor <= floor
        self.position = last if goes_on else fresh
        if floor > self.position.since:
            self.position.since = self.position.floor = floor

    def fetch(self) -> None:
        for number in list(self.position.retry):
            pull = self.pulls.one(number)
            if pull:
                self.pulls.complete(pull)
            self.position.retry.remove(number)
            self._keep([pull] if pull else [])
        if self.position.after:  # What has changed since the interruption has moved above the place where it stopped.
            self._pass()
        for _ in range(PASSES):
            if self._pass() == 1:
                return

    def _pass(self) -> int:
        """Returns how many pages it took."""
        position = self.position
        pages = 0
        while True:
            pages += 1
            page = self.pulls.page(position.after)
            changed = [pull for pull in page.pulls if pull.updated >= position.since]
            for pull in changed:
                self.pulls.complete(pull)
            self._total = page.total
            self._withheld += page.withheld
            position.newest = max([position.newest, position.since, *(pull.updated for pull in changed)])
            position.after = page.cursor
            is_done = page.is_last or len(changed) < len(page.pulls)
            if is_done:
                position.since, position.after = position.newest, None
                position.finished = datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC")
            self._keep(changed)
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

    def _keep(self, pulls: list[FetchedPull]) -> None:
        records, position = self.writer.records, self.position
        numbers = {pull.number for pull in pulls}
        position.retry = sorted({*position.retry} - numbers | {pull.number for pull in pulls if pull.failed})
        row = records.sources.stage_sync(self.source, msgspec.json.encode(position).decode())
        for pull in pulls:
            records.replace(row, to_row(enrich(self._record(pull), self.writer.settings, self.catalogue)))
            self.fetched[pull.number] = Gaps(pull.forbidden, pull.failed)
        records.checkpoint()

    def _record(self, pull: FetchedPull) -> Record:
        record = next(ExportReader(self.source).read(JsonNode(pull.fields, f"#{pull.number} ")))
        if not isinstance(record, Record):
            raise GitHubError(f"GitHub's answer for #{pull.number} is not a pull request")
        former = [Fact("formerRepository", name, Evidence("the API", name, "renamed")) for name in self.position.former]
        earlier = self.writer.records.latest(self.source, Key(Kind.PULL_REQUEST, str(pull.number)))
        return with_gaps(record.plus(former), pull.forbidden | pull.failed, earlier)

    def what_is_left(self) -> str:
        left = self._total - self.writer.records.count(self.source)
        return f" ({left:,} of {self._total:,} are left)" if left > 0 and not self.position.floor else ""

    def remarks(self) -> Iterator[str]:
        numbers = sorted(number for number, gaps in self.fetched.items() if gaps.forbidden)
        if numbers:
            some = ", ".join(f"#{number}" for number in numbers[:5]) + (" and more" if len(numbers) > 5 else "")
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


class Gaps(NamedTuple):
    forbidden: set[str]
    failed: set[str]
