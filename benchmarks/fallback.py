"""How well authors stand in for reviewers where reviews are unknown: python benchmarks/fallback.py SOURCE...

A source is a history of reviews, or a store that holds one repository. The ranking sees no review, not even to tell who
has gone quiet. Its first ten are compared with who really reviewed, beside the recent authors of the same files. The
first fifth of each history is only warm-up.
"""

import sqlite3
import sys
import tempfile
from pathlib import Path
from statistics import mean

import kg
from kg.answers.parts.quiet import ProjectRhythm
from kg.answers.parts.scope import Scope, repositories_in
from kg.answers.reviewers.backtest import OURS, SAME_FILES, Replay, reciprocal_rank
from kg.answers.reviewers.combined_ranking import written_by_people
from kg.answers.reviewers.past_changes import day_of, fetch_changes
from kg.store.index.summaries.work_days import WorkDays
from kg.store.index.summaries.writing import Summaries, SummaryWriter
from kg.store.snapshot import reading


def days_of_writing(repository, changes):
    """A table of work days that has only those on which the changes were written."""
    db = sqlite3.connect(":memory:")
    summaries = Summaries()
    summaries.counts["work_days"].update((each.author, repository, day_of(each.known).isoformat()) for each in changes)
    tables = SummaryWriter(db, rebuilding=True)
    tables.add(summaries)
    tables.finish()
    return WorkDays(db)


def measure(store):
    """The mean reciprocal ranks of the ranking by authorship and of the baseline in one store, in words."""
    with reading(store) as snapshot:
        [repository] = repositories_in(snapshot)
        changes, _ = fetch_changes(snapshot, Scope().within(repository))
        without_reviews = written_by_people(changes, snapshot.bots)
        if not without_reviews:
            return "it names no authors, so there is nobody to rank"
        rhythm = ProjectRhythm(snapshot, repository, days_of_writing(repository, without_reviews))
        tested = sorted((each for each in changes if each.reviews and each.files), key=lambda change: change.known)
        replay = Replay(snapshot, repository, without_reviews, rhythm)
        trials = list(replay.trials(tested[len(tested) // 5 :], limit=10))
    ours, baseline = (
        mean(reciprocal_rank(trial.change, trial.rankings[method]) for trial in trials) for method in (OURS, SAME_FILES)
    )
    return f"{ours:.3f}, {SAME_FILES} {baseline:.3f} ({len(trials):,} pull requests)"


def measure_history(path):
    with tempfile.TemporaryDirectory() as folder:
        store = kg.open(folder)
        store.ingest(path)
        return measure(store.path)


if __name__ == "__main__":
    for source in map(Path, sys.argv[1:]):
        print(f"{source}: {measure(source) if source.is_dir() else measure_history(source)}")
