"""Who has gone quiet in a project. `reviewers`, `experts`, `owners` and the report all use this one rule.

A pause is the time between two days on which one person worked. Somebody has gone quiet when their silence has lasted
twice as long as nine in ten of the project's pauses. Time is measured up to the project's latest work, and never by the
clock, so an answer does not change while the store stays the same.
"""

import re
from bisect import bisect_right
from collections.abc import Collection, Mapping
from datetime import date
from itertools import pairwise
from typing import NamedTuple

from kg.answers.parts.answer import Detail
from kg.answers.parts.last_seen import DaysByPerson, work_days
from kg.answers.parts.statistics import percentile
from kg.store.snapshot import Snapshot

STATUS_COLUMN = "status"
ACTIVE, QUIET = "active", "gone quiet"

_PAUSES_REMEMBERED = 1000
"""Only the latest pauses count, since a project's pace changes over the years."""
_MIN_SILENCE_DAYS = 60
"""A holiday is no departure, however busy the project is."""
_MAX_SILENCE_DAYS = 365
_MIN_DAYS_MISSED = 5
"""Short of a year, the project must have worked on this many days since. Nobody is absent from a dormant project."""
_MAX_REPOSITORIES_NAMED = 3


class Attendance(NamedTuple):
    """Who was around in one repository on some day."""

    repository: str
    active: set[str]
    quiet: set[str]
    """Neither set has somebody who looks quiet, but may be working under another account."""
    latest: date = date.min
    """The day of the repository's latest work."""
    silence_allowed: int = _MAX_SILENCE_DAYS
    """In days."""


class ProjectRhythm:
    """The days on which people worked in one repository. Nothing after the day in question bears on an answer."""

    def __init__(self, snapshot: Snapshot, repository: str, days_by_person: DaysByPerson) -> None:
        self.repository, self._days_by_person = repository, days_by_person
        self._project_days = sorted({day for days in days_by_person.values() for day in days})
        pauses = sorted((end, (end - start).days) for days in days_by_person.values() for start, end in pairwise(days))
        self._pause_ends = [end for end, _ in pauses]
        self._pause_lengths = [length for _, length in pauses]
        self._names = {who: _names_of(snapshot, who) for who in days_by_person}

    def attendance(self, day: date, expected: Mapping[str, str] | None = None) -> Attendance:
        """Who was active and who had gone quiet at the end of a day.

        `expected` has logins by account, such as those in CODEOWNERS. They are quiet too if they were never seen.
        """
        project_days = self._project_days[: bisect_right(self._project_days, day)]
        if not project_days:
            return Attendance(self.repository, set(), set())
        allowed = self._silence_allowed(project_days)
        latest = project_days[-1]
        active, silent = set(), set()
        for who, days in self._days_by_person.items():
            if worked := bisect_right(days, day):
                if (latest - days[worked - 1]).days <= allowed:
                    active.add(who)
                else:
                    silent.add(who)
        active_names = {name for who in active for name in self._names[who]}
        quiet = {who for who in silent if active_names.isdisjoint(self._names[who])}
        for account, login in (expected or {}).items():
            if account not in active and account not in silent and _letters(login) not in active_names:
                quiet.add(account)
        return Attendance(self.repository, active, quiet, latest, allowed)

    def last_day_of(self, who: str, until: date) -> date:
        """The latest day, up to `until`, on which somebody worked here. They must have done so."""
        days = self._days_by_person[who]
        return days[bisect_right(days, until) - 1]

    def _silence_allowed(self, project_days: list[date]) -> int:
        """For how many days before the last of `project_days` somebody can be silent and still count as active."""
        if len(project_days) < _MIN_DAYS_MISSED:
            return _MAX_SILENCE_DAYS
        latest = project_days[-1]
        end = bisect_right(self._pause_ends, latest)
        pauses = self._pause_lengths[max(0, end - _PAUSES_REMEMBERED) : end]
        long_pause = int(percentile(pauses, 0.9)) if pauses else 0
        dormant = (latest - project_days[-_MIN_DAYS_MISSED]).days
        return min(_MAX_SILENCE_DAYS, max(_MIN_SILENCE_DAYS, 2 * long_pause, dormant))


def _names_of(snapshot: Snapshot, who: str) -> set[str]:
    """An account's login and full name, as lower-case letters and digits. "Ada Lovelace" may be @ada-lovelace."""
    return {_letters(snapshot.label(who)), _letters(snapshot.value(who, "name") or "")} - {""}


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def rhythm_of(snapshot: Snapshot, repository: str) -> ProjectRhythm:
    [rhythm] = _rhythms(snapshot, [repository])
    return rhythm


def attendances_in(snapshot: Snapshot, repositories: Collection[str], day: date) -> list[Attendance]:
    """The attendance of each of these repositories at the end of a day."""
    named = sorted(set(repositories) - {""})  # A saved page may not say which repository it is from.
    return [rhythm.attendance(day) for rhythm in _rhythms(snapshot, named)]


def _rhythms(snapshot: Snapshot, repositories: list[str]) -> list[ProjectRhythm]:
    """A rhythm takes a scan of all the repository's changes, so the snapshot keeps it."""
    known: dict[str, ProjectRhythm] = snapshot.remembered.setdefault("rhythms", {})
    if missing := [repository for repository in repositories if repository not in known]:
        for repository, days_by_person in work_days(snapshot, missing).items():
            known[repository] = ProjectRhythm(snapshot, repository, days_by_person)
    return [known[repository] for repository in repositories]


def status_of(who: str, attendances: Collection[Attendance]) -> str | None:
    """Whether somebody is active in any of these repositories, or has gone quiet. None if that is unknown."""
    if any(who in each.active for each in attendances):
        return ACTIVE
    if any(who in each.quiet for each in attendances):
        return QUIET
    return None


def meaning_of_quiet(snapshot: Snapshot, attendances: Collection[Attendance]) -> str:
    """A note for an answer that calls somebody quiet, with the limits that applied."""
    dated = [each for each in attendances if each.active]
    if len(dated) > _MAX_REPOSITORIES_NAMED:
        limits = f"for {_MIN_SILENCE_DAYS} to {_MAX_SILENCE_DAYS} days, depending on the repository"
    else:
        limits = ", or ".join(
            f"in {snapshot.label(each.repository)} in the {each.silence_allowed} days up to {each.latest}"
            for each in dated
        )
    note = f'"Gone quiet" is inferred from the project\'s own pace: the store has no work of theirs {limits}.'
    if not all(_has_recent_reviews(snapshot, each) for each in dated):
        note += ' They may still be reviewing, which "kg sync" would show.'
    return Detail(note)


def _has_recent_reviews(snapshot: Snapshot, attendance: Attendance) -> bool:
    """Whether a source lists the reviews of any pull request that was opened while the quiet people were silent."""
    first_day = date.fromordinal(max(1, attendance.latest.toordinal() - attendance.silence_allowed))
    return snapshot.has(
        f"?pr kg:reviewsKnown true ; kg:repository <{attendance.repository}> ; kg:createdOn ?day "
        f'FILTER(?day >= "{first_day}"^^xsd:date)'
    )
