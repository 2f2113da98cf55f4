"""The report's figures on reviews: how long pull requests wait, and who does the work."""

import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from extractors.model.dates import days_between
from kg.answers.parts.answer import Answer, day_cell
from kg.answers.parts.named_cells import account_cell, accounts_cell, label_cell
from kg.answers.parts.scope import Scope
from kg.answers.parts.statistics import absence_factor, percentile, quarter_of
from kg.store.snapshot import Snapshot

_PULLS = """SELECT ?pr ?author ?title ?state ?draft ?known ?opened ?start ?end ?to_review ?to_merge {{
  {{ SELECT DISTINCT ?pr {{ {{ ?pr kg:createdOn [] }} UNION {{ ?pr kg:readyOn [] }} UNION {{ ?pr kg:review [] }} }} }}
  {scope}
  OPTIONAL {{ ?pr kg:author ?author }} OPTIONAL {{ ?pr kg:title ?title }} OPTIONAL {{ ?pr kg:state ?state }}
  OPTIONAL {{ ?pr kg:draft ?draft }} OPTIONAL {{ ?pr kg:reviewsKnown ?known }}
  OPTIONAL {{ ?pr kg:createdAt ?createdAt }} OPTIONAL {{ ?pr kg:mergedAt ?mergedAt }}
  OPTIONAL {{ ?pr kg:readyAt ?readyAt }} OPTIONAL {{ ?pr kg:readyOn ?readyOn }}
  OPTIONAL {{ ?pr kg:closedAt ?closedAt }} OPTIONAL {{ ?pr kg:closedOn ?closedOn }}
  OPTIONAL {{ ?pr kg:daysToFirstReview ?to_review }} OPTIONAL {{ ?pr kg:daysToMerge ?to_merge }}
  BIND(COALESCE(?createdAt, ?created) AS ?opened)
  BIND(COALESCE(?readyAt, ?readyOn, ?opened) AS ?start)
  BIND(COALESCE(?mergedAt, ?merged, ?closedAt, ?closedOn) AS ?end)
  MINUS {{ ?pr kg:author/a kg:Bot }}
}}"""
_REVIEWS = """SELECT ?pr ?reviewer ?when ?early ?late {
  { SELECT ?pr ?review { ?pr kg:review ?review } }
  { SELECT ?review ?reviewer { ?review kg:reviewer ?reviewer MINUS { ?reviewer a kg:Bot } } }
  OPTIONAL { SELECT ?review ?instant { ?review kg:submittedAt ?instant } }
  OPTIONAL { SELECT ?review ?day { ?review kg:submittedOn ?day } }
  OPTIONAL { SELECT ?review ?early { ?review kg:beforeReady ?early } }
  OPTIONAL { SELECT ?review ?late { ?review kg:afterClose ?late } }
  BIND(COALESCE(?instant, ?day) AS ?when)
}"""


@dataclass
class _ReviewedPull:
    """A pull request's row from `_PULLS`, with the reviews that count for it. `kg/rdf/waiting.py` has the rule."""

    facts: dict[str, str]
    reviewers: set[str] = field(default_factory=set)
    """Other people who reviewed it while it was open."""
    is_reviewed_since_ready: bool = False

    def add_review(self, review: dict[str, str]) -> None:
        """Count a row from `_REVIEWS`, unless it is by the author or came after the merge or the closing."""
        if review["reviewer"] == self.facts.get("author") or "late" in review:
            return
        self.reviewers.add(review["reviewer"])
        if "early" not in review:
            self.is_reviewed_since_ready = True

    @property
    def days_to_first_review(self) -> float | None:
        return float(self.facts["to_review"]) if "to_review" in self.facts else None

    @property
    def days_to_merge(self) -> float | None:
        return float(self.facts["to_merge"]) if "to_merge" in self.facts else None

    @property
    def is_waiting(self) -> bool:
        """Whether it is open and ready, and known to have had no review since."""
        is_ready = self.facts.get("state") == "open" and self.facts.get("draft") != "true" and "start" in self.facts
        return is_ready and "known" in self.facts and not self.is_reviewed_since_ready


class ReviewSections:
    """Reads the pull requests in scope with their reviews once. Each public method makes one section from them."""

    def __init__(self, snapshot: Snapshot, scope: Scope) -> None:
        self._snapshot = snapshot
        self._queries = [_PULLS.format(scope=scope.pattern()), _REVIEWS]
        self._pulls = {row["pr"]: _ReviewedPull(row) for row in snapshot.select(self._queries[0])}
        moments = [pull.facts[name] for pull in self._pulls.values() for name in ("start", "end") if name in pull.facts]
        for row in snapshot.select(_REVIEWS):
            if row["pr"] in self._pulls:
                self._pulls[row["pr"]].add_review(row)
                moments.append(row.get("when", ""))
        self._latest_moment = max(moments, default="")
        self._reviewed = [pull for pull in self._pulls.values() if pull.reviewers]
        self._pairs = Counter(
            (reviewer, pull.facts["author"])
            for pull in self._reviewed
            if "author" in pull.facts
            for reviewer in pull.reviewers
        )

    def _answer(self, columns: list[str], rule: str, basis: int) -> Answer:
        return Answer(columns, rule=rule, basis=basis, queries=self._queries)

    def waiting(self) -> Answer:
        timed = [
            pull
            for pull in self._pulls.values()
            if pull.days_to_first_review is not None or pull.days_to_merge is not None
        ]
        rule = (
            'From "ready for review", or else from the opening, which git does not know. '
            "Only reviews by other people count, and only while it was open."
        )
        answer = self._answer(["until", "median", "90th percentile", "pull requests"], rule, len(timed))
        waits = {
            "the first review by a person": [pull.days_to_first_review for pull in timed],
            "the merge": [pull.days_to_merge for pull in timed],
        }
        for name, all_days in waits.items():
            if days := [each for each in all_days if each is not None]:
                answer.cells.append([name, _median(days), round(percentile(days, 0.9), 2), len(days)])
        if count := sum(pull.is_waiting for pull in self._pulls.values()):
            answer.notes.append(
                f"{count:,} more are still waiting for their first review, and are not in these figures."
            )
        return answer

    def still_waiting(self) -> Answer:
        today = self._latest_moment[:10] or "the latest event"
        rule = f"Open and ready, with no review by another person yet. Days count up to {today}."
        known = [pull for pull in self._pulls.values() if "known" in pull.facts and "state" in pull.facts]
        answer = self._answer(["pull request", "days", "ready since", "title"], rule, len(known))
        waiting = [pull.facts for pull in known if pull.is_waiting]
        for facts in sorted(waiting, key=lambda facts: (facts["start"], facts["pr"])):
            label = label_cell(self._snapshot, facts["pr"])
            days = round(days_between(facts["start"], self._latest_moment), 1)
            answer.cells.append([label, days, day_cell(facts["start"][:10]), facts.get("title")])
        return answer

    def trends(self) -> Answer:
        by_quarter = defaultdict(list)
        for pull in self._pulls.values():
            if opened := pull.facts.get("opened"):
                by_quarter[quarter_of(opened)].append(pull)
        columns = ["quarter", "opened", "days to the first review", "days to the merge", "reviewers"]
        rule = "By the quarter of the opening, the latest first. Days are medians."
        answer = self._answer(columns, rule, sum(map(len, by_quarter.values())))
        for quarter, pulls in sorted(by_quarter.items(), reverse=True):
            to_review = _median([pull.days_to_first_review for pull in pulls if pull.days_to_first_review is not None])
            to_merge = _median([pull.days_to_merge for pull in pulls if pull.days_to_merge is not None])
            reviewers = len({reviewer for pull in pulls for reviewer in pull.reviewers})
            is_known = reviewers or all("known" in pull.facts for pull in pulls)
            answer.cells.append([quarter, len(pulls), to_review, to_merge, reviewers if is_known else None])
        return answer

    def load(self) -> Answer:
        counts = Counter(reviewer for pull in self._reviewed for reviewer in pull.reviewers)
        rule = "Pull requests of others that each person reviewed while they were open, and their share of all those."
        answer = self._answer(["reviewer", "reviewed", "share"], rule, len(self._reviewed))
        for who, count in sorted(counts.items(), key=lambda entry: (-entry[1], entry[0])):
            answer.cells.append([account_cell(self._snapshot, who), count, f"{count / counts.total():.0%}"])
        answer.add_logins("reviewer")
        if counts:
            answer.notes.append(
                f"Half of the reviews come from {absence_factor(counts.values())} of {len(counts):,} people."
            )
        return answer

    def pairs(self) -> Answer:
        answer = self._answer(["reviewer → author", "reviewed"], "The commonest pairs.", self._count_with_authors())
        for pair, count in sorted(self._pairs.items(), key=lambda entry: (-entry[1], entry[0])):
            answer.cells.append([accounts_cell(self._snapshot, pair, " → "), count])
        return answer

    def communities(self) -> Answer:
        rule = "Groups who mostly review each other (Louvain), named by their most connected members."
        answer = self._answer(["around", "people"], rule, self._count_with_authors())
        if not self._pairs:
            return answer
        import networkx as nx  # It is slow to load, and every command loads this module.

        graph: nx.Graph[str] = nx.Graph()
        for reviewer, author in sorted(self._pairs):
            graph.add_edge(reviewer, author, weight=self._pairs[reviewer, author] + self._pairs[author, reviewer])
        groups = nx.community.louvain_communities(graph, seed=0)
        for group in sorted(groups, key=lambda group: (-len(group), min(group))):
            central = sorted(group, key=lambda who: (-graph.degree(who, weight="weight"), who))[:4]
            answer.cells.append([accounts_cell(self._snapshot, central), len(group)])
        return answer

    def _count_with_authors(self) -> int:
        """How many of the reviewed pull requests have a known author."""
        return sum("author" in pull.facts for pull in self._reviewed)


def _median(days: list[float]) -> float | None:
    return round(statistics.median(days), 2) if days else None
