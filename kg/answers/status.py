"""What a store holds, and what it lacks."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Annotated

from kg.answers.parts.answer import Answer, day_cell
from kg.answers.parts.basis import caveats
from kg.answers.parts.named_cells import label_of
from kg.answers.parts.parameters import About
from kg.store.records.sync_positions import positions
from kg.store.snapshot import Snapshot

SOURCES = About("", "List the sources instead of the repositories.")

_COUNTED = {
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
class Stock(Answer):
    sources: int = 0
    syncs: dict[str, str] = field(default_factory=dict)
    """When each synced repository was last brought up to date."""
    staged: list[str] = field(default_factory=list)
    """What unfinished runs have left."""


def take_stock(snapshot: Snapshot, *, sources: Annotated[bool, SOURCES] = False) -> Stock:
    """Say what the store holds, and what it lacks."""
    paths = {path: count for path, count in snapshot.records.paths().items() if count}
    if sources:
        rule = "How many pull requests each source describes, with the commits that none claims."
        stock = Stock(["source", "pull requests"], [[path, count] for path, count in paths.items()], rule)
    else:
        stock = _coverage(snapshot)
    stock.basis = snapshot.count("?pr a kg:PullRequest")
    stock.sources = len(paths)
    stock.staged = [source.path for source in snapshot.records.sources.all_staged()]
    for url, position in sorted(positions(snapshot.records.sources).items()):
        stock.syncs[url] = "interrupted; run it again to go on" if position.after else position.finished
    return stock


def _coverage(snapshot: Snapshot) -> Stock:
    rule = "Each repository, the largest first, with its span of days and how many pull requests have each fact."
    stock = Stock(
        ["repository", "first", "last", *_COUNTED, "releases", "share of commits"], rule=rule, queries=[_SPANS]
    )
    clones = {coverage.repository: coverage for coverage in snapshot.records.sources.coverages()}
    stock.notes += caveats(snapshot, clones)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    present = {column: fact for column, fact in _COUNTED.items() if snapshot.has(f"?pr {fact}")}
    for column, fact in present.items():
        without = "" if column == "other commits" else "MINUS { ?pr a kg:Commit }"
        stock.queries.append(_COUNT.format(fact=fact, repository=_REPOSITORY, without=without))
    span_rows, *counted = snapshot.select_all(stock.queries)
    for column, rows in zip(present, counted, strict=True):
        for row in rows:
            if row["count"] != "0":
                counts[row.get("repository", "")][column] = int(row["count"])
    spans = {row.get("repository", ""): row for row in span_rows}
    for iri in sorted(counts, key=lambda iri: (-counts[iri]["pull requests"], iri)):
        name = label_of(snapshot, iri) if iri else "(unknown)"
        span = spans.get(iri, {})
        first, last = day_cell(span.get("first")), day_cell(span.get("last"))
        of_the_clone = [clones[iri].releases, clones[iri].share] if iri in clones else [None, None]
        stock.cells.append([name, first, last, *(counts[iri][column] for column in _COUNTED), *of_the_clone])
    return stock
