"""`kg status`: what a store holds, and what it lacks."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Annotated

from kg.answers.parts.answer import Answer, day_cell
from kg.answers.parts.basis import coverage_warnings
from kg.answers.parts.named_cells import label_cell
from kg.answers.parts.parameters import About
from kg.store.records.sync_positions import positions
from kg.store.snapshot import Snapshot

ABOUT_SOURCES = About("", "List the sources instead of the repositories.")

_PATTERN_BY_COLUMN = {
    "pull requests": "a kg:PullRequest",
    "with author": "kg:author []",
    "with reviews": "kg:review []",
    "with opening day": "kg:createdOn []",
    "with files": "kg:file []",
    "with operator": "kg:operator []",
    "other commits": "a kg:Commit",
}
# Oxigraph joins subqueries in one scan of each, where it would look up a plain OPTIONAL row by row.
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
    paths = {path: count for path, count in snapshot.records.paths().items() if count}
    if sources:
        rule = "How many pull requests each source describes, with the commits that none claims."
        status = StoreStatus(["source", "pull requests"], [[path, count] for path, count in paths.items()], rule)
    else:
        status = _coverage(snapshot)
    status.basis = snapshot.count("?pr a kg:PullRequest")
    status.sources = len(paths)
    staged = [source.path for source in snapshot.records.sources.all_staged()]
    for url, position in sorted(positions(snapshot.records.sources).items()):
        status.syncs[url] = position.in_words(is_published=url not in staged)
    status.staged = [path for path in staged if path not in status.syncs]
    return status


def _coverage(snapshot: Snapshot) -> StoreStatus:
    """The table with a row for each repository: its span of days, and how many changes have each fact."""
    rule = "Each repository, the largest first, with its span of days and how many pull requests have each fact."
    columns = ["repository", "first", "last", *_PATTERN_BY_COLUMN, "releases", "share of commits"]
    status = StoreStatus(columns, rule=rule, queries=[_SPANS])
    clones = {coverage.repository: coverage for coverage in snapshot.records.sources.coverages()}
    status.notes += coverage_warnings(snapshot, clones)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    present = {column: fact for column, fact in _PATTERN_BY_COLUMN.items() if snapshot.has(f"?pr {fact}")}
    for column, fact in present.items():
        without = "" if column == "other commits" else "MINUS { ?pr a kg:Commit }"
        status.queries.append(_COUNT.format(fact=fact, repository=_REPOSITORY, without=without))
    span_rows, *counted = snapshot.select_all(status.queries)
    for column, rows in zip(present, counted, strict=True):
        for row in rows:
            if row["count"] != "0":
                counts[row.get("repository", "")][column] = int(row["count"])
    spans = {row.get("repository", ""): row for row in span_rows}
    for iri in sorted(counts, key=lambda iri: (-counts[iri]["pull requests"], iri)):
        name = label_cell(snapshot, iri) if iri else "(unknown)"
        span = spans.get(iri, {})
        first, last = day_cell(span.get("first")), day_cell(span.get("last"))
        of_the_clone = [clones[iri].releases, clones[iri].share] if iri in clones else [None, None]
        status.cells.append([name, first, last, *(counts[iri][column] for column in _PATTERN_BY_COLUMN), *of_the_clone])
    return status
