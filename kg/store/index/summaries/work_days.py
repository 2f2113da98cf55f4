"""The days on which each person opened, landed, merged or reviewed a change, in each repository."""

import sqlite3
from datetime import date

from kg.store.index.summaries.changes import ChangeRow
from kg.store.index.summaries.description import Description

WorkDay = tuple[str, str, str]
"""A person, a repository and a day. The repository is "" if it is unknown."""

_IN_A_MONTH = "FROM work_days AS work WHERE repository = ?1 AND day BETWEEN ?2 || '-01' AND ?2 || '-31'"


def work_days_of(change: Description, row: ChangeRow) -> set[WorkDay]:
    work = [(who, moment) for who in (row.author, *row.co_authors) for moment in (row.created, row.merged)]
    work.append((change.value("mergedBy"), row.merged))
    # A review without a date, as in a commit's message, has the day of its change.
    work += [(review.reviewer, review.submitted or row.day) for review in row.reviews]
    return {(who, row.repository, moment[:10]) for who, moment in work if who and moment}


class WorkDays:
    """Reads those days. Bots have them too."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def last_day_of(self, person: str, until: date) -> date | None:
        """Somebody's latest day in any repository, up to `until`."""
        return self._day("max", "person = ? AND day <= ?", person, until.isoformat())

    def last_day_in(self, repository: str, person: str, until: date) -> date | None:
        return self._day("max", "person = ? AND repository = ? AND day <= ?", person, repository, until.isoformat())

    def first_day_in(self, repository: str, person: str) -> date | None:
        return self._day("min", "person = ? AND repository = ?", person, repository)

    def first_day(self, repository: str) -> date | None:
        """The first day on which anybody worked in a repository."""
        return self._day("min", "repository = ?", repository)

    def last_day(self, repository: str, until: date) -> date | None:
        return self._day("max", "repository = ? AND day <= ?", repository, until.isoformat())

    def _day(self, function: str, condition: str, *values: str) -> date | None:
        (day,) = self._db.execute(f"SELECT {function}(day) FROM work_days WHERE {condition}", values).fetchone()
        return date.fromisoformat(day) if day else None

    def people_by_day(self, repository: str, month: str) -> dict[date, set[str]]:
        """Who worked on each day of a month such as "2022-03"."""
        rows = self._db.execute(
            f"SELECT day, group_concat(person, ' ') {_IN_A_MONTH} GROUP BY day", (repository, month)
        )
        return {date.fromisoformat(day): set(people.split()) for day, people in rows}

    def pauses(self, repository: str, month: str) -> list[tuple[str, int, str]]:
        """Each time that somebody worked again in a month: the day, the days since they last had, and who it was."""
        earlier = "SELECT max(day) FROM work_days WHERE person = work.person AND repository = ?1 AND day < work.day"
        query = f"SELECT day, CAST(julianday(day) - julianday(({earlier})) AS INTEGER), person {_IN_A_MONTH}"
        return [(day, pause, person) for day, pause, person in self._db.execute(query, (repository, month)) if pause]
