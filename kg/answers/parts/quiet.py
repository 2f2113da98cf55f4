"""Who has gone quiet in a project. `reviewers`, `experts`, `owners` and the report all use this one rule.

A pause is the time between two days on which one person worked. Somebody has gone quiet when their silence has lasted
twice as long as nine in ten of the project's pauses. Time is measured up to the project's latest work, and never by the
clock, so an answer does not change while the store stays the same.
"""

import re
from collections.abc import Callable, Collection, Container, Iterator, Mapping
from datetime import date
from functools import cache
from itertools import islice, takewhile
from typing import NamedTuple

from kg.answers.parts.answer import Detail
from kg.answers.parts.statistics import percentile
from kg.store.index.summaries.work_days import WorkDays
from kg.store.snapshot import Snapshot, remembered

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
_NOT_A_LETTER = re.compile(r"[\W_]")


class PeopleWho(Container[str]):
    """The people who pass a test. Most who ever worked on a project have gone quiet, and few are asked about."""

    def __init__(self, test: Callable[[str], bool]) -> None:
        self._test = test

    def __contains__(self, who: object) -> bool:
        return isinstance(who, str) and self._test(who)


class Attendance(NamedTuple):
    """Who was around in one repository on some day."""

    repository: str
    active: set[str]
    quiet: Container[str]
    """Neither has somebody who looks quiet, but may be working under another account."""
    latest: date = date.min
    """The day of the repository's latest work."""
    silence_allowed: int = _MAX_SILENCE_DAYS
    """In days."""


class _ProjectDay(NamedTuple):
    day: date
    people: set[str]


class ProjectRhythm:
    """The days on which people worked in one repository. Nothing after the day in question bears on an answer.

    It reads back from that day only as far as it must, and keeps what it has read for a backtest's next day.
    """

    def __init__(self, snapshot: Snapshot, repository: str, work_days: WorkDays) -> None:
        self.repository, self._snapshot, self._work_days = repository, snapshot, work_days
        self._names = _account_names(snapshot)
        self._first_day_of = cache(lambda who: work_days.first_day_in(repository, who))
        self._days_in = cache(self._read_days_in)
        self._pauses_in = cache(self._read_pauses_in)

    def attendance(self, day: date, expected: Mapping[str, str] | None = None) -> Attendance:
        """Who was active and who had gone quiet at the end of a day.

        `expected` has logins by account, such as those in CODEOWNERS. They are quiet too if they were never seen.
        """
        last_days = [each.day for each in islice(self._days_back_from(day), _MIN_DAYS_MISSED)]
        if not last_days:
            return Attendance(self.repository, set(), set())
        latest, allowed = last_days[0], self._silence_allowed(last_days)
        recent_days = takewhile(lambda earlier: (latest - earlier.day).days <= allowed, self._days_back_from(latest))
        active = {who for recent in recent_days for who in recent.people}

        @cache
        def active_names() -> set[str]:
            return self._names.of(active)

        @cache
        def is_quiet(who: str) -> bool:
            if who in active:
                return False
            if self._has_worked(who, day):
                return active_names().isdisjoint(self._names.of([who]))
            return expected is not None and who in expected and _letters(expected[who]) not in active_names()

        return Attendance(self.repository, active, PeopleWho(is_quiet), latest, allowed)

    def last_day_of(self, who: str, until: date) -> date:
        """The latest day, up to `until`, on which somebody worked here. They must have done so."""
        day = self._work_days.last_day_in(self.repository, who, until)
        assert day
        return day

    def _has_worked(self, who: str, until: date) -> bool:
        first = self._first_day_of(who)
        return first is not None and first <= until and who not in self._snapshot.bots

    def _months_back_from(self, until: date) -> Iterator[str]:
        """Such as "2022-03", as far back as anybody has worked."""
        first, last = self._work_days.first_day(self.repository), self._work_days.last_day(self.repository, until)
        if not first or not last:
            return
        for year in range(last.year, first.year - 1, -1):
            for month in range(last.month if year == last.year else 12, 0, -1):
                yield f"{year:04}-{month:02}"

    def _days_back_from(self, until: date) -> Iterator[_ProjectDay]:
        return (each for month in self._months_back_from(until) for each in self._days_in(month) if each.day <= until)

    def _pauses_back_from(self, until: date) -> Iterator[int]:
        """The lengths of the pauses, by the day on which they ended."""
        last_day = until.isoformat()
        for month in self._months_back_from(until):
            yield from [length for end, length in self._pauses_in(month) if end <= last_day]

    def _read_days_in(self, month: str) -> list[_ProjectDay]:
        """The days on which anybody but a bot worked, the latest first."""
        everybody = self._work_days.people_by_day(self.repository, month)
        days = [_ProjectDay(day, everybody[day] - self._snapshot.bots) for day in sorted(everybody, reverse=True)]
        return [each for each in days if each.people]

    def _read_pauses_in(self, month: str) -> list[tuple[str, int]]:
        """The day on which each ended, and its length. The latest come first."""
        pauses = self._work_days.pauses(self.repository, month)
        return sorted([(end, length) for end, length, who in pauses if who not in self._snapshot.bots], reverse=True)

    def _silence_allowed(self, last_days: list[date]) -> int:
        """For how many days somebody can be silent and still count as active. `last_days` has the latest first."""
        if len(last_days) < _MIN_DAYS_MISSED:
            return _MAX_SILENCE_DAYS
        pauses = list(islice(self._pauses_back_from(last_days[0]), _PAUSES_REMEMBERED))
        long_pause = int(percentile(pauses, 0.9)) if pauses else 0
        dormant = (last_days[0] - last_days[-1]).days
        return min(_MAX_SILENCE_DAYS, max(_MIN_SILENCE_DAYS, 2 * long_pause, dormant))


class _AccountNames:
    """Each account's login and full name, as lower-case letters and digits. "Ada Lovelace" may be @ada-lovelace."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._words = snapshot.words
        self._known: dict[str, set[str]] = {}

    def of(self, people: Collection[str]) -> set[str]:
        if unknown := [who for who in people if who not in self._known]:
            self._known |= {each.iri: set(map(_letters, each.names)) - {""} for each in self._words.names_of(unknown)}
        return {name for who in people for name in self._known[who]}


@remembered
def _account_names(snapshot: Snapshot) -> _AccountNames:
    return _AccountNames(snapshot)


def _letters(name: str) -> str:
    return _NOT_A_LETTER.sub("", name.lower())


@remembered
def rhythm_of(snapshot: Snapshot, repository: str) -> ProjectRhythm:
    return ProjectRhythm(snapshot, repository, snapshot.work_days)


def attendances_in(snapshot: Snapshot, repositories: Collection[str], day: date) -> list[Attendance]:
    """The attendance of each of these repositories at the end of a day."""
    named = sorted(set(repositories) - {""})  # A saved page may not say which repository it is from.
    return [_attendance_in(snapshot, repository, day) for repository in named]


@remembered
def _attendance_in(snapshot: Snapshot, repository: str, day: date) -> Attendance:
    return rhythm_of(snapshot, repository).attendance(day)


def is_active(who: str, attendances: Collection[Attendance]) -> bool:
    return any(who in each.active for each in attendances)


def status_of(who: str, attendances: Collection[Attendance]) -> str | None:
    """Whether somebody is active in any of these repositories, or has gone quiet. None if that is unknown."""
    if is_active(who, attendances):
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
    opened = snapshot.tallies.last_opening_with_known_reviews(attendance.repository)
    return opened is not None and (attendance.latest - date.fromisoformat(opened)).days <= attendance.silence_allowed
