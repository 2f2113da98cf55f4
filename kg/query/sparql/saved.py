"""The saved queries. Each says in its first line what it answers, and in the comment "# Takes:" what it takes."""

import difflib
import re
import textwrap
from typing import NamedTuple

from extractors.data_files import data_path
from kg.errors import QueryError
from kg.words import did_you_mean, search_hint

TAKES_COMMENT = re.compile(r"(?m)^# Takes: (.*)$")
_INCLUDE = re.compile(r"(?m)^(?P<indent> *)@include (?P<name>[\w-]+)\n")


class SavedQuery(NamedTuple):
    name: str
    takes: str
    meaning: str
    text: str


def saved_queries() -> dict[str, SavedQuery]:
    queries = {}
    for path in sorted(data_path("queries").glob("*.rq")):
        text = _INCLUDE.sub(_included, path.read_text(encoding="utf-8"))
        takes = TAKES_COMMENT.search(text)
        meaning = text.partition("\n")[0].removeprefix("# ")
        queries[path.stem] = SavedQuery(path.stem, takes[1] if takes else "", meaning, text)
    return queries


def _included(line: re.Match[str]) -> str:
    """The SPARQL that several queries share, for a line `@include NAME`. Users see it in the line's place."""
    return textwrap.indent(data_path(f"queries/{line['name']}.sparql").read_text(encoding="utf-8"), line["indent"])


def query_text(query: str) -> str:
    """The text of a saved query, for a name. SPARQL itself is returned as it is."""
    if not re.fullmatch(r"[\w./\\-]+", query):
        return query
    if query in (queries := saved_queries()):
        return queries[query].text
    search = search_hint(query)
    hint = did_you_mean(difflib.get_close_matches(query, queries))
    raise QueryError(
        f'"{query}" is not a file, a saved query or SPARQL.{hint} "kg queries" lists the saved ones. {search}'
    )
