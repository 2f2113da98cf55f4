"""The sections of `kg report`. Bots are left out of all of them."""

from dataclasses import dataclass, field
from typing import Annotated

from kg.answers.parts.answer import LOGIN_COLUMN, Answer
from kg.answers.parts.filters import Filters
from kg.answers.parts.parameters import About, Backend, ChangeKind, Day, Dtype, Frontend, InPath, Limit, Names, Repo
from kg.answers.parts.scope import Scope
from kg.answers.parts.statistics import MIN_CASES_TO_CONCLUDE
from kg.answers.report.reviews import TREND_COUNTS, ReviewSections
from kg.answers.report.risks import RiskSections
from kg.errors import UsageError
from kg.query.arguments import all_values
from kg.store.index.summaries.changes import ChangeRow
from kg.store.snapshot import Snapshot

_DEFAULT_ROWS_PER_SECTION = 15
_MAX_REPOSITORIES_NAMED = 5
_HEADINGS = {
    "risks": "Operators that depend on one person",
    "departures": "Operators whose experts have left",
    "quiet": "Experts who have gone quiet",
    "waiting": "Days of waiting",
    "unreviewed": "Still waiting",
    "aside": "Waiting for the author",
    "trends": "By quarter",
    "load": "Review load",
    "pairs": "Who reviews whom",
    "communities": "Communities",
}
ABOUT_SECTION = About("NAME", f"Only this section, with all its rows: {', '.join(_HEADINGS)}.")
ABOUT_ALL_ROWS = About("", f"Every row of each section, and not only the first {_DEFAULT_ROWS_PER_SECTION}.")

_RISK_SECTIONS = {
    "risks": RiskSections.dependent_on_one_person,
    "departures": RiskSections.departures,
    "quiet": RiskSections.departures_by_person,
}
_REVIEW_SECTIONS = {
    "waiting": ReviewSections.waiting,
    "unreviewed": ReviewSections.still_waiting,
    "aside": ReviewSections.set_aside,
    "trends": ReviewSections.trends,
    "load": ReviewSections.load,
    "pairs": ReviewSections.pairs,
    "communities": ReviewSections.communities,
}
_LAST_COLUMNS = (
    LOGIN_COLUMN,
    "operators",
    "left behind",
    "repository",
    "still active",
    "last seen there",
    "labels",
    "because",
    *TREND_COUNTS,
)
"""In the report as one table. Programs may count columns, so new ones go at the end."""


@dataclass
class Sections(Answer):
    """The whole report. As one table, it has the column "section" and the columns of all its sections."""

    title: str = ""
    sections: dict[str, Answer] = field(default_factory=dict)
    """Each section under its heading. The second column of each is the number that a chart can show."""

    def as_json(self) -> dict[str, object]:
        return {heading: section.as_json() for heading, section in self.sections.items()}


def make_report(
    snapshot: Snapshot,
    *,
    section: Annotated[Names, ABOUT_SECTION] = None,
    all: Annotated[bool, ABOUT_ALL_ROWS] = False,
    repo: Repo = None,
    since: Day = None,
    until: Day = None,
    backend: Backend = None,
    frontend: Frontend = None,
    dtype: Dtype = None,
    path: InPath = None,
    kind: ChangeKind = None,
    limit: Limit = None,
) -> Sections:
    """Report on operators at risk, waiting times, review load and who reviews whom."""
    named = all_values(section)
    for name in named:
        if name not in _HEADINGS:
            raise UsageError(f'The report has no section "{name}". It has: {", ".join(_HEADINGS)}.')
    filters = Filters.of(snapshot, backend, frontend, dtype, path, kind)
    scope = Scope.of(snapshot, repo, since, until).narrowed(snapshot, filters)
    changes = scope.changes(snapshot)
    title = _title(snapshot, scope, changes)
    is_whole = all or bool(named)
    ending = "; --limit shows more"
    if limit is None and not is_whole:
        limit, ending = _DEFAULT_ROWS_PER_SECTION, "; --all gives the rest"
    answers = _sections(snapshot, scope, changes, named or list(_HEADINGS), limit, is_whole=is_whole)
    if len(named) == 1:
        only = answers[named[0]].shortened(limit)
        return Sections(**vars(only), title=title, sections={_HEADINGS[named[0]]: only})
    by_heading = {_HEADINGS[name]: each.shortened(limit, ending) for name, each in answers.items()}
    return _as_one_table(title, by_heading)


def _title(snapshot: Snapshot, scope: Scope, changes: list[ChangeRow]) -> str:
    """The report's title: the repositories, days and filters that it covers."""
    dated = [change for change in changes if change.repository and change.day]
    if not dated:
        return scope.describe(snapshot)
    names = sorted(map(snapshot.label, {change.repository for change in dated}), key=str.lower)
    title = ", ".join(names) if len(names) <= _MAX_REPOSITORIES_NAMED else f"{len(names):,} repositories"
    days = {change.day for change in dated}
    if scope == Scope():  # Nothing has chosen them by their merge, so their openings are covered too.
        days |= {change.created[:10] for change in dated if change.created}
    title += f", from {min(days)} to {max(days)}"
    if filters := scope.filters.describe():
        title += f", {filters}"
    return title


def _sections(
    snapshot: Snapshot, scope: Scope, changes: list[ChangeRow], wanted: list[str], limit: int | None, *, is_whole: bool
) -> dict[str, Answer]:
    """The wanted sections, by name. Rows beyond the limit may be left unmade."""
    answers: dict[str, Answer] = {}
    if risk_sections := [name for name in wanted if name in _RISK_SECTIONS]:
        risks = RiskSections(snapshot, scope, changes, limit, names_all=is_whole)
        answers |= {name: _RISK_SECTIONS[name](risks) for name in risk_sections}
    if review_sections := [name for name in wanted if name in _REVIEW_SECTIONS]:
        reviewing = ReviewSections(snapshot, scope, changes, limit)
        answers |= {name: _REVIEW_SECTIONS[name](reviewing) for name in review_sections}
    for answer in answers.values():
        if 0 < answer.basis < MIN_CASES_TO_CONCLUDE:
            answer.too_few = True
            answer.notes.append(f"That is too few to conclude anything from: it takes {MIN_CASES_TO_CONCLUDE} or more.")
    return answers


def _as_one_table(title: str, sections: dict[str, Answer]) -> Sections:
    all_columns = dict.fromkeys(column for answer in sections.values() for column in answer.columns)
    columns = [column for column in all_columns if column not in _LAST_COLUMNS]
    columns += [column for column in _LAST_COLUMNS if column in all_columns or column == LOGIN_COLUMN]
    whole = Sections(["section", *columns], title=title, sections=sections)
    whole.rule = f"{title}. Each section has a rule of its own, which --section shows."
    whole.basis = max(answer.basis for answer in sections.values())
    whole.queries = list(dict.fromkeys(query for answer in sections.values() for query in answer.queries))
    for heading, answer in sections.items():
        whole.cells += [[heading, *map(row.get, columns)] for row in answer]
    return whole
