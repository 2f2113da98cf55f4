"""A query's result as a table, and a term as one of its cells."""

from collections.abc import Callable, Iterable, Mapping
from datetime import date, datetime
from typing import NamedTuple

import pyoxigraph as ox

from kg.rdf.iris import PREFIXES

Cell = str | int | float | bool | date | datetime | None
"""An IRI is a string, and what is unbound or unknown is None."""

_READERS: dict[str, Callable[[str], Cell]] = {
    "integer": int,
    "decimal": float,
    "double": float,
    "boolean": lambda text: text == "true",
    "date": date.fromisoformat,
    "dateTime": datetime.fromisoformat,
}


class TermTable(NamedTuple):
    columns: list[str]
    rows: Iterable[Iterable[object]]


def terms_of(result: ox.QuerySolutions | ox.QueryTriples) -> TermTable:
    """The columns and rows of a result. Triples get the columns subject, predicate and object."""
    if isinstance(result, ox.QueryTriples):
        return TermTable(["subject", "predicate", "object"], result)
    return TermTable([variable.value for variable in result.variables], result)


def as_text(term: object, labels: Mapping[str, str]) -> str | None:
    """A term as text, or None if it is unbound. An IRI that is in `labels` is shown as its label."""
    if isinstance(term, ox.NamedNode):
        return labels.get(term.value, term.value)
    if isinstance(term, ox.Literal):
        return term.value
    return None if term is None else str(term)


def as_value(term: object) -> Cell:
    """A term as a Python value: a literal by its datatype, and an IRI as a string."""
    if not isinstance(term, ox.Literal):
        return as_text(term, {})
    read = _READERS.get(term.datatype.value.removeprefix(PREFIXES["xsd"]), str)
    try:
        return read(term.value)
    except ValueError:  # A query can make "soon"^^xsd:date.
        return term.value
