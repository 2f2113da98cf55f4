"""Saved queries, and the parameters of any query.

A parameter is a `$name` in the text. A saved query lists its own in the comment "# Takes:", the optional ones in
brackets. A line that uses an optional parameter is left out when that is not given.
"""

import difflib
import re
from collections.abc import Mapping
from datetime import date
from typing import NamedTuple

import pyoxigraph as ox

from extractors.data import data_path
from kg.errors import QueryError
from kg.query.sparql import TOKEN
from kg.query.things import Lookup, find_thing

_KINDS = {"who": "Account", "repo": "Repository", "other": "Repository", "operator": "Operator", "pr": "PullRequest"}
_TAKES = re.compile(r"(?m)^# Takes: (.*)$")


class SavedQuery(NamedTuple):
    name: str
    takes: str
    meaning: str
    text: str


def saved_queries() -> dict[str, SavedQuery]:
    queries = {}
    for path in sorted(data_path("queries").glob("*.rq")):
        text = path.read_text(encoding="utf-8")
        takes = _TAKES.search(text)
        queries[path.stem] = SavedQuery(path.stem, takes[1] if takes else "", text.partition("\n")[0][2:], text)
    return queries


def query_text(query: str) -> str:
    """The text of a saved query, for a name. SPARQL itself is returned as it is."""
    if not re.fullmatch(r"[\w./\\-]+", query):
        return query
    if query in (queries := saved_queries()):
        return queries[query].text
    near = difflib.get_close_matches(query, queries)
    hint = f" Did you mean {' or '.join(near)}?" if near else ""
    raise QueryError(f'"{query}" is not a file, a saved query or SPARQL.{hint} "kg queries" lists the saved ones.')


def bind(snapshot: Lookup, query: str, parameters: Mapping[str, str]) -> str:
    """Put values in as terms, never as text, so that no value can change the query."""
    declared = [name for takes in _TAKES.findall(query) for name in takes.split()]
    used = {token[1:] for token in TOKEN.findall(query) if token.startswith("$")}
    for name in sorted(parameters.keys() - used):
        raise QueryError(
            f'The query has no parameter "{name}". It takes: {" ".join(declared or sorted(used)) or "none"}.'
        )
    for name in declared:
        if name.startswith("[") and name[1:-1] not in parameters:
            query = re.sub(rf"(?m)^.*\${re.escape(name[1:-1])}\b.*\n", "", query)
        elif not name.startswith("[") and name not in parameters:
            raise QueryError(f'The query needs the parameter "{name}". Add {name}=VALUE.')
    values = {f"${name}": str(_term(snapshot, name, value)) for name, value in parameters.items()}
    return TOKEN.sub(lambda token: values.get(token[0], token[0]), query)


def _term(snapshot: Lookup, name: str, value: str) -> ox.NamedNode | ox.Literal:
    if name in _KINDS:
        return ox.NamedNode(find_thing(snapshot, value, _KINDS[name]))
    if name in ("since", "until"):
        try:
            day = date.fromisoformat(value).isoformat()
        except ValueError as error:
            raise QueryError(f'{name}: "{value}" is not a day of the form 2024-12-31.') from error
        return ox.Literal(day, datatype=ox.NamedNode("http://www.w3.org/2001/XMLSchema#date"))
    return ox.Literal(int(value) if name == "number" and value.isdecimal() else value)
