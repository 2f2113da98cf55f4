"""From sources to shards of N-Triples, with no store. Records stay on the workers.

All records of an entity have its key, so a shuffle by key brings them together. What the merge has to know
of the whole, which is who is who and what each repository is about, is small enough to pass through the client.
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

from extractors.errors import KgError
from extractors.model.addresses import home_of
from extractors.model.fields import Kind
from extractors.model.record import Note
from extractors.operators.catalogue import Catalogue
from extractors.settings import Settings, load_settings
from kg.errors import UsageError
from kg.ingest import tasks
from kg.ingest.cluster.connection import Cluster, checked
from kg.ingest.discovery import Source, SourceKind, find_sources
from kg.ingest.planning import IngestOptions, Job, plan
from kg.ingest.report import Report
from kg.ingest.urls import as_os_errors, file_system, is_url, public_name
from kg.merge.context import MergeContext
from kg.merge.deep_learning import is_about_deep_learning
from kg.merge.people.overrules import decide_with
from kg.pool import batches
from kg.progress import Progress
from kg.rdf.shared_things import ClaimCounts, settle
from kg.rdf.terms import Triple, lines
from kg.store.index import who_is_who
from kg.store.index.entity_triples import BATCH, describe, pack
from kg.store.people_file import read_overrules
from kg.store.records.rows import Key, RecordRow, Stored, entities_of

SHARD = 2**24
"""Bytes of sources for one shard, at most."""
DONE = "_SUCCESS"

_OURS = re.compile(r"(?:pulls|things)-\d+\.nt")

Entities = dict[str, list[RecordRow]]
"""By IRI."""


class Read(NamedTuple):
    rows: list[RecordRow]
    notes: dict[str, list[Note]]


class CountedTriple(NamedTuple):
    subject: str
    triple: Triple
    uses: int


class PartSummary(NamedTuple):
    """What one part of the pull requests contributes to the merge's Context."""

    pulls: int
    links: dict[str, bytes]
    records: Counter[str]
    topical: Counter[str]
    """Both by repository."""


def write_shards(
    cluster: Cluster, paths: Iterable[str], ingest_options: IngestOptions, target: str, lists: Path, progress: Progress
) -> tuple[Report, int]:
    """`lists` is the folder that may hold the user's own. Returns the summary and the number of shards."""
    import dask.bag

    if not is_url(target):
        target = os.path.abspath(target)  # noqa: PTH100
    settings, catalogue, client = load_settings(lists), Catalogue.of(lists), cluster.client
    sources = _find_files(paths)
    planned = plan(sources, ingest_options, reader="", known=None)
    _prepare(target)
    size = sum(job.source.size or 0 for job in planned.jobs) // (4 * sum(client.nthreads().values()) or 1)
    groups = list(tasks.whole_files(planned.jobs, min(SHARD, max(size, tasks.TASK)))) or [[]]

    def each(function: Any, *futures: list[Any]) -> list[Any]:
        return list(client.map(checked(function), *futures, pure=False))

    def gathered(task: str, futures: list[Any]) -> Iterator[Any]:
        for done, future in enumerate(futures):
            progress(task, done, len(futures))
            yield future.result()

    def named(kind: str, parts: list[Any]) -> list[str]:
        return [f"{target}/{kind}-{number:05}.nt" for number in range(len(parts))]

    def shuffled(futures: list[Any], attribute: str) -> list[Any]:
        """From lists of items to lists of groups that share an attribute. There may be more lists afterwards."""
        bag = dask.bag.from_delayed(futures).groupby(attrgetter(attribute), shuffle="tasks")
        return list(client.compute(bag.to_delayed()))

    read = [client.submit(checked(partial(_read, settings, catalogue, group)), pure=False) for group in groups]
    parts = each(_resolve, shuffled(each(attrgetter("rows"), read), "key"))
    notes = dict(planned.notes)
    for said in gathered("Reading", each(attrgetter("notes"), read)):
        notes |= said
    del read  # The workers may now forget them.

    surveys = list(gathered("Sorting", each(partial(_survey, settings), parts)))
    context = client.submit(bytes, pack(_context(surveys, settings, lists)), pure=False)
    claims = each(partial(_write_entities, settings, catalogue), named("pulls", parts), parts, [context] * len(parts))
    things = shuffled(claims, "subject")
    list(gathered("Writing", each(_write_things, named("things", things), things)))
    _seal(target, len(parts) + len(things))

    summary = Report(read=len(planned.jobs), pull_requests=sum(survey.pulls for survey in surveys))
    for source in sources:
        summary.add_notes(source.name, source.named, notes[source.name])
    return summary, len(parts) + len(things)


def _find_files(paths: Iterable[str]) -> list[Source]:
    with TemporaryDirectory() as scratch:
        sources = find_sources(paths, Path(scratch))
    if any(source.kind is SourceKind.STREAM for source in sources):
        raise UsageError("The workers cannot read this machine's standard input or pipes. Give files.")
    return sources


def _context(surveys: list[PartSummary], settings: Settings, lists: Path) -> MergeContext:
    records: Counter[str] = Counter()
    topical: Counter[str] = Counter()
    for survey in surveys:
        records.update(survey.records)
        topical.update(survey.topical)
    verdicts = {home: is_about_deep_learning(home, records[home], topical[home], settings) for home in records}
    found = [link for survey in surveys for encoded in survey.links.values() for link in who_is_who.decode(encoded)]
    people = decide_with(read_overrules(lists), found).joins
    return MergeContext(people, {home: verdict for home, verdict in verdicts.items() if verdict is not None})


def _read(settings: Settings, catalogue: Catalogue, jobs: list[Job]) -> Read:
    read = Read([], {})
    for job, outcome in zip(jobs, tasks.read_whole(settings, catalogue, jobs), strict=True):
        notes, failure = tasks.conclude(job, outcome.notes, outcome.error, bool(outcome.rows))
        read.rows.extend(outcome.rows)
        read.notes[job.source.name] = [*notes, failure] if failure else notes
    return read


def _resolve(groups: Iterable[tuple[Key, list[RecordRow]]]) -> Entities:
    entities = defaultdict(list)
    for key, rows in groups:
        for row, iri in zip(rows, entities_of(key, (row.identity for row in rows)), strict=True):
            entities[iri].append(row)
    return entities


def _stored(iri: str, entities: Entities) -> Stored:
    return Stored(iri, [row.body for row in entities[iri]])


def _survey(settings: Settings, entities: Entities) -> PartSummary:
    found = who_is_who.find(settings, (_stored(iri, entities) for iri in entities))
    pulls = sum(rows[0].key.kind is Kind.PULL_REQUEST for rows in entities.values())
    survey = PartSummary(pulls, found, Counter(), Counter())
    for iri, rows in entities.items():
        if home := home_of(iri):
            survey.records[home] += len(rows)
            survey.topical[home] += sum(row.topical for row in rows)
    return survey


def _write_entities(
    settings: Settings, catalogue: Catalogue, url: str, entities: Entities, context: bytes
) -> list[CountedTriple]:
    """Returns their claims about the things that they share with others."""
    counts = ClaimCounts()

    def chunks() -> Iterator[bytes]:
        for batch in batches(sorted(entities), BATCH):
            described = describe(settings, context, [_stored(iri, entities) for iri in batch])
            counts.add(described.counts)
            yield described.triples

    _write(url, chunks())
    return [CountedTriple(triple[0], triple, uses) for triple, uses in counts.spelled_out(catalogue).items()]


def _write_things(url: str, groups: Iterable[tuple[str, list[CountedTriple]]]) -> None:
    def chunks() -> Iterator[bytes]:
        for _, claims in sorted(groups):
            counts: Counter[Triple] = Counter()
            for claim in claims:
                counts[claim.triple] += claim.uses
            yield lines(settle(counts.items())).encode()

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


def _prepare(target: str) -> None:
    """Only the shards of a run that never finished are removed."""
    system, path = file_system(target)
    try:
        with as_os_errors():
            system.makedirs(path, exist_ok=True)
            present = system.ls(path, detail=False) if system.exists(path) else []
            if not all(_OURS.fullmatch(name.rpartition("/")[2]) for name in present):
                raise UsageError(f"{public_name(target)} is not empty. Name a new folder for the shards.")
            for name in present:
                system.rm_file(name)
    except OSError as error:
        raise KgError(f"Cannot write to {public_name(target)}: {error.strerror}.") from error


def _seal(target: str, count: int) -> None:
    system, path = file_system(target)
    system.invalidate_cache()
    if len(system.ls(path)) != count:
        raise KgError(f"Not all shards are in {public_name(target)}. It has to be a folder that all machines share.")
    _write(f"{target}/{DONE}", ())
