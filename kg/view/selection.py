"""Choose the pull requests that one picture can show, and say what it leaves out."""

from typing import NamedTuple

import pyoxigraph as ox

from kg.answers.sparql import Result
from kg.errors import UsageError
from kg.store.snapshot import Snapshot

LIMIT = 40
"""Pull requests whose labels can still be read on one screen."""


class Selection(NamedTuple):
    pulls: list[str]
    title: str
    summary: str
    focus: str | None


def latest(snapshot: Snapshot) -> Selection:
    return _select(snapshot, "?pr a kg:PullRequest", _title(snapshot))


def around(snapshot: Snapshot, focus: str) -> Selection:
    """The pull requests that name a thing, or that share an operator with a pull request."""
    if snapshot.kind(focus) == "PullRequest":
        pattern = f"{{ BIND(<{focus}> AS ?pr) }} UNION {{ <{focus}> kg:operator ?shared . ?pr kg:operator ?shared }}"
    else:
        pattern = _naming(f"<{focus}>")
    return _select(snapshot, pattern, snapshot.label(focus), focus)


def of_result(snapshot: Snapshot, result: Result) -> Selection:
    """The pull requests in a result. If it has none, those that name its people, operators or repositories."""
    if isinstance(result, ox.QueryBoolean):
        raise UsageError("ASK has nothing to draw. Use SELECT, CONSTRUCT or DESCRIBE.")
    rows = ((row.subject, row.object) for row in result) if isinstance(result, ox.QueryTriples) else result
    things = " ".join({str(term) for row in rows for term in row if isinstance(term, ox.NamedNode)})
    title = "The result of a query"
    selection = _select(snapshot, f"VALUES ?pr {{ {things} }}", title)
    if things and not selection.pulls:
        selection = _select(snapshot, _naming(things), title)
    if not selection.pulls:
        raise UsageError("The result has nothing to draw. Select pull requests, people, operators or repositories.")
    return selection


def _naming(things: str) -> str:
    values = f"VALUES ?thing {{ {things} }}"
    return f"{{ {values} ?pr ?link ?thing }} UNION {{ {values} ?event ?link ?thing . ?pr kg:event ?event }}"


def _select(snapshot: Snapshot, pattern: str, title: str, focus: str | None = None) -> Selection:
    rows = snapshot.select(f"""SELECT ?pr ?number (MAX(?day) AS ?latest) {{
        {{ {pattern} }} ?pr kg:number ?number OPTIONAL {{ ?pr kg:createdOn|kg:mergedOn|kg:closedOn ?day }}
        }} GROUP BY ?pr ?number""")
    rows.sort(key=lambda row: (row["pr"] == focus, row.get("latest", ""), int(row["number"]), row["pr"]), reverse=True)
    summary = f"{len(rows):,} pull request{'s' * (len(rows) != 1)}"
    if len(rows) > LIMIT:
        summary = f"the latest {LIMIT} of {summary}"
    return Selection([row["pr"] for row in rows[:LIMIT]], title, summary, focus)


def _title(snapshot: Snapshot) -> str:
    rows = snapshot.select("SELECT ?r { ?pr kg:repository ?r } GROUP BY ?r ORDER BY DESC(COUNT(*)) ?r")
    names = [snapshot.label(row["r"]).partition("/")[2] for row in rows]
    return ", ".join(names[:4]) + f" and {len(names) - 4:,} more" * (len(names) > 4) or "Pull requests"
