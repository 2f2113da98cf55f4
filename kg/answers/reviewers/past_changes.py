"""Fetch pull requests in the shape that the ranking of reviewers takes."""

from collections import defaultdict
from datetime import UTC, date, datetime
from math import inf

from extractors.model.dates import is_instant
from kg.answers.parts.scope import Scope
from kg.answers.reviewers.ranking import PastChange
from kg.answers.reviewers.similarity import terms_of
from kg.rdf.terms import literal
from kg.store.snapshot import Snapshot

_SECONDS_PER_DAY = 86400

_PROPERTY_BY_VARIABLE = {
    "number": "number",
    "instant": "createdAt",
    "created": "createdOn",
    "merged": "mergedOn",
    "landed": "mergedAt",
    "listed": "reviewsKnown",
}
# Oxigraph joins an optional subquery in one scan. A plain OPTIONAL is looked up row by row, in six times as long.
_SCANNED = "\n    ".join(
    f"OPTIONAL {{ SELECT ?pr ?{variable} {{ ?pr kg:{name} ?{variable} }} }}"
    for variable, name in _PROPERTY_BY_VARIABLE.items()
)
_LOOKED_UP = " ".join(f"OPTIONAL {{ ?pr kg:{name} ?{variable} }}" for variable, name in _PROPERTY_BY_VARIABLE.items())
_CHOSEN = """{{ SELECT ?pr ?id ?number ?instant ?created ?merged ?landed ?listed {{
    {candidates}
    MINUS {{ ?pr kg:mechanical true }}
    BIND(COALESCE(?number, ?pr) AS ?id)
    BIND(COALESCE(?created, ?merged) AS ?start){filters}
  }}{latest} }}"""
_PULLS = """SELECT ?id ?number ?instant ?created ?merged ?landed ?listed ?author ?title {{
  {chosen}
  OPTIONAL {{ ?pr kg:author ?author }}
  OPTIONAL {{ ?pr kg:title ?title }}
}}"""
# By file, so that each name is read from the index once.
_FILES = """SELECT ?file (GROUP_CONCAT(STR(?id)) AS ?ids) {{
  {chosen}
  OPTIONAL {{ ?pr kg:file ?file }}
  MINUS {{
    {{ SELECT ?move {{ ?move kg:edited false }} }}
    {{ SELECT ?move ?file {{ {{ ?move kg:oldPath ?file }} UNION {{ ?move kg:newPath ?file }} }} }}
    {{ SELECT ?pr ?move {{ ?pr kg:rename ?move }} }}
  }}
}} GROUP BY ?file"""
# Instants, days and undated reviews do not compare, so each kind has its own first review.
_REVIEWS = """SELECT ?number ?reviewer (MIN(COALESCE(?instant, ?day)) AS ?when) {{
  {{ SELECT ?pr ?number {{ ?pr kg:number ?number FILTER(?number >= {lowest} && ?number <= {highest}) }} }}
  {{ SELECT ?pr {{ ?pr kg:repository <{repository}> }} }}
  {{ SELECT ?pr ?review {{ ?pr kg:review ?review }} }}
  {{ SELECT ?review ?reviewer {{ ?review kg:reviewer ?reviewer }} }}
  OPTIONAL {{ SELECT ?review ?instant {{ ?review kg:submittedAt ?instant }} }}
  OPTIONAL {{ SELECT ?review ?day {{ ?review kg:submittedOn ?day }} }}
}} GROUP BY ?number ?reviewer (BOUND(?instant) AS ?timed) (BOUND(?day) AS ?dated)"""


def fetch_changes(
    snapshot: Snapshot,
    scope: Scope,
    *,
    latest: int | None = None,
    before: str = "",
    leave_out: str = "",
    touching: tuple[str, ...] = (),
) -> tuple[list[PastChange], list[str]]:
    """The dated changes of the scope's repository, and the queries that found them. A commit has the number 0.

    Mechanical changes, files that were only moved, and reviews by bots and by the author are left out.

    `latest` keeps only that many of the newest, and `before` only those before a day or an instant. Both go by the
    opening, or else by the merge. `leave_out` is the IRI of a change to skip, and `touching` keeps only the changes
    to those files.
    """
    filters = scope.period()
    if before:
        earlier = f'!BOUND(?start) || ?start < "{before[:10]}"^^xsd:date'
        if is_instant(before):
            earlier += f' || IF(BOUND(?created), ?instant, ?landed) < "{before}"^^xsd:dateTime'
        filters.append(f"FILTER({earlier})")
    candidates = f"?pr kg:repository <{scope.repository}> .\n    {_SCANNED}"
    if touching:
        paths = " ".join(map(literal, touching))
        subquery = f"SELECT DISTINCT ?pr {{ VALUES ?touched {{ {paths} }} ?pr kg:file ?touched }}"
        candidates = f"{{ {subquery} }} LATERAL {{ ?pr kg:repository <{scope.repository}> {_LOOKED_UP} }}"
    if leave_out:
        filters.append(f"FILTER(?pr != <{leave_out}>)")
    chosen = _CHOSEN.format(
        candidates=candidates,
        filters="".join(f"\n    {each}" for each in filters),
        latest=f" ORDER BY DESC(?start) DESC(?instant) DESC(?landed) DESC(?number) LIMIT {latest}" if latest else "",
    )
    queries = [query.format(chosen=chosen) for query in (_PULLS, _FILES)]
    pulls, changed = snapshot.select_all(queries)
    files = defaultdict(list)
    for row in changed:
        if "file" in row:
            for change in row["ids"].split():
                files[change].append(row["file"])
    # A range of numbers may hold a few pull requests too many, and is far quicker than choosing them again.
    numbers = [int(row["number"]) for row in pulls if "number" in row] or [0]
    reviews_query = _REVIEWS.format(repository=scope.repository, lowest=min(numbers), highest=max(numbers))
    reviews, bots = defaultdict(list), snapshot.bots
    rows = snapshot.select(reviews_query) if snapshot.has("[] kg:review []") else []
    for row in rows:
        if row["reviewer"] not in bots:
            reviews[row["number"]].append(row)
    changes = (_past_change(pull, files[pull["id"]], reviews[pull["id"]]) for pull in pulls)
    return [change for change in changes if change.known < inf], [*queries, reviews_query]


def _past_change(pull: dict[str, str], files: list[str], reviews: list[dict[str, str]]) -> PastChange:
    """A change from its rows in the three queries. If nothing dates it, its `known` is infinite."""
    author = pull.get("author", "")
    opened = pull.get("instant") or pull.get("created")
    merged = pull.get("landed") or pull.get("merged")
    first_reviews: dict[str, float] = {}
    for review in reviews:
        reviewer = review["reviewer"]
        when = review.get("when", merged)  # A review without a date came before the merge at the latest.
        if when and reviewer != author:
            first_reviews[reviewer] = min(end_of(when), first_reviews.get(reviewer, inf))
    earliest_event = min([end_of(merged) if merged else inf, *first_reviews.values()])
    title = pull.get("title", "")
    paths = tuple(sorted(files))
    return PastChange(
        number=int(pull.get("number", 0)),
        opened=start_of(opened) if opened else None,
        known=end_of(opened) if opened else earliest_event,
        author=author,
        terms=terms_of(title, paths),
        reviews=first_reviews,
        title=title,
        files=paths,
        landed=start_of(merged) if merged else None,
        reviews_listed="listed" in pull,
    )


def start_of(when: str) -> float:
    """An instant, or the start of a day, as days since 1970."""
    return datetime.fromisoformat(when).replace(tzinfo=UTC).timestamp() / _SECONDS_PER_DAY


def end_of(when: str) -> float:
    """An instant, or the end of a day, as days since 1970.

    What is dated only by its day counts from that day's end, so that it is never known too early.
    """
    return start_of(when) + (0 if is_instant(when) else 0.99999)


def day_of(days: float) -> date:
    """The date of a time that is given as days since 1970."""
    return datetime.fromtimestamp(days * _SECONDS_PER_DAY, UTC).date()
