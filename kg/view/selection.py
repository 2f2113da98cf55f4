"""Choose the pull requests that one picture can show, and say what it leaves out."""

from typing import NamedTuple

import pyoxigraph as ox

from kg.answers.sparql import Result
from kg.errors import UsageError
from kg.store.iris import KG
from kg.store.snapshot import Snapshot
from kg.words import counted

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
        pattern = _values(_naming(snapshot, {focus}))
    return _select(snapshot, pattern, snapshot.label(focus), focus)


def of_result(snapshot: Snapshot, result: Result) -> Selection:
    """The pull requests in a result. If it has none, those that name its people, operators or repositories."""
    if isinstance(result, ox.QueryBoolean):
        raise UsageError("ASK has nothing to draw. Use SELECT, CONSTRUCT or DESCRIBE.")
    rows = ((row.subject, row.object) for row in result) if isinstance(result, ox.QueryTriples) else result
    things = {term.value for row in rows for term in row if isinstance(term, ox.NamedNode)}
    pulls = {thing for thing in things if snapshot.kind(thing) == "PullRequest"} or _naming(snapshot, things)
    if not pulls:
        raise UsageError("The result has nothing to draw. Select pull requests, people, operators or repositories.")
    return _select(snapshot, _values(pulls), "The result of a query")


def _naming(snapshot: Snapshot, things: set[str]) -> set[str]:
    """Pull requests that point at one of the things, or whose events do. As one query, this join is quadratic."""

    def pointing_at(targets: set[str], link: ox.NamedNode | None) -> set[str]:
        quads = (quad for iri in targets for quad in snapshot.graph.quads_for_pattern(None, link, ox.NamedNode(iri)))
        return {quad.subject.value for quad in quads if isinstance(quad.subject, ox.NamedNode)}

    near = pointing_at(things, None)
    near |= pointing_at(near, ox.NamedNode(f"{KG}event"))
    return {iri for iri in near if snapshot.kind(iri) == "PullRequest"}


def _values(pulls: set[str]) -> str:
    return f"VALUES ?pr {{ {' '.join(f'<{pull}>' for pull in pulls)} }}"


def _select(snapshot: Snapshot, pattern: str, title: str, focus: str | None = None) -> Selection:
    rows = snapshot.select(f"""SELECT ?pr ?number (MAX(?day) AS ?latest) {{
        {{ {pattern} }} ?pr kg:number ?number OPTIONAL {{ ?pr kg:createdOn|kg:mergedOn|kg:closedOn ?day }}
        }} GROUP BY ?pr ?number""")
    rows.sort(key=lambda row: (row["pr"] == focus, row.get("latest", ""), int(row["number"]), row["pr"]), reverse=True)
    summary = counted(len(rows), "pull request")
    if len(rows) > LIMIT:
        summary = f"the latest {LIMIT} of {summary}"
    return Selection([row["pr"] for row in rows[:LIMIT]], title, summary, focus)


def _title(snapshot: Snapshot) -> str:
    rows = snapshot.select("SELECT ?r { ?pr kg:repository ?r } GROUP BY ?r ORDER BY DESC(COUNT(*)) ?r")
    names = [snapshot.label(row["r"]).partition("/")[2] for row in rows]
    return ", ".join(names[:4]) + f" and {len(names) - 4:,} more" * (len(names) > 4) or "Pull requests"
