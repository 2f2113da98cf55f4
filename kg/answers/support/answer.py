"""The answer of `kg support`, and how it is shown to people."""

from dataclasses import dataclass, field, replace

from kg.answers.parts.answer import Answer, Row
from kg.answers.support.absence import NO, UNKNOWN

_ORDER_FOR_READING = "operator repository there support backend frontend role since release change code spelled why"
"""A narrow screen moves the last columns below their row, so those that tell two rows apart come first."""


@dataclass
class Support(Answer):
    repositories: list[str] = field(default_factory=list)
    """The names of the repositories whose code the answer rests on."""
    repository_iris: list[str] = field(default_factory=list)

    def for_reading(self) -> Answer:
        """A narrower copy, without the columns that are empty and the repository if there is only one."""
        if "support" not in self.columns:  # A page has already arranged it in columns of its own.
            return self
        rows = [_without_unknown_dates(row) for row in self]
        columns = [column for column in _ORDER_FOR_READING.split() if any(row.get(column, "") != "" for row in rows)]
        if len(self.repositories) == 1 and "repository" in columns:
            columns.remove("repository")
        return replace(self, columns=columns, cells=[[row[column] for column in columns] for row in rows])

    @property
    def explanation(self) -> list[str]:
        return [self.rule, f"It rests on the code of {', '.join(self.repositories) or 'no repository'}.", *self.notes]

    @property
    def in_place_of_rows(self) -> str:
        return "None found."


def _without_unknown_dates(row: Row) -> Row:
    """An operator that was not found has no day, so its cells are blank and not "unknown"."""
    if row["support"] not in (NO, UNKNOWN):
        return row
    return {column: "" if cell is None else cell for column, cell in row.items()}
