"""Who should review a change, and how well that question would have been answered in the past."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from math import inf, log1p, nextafter
from typing import NamedTuple

from extractors.errors import KgError
from kg.answers.changes import bots_in, day_of, end_of, fetch_changes, start_of
from kg.answers.likeness import Terms, rarity, terms_of
from kg.answers.ranking import MEMORY, Change, History
from kg.answers.scope import Answer, Scope
from kg.errors import UsageError
from kg.rdf.triples import literal
from kg.store.snapshot import Snapshot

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
    """An open one as of now. Any other as of its opening, or else of the day of its merge."""
    wanted = "kg:file kg:author kg:title kg:repository kg:createdAt kg:createdOn kg:mergedOn kg:state"
    rows = snapshot.select(f"SELECT ?p ?o {{ VALUES ?p {{ {wanted} }} <{pull}> ?p ?o }}")
    said = {row["p"].partition("#")[2]: row["o"] for row in rows}
    files = tuple(sorted(row["o"] for row in rows if row["p"].endswith("#file")))
    scope = scope._replace(repository=scope.repository or said.get("repository") or _home_of(snapshot, files))
    start = said.get("createdAt") or said.get("createdOn") or said.get("mergedOn", "")
    if said.get("state") == "open":  # Whoever was around when it was opened may have left.
        start = ""
    answer = _suggest(snapshot, scope, said.get("author", ""), terms_of(said.get("title", ""), files), start, pull)
    if start:
        event = "opened" if "createdOn" in said else "merged"
        answer.notes.append(f"Only what was known before it was {event}, on {start[:10]}, counts.")
    if not files:
        answer.notes.append("Its files are not known, so only its title, its author and recent activity count.")
    return answer


def for_files(snapshot: Snapshot, files: list[str], author: str, scope: Scope) -> Answer:
    """As of the last thing that happened in the repository."""
    paths = tuple(sorted({file.removeprefix("./") for file in files}))
    scope = scope._replace(repository=scope.repository or _home_of(snapshot, paths))
    return _suggest(snapshot, scope, author, terms_of("", paths))


def _suggest(snapshot: Snapshot, scope: Scope, author: str, terms: Terms, start: str = "", pull: str = "") -> Answer:
    changes, queries = fetch_changes(snapshot, scope, latest=MEMORY, before=start, leave_out=pull)
    last = max((when for change in changes for when in (change.known, *change.reviews.values())), default=0)
    now = start_of(start) if start else nextafter(last, inf)
    if scope.until:
        now = min(now, nextafter(end_of(scope.until.isoformat()), inf))
    changes = [change.as_of(now) for change in changes if change.known < now]
    verb, notes = "reviewed", []
    if sum(bool(change.reviews) for change in changes) < max(1, len(changes) // 100):
        verb, nobody = "wrote", {"", *bots_in(snapshot)}
        changes = [
            change._replace(author="", reviews={change.author: change.known})
            for change in changes
            if change.author not in nobody
        ]
        notes.append("Next to none of these pull requests has a review, so these are authors, not reviewers.")

    having = Counter(term for change in changes for term in change.terms.keys() & terms.keys())
    rarities = {term: float(rarity(count, len(changes))) for term, count in having.items()}
    rows: list[list[str | int | float | None]] = []
    for who, score in History(changes).rank(author, terms, now).items():
        reviewed = [change for change in changes if who in change.reviews]
        written = [change for change in changes if change.author == who]
        reasons = [f"{verb} " + (_closest(reviewed, rarities) or f"{len(reviewed):,} in all")]
        if author and (count := sum(change.author == author for change in reviewed)):
            reasons.append(f"{count:,} by {snapshot.label(author)}")
        if closest := _closest(written, rarities):
            reasons.append(f"wrote {closest}")
        active = max([change.reviews[who] for change in reviewed] + [change.known for change in written])
        rows.append([snapshot.label(who), round(score, 3), day_of(active), ", ".join(reasons)])
    grounds = (
        "reviewed and wrote similar ones, reviewed the same author" if verb == "reviewed" else "wrote similar ones"
    )
    rule = (
        f"People by the recent pull requests of {snapshot.label(scope.repository)}: who {grounds}, and who is active. "
        "Similar ones share rare files, folders and words. The author and bots are left out."
    )
    basis = sum(bool(change.reviews) for change in changes)
    return Answer(["person", "score", "last active", "reason"], rows, rule, basis, queries, notes)


def _closest(changes: list[Change], rarities: dict[str, float]) -> str:
    """What these changes most tellingly share with ours, such as "3 in src/io". A path says more than a word."""
    counts = Counter(term for change in changes for term in change.terms.keys() & rarities.keys())
    if not counts:
        return ""
    term = max(counts, key=lambda term: (term.startswith("/"), rarities[term] ** 2 * log1p(counts[term]), term))
    return f"{counts[term]:,} in {term[1:]}" if term.startswith("/") else f'{counts[term]:,} with "{term}"'


def backtest(snapshot: Snapshot, scope: Scope) -> Backtest:
    """`since` narrows what is predicted, and not what was known."""
    rows: list[list[str | int | float | None]] = []
    predictions: list[dict[str, object]] = []
    queries: list[str] = []
    for repository in [scope.repository] if scope.repository else _repositories(snapshot):
        changes, queries = fetch_changes(snapshot, Scope(repository, None, scope.until))
        first = start_of(scope.since.isoformat()) if scope.since else -inf
        results = list(_replay(changes, first))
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
    rule = "Each reviewed pull request is ranked from what was known when it was opened. The first ten count."
    columns = ["repository", "method", "pull requests", "mean reciprocal rank", "top 1"]
    return Backtest(Answer(columns, rows, rule, len(predictions), queries), predictions)


def _replay(changes: list[Change], first: float) -> Iterator[tuple[Change, list[str], list[str]]]:
    """Each reviewed change, with the ranking and the most active reviewers as they were when it was opened."""
    history = History(changes)
    reviews = sorted((when, who) for change in changes for who, when in change.reviews.items())
    times, reviewers = [when for when, _ in reviews], [who for _, who in reviews]
    for change in sorted(changes, key=lambda change: (change.opened or 0, change.number)):
        if change.reviews and change.opened is not None and (now := change.opened) >= first:
            recent = Counter(reviewers[bisect_left(times, now - 90) : bisect_left(times, now)])
            del recent[change.author]
            active = [who for who, _ in recent.most_common(10)]
            yield change, list(history.rank(change.author, change.terms, now)), active


def _reciprocal_rank(change: Change, ranking: list[str]) -> float:
    return next((1 / rank for rank, who in enumerate(ranking, 1) if who in change.reviews), 0)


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
