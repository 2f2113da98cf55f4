"""How well authors stand in for reviewers where reviews are unknown: python benchmarks/fallback.py HISTORY...

The ranking sees no review. Its first ten are compared with who really reviewed, beside the authors of the most pull
requests in the last 90 days. The first fifth of each history is only warm-up.
"""

import sys
import tempfile
from collections import Counter
from statistics import mean

import kg
from kg.answers.parts.scope import Scope, repositories_in
from kg.answers.reviewers.backtest import reciprocal_rank
from kg.answers.reviewers.past_changes import fetch_changes
from kg.answers.reviewers.ranking_by_authorship import AuthorHistory
from kg.store.snapshot import reading


def measure(path):
    """The mean reciprocal ranks of the ranking by authorship and of the baseline on one history, in words."""
    with tempfile.TemporaryDirectory() as folder:
        store = kg.open(folder)
        store.ingest(path)
        with reading(store.path) as snapshot:
            [repository] = repositories_in(snapshot)
            changes, _ = fetch_changes(snapshot, Scope().within(repository))
    without_reviews = [change._replace(reviews={}) for change in changes if change.author]
    if not without_reviews:
        return "it names no authors, so there is nobody to rank"
    authors = AuthorHistory(without_reviews)
    tested = sorted((change for change in changes if change.reviews and change.files), key=lambda change: change.known)
    ours, baseline = [], []
    for change in tested[len(tested) // 5 :]:
        now = change.opened
        active = Counter(other.author for other in without_reviews if now - 90 <= other.known < now)
        del active[change.author]
        ours.append(reciprocal_rank(change, authors.rank(change.author, change.files, change.terms, now)))
        baseline.append(reciprocal_rank(change, [who for who, _ in active.most_common(10)]))
    return f"{mean(ours):.3f}, most active author {mean(baseline):.3f} ({len(ours):,} pull requests)"


if __name__ == "__main__":
    for history in sys.argv[1:]:
        print(f"{history}: {measure(history)}")
