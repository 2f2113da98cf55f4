"""Bring a store up to date with a repository. Each page that is fetched is kept, whatever happens next."""

import time
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

import httpx
import msgspec

from extractors.exports import Export
from extractors.exports.node import Node
from extractors.infer import complete
from extractors.model import Evidence, Fact, Record
from extractors.operators import with_operators
from kg.ingest.github.client import Client, GitHubError
from kg.ingest.github.hosts import parse_remote
from kg.ingest.github.pulls import Pulls
from kg.ingest.run import add_totals
from kg.ingest.summary import Problem, Report
from kg.progress import Progress, silent
from kg.rdf import iris
from kg.store.records import Row, to_row
from kg.store.writer import Writer, writing


class Position(msgspec.Struct):
    """How far a repository has been read. It is kept with the source."""

    id: str
    former: list[str] = []
    """Its earlier names, under which other sources may know it."""
    since: str = ""
    """Everything updated before this is in the store."""
    newest: str = ""
    """The latest update that the pass under way has seen."""
    after: str | None = None
    finished: str = ""


def sync(folder: Path, repository: str, progress: Progress = silent) -> Report:
    """Raises if nothing can be asked at all. A failure on the way is in the report, and the next run goes on."""
    remote, report = parse_remote(repository), Report()
    with httpx.Client(timeout=60) as http:
        try:
            pulls = Pulls(Client(http, remote.endpoint, remote.token(), partial(_wait, progress)), remote.name)
        except GitHubError as error:
            raise GitHubError(f"{repository}: {error}.") from error
        source = iris.repository(pulls.full_name, remote.host)
        with writing(folder, progress) as writer:
            run = _Sync(writer, pulls, source, remote.name)
            try:
                with writer.records.transaction():
                    run.fetch()
            except GitHubError as error:
                report.failed.append(Problem(source, f"{error}. What was fetched is kept, and the next sync goes on."))
            writer.publish([source], forgetting=[] if report.failed else run.renamed)
            report.read = run.fetched
    add_totals(folder, report)
    return report


def _wait(progress: Progress, seconds: float, reason: str) -> None:
    end = time.monotonic() + seconds
    while (left := end - time.monotonic()) > 0:
        progress(f"{reason}. Trying again in {left:.0f} s", 0, 0)
        time.sleep(min(1, left))


class _Sync:
    def __init__(self, writer: Writer, pulls: Pulls, source: str, asked: str) -> None:
        self.writer, self.pulls, self.source, self.fetched = writer, pulls, source, 0
        self.catalogue = writer.catalogue
        host = source.rsplit("/", 2)[0]
        known = {
            path: msgspec.json.decode(text, type=Position)
            for path, text in writer.records.positions(f"{host}/").items()
        }
        self.renamed = [path for path, position in known.items() if position.id == pulls.id and path != source]
        position = known.get(source)
        self.position = position if position and position.id == pulls.id else Position(pulls.id)
        names = {asked, *(path.removeprefix(f"{host}/") for path in self.renamed)}
        names.update(name for path in self.renamed for name in known[path].former)
        former = {name.lower() for name in (*names, *self.position.former)} - {pulls.full_name.lower()}
        if former != set(self.position.former):  # Every record has to carry the new old name.
            self.position = Position(pulls.id, sorted(former))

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
            row = records.stage_updates(self.source, msgspec.json.encode(position).decode())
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
        return to_row(with_operators(complete(record.plus(former), self.writer.settings), self.catalogue))
