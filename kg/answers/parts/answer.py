"""`Answer`, the table that every question returns."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import lru_cache
from typing import Self, TypeVar, overload

from kg.answers.parts.named_cells import NameCell, marked
from kg.errors import UsageError
from kg.query.cells import Cell
from kg.words import counted_changes

Row = dict[str, Cell]
Item = TypeVar("Item")

LOGIN_COLUMN = "login"


class Detail(str):
    """A note on the method, which the terminal keeps behind `--why`. Any other note is always shown."""

    brief: str
    """What stands in its place there, if the reader must not miss the gist."""

    def __new__(cls, text: str, brief: str = "") -> Self:
        note = super().__new__(cls, text)
        note.brief = brief
        return note


@dataclass
class Answer(Sequence[Row]):
    """A table, with the rule and the queries that produced it.

    It is a sequence of dictionaries, one for each row, so it goes straight into a DataFrame.
    """

    columns: list[str]
    cells: list[list[Cell]] = field(default_factory=list)
    """A list for each row, in the order of the columns. What is unknown is None."""
    rule: str = ""
    """How the rows were chosen and ordered, in words. Its first sentence should sum it up in a line."""
    basis: int = 0
    """How many pull requests and commits the answer rests on."""
    queries: list[str] = field(default_factory=list)
    """The SPARQL that `--sparql` prints."""
    notes: list[str] = field(default_factory=list)
    commits: int = 0
    """How many of the changes in `basis` are commits that no pull request claims."""
    too_few: bool = False
    """Whether the figures rest on too few cases to be drawn as a chart."""
    left_out: int = 0
    """How many rows the limit has cut off."""
    unmade: int = field(default=0, kw_only=True)
    """How many further rows were counted but not made, since `shortened` was going to cut them off."""
    only_for_programs: tuple[str, ...] = field(default=(LOGIN_COLUMN,), kw_only=True)
    """The columns that a table for people leaves out."""

    def add_column(self, name: str, cells: Iterable[Cell]) -> None:
        """Append a column, with a cell for each row."""
        self.columns.append(name)
        for row, cell in zip(self.cells, cells, strict=True):
            row.append(cell)

    def add_logins(self, column: str) -> None:
        """Append the column "login", for programs, with the logins of the people named in `column`.

        The cell is None for somebody who has no login.
        """
        position = self.columns.index(column)
        self.columns.append(LOGIN_COLUMN)
        for cells in self.cells:
            name = cells[position]
            cells.append(name.login if isinstance(name, NameCell) else None)

    def for_reading(self) -> "Answer":
        """A copy to show to people, with `@` before each login and without the columns for programs."""
        kept = [position for position, column in enumerate(self.columns) if column not in self.only_for_programs]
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

    def within_limit(self, items: list[Item], limit: int | None) -> list[Item]:
        """The items that are worth making rows of. The others are counted as `unmade`."""
        shown = items[:limit]
        self.unmade = len(items) - len(shown)
        return shown

    def shortened(self, limit: int | None, ending: str = "; --limit shows more") -> Self:
        """A copy with only the first `limit` rows, and a note if there were more."""
        shorter = replace(self, cells=self.cells[:limit], notes=list(self.notes), unmade=0)
        shorter.note_limit(limit, len(self) + self.unmade, ending)
        return shorter

    def note_limit(self, limit: int | None, total: int, ending: str = "; --limit shows more") -> None:
        """Check the limit, and add a note if it cuts off some of the `total` rows. `ending` finishes that note."""
        if limit is None:
            return
        check_limit(limit)
        if total > limit:
            self.left_out += total - limit
            self.notes.append(f"These are the first {limit} of {total:,}{ending}.")

    @property
    def explanation(self) -> list[str]:
        """The sentences under the table: the rule, what the answer rests on, and the notes."""
        return [self.rule, f"It rests on {counted_changes(self.basis - self.commits, self.commits)}.", *self.notes]

    @property
    def in_place_of_rows(self) -> str:
        """The sentence to show when there are no rows."""
        return "None." if self.basis else "Unknown: no pull request here has the facts that this needs."

    def as_json(self) -> dict[str, object]:
        """The answer as a JSON object. Days are still `date` objects, which the caller has to write as text."""
        return {"rows": self.rows, "rule": self.rule, "pull requests": self.basis, "notes": self.notes}


def check_limit(limit: int) -> None:
    if limit < 1:
        raise UsageError(f"The limit has to be at least 1, and is {limit}.")


@lru_cache(maxsize=2**14)
def day_cell(day: str | None) -> date | None:
    """An ISO day such as "2022-03-01" as a date. A missing day stays None."""
    return date.fromisoformat(day) if day else None
