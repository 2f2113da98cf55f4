"""Bring a store up to date with a repository. Each page that is fetched is kept, whatever happens next."""

import time
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

import httpx
import msgspec

from extractors.addresses import Repository, repository_at
from extractors.completion import complete
from extractors.exports import Export
from extractors.exports.node import Node
from extractors.model import Evidence, Fact, Record
from kg.ingest.github.client import Client, GitHubError
from kg.ingest.github.hosts import endpoint_of, repository_to_sync, token_for
from kg.ingest.github.pulls import PULLS, Pulls
from kg.ingest.run import add_totals
from kg.ingest.summary import Problem, Summary
from kg.progress import Progress, silent
from kg.store.positions import Position, positions
from kg.store.rows import Row, to_row
from kg.store.writer import Writer, writing
from kg.versions import sync_version


def sync(folder: Path, repository: str, progress: Progress = silent) -> Summary:
    """Raises if nothing can be asked at all. A failure on the way is in the summary, and the next run goes on."""
    asked = repository_to_sync(repository)
    summary = Summary()
    with httpx.Client(timeout=60) as http:
        try:
            pulls = Pulls(
                Client(http, endpoint_of(asked.host), token_for(asked.host), partial(_wait, progress)), asked.name
            )
        except GitHubError as error:
            raise GitHubError(f"{repository}: {error}.") from error
        source = Repository(pulls.full_name, asked.host).url
        with writing(folder, progress) as writer:
            run = _Sync(writer, pulls, source, asked)
            try:
                with writer.records.transaction():
                    run.fetch()
            except GitHubError as error:
                summary.failed.append(Problem(source, f"{error}. What was fetched is kept, and the next sync goes on."))
            writer.publish([source], forgetting=[] if summary.failed else run.renamed)
            summary.read = run.fetched
    add_totals(folder, summary)
    return summary


def _wait(progress: Progress, seconds: float, reason: str) -> None:
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        progress(f"{reason}. Trying again in {left:.0f} s", 0, 0)
        time.sleep(min(1, left))


class _Sync:
    def __init__(self, writer: Writer, pulls: Pulls, source: str, asked: Repository) -> None:
        self.writer, self.pulls, self.source, self.fetched = writer, pulls, source, 0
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
        fresh = Position(pulls.id, sorted(names - {pulls.full_name.lower()}), version=sync_version(PULLS))
        # Every record has to carry each old name, and each field that this kg asks for.
        last = known.get(source, fresh)
        self.position = last if (last.former, last.version) == (fresh.former, fresh.version) else fresh

    def fetch(self) -> None:
        if self.position.after:  # What has changed since the interruption has moved above the place where it stopped.
            self._pass()
        self._pass()

    def _pass(self) -> None:
        position, records = self.position, self.writer.records
        while True:
            page = self.pulls.page(position.after)
            changed = [pull for pull in page["nodes"] if pull["updatedAt"] >= position.since]
            for pull in changed:
                self.pulls.complete(pull)
            position.newest = max([position.newest, *(pull["updatedAt"] for pull in changed)])
            position.after = page["pageInfo"]["endCursor"]
            if done := len(changed) < len(page["nodes"]) or not page["pageInfo"]["hasNextPage"]:
                position.since, position.after = position.newest, None
                position.finished = datetime.now(UTC).strftime("%Y-%m-%d %H:%M UTC")
            row = records.sources.stage_sync(self.source, msgspec.json.encode(position).decode())
            for pull in changed:
                records.replace(row, self._row(pull))
            records.checkpoint()
            self.fetched += len(changed)
            self.writer.progress("Fetching", self.fetched, 0 if position.since else page["totalCount"])
            if done:
                return

    def _row(self, pull: dict[str, Any]) -> Row:
        record = next(Export(self.source).read(Node(pull, f"#{pull['number']} ")))
        if not isinstance(record, Record):
            raise GitHubError(f"GitHub's answer for #{pull['number']} is not a pull request")
        former = [Fact("formerRepository", name, Evidence("the API", name, "renamed")) for name in self.position.former]
        return to_row(complete(record.plus(former), self.writer.settings, self.catalogue))
