"""The report's figures on reviews: how long pull requests wait, and who does the work."""

import statistics
from collections import Counter, defaultdict
from functools import cached_property
from operator import itemgetter
from sys import intern

from extractors.model.dates import days_between
from kg.answers.parts.answer import Answer, day_cell
from kg.answers.parts.named_cells import account_cell, accounts_cell, link_cell
from kg.answers.parts.scope import Scope
from kg.answers.parts.statistics import absence_factor, commonest_first, percentile, quarter_of
from kg.answers.report.author_waits import reasons_to_set_aside
from kg.answers.report.cut_samples import Lifetime, last_cut_quarter, quarter_before
from kg.store.index.summaries.changes import ChangeRow
from kg.store.snapshot import Snapshot

TREND_COUNTS = ("reviews timed", "merges timed", "still open", "sample")
MOST_PAIRS_IN_COMMUNITIES = 20_000
"""Louvain takes about a second for so many."""

# For `--sparql`. The sections read the same from the rows of changes.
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


def _reviewers_of(pull: ChangeRow, bots: frozenset[str]) -> set[str]:
    """The other people who reviewed it while it was open. `kg/rdf/waiting.py` has the rule."""
    # Each row has its own copy of an IRI. With one for each person, counting and sorting them is much quicker.
    reviewers = {intern(review.reviewer) for review in pull.reviews if not review.is_after_close}
    return reviewers - bots - {pull.author, ""}


def _is_unreviewed(pull: ChangeRow, bots: frozenset[str]) -> bool:
    """Whether it is open and ready, and known to have had no review since."""
    if pull.state != "open" or pull.is_draft or not _start_of(pull) or not pull.are_reviews_known:
        return False
    in_time = {review.reviewer for review in pull.reviews if not review.is_before_ready and not review.is_after_close}
    return in_time.isdisjoint(_reviewers_of(pull, bots))


def _start_of(pull: ChangeRow) -> str:
    return pull.ready or pull.created


def _end_of(pull: ChangeRow) -> str:
    return pull.merged or pull.closed


def _lifetime_of(pull: ChangeRow) -> Lifetime | None:
    """None if its opening is unknown, or if it is unknown whether and when it ended."""
    opened, ended = day_cell(pull.created[:10]), day_cell(_end_of(pull)[:10])
    if pull.state == "open":
        return Lifetime(opened, None) if opened else None
    return Lifetime(opened, ended) if opened and ended else None


class ReviewSections:
    """Each public method makes one section from the pull requests in scope that have a start or a review."""

    def __init__(self, snapshot: Snapshot, scope: Scope, changes: list[ChangeRow], limit: int | None) -> None:
        self._snapshot, self._scope, self._limit = snapshot, scope, limit
        self._queries = [_PULLS.format(scope=scope.pattern()), _REVIEWS, _LABELS_OF_OPEN_PULLS]
        self._bots = snapshot.bots
        self._pulls = [pull for pull in changes if (_start_of(pull) or pull.reviews) and pull.author not in self._bots]
        self._reviewers = {pull.iri: _reviewers_of(pull, self._bots) for pull in self._pulls}
        self._reviewed = [pull for pull in self._pulls if self._reviewers[pull.iri]]

    @cached_property
    def _latest_moment(self) -> str:
        moments = {*map(_start_of, self._pulls), *map(_end_of, self._pulls)}
        reviews = (review for pull in self._pulls for review in pull.reviews)
        moments |= {review.submitted for review in reviews if review.reviewer and review.reviewer not in self._bots}
        return max(moments, default="")

    @cached_property
    def _pairs(self) -> list[tuple[str, str, int]]:
        """Each reviewer with each author, sorted, and how many pull requests that was."""
        authors = defaultdict(list)
        for pull in self._reviewed:
            if pull.author:
                for reviewer in self._reviewers[pull.iri]:
                    authors[reviewer].append(intern(pull.author))
        counts = {reviewer: Counter(sorted(authors[reviewer])) for reviewer in sorted(authors)}
        return [(reviewer, author, count) for reviewer in counts for author, count in counts[reviewer].items()]

    @cached_property
    def _unreviewed(self) -> list[tuple[ChangeRow, list[str]]]:
        """The open pull requests that nobody has reviewed, the oldest first, with any reasons to set them aside."""
        pulls = [pull for pull in self._pulls if _is_unreviewed(pull, self._bots)]
        pulls.sort(key=lambda pull: (_start_of(pull), pull.iri))
        return [(pull, reasons_to_set_aside(pull.labels, pull.title)) for pull in pulls]

    def _answer(self, columns: list[str], rule: str, basis: int) -> Answer:
        return Answer(columns, rule=rule, basis=basis, queries=self._queries)

    def waiting(self) -> Answer:
        timed = [
            pull for pull in self._pulls if pull.days_to_first_review is not None or pull.days_to_merge is not None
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
        if count := sum(not reasons for _, reasons in self._unreviewed):
            answer.notes.append(
                f"{count:,} more are still waiting for their first review, and are not in these figures."
            )
        return answer

    def still_waiting(self) -> Answer:
        waiting = [pull for pull, reasons in self._unreviewed if not reasons]
        answer = self._open_pulls(waiting, "Open and ready, with no review by another person yet.")
        if count := len(self._unreviewed) - len(waiting):
            answer.notes.append(f"It leaves out {count:,} that a label or the title shows to wait for the author.")
        return answer

    def set_aside(self) -> Answer:
        aside = [(pull, reasons) for pull, reasons in self._unreviewed if reasons]
        rule = "Unreviewed too, but a label or the title says that it is not ready. That is inferred from their words."
        answer = self._open_pulls([pull for pull, _ in aside], rule)
        answer.add_column("because", [", ".join(reasons) for _, reasons in aside])
        return answer

    def _open_pulls(self, pulls: list[ChangeRow], rule: str) -> Answer:
        rule += f" Days count up to {self._latest_moment[:10] or 'the latest event'}."
        known = sum(pull.are_reviews_known and bool(pull.state) for pull in self._pulls)
        answer = self._answer(["pull request", "days", "ready since", "title", "labels"], rule, known)
        for pull in pulls:
            name, start = link_cell(pull.label, pull.iri), _start_of(pull)
            days = round(days_between(start, self._latest_moment), 1)
            answer.cells.append([name, days, day_cell(start[:10]), pull.title or None, ", ".join(pull.labels)])
        return answer

    def trends(self) -> Answer:
        by_quarter = defaultdict(list)
        for pull in self._pulls:
            if pull.created:
                by_quarter[quarter_of(pull.created[:10])].append(pull)
        columns = ["quarter", "opened", "days to the first review", "days to the merge", "reviewers", *TREND_COUNTS]
        rule = (
            'Medians by the quarter of the opening, the latest first. "Reviews timed" and "merges timed" say how many '
            "pull requests each rests on. Those that are still open will make a quarter's medians longer."
        )
        answer = self._answer(columns, rule, sum(map(len, by_quarter.values())))
        last_cut = self._last_cut_quarters()
        cut_quarters = []
        for quarter, pulls in sorted(by_quarter.items(), reverse=True):
            whole = [pull for pull in pulls if quarter > last_cut[pull.repository]]
            to_review = [pull.days_to_first_review for pull in whole if pull.days_to_first_review is not None]
            to_merge = [pull.days_to_merge for pull in whole if pull.days_to_merge is not None]
            reviewers = len({reviewer for pull in whole for reviewer in self._reviewers[pull.iri]})
            is_known = reviewers or (whole and all(pull.are_reviews_known for pull in whole))
            still_open = sum(pull.state == "open" for pull in pulls)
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
        lifetimes: dict[str, list[Lifetime]] = {pull.repository: [] for pull in self._pulls}
        for pull in self._pulls:
            if lifetime := _lifetime_of(pull):
                lifetimes[pull.repository].append(lifetime)
        # "since" cuts by the day of the merge too.
        start = day_cell(self._scope.after.when[:10]) if self._scope.after else self._scope.since
        before_start = quarter_before(start) if start else ""
        return {repository: max(last_cut_quarter(its), before_start) for repository, its in lifetimes.items()}

    def load(self) -> Answer:
        counts = Counter(reviewer for reviewers in self._reviewers.values() for reviewer in reviewers)
        rule = "Other people's pull requests that each person reviewed while they were open. The share is of all those."
        answer = self._answer(["reviewer", "reviewed", "share"], rule, len(self._reviewed))
        total = counts.total()
        for who in answer.within_limit(commonest_first(counts), self._limit):
            answer.cells.append([account_cell(self._snapshot, who), counts[who], f"{counts[who] / total:.0%}"])
        answer.add_logins("reviewer")
        if counts:
            answer.notes.append(
                f"Half of the reviews come from {absence_factor(counts.values())} of {len(counts):,} people."
            )
        return answer

    def pairs(self) -> Answer:
        answer = self._answer(["reviewer → author", "reviewed"], "The commonest pairs.", self._count_with_authors())
        commonest = sorted(self._pairs, key=itemgetter(2), reverse=True)
        for reviewer, author, count in answer.within_limit(commonest, self._limit):
            answer.cells.append([accounts_cell(self._snapshot, [reviewer, author], " → "), count])
        return answer

    def communities(self) -> Answer:
        rule = "Groups who mostly review each other (Louvain). Their most connected members name them."
        answer = self._answer(["around", "people"], rule, self._count_with_authors())
        pairs = self._pairs
        if len(pairs) > MOST_PAIRS_IN_COMMUNITIES:
            too_few = sorted((count for _, _, count in pairs), reverse=True)[MOST_PAIRS_IN_COMMUNITIES]
            pairs = [(reviewer, author, count) for reviewer, author, count in pairs if count > too_few]
            answer.notes.append(
                f"Of {len(self._pairs):,} pairs of a reviewer and an author, only the {len(pairs):,} count "
                f"that have {too_few + 1} reviews or more."
            )
        if not pairs:
            return answer
        import networkx as nx  # It is slow to load, and every command loads this module.

        counts = Counter({(reviewer, author): count for reviewer, author, count in pairs})
        graph: nx.Graph[str] = nx.Graph()
        for reviewer, author in counts:
            graph.add_edge(reviewer, author, weight=counts[reviewer, author] + counts[author, reviewer])
        groups = nx.community.louvain_communities(graph, seed=0)
        for group in sorted(groups, key=lambda group: (-len(group), min(group))):
            central = sorted(group, key=lambda who: (-graph.degree(who, weight="weight"), who))[:4]
            answer.cells.append([accounts_cell(self._snapshot, central), len(group)])
        return answer

    def _count_with_authors(self) -> int:
        """How many of the reviewed pull requests have a known author."""
        return sum(bool(pull.author) for pull in self._reviewed)


def _median(days: list[float]) -> float | None:
    return round(statistics.median(days), 2) if days else None
