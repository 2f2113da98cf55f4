"""The figures of `kg report`. Bots are left out of all of them."""

import math
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Annotated

from kg.answers.answer import Answer, day_cell
from kg.answers.basis import rest_on
from kg.answers.parameters import About, Day, Repo
from kg.answers.scope import Scope
from kg.errors import UsageError
from kg.store.snapshot import Snapshot

SHOWN = 15
ENOUGH = 3
"""Contributions below which an operator is too small to depend on anybody."""
GONE = timedelta(365)

HEADINGS = {
    "risks": "Operators that depend on one person",
    "departures": "Operators whose experts have left",
    "waiting": "Days of waiting",
    "load": "Review load",
    "pairs": "Who reviews whom",
    "communities": "Communities",
}
SECTION = About("NAME", f"Only this section, with all its rows: {', '.join(HEADINGS)}.")

_WORK = """SELECT DISTINCT ?pr ?day ?repository ?person ?operator {{
  ?pr kg:author|kg:reviewedBy ?person .
  {scope}
  OPTIONAL {{ ?pr kg:repository ?repository }}
  OPTIONAL {{ ?pr kg:operator ?operator }}
  MINUS {{ ?person a kg:Bot }}
  MINUS {{ ?pr kg:mechanical true }}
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


@dataclass
class Sections(Answer):
    """As one table, it has the column "section" and the columns of all its sections."""

    title: str = ""
    sections: dict[str, Answer] = field(default_factory=dict)
    """By their headings. The second column of each is the number that a chart can show."""

    def as_json(self) -> dict[str, object]:
        return {heading: section.as_json() for heading, section in self.sections.items()}


def make_report(
    snapshot: Snapshot,
    *,
    section: Annotated[str | None, SECTION] = None,
    repo: Repo = None,
    since: Day = None,
    until: Day = None,
) -> Sections:
    """Report on operators at risk, waiting times, review load and who reviews whom."""
    if section is not None and section not in HEADINGS:
        raise UsageError(f'The report has no section "{section}". It has: {", ".join(HEADINGS)}.')
    scope = Scope.of(snapshot, repo, since, until)
    answers = _sections(snapshot, scope)
    if section:
        only = answers[section]
        return Sections(**vars(only), title=scope.describe(snapshot), sections={HEADINGS[section]: only})
    sections = {HEADINGS[name]: answer.shortened(SHOWN) for name, answer in answers.items()}
    return _as_one_table(scope.describe(snapshot), sections)


def _as_one_table(title: str, sections: dict[str, Answer]) -> Sections:
    columns = list(dict.fromkeys(column for answer in sections.values() for column in answer.columns))
    whole = Sections(["section", *columns], title=title, sections=sections)
    whole.rule = "Each section has a rule of its own."
    whole.basis = max(answer.basis for answer in sections.values())
    whole.queries = list(dict.fromkeys(query for answer in sections.values() for query in answer.queries))
    for heading, answer in sections.items():
        whole.cells += [[heading, *map(row.get, columns)] for row in answer]
    return whole


def _sections(snapshot: Snapshot, scope: Scope) -> dict[str, Answer]:
    work, times, reviews = (query.format(scope=scope.pattern()) for query in (_WORK, _TIMES, _REVIEWS))
    lone, left = _operators_at_risk(snapshot, work)
    reviewed = snapshot.select(reviews)
    authored = [row for row in reviewed if "author" in row]
    return {
        "risks": lone,
        "departures": left,
        "waiting": _waiting(snapshot, times),
        "load": _load(snapshot, reviewed, reviews),
        "pairs": _pairs(snapshot, authored, reviews),
        "communities": _communities(snapshot, authored, reviews),
    }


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
            lone.cells.append([name, people.total(), names, people[core[0]]])
        seen, today = max(last[who] for who in core), max(last[home] for home in homes[operator])
        if all(last[who] for who in core) and today and date.fromisoformat(today) - date.fromisoformat(seen) > GONE:
            left.cells.append([name, people.total(), names, day_cell(seen)])
    for answer in (lone, left):
        rest_on(answer, {row["pr"] for row in rows if "operator" in row}, snapshot)
    return lone, left


def _waiting(snapshot: Snapshot, query: str) -> Answer:
    rows = snapshot.select(query)
    rule = "From the opening, where both ends are known. Git does not know the opening."
    answer = Answer(["until", "median", "90th percentile", "pull requests"], [], rule, 0, [query])
    for name, column in (("the first review by a person", "to_review"), ("the merge", "to_merge")):
        if days := [float(row[column]) for row in rows if column in row]:
            answer.cells.append([name, round(statistics.median(days), 2), round(percentile(days, 0.9), 2), len(days)])
    answer.basis = sum(len(row) > 1 for row in rows)
    return answer


def _load(snapshot: Snapshot, reviews: list[dict[str, str]], query: str) -> Answer:
    counts = Counter(row["reviewer"] for row in reviews)
    ranked = sorted(counts.items(), key=lambda entry: (-entry[1], entry[0]))
    rule = "Pull requests of others that each person reviewed, and their share of all such reviews."
    answer = Answer(["reviewer", "reviewed", "share"], [], rule, _size(reviews), [query])
    answer.cells = [[snapshot.label(who), count, f"{count / len(reviews):.0%}"] for who, count in ranked]
    if counts:
        answer.notes.append(
            f"Half of the reviews come from {absence_factor(counts.values())} of {len(counts):,} people."
        )
    return answer


def _pairs(snapshot: Snapshot, authored: list[dict[str, str]], query: str) -> Answer:
    ranked = sorted(
        Counter((row["reviewer"], row["author"]) for row in authored).items(), key=lambda entry: (-entry[1], entry[0])
    )
    answer = Answer(["reviewer → author", "reviewed"], [], "The commonest pairs.", _size(authored), [query])
    answer.cells = [[" → ".join(map(snapshot.label, pair)), count] for pair, count in ranked]
    return answer


def _communities(snapshot: Snapshot, authored: list[dict[str, str]], query: str) -> Answer:
    import networkx as nx  # It is slow to load, and every command loads this module.

    graph: nx.Graph[str] = nx.Graph()
    for (one, other), count in sorted(
        Counter(tuple(sorted((row["reviewer"], row["author"]))) for row in authored).items()
    ):
        graph.add_edge(one, other, weight=count)
    rule = "Groups who mostly review each other (Louvain), named by their most connected members."
    answer = Answer(["around", "people"], [], rule, _size(authored), [query])
    for group in sorted(nx.community.louvain_communities(graph, seed=0), key=lambda group: (-len(group), min(group))):
        central = sorted(group, key=lambda who: (-graph.degree(who, weight="weight"), who))[:4]
        answer.cells.append([", ".join(map(snapshot.label, central)), len(group)])
    return answer


def _size(rows: list[dict[str, str]]) -> int:
    return len({row["pr"] for row in rows})
