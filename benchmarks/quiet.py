"""How often those who are called quiet come back: python benchmarks/quiet.py STORE...

Every 30 days of each repository's history, it takes the people who had worked on at least five days, and counts how
many of the active and of the quiet ones worked again in the next 30 days. Those not seen for a year are left out.
"""

import sys
from bisect import bisect_right
from collections import defaultdict
from datetime import date, timedelta
from pathlib import Path
from statistics import mean

from kg.answers.parts.quiet import rhythm_of
from kg.answers.parts.scope import repositories_in
from kg.store.snapshot import reading

STEP = timedelta(30)
MIN_DAYS_WORKED = 5
RECENTLY = timedelta(365)


def work_days(snapshot, repository):
    """The days on which each person worked, oldest first. Bots are left out."""
    days = defaultdict(list)
    query = "SELECT person, day FROM work_days WHERE repository = ? ORDER BY day"
    for person, day in snapshot.records.db.execute(query, (repository,)):
        if person not in snapshot.bots:
            days[person].append(date.fromisoformat(day))
    return days


def measure(rhythm, days_by_person):
    """The shares of the active and of the quiet who came back, in words."""
    day = min(days[0] for days in days_by_person.values())
    last = max(days[-1] for days in days_by_person.values())
    active, quiet = [], []
    while (day := day + STEP) <= last - STEP:
        attendance = rhythm.attendance(day)
        for who, days in days_by_person.items():
            worked = bisect_right(days, day)
            if worked < MIN_DAYS_WORKED or day - days[worked - 1] > RECENTLY:  # Those long gone are too easy.
                continue
            is_back = worked < len(days) and days[worked] <= day + STEP
            if who in attendance.active:
                active.append(is_back)
            elif who in attendance.quiet:
                quiet.append(is_back)
    shares = [f"{mean(cases):.0%} of {len(cases):,}" if cases else "no cases" for cases in (active, quiet)]
    return f"active {shares[0]}, quiet {shares[1]}; the limit is now {rhythm.attendance(last).silence_allowed} days"


if __name__ == "__main__":
    for store in sys.argv[1:]:
        with reading(Path(store)) as snapshot:
            for repository in repositories_in(snapshot):
                shares = measure(rhythm_of(snapshot, repository), work_days(snapshot, repository))
                print(f"{snapshot.label(repository)}: {shares}")
