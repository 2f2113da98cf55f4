"""Choose what one picture shows, say what it leaves out, and what a double click can add."""

from itertools import chain, zip_longest
from typing import NamedTuple

import pyoxigraph as ox

from kg.answers.parts.scope import Scope
from kg.answers.show import namesakes
from kg.errors import UsageError
from kg.query.lookup import ANY_CHANGE, CHANGES, broad_kind, find_thing
from kg.query.sparql.execution import Result
from kg.query.sparql.user_query import Query
from kg.store.snapshot import Snapshot
from kg.view.overview import build_of_things, build_overview
from kg.view.period import Period
from kg.view.scene import Scene, build_scene, naming, room_for
from kg.words import counted

WHOLE = 40
"""Pull requests up to which all are drawn."""
LIMIT = 20
"""Of more than that, so many are drawn. It leaves room to expand."""
SCREEN = 650_000
"""Square pixels of nodes that a laptop can show with readable labels. A picture that needs more gets fewer."""
UNDRAWN = 300
"""Pull requests that a file holds beyond its picture. Each adds about 5 kB."""

_RESULT = "The result of a query"


class Picture(NamedTuple):
    scene: Scene
    title: str
    summary: str
    focus: str | None = None
    is_cut: bool = False
    """There were too many pull requests to draw them all."""


Subject = Query | str | None
"""A query, what a user typed for one thing, or None for everything."""


class Selection:
    def __init__(self, snapshot: Snapshot, period: Period) -> None:
        self._snapshot, self._period = snapshot, period

    def picture_of(self, subject: Subject) -> Picture:
        if isinstance(subject, Query):
            return self._of_result(subject.run(self._snapshot))
        if subject is None:
            title = _title(self._snapshot)
            return self._summed_up(ANY_CHANGE, title, []) or self._of_pulls(ANY_CHANGE, title)
        return self._around(find_thing(self._snapshot, subject))

    def _around(self, focus: str) -> Picture:
        """The pull requests that name a thing, or that share an operator with a pull request."""
        snapshot = self._snapshot
        title, kind = snapshot.label(focus), snapshot.kind(focus)
        if kind == "Release":
            return self._of_pulls(f"?pr kg:firstRelease <{focus}>", title)
        if overview := self._summed_up(f"?pr kg:repository <{focus}>", title, [focus]):
            return overview._replace(focus=focus)
        # Somebody may only have added a label.
        own = f"{{ {_neighbours(focus)} }} UNION {{ ?event ?role <{focus}> . ?pr kg:event ?event }}"
        # Git seldom knows a login, so most of a person's work may stand under a name that nothing joins to it.
        others = namesakes(snapshot, focus) if kind == "Account" else []
        anchor = [focus] if kind in CHANGES else self._latest(naming(focus), 1)
        picture = self._of_pulls(" UNION ".join([own, *(f"{{ {naming(each)} }}" for each in others)]), title, anchor)
        summary = picture.summary
        if others:
            names = " and ".join(dict.fromkeys(map(snapshot.label, others)))
            summary += f", with those of {names}, who signs with this name and may be somebody else"
        if kind == "Operator" and picture.is_cut:
            summary += ", those about it before those that mention it"
        return picture._replace(summary=summary, focus=focus)

    def _of_result(self, result: Result) -> Picture:
        """Its pull requests. If it has none, its people and operators, or else its repositories."""
        if isinstance(result, ox.QueryBoolean):
            raise UsageError("ASK has nothing to draw. Use SELECT, CONSTRUCT or DESCRIBE.")
        rows = ((row.subject, row.object) for row in result) if isinstance(result, ox.QueryTriples) else result
        things = dict.fromkeys(term.value for row in rows for term in row if isinstance(term, ox.NamedNode))
        kinds = {thing: broad_kind(self._snapshot, thing) for thing in things}
        pulls, people, topics, homes = (
            [thing for thing, kind in kinds.items() if kind in wanted]
            for wanted in (CHANGES, ["Account"], ["Operator"], ["Repository"])
        )
        if not pulls and (people or topics):
            scene, summary = build_of_things(self._snapshot, self._period, people, topics)
            return Picture(scene, _RESULT, summary)
        if not pulls and homes and (overview := self._summed_up(ANY_CHANGE, _RESULT, homes)):
            return overview
        pulls = pulls or self._changes_that_name(set(things))
        return self._of_pulls(f"VALUES ?pr {{ {' '.join(f'<{pull}>' for pull in pulls)} }}", _RESULT)

    def _changes_that_name(self, things: set[str]) -> list[str]:
        for _ in range(2):  # From a fork to an event, and on to its pull request. As one query, it is quadratic.
            graph = self._snapshot.graph
            quads = (quad for iri in things for quad in graph.quads_for_pattern(None, None, ox.NamedNode(iri)))
            things = {quad.subject.value for quad in quads if isinstance(quad.subject, ox.NamedNode)}
            if pulls := [thing for thing in things if self._snapshot.kind(thing) in CHANGES]:
                return pulls
        raise UsageError("The result has nothing to draw. Select pull requests, people, operators or repositories.")

    def undrawn_for(self, picture: Picture) -> Scene:
        """The latest pull requests that are not in the picture, shared out among its nodes. Its focus gets more."""
        scene = picture.scene
        queues = {
            node: [pull for pull in self._latest(_neighbours(node), 4 * LIMIT) if pull not in scene]
            for node, about in scene.nodes.items()
            if about["kind"] not in ("PullRequest", "Group", "Repository")  # A repository has plenty among the others'.
        }
        in_turn = chain(queues.get(picture.focus or "", ()), *zip_longest(*queues.values()))
        return build_scene(self._snapshot, list(dict.fromkeys(filter(None, in_turn)))[:UNDRAWN])

    def next_around(self, thing: str, skip: int) -> list[str]:
        """What a double click on one node adds, a page at a time."""
        return self._latest(_neighbours(thing), skip + LIMIT)[skip:]

    def _latest(self, pattern: str, limit: int) -> list[str]:
        """Those that only mention or touch an operator come after those that are about it."""
        passing = "MIN(COALESCE(?link IN (kg:mentionsOperator, kg:touchesOperator), false)) AS ?passing"
        days = Scope(since=self._period.since, until=self._period.until).pattern()
        # LATERAL makes Oxigraph start from the few pull requests of the pattern, and not from all numbers.
        rows = self._snapshot.select(f"""SELECT ?pr {{
            {{ SELECT ?pr ({passing}) {{ {pattern} }} GROUP BY ?pr }}
            LATERAL {{ {ANY_CHANGE} OPTIONAL {{ ?pr kg:number ?number }} }} {days}
            }} ORDER BY ?passing DESC(?day) DESC(?number) ?pr LIMIT {limit}""")
        return [row["pr"] for row in rows]

    def _summed_up(self, pattern: str, title: str, homes: list[str]) -> Picture | None:
        """An overview, if there are too many pull requests to draw, and anything to sum them up by."""
        if self._snapshot.count(f"SELECT ?pr {{ {pattern} {self._period.filter()} }} LIMIT {WHOLE + 1}") <= WHOLE:
            return None
        scene, summary = build_overview(self._snapshot, self._period, homes)
        return Picture(scene, title, summary) if scene else None

    def _of_pulls(self, pattern: str, title: str, kept: list[str] | None = None) -> Picture:
        changes = f"{{ SELECT DISTINCT ?pr {{ {pattern} }} }} LATERAL {{ {ANY_CHANGE} }} {self._period.filter()}"
        total = self._snapshot.count(changes)
        limit = WHOLE if total <= WHOLE else LIMIT
        pulls = list(dict.fromkeys([*(kept or ()), *self._latest(pattern, limit)]))[:limit]
        scene = build_scene(self._snapshot, pulls)
        while (room := room_for(scene)) > SCREEN and len(pulls) > 1:
            pulls = pulls[: max(1, len(pulls) * SCREEN // room)]
            scene = build_scene(self._snapshot, pulls)
        summary = counted(total, "pull request")
        if total > len(pulls):
            summary = f"the latest {len(pulls)} of {summary}"
        return Picture(scene, title, summary, is_cut=total > len(pulls))


def _neighbours(thing: str) -> str:
    sharing = f"<{thing}> kg:operator ?shared . ?pr kg:operator ?shared"
    return f"{{ {naming(thing)} }} UNION {{ {sharing} }} UNION {{ BIND(<{thing}> AS ?pr) }}"


def _title(snapshot: Snapshot) -> str:
    rows = snapshot.select("SELECT ?r { ?pr kg:repository ?r } GROUP BY ?r ORDER BY DESC(COUNT(*)) ?r")
    names = [snapshot.label(row["r"]).partition("/")[2] for row in rows[:4]]
    more = f" and {len(rows) - 4:,} more" if len(rows) > 4 else ""
    return ", ".join(names) + more or "Pull requests"
