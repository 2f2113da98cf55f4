"""From sources to shards of N-Triples, with no store. Records stay on the workers.

All records of a pull request have its number, so a shuffle by number brings them together. What the merge has to know
of the whole, which is who is who and what each repository is about, is small enough to pass through the client.
"""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import msgspec

from extractors.errors import KgError, SourceError
from extractors.model import Note
from extractors.operators.catalogue import Catalogue
from extractors.settings import Settings, load_settings, repo_option
from kg.errors import UsageError
from kg.ingest import tasks
from kg.ingest.cluster.connection import Cluster, checked
from kg.ingest.jobs import Job, check_repository, plan
from kg.ingest.sources import find_sources
from kg.ingest.summary import Report, add_notes
from kg.ingest.urls import as_os_errors, file_system, is_url, public_name
from kg.merge.entity import Context
from kg.merge.identity import Identity, resolve
from kg.merge.people import Link, decide, find_links, read_overrules, strongest
from kg.pool import batches
from kg.progress import Progress
from kg.rdf import iris
from kg.rdf.triples import Triple, lines, settle, spelled_out
from kg.store import domains
from kg.store.describing import describe_pulls
from kg.store.records import Row, decode

SHARD = 2**24
"""Bytes of sources for one shard, at most."""
DONE = "_SUCCESS"

_OURS = re.compile(r"(?:pulls|things)-\d+\.nt")

Pulls = dict[str, list[Row]]


class Survey(NamedTuple):
    """What one part of the pull requests contributes to the merge's Context."""

    pulls: int
    links: list[Link]
    records: Counter[str]
    topical: Counter[str]
    """Both by repository."""


def write_shards(
    cluster: Cluster, paths: Iterable[str], repo: str | None, target: str, lists: Path, progress: Progress
) -> tuple[Report, int]:
    """`lists` is the folder that may hold the user's own. Returns the report and the number of shards."""
    import dask.bag

    check_repository(repo)
    target = target if is_url(target) else os.path.abspath(target)  # noqa: PTH100
    settings, catalogue, report, client = load_settings(lists), Catalogue.of(lists), Report(), cluster.client
    jobs = list(_plan(paths, repo, report))
    _prepare(target)
    size = sum(job.source.size for job in jobs) // (4 * sum(client.nthreads().values()) or 1)
    groups = list(tasks.whole_files(jobs, min(SHARD, max(size, tasks.TASK)))) or [[]]

    def each(function: Any, futures: list[Any]) -> list[Any]:
        return list(client.map(checked(function), futures, pure=False))

    def gathered(task: str, futures: list[Any]) -> Iterator[Any]:
        for done, future in enumerate(futures):
            progress(task, done, len(futures))
            yield future.result()

    def named(kind: str, parts: list[Any]) -> list[str]:
        return [f"{target}/{kind}-{number:05}.nt" for number in range(len(parts))]

    def shuffled(futures: list[Any]) -> list[Any]:
        """From lists of pairs to lists of groups with the same first item. There may be more lists afterwards."""
        bag = dask.bag.from_delayed(futures).groupby(_first, shuffle="tasks")
        return list(client.compute(bag.to_delayed()))

    read = [client.submit(checked(partial(_read, settings, catalogue, group)), pure=False) for group in groups]
    pulls = each(_resolve, shuffled(each(_rows, read)))
    for group, said in zip(groups, gathered("Reading", each(_notes, read)), strict=True):
        for job, notes in zip(group, said, strict=True):
            add_notes(report, job.source.name, job.source.named, notes)
    del read  # The workers may now forget them.

    surveys = list(gathered("Sorting", each(_survey, pulls)))
    report.read, report.pull_requests = len(jobs), sum(survey.pulls for survey in surveys)
    context = client.submit(bytes, msgspec.json.encode(_context(surveys, settings, lists)), pure=False)
    write_pulls = checked(partial(_write_pulls, settings, catalogue))
    things = shuffled(client.map(write_pulls, named("pulls", pulls), pulls, [context] * len(pulls), pure=False))
    list(gathered("Writing", client.map(checked(_write_things), named("things", things), things, pure=False)))
    _seal(target, len(pulls) + len(things))
    return report, len(pulls) + len(things)


def _plan(paths: Iterable[str], repo: str | None, report: Report) -> Iterator[Job]:
    with TemporaryDirectory() as scratch:
        sources = find_sources(paths, Path(scratch))
    for source in sources:
        if source.name.startswith("stdin:"):
            raise UsageError("The workers cannot read this machine's standard input or pipes. Give files.")
        try:
            yield plan(source, None, repo_option(repo, source.named) if repo else "", "")
        except SourceError as error:
            add_notes(report, source.name, source.named, [Note("failed", str(error))])


def _context(surveys: list[Survey], settings: Settings, lists: Path) -> Context:
    records: Counter[str] = Counter()
    topical: Counter[str] = Counter()
    for survey in surveys:
        records.update(survey.records)
        topical.update(survey.topical)
    verdicts = ((name, domains.judge(name, count, topical[name], settings)) for name, count in records.items())
    people = decide((link for survey in surveys for link in survey.links), read_overrules(lists))
    return Context(people, {name: verdict for name, verdict in verdicts if verdict is not None})


def _read(settings: Settings, catalogue: Catalogue, jobs: list[Job]) -> tuple[list[Row], list[list[Note]]]:
    rows, said = [], []
    for job, reading in zip(jobs, tasks.read_whole(settings, catalogue, jobs), strict=True):
        notes, failure = tasks.conclude(job, reading.notes, reading.error, bool(reading.rows))
        rows += reading.rows
        said.append([*notes, failure] if failure else notes)
    return rows, said


def _rows(read: tuple[list[Row], object]) -> list[Row]:
    return read[0]


def _notes(read: tuple[object, list[list[Note]]]) -> list[list[Note]]:
    return read[1]


def _first(item: tuple[object, ...]) -> object:
    return item[0]


def _resolve(groups: Iterable[tuple[int, list[Row]]]) -> Pulls:
    pulls = defaultdict(list)
    for number, rows in groups:
        identities = [msgspec.json.decode(row.identity, type=Identity) for row in rows]
        places = resolve(number, identities)
        for row, identity in zip(rows, identities, strict=True):
            pulls[places[identity]].append(row)
    return pulls


def _survey(pulls: Pulls) -> Survey:
    with_commits = (rows for rows in pulls.values() if any(row.from_git for row in rows))
    links = (link for rows in with_commits for link in find_links(decode(row.body for row in rows)) if link.login)
    homes = [(home, row.topical) for iri, rows in pulls.items() if (home := iris.repository_of(iri)) for row in rows]
    topical = Counter(home for home, topical in homes if topical)
    return Survey(len(pulls), strongest(links), Counter(home for home, _ in homes), topical)


def _write_pulls(
    settings: Settings, catalogue: Catalogue, url: str, pulls: Pulls, context: bytes
) -> list[tuple[str, Triple, int]]:
    """Returns their claims about the entities that they share with others."""
    claims: Counter[Triple] = Counter()

    def chunks() -> Iterator[bytes]:
        for batch in batches(sorted(pulls), 250):
            stored = [(iri, [row.body for row in pulls[iri]]) for iri in batch]
            described = describe_pulls(settings, context, stored)
            claims.update(described.counts)
            yield described.own

    _write(url, chunks())
    return [(triple[0], triple, count) for triple, count in spelled_out(claims, catalogue).items()]


def _write_things(url: str, groups: Iterable[tuple[str, list[tuple[str, Triple, int]]]]) -> None:
    def chunks() -> Iterator[bytes]:
        for _, claims in sorted(groups):
            counts: Counter[Triple] = Counter()
            for _, triple, count in claims:
                counts[triple] += count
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
