"""Rearrange an answer for a page: as a timeline, as quarters, or in fewer columns."""

import math
from collections import defaultdict
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from extractors.model.addresses import repository_at, repository_url_of
from kg.answers.parts.answer import Answer, Row
from kg.answers.parts.named_cells import NameCell, join_cells, link_cell, links_in
from kg.answers.support.absence import NO, UNKNOWN
from kg.query.cells import Cell
from kg.view.wording import without_flags

MAX_YEAR_LABELS = 6


class TimelineMark(NamedTuple):
    """One change on a timeline."""

    position: float
    """From the left, in per cent of the width."""
    row: Row
    kind: str
    """Such as "added" or "fixed", which decides its colour."""


class TimelineLanes(NamedTuple):
    marks: dict[str, list[TimelineMark]]
    """The marks of each repository's lane."""
    years: dict[int, float]
    """The position of each year that labels the axis."""


def timeline_lanes(history: Answer) -> TimelineLanes:
    """Lay out the dated rows of `kg history` along an axis of whole years, with a lane for each repository."""
    dated = [(day, row) for row in history if isinstance(day := row["day"], date)]
    if not dated:
        return TimelineLanes({}, {})
    first, last = dated[0][0].year, dated[-1][0].year
    span = last + 1 - first

    def position(day: date) -> float:
        return round(100 * (day.year - first + day.timetuple().tm_yday / 366) / span, 2)

    marks = defaultdict(list)
    for day, row in dated:
        kind = str(row["change"]).partition(" ")[0].rstrip(",")
        marks[_repository_name(row["pull request"])].append(TimelineMark(position(day), row, kind))
    step = math.ceil(span / MAX_YEAR_LABELS)
    return TimelineLanes(marks, {year: position(date(year, 1, 1)) for year in range(first, last + 1, step)})


def _repository_name(change: Cell) -> str:
    """The name of a change's repository. It is cut from the change's label, which has the capitals that a URL lacks."""
    url = "".join(repository_url_of(link.iri) for link in links_in(change))
    if not url:
        return "unknown repository"
    return str(change)[: len(repository_at(url).name)]


class Quarter(NamedTuple):
    name: str
    wrote: int
    reviewed: int | None


def quarters_by_year(activity: Answer) -> dict[int, list[Quarter]]:
    """A person's work in every quarter from their first year to their last, idle quarters included."""
    known = {str(cells[0]): cells for cells in activity.cells}
    years = [int(name[:4]) for name in known]
    quarters = defaultdict(list)
    for year in range(min(years), max(years) + 1):
        for name in (f"{year} Q{number}" for number in range(1, 5)):
            _, wrote, reviewed, *_ = known.get(name, [name, 0, 0])
            assert isinstance(wrote, int) and isinstance(reviewed, int | None)  # noqa: PT018
            quarters[year].append(Quarter(name, wrote, reviewed))
    return quarters


def without_empty_columns(answer: Answer) -> Answer:
    """A copy without the columns in which no row has anything, such as the links of changes that have none."""
    kept = [at for at in range(len(answer.columns)) if any(row[at] != "" for row in answer.cells)]
    cells = [[row[at] for at in kept] for row in answer.cells]
    return replace(answer, columns=[answer.columns[at] for at in kept], cells=cells)


def by_part(support: Answer) -> Answer:
    """One operator's support in fewer columns, so that it fits its page and the explorer's panel."""
    columns = ["repository", "part", "answer", "since", "release", "change", "evidence"]
    cells = []
    for row in support:
        when = [row["since"], row["release"], row["change"]]
        if row["support"] in (NO, UNKNOWN):
            when = ["", "", ""]
        cells.append([row["repository"], _describe_part(row), row["support"], *when, _describe_evidence(row)])
    return replace(support, columns=columns, cells=cells)


def _describe_evidence(row: Row) -> NameCell:
    """The code that has the operator, or the reason why it was not found. Paths keep their links."""
    code = NameCell(str(row["code"] or "an unknown file"), links=links_in(row["code"]))
    if row["support"] not in (NO, UNKNOWN):
        name = str(row["spelled"] or row["operator"])
        return join_cells([link_cell(name, ""), code], " in ")
    why = NameCell(without_flags(str(row["why"])), links=links_in(row["why"]))
    return join_cells([why, code], " (", ")") if row["code"] else why


def _describe_part(row: Row) -> str:
    if row["frontend"]:
        return f"importer for {row['frontend']}"
    if row["backend"] not in ("", "any"):
        return f"kernel on {row['backend']}"
    return f"any ({row['role']})" if row["role"] else "any"
