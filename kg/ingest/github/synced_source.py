"""A synced repository in the store: its position, its records, and when they are published.

The store is opened only for a moment at a time, so that other commands can write to it during a long sync.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from extractors.enrich.steps import enrich
from extractors.model.addresses import Repository, repository_at
from extractors.model.fields import Kind
from extractors.model.record import Evidence, Fact, Record
from extractors.readers.github_json.json_node import JsonNode
from extractors.readers.github_json.objects import ExportReader
from kg.errors import StoreError
from kg.ingest.github.client import GitHubError
from kg.ingest.github.gaps import lists_with_gaps, with_gaps
from kg.ingest.github.queries import FULL, QueryBuilder
from kg.ingest.github.replies import FetchedPull
from kg.progress import Progress
from kg.store.change_counts import DigestComparison, PullRequestCounts
from kg.store.records.rows import EntityKey, to_row
from kg.store.records.sync_positions import SyncPosition, positions
from kg.store.writer import Writer, writing
from kg.versions import sync_version

FETCHING_PER_PUBLISHING = 5
"""Publishing may rebuild the index. So the sync then fetches for this many times as long, before it publishes again."""


class SyncedSource:
    """`repository` has its present name and GitHub's `github_id`. The user may have `asked` for an older name."""

    def __init__(
        self, folder: Path, repository: Repository, github_id: str, asked: Repository, progress: Progress
    ) -> None:
        self.folder, self.repository, self.url, self._progress = folder, repository, repository.url, progress
        self._publishing_due = 0.0
        self._has_staged = False
        with writing(folder, progress) as writer:
            stored = positions(writer.records.sources)
            self._stored_position = writer.records.sources.sync_positions().get(self.url)
            self.under_earlier_names = {
                url: position
                for url, position in stored.items()
                if url != self.url and position.id == github_id and repository_at(url).host == repository.host
            }
            """The positions of the sources that hold this repository under an earlier name, by URL."""
            self.position = self._starting_position(stored.get(self.url), github_id, asked)
            self.numbers_from_git = writer.records.numbers_from_clones(self.url)
            self._digests_at_start = self._digests(writer)

    def _starting_position(self, last: SyncPosition | None, github_id: str, asked: Repository) -> SyncPosition:
        """Where the last sync stopped, or a new position if everything has to be fetched again."""
        names = {asked.name.lower()}
        if last and last.id == github_id:
            names.update(last.former)
        for url, position in self.under_earlier_names.items():
            names.update([repository_at(url).name, *position.former])
        former = sorted(names - {self.repository.name.lower()})
        fresh = SyncPosition(github_id, former, sync_version(QueryBuilder().page(FULL)))
        # Every record has to carry each old name, and each field that this kg asks for.
        if last and (last.id, last.former, last.version) == (fresh.id, fresh.former, fresh.version):
            return last
        return fresh

    @property
    def all_urls(self) -> list[str]:
        """The repository's URL, and those of its earlier names."""
        return [self.url, *(self.repository._replace(name=name).url for name in self.position.former)]

    def stage_pulls(self, pulls: list[FetchedPull]) -> None:
        """Stage some pull requests together with the position, and commit both."""
        with self._staging() as (writer, source_id):
            catalogue = writer.catalogue
            for pull in pulls:
                earlier = self._stored(writer, pull)
                if pull.selection is FULL or not self._is_whole_and_current(earlier, pull):
                    record = enrich(self._record(pull, earlier), writer.settings, catalogue)
                    writer.records.replace(source_id, to_row(record))

    def stage_records(self, records: list[Record]) -> None:
        with self._staging() as (writer, source_id):
            for record in records:
                writer.records.replace(source_id, to_row(record))

    @contextmanager
    def _staging(self) -> Iterator[tuple[Writer, int]]:
        position = msgspec.json.encode(self.position).decode()
        with writing(self.folder, self._progress) as writer, writer.records.transaction():
            if writer.records.sources.sync_positions().get(self.url) != self._stored_position:
                raise StoreError(f'"kg forget" took records of {self.url} away during the sync. Run it again.')
            yield writer, writer.records.sources.stage_sync(self.url, position)
        self._stored_position, self._has_staged = position, True

    def _stored(self, writer: Writer, pull: FetchedPull) -> Record | None:
        return writer.records.latest(self.url, EntityKey(Kind.PULL_REQUEST, str(pull.number)))

    def _is_whole_and_current(self, record: Record | None, pull: FetchedPull) -> bool:
        """Whether the full pass has already given all that the quick pass has fetched."""
        if not record or record.fact("incomplete") or pull.updated > self.position.full.newest:
            return False
        return record.text("updated") == pull.updated

    def outdated(self, pulls: list[FetchedPull], *, needs_whole: bool) -> list[int]:
        """The numbers of those pull requests whose records are absent or older, or incomplete if that matters."""
        with writing(self.folder, self._progress) as writer:
            records = [self._stored(writer, pull) for pull in pulls]
        return [
            pull.number
            for pull, record in zip(pulls, records, strict=True)
            if not record or record.text("updated") != pull.updated or (needs_whole and record.fact("incomplete"))
        ]

    def _record(self, pull: FetchedPull, earlier: Record | None) -> Record:
        record = next(ExportReader(self.url).read(JsonNode(pull.fields, f"#{pull.number} ")))
        if not isinstance(record, Record):
            raise GitHubError(f"GitHub's answer for #{pull.number} is not a pull request")
        former = [Fact("formerRepository", name, Evidence("the API", name, "renamed")) for name in self.position.former]
        return with_gaps(record.plus(former), lists_with_gaps(pull), earlier)

    def publish_if_due(self) -> None:
        if time.monotonic() >= self._publishing_due:
            self.publish()

    def publish(self) -> None:
        """Let answers see what has been staged."""
        if not self._has_staged:
            return
        with writing(self.folder, self._progress) as writer:
            start = time.monotonic()
            writer.publish([self.url])
        end = time.monotonic()
        self._has_staged, self._publishing_due = False, end + FETCHING_PER_PUBLISHING * (end - start)

    def finish(self, forgetting: list[str]) -> PullRequestCounts:
        """Publish the rest, take out some other sources, and count what the whole sync has done."""
        with writing(self.folder, self._progress) as writer:
            writer.publish([self.url], forgetting)
            before, after = self._digests_at_start, self._digests(writer)
        changed = sum(before[iri] != after[iri] for iri in before.keys() & after.keys())
        return PullRequestCounts(len(after.keys() - before.keys()), changed, len(before.keys() - after.keys()))

    def _digests(self, writer: Writer) -> dict[str, bytes]:
        comparison = DigestComparison(writer.records.db)
        return {iri: digest for url in self.all_urls for iri, digest in comparison.in_repository(url).items()}
