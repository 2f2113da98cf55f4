"""`kg status`: what a store holds, and what it lacks."""

from dataclasses import dataclass, field
from typing import Annotated

from kg.answers.parts.answer import Answer, day_cell
from kg.answers.parts.basis import coverage_warnings
from kg.answers.parts.named_cells import label_cell
from kg.answers.parts.parameters import About
from kg.store.index.summaries.tallies import COMMITS, PULL_REQUESTS
from kg.store.records.sync_positions import positions
from kg.store.snapshot import Snapshot

ABOUT_SOURCES = About("", "List the sources instead of the repositories.")

_FACT_BY_COLUMN = {
    "pull requests": PULL_REQUESTS,
    "with author": "author",
    "with reviews": "review",
    "with opening day": "createdOn",
    "with files": "file",
    "with operator": "operator",
    "other commits": COMMITS,
}
# For `--sparql`. Oxigraph joins subqueries in one scan of each, where it would look up a plain OPTIONAL row by row.
_REPOSITORY = "OPTIONAL { SELECT ?pr ?repository { ?pr kg:repository ?repository } }"
_COUNT = """SELECT ?repository (COUNT(*) AS ?count) {{
  {{ SELECT DISTINCT ?pr {{ ?pr {fact} }} }} {repository} {without}
}} GROUP BY ?repository"""
_SPANS = f"""SELECT ?repository (MIN(?day) AS ?first) (MAX(?day) AS ?last) {{
  {{ SELECT ?pr ?day {{ ?pr kg:createdOn|kg:mergedOn|kg:closedOn ?day }} }} {_REPOSITORY}
}} GROUP BY ?repository"""


@dataclass
class StoreStatus(Answer):
    sources: int = 0
    """How many sources have records in the store."""
    syncs: dict[str, str] = field(default_factory=dict)
    """When each synced repository was last brought up to date."""
    staged: list[str] = field(default_factory=list)
    """The sources that an unfinished run has staged, and not published."""


def summarise_store(snapshot: Snapshot, *, sources: Annotated[bool, ABOUT_SOURCES] = False) -> StoreStatus:
    """Say what the store holds, and what it lacks."""
    if sources:
        rule = "How many pull requests each source describes, with the commits that none claims."
        paths = snapshot.records.paths()
        status = StoreStatus(["source", "pull requests"], [[path, paths[path]] for path in paths if paths[path]], rule)
    else:
        status = _coverage(snapshot)
    status.basis = snapshot.tallies.total(PULL_REQUESTS)
    status.sources = _count_sources(snapshot)
    staged = [source.path for source in snapshot.records.sources.all_staged()]
    for url, position in sorted(positions(snapshot.records.sources).items()):
        status.syncs[url] = position.in_words(is_published=url not in staged)
    status.staged = [path for path in staged if path not in status.syncs]
    return status


def _count_sources(snapshot: Snapshot) -> int:
    """How many sources describe a change. Only a clone has other records, so only its records are looked into."""
    query = """SELECT count(*) FROM sources WHERE NOT staged AND EXISTS (
                 SELECT 1 FROM records WHERE source = sources.id AND (coverage IS NULL OR kind IN (?, ?)))"""
    count: int = snapshot.records.db.execute(query, (PULL_REQUESTS, COMMITS)).fetchone()[0]
    return count


def _coverage(snapshot: Snapshot) -> StoreStatus:
    """The table with a row for each repository: its span of days, and how many changes have each fact."""
    rule = "Each repository, the largest first, with its span of days and how many pull requests have each fact."
    columns = ["repository", "first", "last", *_FACT_BY_COLUMN, "releases", "share of commits"]
    status = StoreStatus(columns, rule=rule, queries=_queries(snapshot))
    clones = {coverage.repository: coverage for coverage in snapshot.coverages}
    status.notes += coverage_warnings(snapshot, clones)
    counts = snapshot.tallies.facts_by_repository()
    for iri in sorted(counts, key=lambda iri: (-counts[iri][PULL_REQUESTS], iri)):
        name = label_cell(snapshot, iri) if iri else "(unknown)"
        first, last = map(day_cell, snapshot.tallies.span_of(iri))
        of_the_clone = [clones[iri].releases, clones[iri].share] if iri in clones else [None, None]
        status.cells.append(
            [name, first, last, *(counts[iri][fact] for fact in _FACT_BY_COLUMN.values()), *of_the_clone]
        )
    return status


def _queries(snapshot: Snapshot) -> list[str]:
    """The SPARQL that gives the same spans and counts as the tallies."""
    queries = [_SPANS]
    for fact in _FACT_BY_COLUMN.values():
        pattern = f"a kg:{fact}" if fact in (PULL_REQUESTS, COMMITS) else f"kg:{fact} []"
        without = "" if fact == COMMITS else "MINUS { ?pr a kg:Commit }"
        if snapshot.has(f"?pr {pattern}"):
            queries.append(_COUNT.format(fact=pattern, repository=_REPOSITORY, without=without))
    return queries
