"""Choose the pull requests that one picture can show, and say what it leaves out."""

from typing import NamedTuple

from kg.store.snapshot import Snapshot

LIMIT = 40
"""Pull requests whose labels can still be read on one screen."""


class Selection(NamedTuple):
    pulls: list[str]
    title: str
    summary: str


def select(snapshot: Snapshot, focus: str | None) -> Selection:
    """The latest of all, of those that name `focus`, or of those that share an operator with it."""
    if focus is None:
        pattern = "?pr a kg:PullRequest"
    elif snapshot.kind(focus) == "PullRequest":
        pattern = f"{{ BIND(<{focus}> AS ?pr) }} UNION {{ <{focus}> kg:operator ?shared . ?pr kg:operator ?shared }}"
    else:
        pattern = f"{{ ?pr ?link <{focus}> }} UNION {{ ?event ?link <{focus}> . ?pr kg:event ?event }}"
    rows = snapshot.select(f"""SELECT ?pr ?number (MAX(?day) AS ?latest) {{
        {{ {pattern} }} ?pr kg:number ?number OPTIONAL {{ ?pr kg:createdOn|kg:mergedOn|kg:closedOn ?day }}
        }} GROUP BY ?pr ?number""")
    rows.sort(key=lambda row: (row["pr"] == focus, row.get("latest", ""), int(row["number"]), row["pr"]), reverse=True)
    summary = f"{len(rows):,} pull request{'s' * (len(rows) != 1)}"
    if len(rows) > LIMIT:
        summary = f"the latest {LIMIT} of {summary}"
    return Selection([row["pr"] for row in rows[:LIMIT]], snapshot.label(focus) if focus else _title(snapshot), summary)


def _title(snapshot: Snapshot) -> str:
    rows = snapshot.select("SELECT ?r { ?pr kg:repository ?r } GROUP BY ?r ORDER BY DESC(COUNT(*)) ?r")
    names = [snapshot.label(row["r"]).partition("/")[2] for row in rows]
    return ", ".join(names[:4]) + f" and {len(names) - 4:,} more" * (len(names) > 4) or "Pull requests"
