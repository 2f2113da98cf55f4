"""The sections of `kg report`. Bots are left out of all of them."""

from dataclasses import dataclass, field
from typing import Annotated

from kg.answers.parts.answer import LOGIN_COLUMN, Answer
from kg.answers.parts.filters import Filters
from kg.answers.parts.parameters import About, Backend, ChangeKind, Day, Dtype, Frontend, InPath, Limit, Repo
from kg.answers.parts.scope import Scope
from kg.answers.parts.statistics import FEWEST_CASES
from kg.answers.report.reviews import Reviewing
from kg.answers.report.risks import Risks
from kg.errors import UsageError
from kg.store.snapshot import Snapshot

SHOWN = 15
HEADINGS = {
    "risks": "Operators that depend on one person",
    "departures": "Operators whose experts have left",
    "waiting": "Days of waiting",
    "unreviewed": "Still waiting",
    "trends": "By quarter",
    "load": "Review load",
    "pairs": "Who reviews whom",
    "communities": "Communities",
}
SECTION = About("NAME", f"Only this section, with all its rows: {', '.join(HEADINGS)}.")
ALL = About("", f"Every row of each section, and not only the first {SHOWN}.")

_OF_RISKS = {"risks": Risks.lone, "departures": Risks.left}
_OF_REVIEWING = {
    "waiting": Reviewing.waiting,
    "unreviewed": Reviewing.still_waiting,
    "trends": Reviewing.trends,
    "load": Reviewing.load,
    "pairs": Reviewing.pairs,
    "communities": Reviewing.communities,
}
_COVERED = "SELECT ?home (MIN(?day) AS ?first) (MAX(?day) AS ?last) {{ {changes} }} GROUP BY ?home"
_ALL_CHANGES = "{ SELECT * { ?pr kg:repository ?home } } { SELECT * { ?pr kg:mergedOn|kg:createdOn ?day } }"


@dataclass
class Sections(Answer):
    """As one table, it has the column "section" and the columns of all its sections."""

    title: str = ""
    sections: dict[str, Answer] = field(default_factory=dict)
    """By their headings. The second column of each is the number that a chart can show."""

    def as_json(self) -> dict[str, object]:
        return {heading: section.as_json() for heading, section in self.sections.items()}


def make_report(
    snapshot: Snapshot,
    *,
    section: Annotated[str | None, SECTION] = None,
    all: Annotated[bool, ALL] = False,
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
    if section is not None and section not in HEADINGS:
        raise UsageError(f'The report has no section "{section}". It has: {", ".join(HEADINGS)}.')
    scope = Scope.of(snapshot, repo, since, until).narrowed(snapshot, Filters(backend, frontend, dtype, path, kind))
    wanted = [section] if section else list(HEADINGS)
    title, answers = _title(snapshot, scope), _sections(snapshot, scope, wanted)
    if section:
        only = answers[section].shortened(limit)
        return Sections(**vars(only), title=title, sections={HEADINGS[section]: only})
    if limit is None and not all:
        limit = SHOWN
    return _as_one_table(
        title, {HEADINGS[name]: each.shortened(limit, "; --all gives the rest") for name, each in answers.items()}
    )


def _title(snapshot: Snapshot, scope: Scope) -> str:
    """The repositories and the days that it covers."""
    changes = _ALL_CHANGES if scope == Scope() else f"?pr kg:repository ?home . {scope.pattern()} FILTER(BOUND(?day))"
    rows = [row for row in snapshot.select(_COVERED.format(changes=changes)) if "home" in row]
    if not rows:
        return scope.describe(snapshot)
    names = sorted((snapshot.label(row["home"]) for row in rows), key=str.lower)
    more = f" and {len(names) - 5:,} more" if len(names) > 5 else ""
    days = f"from {min(row['first'] for row in rows)} to {max(row['last'] for row in rows)}"
    return ", ".join(filter(None, [f"{', '.join(names[:5])}{more}", days, scope.filters.describe()]))


def _sections(snapshot: Snapshot, scope: Scope, wanted: list[str]) -> dict[str, Answer]:
    """Only what the wanted ones need is read from the graph."""
    answers: dict[str, Answer] = {}
    if of_risks := [name for name in wanted if name in _OF_RISKS]:
        risks = Risks(snapshot, scope)
        answers |= {name: _OF_RISKS[name](risks) for name in of_risks}
    if of_reviewing := [name for name in wanted if name in _OF_REVIEWING]:
        reviewing = Reviewing(snapshot, scope)
        answers |= {name: _OF_REVIEWING[name](reviewing) for name in of_reviewing}
    for answer in answers.values():
        if 0 < answer.basis < FEWEST_CASES:
            answer.too_few = True
            answer.notes.append(f"That is too few to conclude anything from: it takes {FEWEST_CASES} or more.")
    return answers


def _as_one_table(title: str, sections: dict[str, Answer]) -> Sections:
    columns = list(
        dict.fromkeys(column for answer in sections.values() for column in answer.columns if column != LOGIN_COLUMN)
    )
    columns.append(LOGIN_COLUMN)
    whole = Sections(["section", *columns], title=title, sections=sections)
    whole.rule = f"{title}. Each section has a rule of its own, which --section shows."
    whole.basis = max(answer.basis for answer in sections.values())
    whole.queries = list(dict.fromkeys(query for answer in sections.values() for query in answer.queries))
    for heading, answer in sections.items():
        whole.cells += [[heading, *map(row.get, columns)] for row in answer]
    return whole
