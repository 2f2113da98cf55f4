"""Rearrange an answer for a page: as a timeline, as quarters, or as a table with a column for each repository."""

import math
from collections import defaultdict
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from extractors.model.addresses import repository_at, repository_url_of
from kg.answers.parts.answer import Answer, Row
from kg.answers.parts.named_cells import links_in
from kg.answers.support.absence import NO, UNKNOWN
from kg.answers.support.answer import Support
from kg.query.cells import Cell
from kg.query.computations import computation_key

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


def by_repository(support: Support) -> Support:
    """Turn the support table so that it has a row for each operator and a column for each repository.

    A comparison of two repositories keeps its column "there" at the end.
    """
    last = [column for column in support.columns if column == "there"]
    names: dict[str, Cell] = {}
    rows: dict[Cell, dict[Cell, Cell]] = defaultdict(dict)
    for row in support:
        name = names.setdefault(computation_key(str(row["operator"])), row["operator"])
        words = _describe_support(row)
        if row["operator"] != name:
            words = f"as {row['operator']}, {words}"
        earlier = rows[name].get(row["repository"])
        rows[name][row["repository"]] = f"{earlier}; {words}" if earlier else words
        rows[name].update({column: row[column] for column in last})
    columns = [*support.repositories, *last]
    cells = [
        [name, *(found.get(column, support.missing.get((column, str(name)), "")) for column in columns)]
        for name, found in rows.items()
    ]
    return replace(support, columns=["operator", *columns], cells=cells)


def by_part(support: Answer) -> Answer:
    """One operator's support in fewer columns, so that it fits its page and the explorer's panel."""
    columns = ["repository", "part", "answer", "since", "release", "change", "evidence"]
    cells = []
    for row in support:
        when = [row["since"], row["release"], row["change"]]
        if row["support"] in (NO, UNKNOWN):
            when = ["", "", ""]
            evidence = f"{row['why']} ({row['code']})" if row["code"] else row["why"]
        else:
            evidence = f"{row['spelled'] or row['operator']} in {row['code'] or 'an unknown file'}"
        cells.append([row["repository"], _describe_part(row), row["support"], *when, evidence])
    return replace(support, columns=columns, cells=cells)


def _describe_part(row: Row) -> str:
    if row["frontend"]:
        return f"importer for {row['frontend']}"
    if row["backend"] not in ("", "any"):
        return f"kernel on {row['backend']}"
    return f"any ({row['role']})" if row["role"] else "any"


def _describe_support(row: Row) -> str:
    """A row of the support table as one cell, such as `since 2022-03-01 (v0.2.0). Today: arm`."""
    if row["support"] in (NO, UNKNOWN):
        return f"{row['support']} on {row['backend']}: {row['why']}"
    words = f"since {row['since']}" if row["since"] else "present"
    if row["release"]:
        words += f" ({row['release']})"
    if row["support"] == "inferred":
        words += ", inferred"
    if row["role"] == "importer":
        words += f", in the importer for {row['frontend']}"
    if row["backend"]:
        words += f". Today: {row['backend']}"
    elif row["role"] == "definition":
        words += ". Defined, with no kernel found"
    if row["spelled"]:
        words += f". Spelled {row['spelled']}"
    return words
