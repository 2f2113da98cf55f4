"""The report's figures on reviews: how long pull requests wait, and who does the work."""

import statistics
from bisect import insort
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from extractors.model.addresses import repository_url_of
from extractors.model.dates import days_between
from kg.answers.parts.answer import Answer, day_cell
from kg.answers.parts.named_cells import account_cell, accounts_cell, label_cell
from kg.answers.parts.scope import Scope
from kg.answers.parts.statistics import absence_factor, percentile, quarter_of
from kg.answers.report.author_waits import reasons_to_set_aside
from kg.answers.report.cut_samples import Lifetime, last_cut_quarter, quarter_before
from kg.store.snapshot import Snapshot

TREND_COUNTS = ("reviews timed", "merges timed", "still open", "sample")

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

_LABELS_OF_OPEN_PULLS = 'SELECT ?pr ?label { ?pr kg:state "open" LATERAL { ?pr kg:label ?label } }'


@dataclass
class _ReviewedPull:
    """A pull request's row from `_PULLS`, with the reviews that count for it. `kg/rdf/waiting.py` has the rule."""

    facts: dict[str, str]
    reviewers: set[str] = field(default_factory=set)
    """Other people who reviewed it while it was open."""
    is_reviewed_since_ready: bool = False
    labels: list[str] = field(default_factory=list)
    """Only an open one has them here."""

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
    def lifetime(self) -> Lifetime | None:
        """None if its opening is unknown, or if it is unknown whether and when it ended."""
        opened, ended = day_cell(self.facts.get("opened", "")[:10]), day_cell(self.facts.get("end", "")[:10])
        if self.facts.get("state") == "open":
            return Lifetime(opened, None) if opened else None
        return Lifetime(opened, ended) if opened and ended else None

    @cached_property
    def reasons_to_set_aside(self) -> list[str]:
        return reasons_to_set_aside(self.labels, self.facts.get("title", ""))

    @property
    def is_unreviewed(self) -> bool:
        """Whether it is open and ready, and known to have had no review since."""
        is_ready = self.facts.get("state") == "open" and self.facts.get("draft") != "true" and "start" in self.facts
        return is_ready and "known" in self.facts and not self.is_reviewed_since_ready


class ReviewSections:
    """Reads the pull requests in scope with their reviews once. Each public method makes one section from them."""

    def __init__(self, snapshot: Snapshot, scope: Scope) -> None:
        self._snapshot, self._scope = snapshot, scope
        self._queries = [_PULLS.format(scope=scope.pattern()), _REVIEWS, _LABELS_OF_OPEN_PULLS]
        self._pulls = {row["pr"]: _ReviewedPull(row) for row in snapshot.select(self._queries[0])}
        moments = [pull.facts[name] for pull in self._pulls.values() for name in ("start", "end") if name in pull.facts]
        for row in snapshot.select(_REVIEWS):
            if row["pr"] in self._pulls:
                self._pulls[row["pr"]].add_review(row)
                moments.append(row.get("when", ""))
        for row in snapshot.select(_LABELS_OF_OPEN_PULLS):
            if row["pr"] in self._pulls:
                insort(self._pulls[row["pr"]].labels, row["label"])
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
        if count := sum(pull.is_unreviewed and not pull.reasons_to_set_aside for pull in self._pulls.values()):
            answer.notes.append(
                f"{count:,} more are still waiting for their first review, and are not in these figures."
            )
        return answer

    def still_waiting(self) -> Answer:
        unreviewed = self._unreviewed()
        waiting = [pull for pull in unreviewed if not pull.reasons_to_set_aside]
        answer = self._open_pulls(waiting, "Open and ready, with no review by another person yet.")
        if count := len(unreviewed) - len(waiting):
            answer.notes.append(f"It leaves out {count:,} that a label or the title shows to wait for the author.")
        return answer

    def set_aside(self) -> Answer:
        aside = [pull for pull in self._unreviewed() if pull.reasons_to_set_aside]
        rule = "Unreviewed too, but a label or the title says that it is not ready. That is inferred from their words."
        answer = self._open_pulls(aside, rule)
        answer.add_column("because", [", ".join(pull.reasons_to_set_aside) for pull in aside])
        return answer

    def _unreviewed(self) -> list[_ReviewedPull]:
        """The open pull requests that nobody has reviewed, the oldest first."""
        unreviewed = [pull for pull in self._pulls.values() if pull.is_unreviewed]
        return sorted(unreviewed, key=lambda pull: (pull.facts["start"], pull.facts["pr"]))

    def _open_pulls(self, pulls: list[_ReviewedPull], rule: str) -> Answer:
        rule += f" Days count up to {self._latest_moment[:10] or 'the latest event'}."
        known = sum("known" in pull.facts and "state" in pull.facts for pull in self._pulls.values())
        answer = self._answer(["pull request", "days", "ready since", "title", "labels"], rule, known)
        for pull in pulls:
            name, start = label_cell(self._snapshot, pull.facts["pr"]), pull.facts["start"]
            days = round(days_between(start, self._latest_moment), 1)
            answer.cells.append([name, days, day_cell(start[:10]), pull.facts.get("title"), ", ".join(pull.labels)])
        return answer

    def trends(self) -> Answer:
        by_quarter = defaultdict(list)
        for pull in self._pulls.values():
            if opened := pull.facts.get("opened"):
                by_quarter[quarter_of(opened)].append(pull)
        columns = ["quarter", "opened", "days to the first review", "days to the merge", "reviewers", *TREND_COUNTS]
        rule = (
            'Medians by the quarter of the opening, the latest first. "Reviews timed" and "merges timed" say how many '
            "pull requests each rests on. Those that are still open will make a quarter's medians longer."
        )
        answer = self._answer(columns, rule, sum(map(len, by_quarter.values())))
        last_cut = self._last_cut_quarters()
        cut_quarters = []
        for quarter, pulls in sorted(by_quarter.items(), reverse=True):
            whole = [pull for pull in pulls if quarter > last_cut[repository_url_of(pull.facts["pr"])]]
            to_review = [pull.days_to_first_review for pull in whole if pull.days_to_first_review is not None]
            to_merge = [pull.days_to_merge for pull in whole if pull.days_to_merge is not None]
            reviewers = len({reviewer for pull in whole for reviewer in pull.reviewers})
            is_known = reviewers or (whole and all("known" in pull.facts for pull in whole))
            still_open = sum(pull.facts.get("state") == "open" for pull in pulls)
            sample = ""
            if len(whole) < len(pulls):
                cut_quarters.append(quarter)
                sample = "partly cut" if whole else "cut"
            figures = [_median(to_review), _median(to_merge), reviewers if is_known else None]
            answer.cells.append([quarter, len(pulls), *figures, len(to_review), len(to_merge), still_open, sample])
        if cut_quarters:
            answer.too_few = True  # Bars of "opened" would show a growth that is not there.
            answer.notes.append(
                f"Up to {cut_quarters[0]}, the sample seems cut by the day of the merge: it has only the pull requests "
                "that stayed open for long. They are no trend, and are left out of the medians."
            )
        return answer

    def _last_cut_quarters(self) -> dict[str, str]:
        """For each repository, the latest quarter of which only slow pull requests are here, or "" for none."""
        lifetimes: dict[str, list[Lifetime]] = {repository_url_of(iri): [] for iri in self._pulls}
        for iri, pull in self._pulls.items():
            if lifetime := pull.lifetime:
                lifetimes[repository_url_of(iri)].append(lifetime)
        # "since" cuts by the day of the merge too.
        start = day_cell(self._scope.after.when[:10]) if self._scope.after else self._scope.since
        before_start = quarter_before(start) if start else ""
        return {repository: max(last_cut_quarter(its), before_start) for repository, its in lifetimes.items()}

    def load(self) -> Answer:
        counts = Counter(reviewer for pull in self._reviewed for reviewer in pull.reviewers)
        rule = "Other people's pull requests that each person reviewed while they were open. The share is of all those."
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
        rule = "Groups who mostly review each other (Louvain). Their most connected members name them."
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
