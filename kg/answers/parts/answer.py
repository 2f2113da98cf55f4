"""The shape that all answers have."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Self, overload

from kg.answers.parts.named_cells import NameCell, marked
from kg.errors import UsageError
from kg.query.cells import Cell
from kg.words import counted_changes

Row = dict[str, Cell]

LOGIN_COLUMN = "login"


@dataclass
class Answer(Sequence[Row]):
    """A table that says how it came about. As a sequence of dictionaries it goes straight into a DataFrame."""

    columns: list[str]
    cells: list[list[Cell]] = field(default_factory=list)
    """A list for each row, in the order of the columns. What is unknown is None."""
    rule: str = ""
    basis: int = 0
    """How many pull requests and commits it rests on."""
    queries: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    commits: int = 0
    """How many of its basis are commits that no pull request claims."""

    too_few: bool = False
    """Its figures rest on too few cases to be drawn."""
    left_out: int = 0
    """How many more rows there are, beyond its limit."""

    def add_logins(self, column: str) -> None:
        """A last column for programs, with the logins of the people in another. It is None for those who have none."""
        position = self.columns.index(column)
        self.columns.append(LOGIN_COLUMN)
        for cells in self.cells:
            name = cells[position]
            cells.append(name.login if isinstance(name, NameCell) else None)

    def for_reading(self) -> "Answer":
        """With `@` before each login, in place of their column."""
        kept = [position for position, column in enumerate(self.columns) if column != LOGIN_COLUMN]
        cells = [[marked(row[position]) for position in kept] for row in self.cells]
        return replace(self, columns=[self.columns[position] for position in kept], cells=cells)

    @property
    def rows(self) -> list[Row]:
        return list(self)

    def __len__(self) -> int:
        return len(self.cells)

    def __iter__(self) -> Iterator[Row]:
        return map(self._row, self.cells)

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> list[Row]: ...
    def __getitem__(self, index: int | slice) -> Row | list[Row]:
        if isinstance(index, slice):
            return list(map(self._row, self.cells[index]))
        return self._row(self.cells[index])

    def _row(self, cells: list[Cell]) -> Row:
        return dict(zip(self.columns, cells, strict=True))

    def shortened(self, limit: int | None, ending: str = "; --limit shows more") -> Self:
        """The first rows, with a note if there were more."""
        shorter = replace(self, cells=self.cells[:limit], notes=list(self.notes))
        shorter.note_limit(limit, len(self), ending)
        return shorter

    def note_limit(self, limit: int | None, total: int, ending: str = "; --limit shows more") -> None:
        if limit is not None and limit < 1:
            raise UsageError(f"The limit has to be at least 1, and is {limit}.")
        if limit is not None and total > limit:
            self.left_out += total - limit
            self.notes.append(f"These are the first {limit} of {total:,}{ending}.")

    @property
    def explanation(self) -> list[str]:
        return [self.rule, f"It rests on {counted_changes(self.basis - self.commits, self.commits)}.", *self.notes]

    @property
    def in_place_of_rows(self) -> str:
        return "None." if self.basis else "Unknown: no pull request here has the facts that this needs."

    def as_json(self) -> dict[str, object]:
        """Its dates still have to be written as text."""
        return {"rows": self.rows, "rule": self.rule, "pull requests": self.basis, "notes": self.notes}


def day_cell(day: str | None) -> date | None:
    return date.fromisoformat(day) if day else None
