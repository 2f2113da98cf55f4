"""Choose what one picture shows, say what it leaves out, and what a double click can add."""

from itertools import chain, zip_longest
from typing import NamedTuple

import pyoxigraph as ox

from kg.answers.scope import Scope
from kg.answers.show import namesakes
from kg.errors import UsageError
from kg.query.asking import Query
from kg.query.sparql import Result
from kg.query.things import ANY_CHANGE, CHANGES, find_thing
from kg.store.snapshot import Snapshot
from kg.view.overview import build_overview
from kg.view.scene import Scene, build_scene, naming
from kg.words import counted

WHOLE = 40
"""Pull requests up to which all are drawn."""
LIMIT = 20
"""Of more than that, so many are drawn. It leaves room to expand."""
UNDRAWN = 300
"""Pull requests that a file holds beyond its picture. Each adds about 5 kB."""


class Picture(NamedTuple):
    scene: Scene
    title: str
    summary: str
    focus: str | None = None
    is_cut: bool = False
    """There were too many pull requests to draw them all."""


Subject = Query | str | None
"""A query, what a user typed for one thing, or None for everything."""


def choose(snapshot: Snapshot, subject: Subject) -> Picture:
    if isinstance(subject, Query):
        return _of_result(snapshot, subject.run(snapshot))
    if subject is None:
        return _of_everything(snapshot)
    return _around(snapshot, find_thing(snapshot, subject))


def _of_everything(snapshot: Snapshot) -> Picture:
    title = _title(snapshot)
    return _summed_up(snapshot, ANY_CHANGE, title) or _of_pulls(snapshot, ANY_CHANGE, title)


def _around(snapshot: Snapshot, focus: str) -> Picture:
    """The pull requests that name a thing, or that share an operator with a pull request."""
    title = snapshot.label(focus)
    if snapshot.kind(focus) == "Release":
        return _of_pulls(snapshot, f"?pr kg:firstRelease <{focus}>", title)
    if overview := _summed_up(snapshot, f"?pr kg:repository <{focus}>", title, focus):
        return overview
    # Somebody may only have added a label.
    own = f"{{ {_neighbours(focus)} }} UNION {{ ?event ?role <{focus}> . ?pr kg:event ?event }}"
    # Git seldom knows a login, so most of a person's work may stand under a name that nothing joins to it.
    others = namesakes(snapshot, focus) if snapshot.kind(focus) == "Account" else []
    anchor = [focus] if snapshot.kind(focus) in CHANGES else _latest(snapshot, naming(focus), 1)
    picture = _of_pulls(snapshot, " UNION ".join([own, *(f"{{ {naming(each)} }}" for each in others)]), title, anchor)
    summary = picture.summary
    if others:
        names = " and ".join(dict.fromkeys(map(snapshot.label, others)))
        summary += f", with those of {names}, who signs with this name and may be somebody else"
    if snapshot.kind(focus) == "Operator" and picture.is_cut:
        summary += ", those about it before those that mention it"
    return picture._replace(summary=summary, focus=focus)


def _of_result(snapshot: Snapshot, result: Result) -> Picture:
    """The pull requests in a result. If it has none, those that name its people, operators or repositories."""
    if isinstance(result, ox.QueryBoolean):
        raise UsageError("ASK has nothing to draw. Use SELECT, CONSTRUCT or DESCRIBE.")
    rows = ((row.subject, row.object) for row in result) if isinstance(result, ox.QueryTriples) else result
    things = {term.value for row in rows for term in row if isinstance(term, ox.NamedNode)}
    for _ in range(3):  # From a person to an event, and from there to its pull request. As one query, it is quadratic.
        if pulls := [f"<{thing}>" for thing in things if snapshot.kind(thing) in CHANGES]:
            return _of_pulls(snapshot, f"VALUES ?pr {{ {' '.join(pulls)} }}", "The result of a query")
        quads = (quad for iri in things for quad in snapshot.graph.quads_for_pattern(None, None, ox.NamedNode(iri)))
        things = {quad.subject.value for quad in quads if isinstance(quad.subject, ox.NamedNode)}
    raise UsageError("The result has nothing to draw. Select pull requests, people, operators or repositories.")


def undrawn_for(snapshot: Snapshot, picture: Picture) -> Scene:
    """The latest pull requests that are not in the picture, shared out among its nodes. Its focus gets more."""
    scene = picture.scene
    queues = {
        node: [pull for pull in _latest(snapshot, _neighbours(node), 4 * LIMIT) if pull not in scene]
        for node, about in scene.nodes.items()
        if about["kind"] not in ("PullRequest", "Group", "Repository")  # A repository has plenty among the others'.
    }
    in_turn = chain(queues.get(picture.focus or "", ()), *zip_longest(*queues.values()))
    return build_scene(snapshot, list(dict.fromkeys(filter(None, in_turn)))[:UNDRAWN])


def next_around(snapshot: Snapshot, thing: str, skip: int) -> Scene:
    """What a double click on one node adds, a page at a time."""
    return build_scene(snapshot, _latest(snapshot, _neighbours(thing), skip + LIMIT)[skip:])


def _neighbours(thing: str) -> str:
    sharing = f"<{thing}> kg:operator ?shared . ?pr kg:operator ?shared"
    return f"{{ {naming(thing)} }} UNION {{ {sharing} }} UNION {{ BIND(<{thing}> AS ?pr) }}"


def _latest(snapshot: Snapshot, pattern: str, limit: int) -> list[str]:
    """Those that only mention or touch an operator come after those that are about it."""
    passing = "MIN(COALESCE(?link IN (kg:mentionsOperator, kg:touchesOperator), false)) AS ?passing"
    # LATERAL makes Oxigraph start from the few pull requests of the pattern, and not from all numbers.
    rows = snapshot.select(f"""SELECT ?pr {{
        {{ SELECT ?pr ({passing}) {{ {pattern} }} GROUP BY ?pr }}
        LATERAL {{ {ANY_CHANGE} OPTIONAL {{ ?pr kg:number ?number }} }} {Scope().pattern()}
        }} ORDER BY ?passing DESC(?day) DESC(?number) ?pr LIMIT {limit}""")
    return [row["pr"] for row in rows]


def _summed_up(snapshot: Snapshot, pattern: str, title: str, repository: str = "") -> Picture | None:
    """An overview, if there are too many pull requests to draw, and anything to sum them up by."""
    if snapshot.count(pattern) <= WHOLE:
        return None
    scene, summary = build_overview(snapshot, repository)
    return Picture(scene, title, summary) if scene else None


def _of_pulls(snapshot: Snapshot, pattern: str, title: str, kept: list[str] | None = None) -> Picture:
    total = snapshot.count(f"{{ SELECT DISTINCT ?pr {{ {pattern} }} }} LATERAL {{ {ANY_CHANGE} }}")
    limit = WHOLE if total <= WHOLE else LIMIT
    pulls = list(dict.fromkeys([*(kept or ()), *_latest(snapshot, pattern, limit)]))[:limit]
    summary = counted(total, "pull request")
    if total > limit:
        summary = f"the latest {limit} of {summary}"
    return Picture(build_scene(snapshot, pulls), title, summary, is_cut=total > limit)


def _title(snapshot: Snapshot) -> str:
    rows = snapshot.select("SELECT ?r { ?pr kg:repository ?r } GROUP BY ?r ORDER BY DESC(COUNT(*)) ?r")
    names = [snapshot.label(row["r"]).partition("/")[2] for row in rows[:4]]
    more = f" and {len(rows) - 4:,} more" if len(rows) > 4 else ""
    return ", ".join(names) + more or "Pull requests"
