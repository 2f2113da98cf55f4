"""Who should review a change, and how well that question would have been answered in the past."""

import re
from collections import Counter, defaultdict
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from extractors.errors import KgError
from kg.answers.ranking import Change, Experience, Suggestion, replay, reviews_in_order, topics
from kg.answers.scope import Answer, Scope
from kg.errors import UsageError
from kg.store.snapshot import Snapshot
from kg.store.triples import literal

HORIZON = timedelta(730)
"""Older reviews have all but lost their weight, and are not fetched for a ranking."""

_PULLS = """SELECT ?pr ?number ?author (COALESCE(?instant, ?created) AS ?opened) ?merged {{
  ?pr kg:number ?number .
  {scope}
  OPTIONAL {{ ?pr kg:author ?author }}
  OPTIONAL {{ ?pr kg:createdAt ?instant }}
}}"""
_FILES = "SELECT ?pr ?file {{\n  {{ SELECT ?pr {{ {scope} }} }}\n  ?pr kg:file ?file\n}}"
_REVIEWS = """SELECT ?pr ?reviewer (COALESCE(?instant, ?submitted, ?merged) AS ?when) {{
  {{ SELECT ?pr ?merged {{ {scope} }} }}
  ?pr kg:review ?review . ?review kg:reviewer ?reviewer .
  OPTIONAL {{ ?review kg:submittedOn ?submitted }}
  OPTIONAL {{ ?review kg:submittedAt ?instant }}
}}"""
_DIFF_FILE = re.compile(
    r"(?m)^(?:--- a/|\+\+\+ b/|rename (?:from|to) |diff --git a/(?=(\S+) b/\1$))([^\t\n]+?)(?: b/\1)?(?:\t.*)?$"
)


class Backtest(NamedTuple):
    answer: Answer
    predictions: list[dict[str, object]]


def files_in(text: str) -> list[str]:
    """Those of a diff, or one a line."""
    text = text.replace("\r\n", "\n")
    named = [found[2] for found in _DIFF_FILE.finditer(text)]
    return list(dict.fromkeys(named or filter(None, map(str.strip, text.split("\n")))))


def for_pull_request(snapshot: Snapshot, pull: str, scope: Scope) -> Answer:
    rows = snapshot.select(f"SELECT ?p ?o {{ VALUES ?p {{ kg:file kg:author kg:repository }} <{pull}> ?p ?o }}")
    said = {row["p"].partition("#")[2]: row["o"] for row in rows}
    scope = scope._replace(repository=scope.repository or said.get("repository", ""))
    files = [row["o"] for row in rows if row["p"].endswith("#file")]
    answer = for_files(snapshot, files, said.get("author", ""), scope, leave_out=pull)
    answer.notes += ["Its files are not known, so only its author and recent activity count."] * (not files)
    return answer


def for_files(snapshot: Snapshot, files: list[str], author: str, scope: Scope, leave_out: str = "") -> Answer:
    paths = tuple(sorted({file.removeprefix("./") for file in files}))
    scope = scope._replace(repository=scope.repository or _home_of(snapshot, paths))
    latest = snapshot.select(f"SELECT (MAX(?day) AS ?latest) {{ {scope.pattern()} }}")[0].get("latest")
    if latest:
        scope = scope._replace(since=max(scope.since or date.min, date.fromisoformat(latest) - HORIZON))
    changes, by_authors, queries = _changes(snapshot, scope)
    changes = [change for change in changes if change.pull != leave_out]
    verb, notes = "reviewed", []
    if sum(bool(change.reviews) for change in changes) < max(1, len(changes) // 100):
        verb, changes = "wrote", [change for change in by_authors if change.pull != leave_out]
        notes.append("The store has next to no reviews for this repository, so these are authors, not reviewers.")

    experience, reviews = Experience(), reviews_in_order(changes)
    for when, who, change in reviews:
        experience.add(change, who, when)
    rows: list[list[str | int | float | None]] = [
        [
            snapshot.label(each.who),
            round(each.score, 3),
            _day(experience.last[each.who]),
            _reason(snapshot, each, changes, verb),
        ]
        for each in (experience.rank(author, paths, reviews[-1][0]) if reviews else ())
    ]
    rule = (
        f"People by their share of the recent pull requests of {snapshot.label(scope.repository)} that they {verb}: "
        "those on the same files and folders, those of the same author, and all. The author and bots are left out."
    )
    basis = sum(bool(change.reviews) for change in changes)
    return Answer(["person", "score", "last active", "reason"], rows, rule, basis, queries, notes)


def backtest(snapshot: Snapshot, scope: Scope) -> Backtest:
    """`since` narrows what is predicted, and not what was known."""
    rows: list[list[str | int | float | None]] = []
    predictions: list[dict[str, object]] = []
    queries: list[str] = []
    for repository in [scope.repository] if scope.repository else _repositories(snapshot):
        changes, _, queries = _changes(snapshot, Scope(repository, None, scope.until))
        first = _days(scope.since.isoformat()) if scope.since else 0
        results = [result for result in replay(changes) if (result[0].opened or 0) >= first]
        name = snapshot.label(repository)
        for change, ranking, _ in results:
            predictions.append(
                {"repository": name, "number": change.number, "ranking": list(map(snapshot.label, ranking))}
            )
        ours = [_reciprocal_rank(change, ranking) for change, ranking, _ in results]
        floor = [_reciprocal_rank(change, active) for change, _, active in results]
        for method, ranks in (("kg reviewers", ours), ("most active in 90 days", floor)) if results else ():
            rows.append(
                [name, method, len(ranks), round(sum(ranks) / len(ranks), 3), round(ranks.count(1) / len(ranks), 3)]
            )
    if not rows:
        raise KgError("A backtest needs pull requests with a day of opening and reviews. Git holds neither.")
    rule = "Each reviewed pull request is ranked from the reviews before it was opened. The first ten count."
    columns = ["repository", "method", "pull requests", "mean reciprocal rank", "top 1"]
    return Backtest(Answer(columns, rows, rule, len(predictions), queries), predictions)


def _reciprocal_rank(change: Change, ranking: list[str]) -> float:
    return next((1 / rank for rank, who in enumerate(ranking, 1) if who in change.reviews), 0)


def _changes(snapshot: Snapshot, scope: Scope) -> tuple[list[Change], list[Change], list[str]]:
    """The pull requests with their reviewers, the same with their authors in that place, and the queries."""
    queries = [query.format(scope=scope.pattern()) for query in (_PULLS, _FILES, _REVIEWS)]
    pulls, file_rows, review_rows = map(snapshot.select, queries)
    bots = {row["bot"] for row in snapshot.select("SELECT ?bot { ?bot a kg:Bot }")}
    files: dict[str, list[str]] = defaultdict(list)
    for row in file_rows:
        files[row["pr"]].append(row["file"])
    reviews: dict[str, dict[str, float]] = defaultdict(dict)
    for row in sorted((row for row in review_rows if "when" in row), key=lambda row: _days(row["when"], end=True)):
        reviews[row["pr"]].setdefault(row["reviewer"], _days(row["when"], end=True))
    changes, by_authors = [], []
    for row in pulls:
        pull, author, opened = row["pr"], row.get("author", ""), _days(row["opened"]) if "opened" in row else None
        humans = {who: when for who, when in reviews[pull].items() if who != author and who not in bots}
        changes.append(Change(pull, int(row["number"]), opened, author, tuple(sorted(files[pull])), humans))
        if author and author not in bots and (when := _days(row["merged"]) if "merged" in row else opened):
            by_authors.append(changes[-1]._replace(author="", reviews={author: when}))
    return changes, by_authors, queries


def _days(when: str, *, end: bool = False) -> float:
    """A review of which only the day is known counts from that day's end, so that it never comes too early."""
    return datetime.fromisoformat(when).replace(tzinfo=UTC).timestamp() / 86400 + (
        0.99999 if end and "T" not in when else 0
    )


def _day(days: float) -> str:
    return datetime.fromtimestamp(days * 86400, UTC).date().isoformat()


def _reason(snapshot: Snapshot, suggestion: Suggestion, changes: list[Change], verb: str) -> str:
    theirs = (change for change in changes if suggestion.who in change.reviews)
    count = sum(suggestion.topic in topics(change.author, change.files) for change in theirs)
    kind, name = suggestion.topic
    where = f"in {name}" if kind == "path" else f"by {snapshot.label(name)}" if kind == "author" else "in all"
    return f"{verb} {count:,} {where}"


def _repositories(snapshot: Snapshot) -> list[str]:
    return sorted(
        row["repository"] for row in snapshot.select("SELECT DISTINCT ?repository { ?pr kg:repository ?repository }")
    )


def _home_of(snapshot: Snapshot, files: tuple[str, ...]) -> str:
    """The one repository that knows most of the files, or the only one that there is."""
    listed = " ".join(map(literal, files[:200]))
    rows = snapshot.select(
        f"SELECT DISTINCT ?file ?in {{ VALUES ?file {{ {listed} }} ?pr kg:file ?file ; kg:repository ?in }}"
    )
    known = Counter(row["in"] for row in rows) or Counter(_repositories(snapshot))
    best = [repository for repository, count in known.items() if count == max(known.values())]
    if len(best) != 1:
        raise UsageError("The files do not show which repository is meant. Name it with --repo.")
    return best[0]
