"""The figures of `kg report`. Bots are left out of all of them."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import date, timedelta

import networkx as nx

from kg.answers.scope import Answer, Scope
from kg.store.snapshot import Snapshot

SHOWN = 15
ENOUGH = 3
"""Contributions below which an operator is too small to depend on anybody."""
GONE = timedelta(365)

_WORK = """SELECT DISTINCT ?pr ?day ?repository ?person ?operator {{
  ?pr kg:author|kg:reviewedBy ?person .
  {scope}
  OPTIONAL {{ ?pr kg:repository ?repository }}
  OPTIONAL {{ ?pr kg:operator ?operator }}
  MINUS {{ ?person a kg:Bot }}
}}"""
_TIMES = """SELECT ?pr ?to_review ?to_merge {{
  ?pr a kg:PullRequest .
  {scope}
  OPTIONAL {{ ?pr kg:daysToFirstReview ?to_review }}
  OPTIONAL {{ ?pr kg:daysToMerge ?to_merge }}
  MINUS {{ ?pr kg:author/a kg:Bot }}
}}"""
_REVIEWS = """SELECT ?pr ?reviewer ?author {{
  ?pr kg:reviewedBy ?reviewer .
  {scope}
  OPTIONAL {{ ?pr kg:author ?author }}
  MINUS {{ ?reviewer a kg:Bot }}
  MINUS {{ ?pr kg:author/a kg:Bot }}
}}"""


def report(snapshot: Snapshot, scope: Scope) -> dict[str, Answer]:
    """Sections by their headings. The second column of each is the number that a chart can show."""
    work, times, reviews = (query.format(scope=scope.pattern()) for query in (_WORK, _TIMES, _REVIEWS))
    lone, left = _operators_at_risk(snapshot, work)
    reviewed = snapshot.select(reviews)
    authored = [row for row in reviewed if "author" in row]
    sections = {
        "Operators that depend on one person": lone,
        "Operators whose experts have left": left,
        "Days of waiting": _waiting(snapshot, times),
        "Review load": _load(snapshot, reviewed, reviews),
        "Who reviews whom": _pairs(snapshot, authored, reviews),
        "Communities": _communities(snapshot, authored, reviews),
    }
    return {heading: answer.shortened(SHOWN) for heading, answer in sections.items()}


def absence_factor(contributions: Iterable[int]) -> int:
    """CHAOSS's measure: the fewest people who make half the contributions."""
    counts = sorted(contributions, reverse=True)
    return next(size for size in range(len(counts) + 1) if 2 * sum(counts[:size]) >= sum(counts))


def percentile(values: list[float], share: float) -> float:
    """The nearest rank, so that it is a value that occurred."""
    return sorted(values)[math.ceil(share * len(values)) - 1]


def _operators_at_risk(snapshot: Snapshot, query: str) -> tuple[Answer, Answer]:
    rows = snapshot.select(query)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    last: dict[str, str] = defaultdict(str)  # Of people and of repositories.
    homes: dict[str, set[str]] = defaultdict(set)
    for row in rows:
        for who in (row["person"], row.get("repository", "")):
            last[who] = max(last[who], row.get("day", ""))
        if "operator" in row:
            counts[row["operator"]][row["person"]] += 1
            homes[row["operator"]].add(row.get("repository", ""))
    basis = len({row["pr"] for row in rows if "operator" in row})
    counting = (
        f"A contribution is writing or reviewing a pull request about it; those with under {ENOUGH} are left out."
    )
    lone = Answer(
        ["operator", "contributions", "person", "theirs"],
        [],
        f"One person made half or more. {counting}",
        basis,
        [query],
    )
    rule = "Those who made half its contributions were all last seen over a year before its repositories' latest work."
    left = Answer(["operator", "contributions", "experts", "last seen"], [], rule, basis, [query])
    for operator, people in sorted(counts.items(), key=lambda entry: (-entry[1].total(), entry[0])):
        if people.total() < ENOUGH:
            continue
        core = sorted(people, key=lambda who: (-people[who], who))[: absence_factor(people.values())]
        name, names = snapshot.label(operator), ", ".join(map(snapshot.label, core[:3]))
        names += f" and {len(core) - 3} more" if len(core) > 3 else ""
        if len(core) == 1:
            lone.rows.append([name, people.total(), names, people[core[0]]])
        seen, today = max(last[who] for who in core), max(last[home] for home in homes[operator])
        if all(last[who] for who in core) and today and date.fromisoformat(today) - date.fromisoformat(seen) > GONE:
            left.rows.append([name, people.total(), names, seen])
    return lone, left


def _waiting(snapshot: Snapshot, query: str) -> Answer:
    rows = snapshot.select(query)
    rule = "From the opening, where both ends are known. Git does not know the opening."
    answer = Answer(["until", "median", "90th percentile", "pull requests"], [], rule, 0, [query])
    for name, column in (("the first review by a person", "to_review"), ("the merge", "to_merge")):
        if days := [float(row[column]) for row in rows if column in row]:
            answer.rows.append([name, round(statistics.median(days), 2), round(percentile(days, 0.9), 2), len(days)])
    answer.basis = sum(len(row) > 1 for row in rows)
    return answer


def _load(snapshot: Snapshot, reviews: list[dict[str, str]], query: str) -> Answer:
    counts = Counter(row["reviewer"] for row in reviews)
    ranked = sorted(counts.items(), key=lambda entry: (-entry[1], entry[0]))
    rule = "Pull requests of others that each person reviewed, and their share of all such reviews."
    answer = Answer(["reviewer", "reviewed", "share"], [], rule, _size(reviews), [query])
    answer.rows = [[snapshot.label(who), count, f"{count / len(reviews):.0%}"] for who, count in ranked]
    answer.notes += [
        f"Half of the reviews come from {absence_factor(counts.values())} of {len(counts):,} people."
    ] * bool(counts)
    return answer


def _pairs(snapshot: Snapshot, authored: list[dict[str, str]], query: str) -> Answer:
    ranked = sorted(
        Counter((row["reviewer"], row["author"]) for row in authored).items(), key=lambda entry: (-entry[1], entry[0])
    )
    answer = Answer(["reviewer → author", "reviewed"], [], "The commonest pairs.", _size(authored), [query])
    answer.rows = [[" → ".join(map(snapshot.label, pair)), count] for pair, count in ranked]
    return answer


def _communities(snapshot: Snapshot, authored: list[dict[str, str]], query: str) -> Answer:
    graph: nx.Graph[str] = nx.Graph()
    for (one, other), count in sorted(
        Counter(tuple(sorted((row["reviewer"], row["author"]))) for row in authored).items()
    ):
        graph.add_edge(one, other, weight=count)
    rule = "Groups who mostly review each other (Louvain), named by their most connected members."
    answer = Answer(["around", "people"], [], rule, _size(authored), [query])
    for group in sorted(nx.community.louvain_communities(graph, seed=0), key=lambda group: (-len(group), min(group))):
        central = sorted(group, key=lambda who: (-graph.degree(who, weight="weight"), who))[:4]
        answer.rows.append([", ".join(map(snapshot.label, central)), len(group)])
    return answer


def _size(rows: list[dict[str, str]]) -> int:
    return len({row["pr"] for row in rows})
