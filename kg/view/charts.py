"""Rearrange an answer for a page: as lanes along its days, as quarters, or with a column for each repository."""

from collections import defaultdict
from dataclasses import replace
from datetime import date
from typing import NamedTuple

from extractors.model.addresses import home_of, repository_at
from kg.answers.parts.answer import Answer, Row
from kg.answers.parts.named_cells import links_in
from kg.answers.support import NOT_FOUND, Support
from kg.query.cells import Cell

YEARS = 6
"""Labels along the axis, at most."""


class Mark(NamedTuple):
    place: float
    """In per cent of the width."""
    row: Row
    kind: str


class Lanes(NamedTuple):
    marks: dict[str, list[Mark]]
    """By repository."""
    years: dict[int, float]


def lanes(history: Answer) -> Lanes:
    dated = [(day, row) for row in history if isinstance(day := row["day"], date)]
    if not dated:
        return Lanes({}, {})
    first, last = dated[0][0].year, dated[-1][0].year
    span = last + 1 - first

    def place(day: date) -> float:
        return round(100 * (day.year - first + day.timetuple().tm_yday / 366) / span, 2)

    marks = defaultdict(list)
    for day, row in dated:
        home = "".join(home_of(link.iri) for link in links_in(row["pull request"]))
        label = str(row["pull request"])
        name = label[: len(repository_at(home).name)] if home else "unknown repository"  # The label has its capitals.
        marks[name].append(Mark(place(day), row, str(row["change"]).partition(" ")[0].rstrip(",")))
    step = -(-span // YEARS)
    return Lanes(marks, {year: place(date(year, 1, 1)) for year in range(first, last + 1, step)})


class Quarter(NamedTuple):
    name: str
    wrote: int
    reviewed: int | None


def years_of(activity: Answer) -> dict[int, list[Quarter]]:
    """Every quarter from the first year to the last, the idle ones too."""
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
    """A row for each operator. It keeps the column "there" of a comparison."""
    last = [column for column in support.columns if column == "there"]
    rows: dict[Cell, dict[Cell, Cell]] = defaultdict(dict)
    for row in support:
        rows[row["operator"]][row["repository"]] = _in_words(row)
        rows[row["operator"]].update({column: row[column] for column in last})
    columns = [*support.repositories, *last]
    cells = [[name, *(found.get(column, NOT_FOUND) for column in columns)] for name, found in rows.items()]
    notes = [*support.notes, "It may be there under an equivalent name, which the operator's own page gives."]
    return replace(support, columns=["operator", *columns], cells=cells, notes=notes)


def _in_words(row: Row) -> str:
    words = f"since {row['since']}" if row["since"] else "present"
    if row["release"]:
        words += f" ({row['release']})"
    if row["support"] == "inferred":
        words += ", inferred"
    if row["backend"]:
        words += f". Today: {row['backend']}"
    return words
