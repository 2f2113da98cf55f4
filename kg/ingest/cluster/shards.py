"""Write sources as shards of N-Triples, with no store. Records stay on the workers.

All records of an entity have its key, so a shuffle by key brings them together. What the merge has to know of the
whole, which is who is who and what each repository is about, is small enough to pass through the client.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from operator import attrgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import msgspec

from extractors.errors import KgError
from extractors.model.addresses import repository_url_of
from extractors.model.fields import Kind
from extractors.model.record import Note
from extractors.operators.catalogue import Catalogue
from extractors.settings import Settings, load_settings
from kg.errors import UsageError
from kg.ingest import tasks
from kg.ingest.cluster.connection import Cluster, with_version_check
from kg.ingest.discovery import Source, SourceKind, find_sources
from kg.ingest.planning import IngestOptions, Job, ReaderVersions, plan
from kg.ingest.report import Report
from kg.ingest.urls import as_os_errors, file_system, is_url, public_name
from kg.merge.context import MergeContext, PullSet
from kg.merge.deep_learning import is_about_deep_learning
from kg.merge.people.links import IdentityLink
from kg.merge.people.overrules import decide_with_overrules
from kg.pool import batches
from kg.progress import Progress
from kg.rdf.shared_things import SharedTripleCounts, choose_triples
from kg.rdf.source_names import shareable_description
from kg.rdf.terms import Triple, lines
from kg.store.index import who_is_who
from kg.store.index.entity_triples import ENTITIES_PER_BATCH, describe_with_packed_context, pack_context
from kg.store.people_file import read_overrules
from kg.store.records.rows import EntityKey, RecordRow, StoredEntity, entities_of

MAX_SHARD_BYTES = 2**24
"""Bytes of sources for one shard, at most."""
SUCCESS_FILE = "_SUCCESS"

_SHARD_NAME = re.compile(r"(?:pulls|things)-\d+\.nt")

Entities = dict[str, list[RecordRow]]
"""The rows of each entity's records, by its IRI."""

_LINKS = msgspec.json.Decoder(list[IdentityLink])


class ReadResult(NamedTuple):
    """The rows from a group of sources, and the notes on each source by its name."""

    rows: list[RecordRow]
    notes: dict[str, list[Note]]


class CountedTriple(NamedTuple):
    """A triple about a shared thing, such as an account, with the number of entities that give it."""

    subject: str
    triple: Triple
    uses: int


class PartSummary(NamedTuple):
    """What one part of the entities contributes to the MergeContext."""

    pulls: list[str]
    """The IRIs of its pull requests."""
    links: bytes
    """The signs of who is who, as JSON."""
    records: Counter[str]
    """How many records each repository has."""
    topical: Counter[str]
    """How many of each repository's records are about deep learning."""


def write_shards(
    cluster: Cluster, paths: Iterable[str], ingest_options: IngestOptions, target: str, lists: Path, progress: Progress
) -> tuple[Report, int]:
    """Read and merge sources on a cluster, and write their triples to the folder or URL `target`.

    `lists` is the folder that may hold the user's own lists. Returns the report and the number of shards.
    """
    import dask.bag

    if not is_url(target):
        target = os.path.abspath(target)  # noqa: PTH100
    settings = load_settings(lists)
    catalogue = Catalogue.of(lists)
    client = cluster.client
    sources = _find_files(paths)
    planned = plan(sources, ingest_options, ReaderVersions(), known=None)
    _prepare_folder(target)
    groups = _group_jobs(planned.jobs, threads=sum(client.nthreads().values()))

    def on_workers(function: Any, *futures: list[Any]) -> list[Any]:
        return list(client.map(with_version_check(function), *futures, pure=False))

    def results_of(task: str, futures: list[Any]) -> Iterator[Any]:
        for done, future in enumerate(futures):
            progress(task, done, len(futures))
            yield future.result()

    def shard_urls(kind: str, parts: list[Any]) -> list[str]:
        return [f"{target}/{kind}-{number:05}.nt" for number in range(len(parts))]

    def shuffled(futures: list[Any], attribute: str) -> list[Any]:
        """Regroup lists of items into lists of (value, items), by an attribute. There may be more lists afterwards."""
        bag = dask.bag.from_delayed(futures).groupby(attrgetter(attribute), shuffle="tasks")
        return list(client.compute(bag.to_delayed()))

    read_tasks = [with_version_check(partial(_read, settings, catalogue, group)) for group in groups]
    read = [client.submit(task, pure=False) for task in read_tasks]
    rows_by_key = shuffled(on_workers(attrgetter("rows"), read), "key")
    parts = on_workers(_group_by_entity, rows_by_key)
    del rows_by_key  # A worker keeps a result for as long as the client has its future.
    notes = dict(planned.notes)
    for group_notes in results_of("Reading", on_workers(attrgetter("notes"), read)):
        notes |= group_notes
    del read

    summaries = list(results_of("Sorting", on_workers(partial(_summarise, settings), parts)))
    context = client.submit(bytes, pack_context(_merge_context(summaries, settings, lists)), pure=False)
    write_entities = partial(_write_entities, settings, catalogue)
    shared_triples = on_workers(write_entities, shard_urls("pulls", parts), parts, [context] * len(parts))
    things = shuffled(shared_triples, "subject")
    list(results_of("Writing", on_workers(_write_things, shard_urls("things", things), things)))
    shard_count = len(parts) + len(things)
    _mark_finished(target, shard_count)

    report = Report(read=len(planned.jobs), pull_requests=sum(len(summary.pulls) for summary in summaries))
    for source in sources:
        report.add_notes(source.name, source.named, notes[source.name])
    return report, shard_count


def _group_jobs(jobs: list[Job], threads: int) -> list[list[Job]]:
    """Split the jobs into about four groups for each thread, and at least one. Each group makes a shard."""
    total_bytes = sum(job.source.size or 0 for job in jobs)
    even_share = total_bytes // (4 * threads or 1)
    group_bytes = min(MAX_SHARD_BYTES, max(even_share, tasks.TASK_BYTES))
    return list(tasks.batch_jobs(jobs, group_bytes)) or [[]]


def _find_files(paths: Iterable[str]) -> list[Source]:
    with TemporaryDirectory() as scratch:
        sources = find_sources(paths, Path(scratch))
    if any(source.kind is SourceKind.STREAM for source in sources):
        raise UsageError("The workers cannot read this machine's standard input or pipes. Give files.")
    return sources


def _merge_context(summaries: list[PartSummary], settings: Settings, lists: Path) -> MergeContext:
    """Decide from all the parts who is who, and which repositories are about deep learning."""
    records: Counter[str] = Counter()
    topical: Counter[str] = Counter()
    for summary in summaries:
        records.update(summary.records)
        topical.update(summary.topical)
    verdicts = {}
    for repository in records:
        verdict = is_about_deep_learning(repository, records[repository], topical[repository], settings)
        if verdict is not None:
            verdicts[repository] = verdict
    links = sorted(link for summary in summaries for link in _LINKS.decode(summary.links))
    people = decide_with_overrules(read_overrules(lists), links).joins
    return MergeContext(people, verdicts, PullSet(pull for summary in summaries for pull in summary.pulls))


def _read(settings: Settings, catalogue: Catalogue, jobs: list[Job]) -> ReadResult:
    result = ReadResult([], {})
    for job, outcome in zip(jobs, tasks.read_whole(settings, catalogue, jobs), strict=True):
        notes, failure = tasks.final_notes(job, outcome.notes, outcome.error, bool(outcome.rows))
        result.rows.extend(outcome.rows)
        result.notes[job.source.name] = [*notes, failure] if failure else notes
    return result


def _group_by_entity(groups: Iterable[tuple[EntityKey, list[RecordRow]]]) -> Entities:
    entities = defaultdict(list)
    for key, rows in groups:
        for row, iri in zip(rows, entities_of(key, (row.identity for row in rows)), strict=True):
            entities[iri].append(row)
    return entities


def _stored(iri: str, entities: Entities) -> StoredEntity:
    return StoredEntity(iri, [row.body for row in entities[iri]])


def _summarise(settings: Settings, entities: Entities) -> PartSummary:
    links = [link for iri in entities for link in who_is_who.links_of(_stored(iri, entities), settings)]
    pulls = [iri for iri, rows in entities.items() if rows[0].key.kind is Kind.PULL_REQUEST]
    summary = PartSummary(pulls, msgspec.json.encode(links), Counter(), Counter())
    for iri, rows in entities.items():
        if repository := repository_url_of(iri):
            summary.records[repository] += len(rows)
            summary.topical[repository] += sum(row.topical for row in rows)
    return summary


def _write_entities(
    settings: Settings, catalogue: Catalogue, url: str, entities: Entities, context: bytes
) -> list[CountedTriple]:
    """Write one shard of entities, and return their triples about the things that entities share."""
    counts = SharedTripleCounts()

    def chunks() -> Iterator[bytes]:
        for batch in batches(sorted(entities), ENTITIES_PER_BATCH):
            described = describe_with_packed_context(settings, context, [_stored(iri, entities) for iri in batch])
            counts.add(described.counts)
            yield described.triples

    _write(url, chunks())
    return [CountedTriple(triple[0], triple, uses) for triple, uses in counts.spelled_out(catalogue).items()]


def _write_things(url: str, groups: Iterable[tuple[str, list[CountedTriple]]]) -> None:
    """Write one shard of shared things, each settled from all the triples that entities gave about it."""

    def chunks() -> Iterator[bytes]:
        for _, triples in sorted(groups):
            counts: Counter[Triple] = Counter()
            for counted in triples:
                counts[counted.triple] += counted.uses
            yield lines(shareable_description(choose_triples(counts.items()))).encode()

    _write(url, chunks())


def _write(url: str, chunks: Iterable[bytes]) -> None:
    system, path = file_system(url)
    try:
        with as_os_errors(), system.open(path, "wb") as file:
            for chunk in chunks:
                file.write(chunk)
    except OSError as error:
        raise KgError(
            f"Cannot write {public_name(url)}: {error.strerror}. Every worker must reach that folder."
        ) from error


def _prepare_folder(target: str) -> None:
    """Create the target folder, or clear it of an unfinished run's shards. Any other content is refused."""
    system, path = file_system(target)
    try:
        with as_os_errors():
            system.makedirs(path, exist_ok=True)
            present = system.ls(path, detail=False) if system.exists(path) else []
            if not all(_SHARD_NAME.fullmatch(name.rpartition("/")[2]) for name in present):
                raise UsageError(f"{public_name(target)} is not empty. Name a new folder for the shards.")
            for name in present:
                system.rm_file(name)
    except OSError as error:
        raise KgError(f"Cannot write to {public_name(target)}: {error.strerror}.") from error


def _mark_finished(target: str, count: int) -> None:
    """Check that all `count` shards have arrived, and write the file that says so."""
    system, path = file_system(target)
    system.invalidate_cache()
    if len(system.ls(path)) != count:
        raise KgError(f"Not all shards are in {public_name(target)}. It has to be a folder that all machines share.")
    _write(f"{target}/{SUCCESS_FILE}", ())
