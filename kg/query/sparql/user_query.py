"""A user's query with its parameters. Every interface binds and runs a query through this module.

A parameter is a `$name` in the text. A query lists its optional ones in brackets, and the conditions on one of those
are left out when it is not given. A parameter with several values matches any of them.
"""

import re
from calendar import monthrange
from collections.abc import Mapping, Sequence
from datetime import date, datetime
from typing import NamedTuple

import pyoxigraph as ox

from kg.errors import NotFoundError, QueryError, QuerySyntaxError
from kg.query.arguments import all_values, is_several, only_value
from kg.query.lookup import Lookup, find_thing
from kg.query.sparql import execution, saved
from kg.query.sparql.hints import hints
from kg.query.sparql.optional_parameters import without_parameter
from kg.query.sparql.several_values import with_any_of
from kg.query.sparql.tokens import filled_in, words_in
from kg.query.versions import hint_for_unknown_version, releases_called
from kg.rdf.iris import PREFIXES
from kg.store.snapshot import Snapshot

SingleValue = str | int | float | bool | date | datetime
ParameterValue = SingleValue | Sequence[SingleValue]

THING_PARAMETERS = {
    "who": "Account",
    "repo": "Repository",
    "other": "Repository",
    "operator": "Operator",
    "pr": "PullRequest",
}
_DAY_PARAMETERS = ("since", "until")
_LIKE_A_DAY = re.compile(r"[0-9]{4}(?:-[0-9]{2}){0,2}|[0-9]{8}")


class Query(NamedTuple):
    text: str
    """SPARQL, or the name of a saved query."""
    parameters: Mapping[str, ParameterValue]

    def run(self, snapshot: Snapshot) -> execution.QueryResult:
        try:
            return execution.run(snapshot.graph, self.bound(snapshot))
        except QuerySyntaxError:
            execution.check_syntax(saved.query_text(self.text))  # Its error points into the text as it was written.
            raise

    def hints(self, graph: Lookup) -> list[str]:
        return list(hints(graph, saved.query_text(self.text)))

    @property
    def names(self) -> set[str]:
        """The names of the parameters that the text uses."""
        return {token[1:] for token in words_in(saved.query_text(self.text)) if token.startswith("$")}

    def bound(self, graph: Lookup) -> str:
        """The SPARQL with the parameters filled in. Values go in as terms, so that no value can change the query."""
        text = saved.query_text(self.text)
        declared = [name for takes in saved.TAKES_COMMENT.findall(text) for name in takes.split()]
        used = self.names
        if unknown := self.parameters.keys() - used:
            taken = " ".join(declared or sorted(used)) or "none"
            raise QueryError(f'The query has no parameter "{min(unknown)}". It takes: {taken}.')
        optional = {entry.strip("[]") for entry in declared if entry.startswith("[")}
        listed = {name: _values_of(name, value, name in optional) for name, value in self.parameters.items()}
        given = {name: values for name, values in listed.items() if values}
        if "version" in given and "kg:version" in words_in(text):
            given["version"] = [
                tag for each in given["version"] for tag in _tags(graph, each, self._repositories(graph))
            ]
        for entry in declared:
            name = entry.strip("[]")
            if name in given:
                continue
            if name == entry:
                raise QueryError(f'The query needs the parameter "{name}". Add {name}=VALUE.')
            text = without_parameter(text, name)
        for name, values in given.items():
            terms = list(dict.fromkeys(str(_term(graph, name, value)) for value in values))
            text = with_any_of(text, name, terms) if len(terms) > 1 else filled_in(text, name, terms[0])
        return text

    def _repositories(self, graph: Lookup) -> list[str]:
        return [find_thing(graph, str(name), "Repository") for name in all_values(self.parameters.get("repo"))]


def _tags(graph: Lookup, version: object, within: list[str]) -> list[str]:
    """The tags that a version stands for. An unknown one would match nothing, and pass for an empty release."""
    if releases := releases_called(graph, str(version), within):
        return [release.version for release in releases]
    hint = hint_for_unknown_version(graph, str(version), within)
    raise NotFoundError(f'The store has no release "{version}".{hint}')


def _values_of(name: str, given: object, is_optional: bool) -> list[object]:
    """The values of a parameter. An optional one that is empty has none."""
    if name in _DAY_PARAMETERS:
        given = only_value(name, given)
    if not is_several(given):
        return [] if is_optional and given == "" else [given]
    if is_optional:
        return all_values(given)
    return all_values(given) or [only_value(name, given)]


def _term(graph: Lookup, name: str, value: object) -> ox.NamedNode | ox.Literal:
    """A parameter's value as an RDF term. The parameter's name says whether it is a thing, a day or a number."""
    if not isinstance(value, SingleValue):
        raise QueryError(f"{name}: give text, a number or a date, and not {type(value).__name__}.")
    if name in THING_PARAMETERS:
        return ox.NamedNode(find_thing(graph, str(value), THING_PARAMETERS[name]))
    if name in _DAY_PARAMETERS:
        if not _LIKE_A_DAY.fullmatch(str(value)) and releases_called(graph, str(value), ()):
            raise QueryError(
                f"{name}: {value} is a release, and a query compares days, which do not show what a release has. "
                'Give a day, or ask a question such as "kg history" or "kg release".'
            )
        return _typed(to_day(name, value).isoformat(), "date")
    if isinstance(value, date):
        return _typed(value.isoformat(), "dateTime" if isinstance(value, datetime) else "date")
    if name == "number" and isinstance(value, str) and value.isdecimal():
        return ox.Literal(int(value))
    return ox.Literal(value)


def to_day(name: str, value: object) -> date:
    """Read the value of "since" or "until" as a day. "2024" is January 1 for "since", and December 31 for "until"."""
    if re.fullmatch("[1-9][0-9]{3}", str(value)):
        value = f"{value}-01-01" if name == "since" else f"{value}-12-31"
    if isinstance(value, datetime):
        return value.date()
    try:
        if re.fullmatch("[0-9]{4}-[0-9]{2}", str(value)):
            first = date.fromisoformat(f"{value}-01")
            return first if name == "since" else first.replace(day=monthrange(first.year, first.month)[1])
        return date.fromisoformat(str(value))
    except ValueError as error:
        raise QueryError(f'{name}: "{value}" is not a day of the form 2024-12-31, or a year.') from error


def _typed(text: str, datatype: str) -> ox.Literal:
    return ox.Literal(text, datatype=ox.NamedNode(PREFIXES["xsd"] + datatype))
