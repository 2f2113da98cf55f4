"""Choose what one picture shows, say what it leaves out, and what a double click can add."""

from itertools import chain, zip_longest
from typing import NamedTuple

import pyoxigraph as ox

from kg.answers.show import namesakes
from kg.errors import UsageError
from kg.query.lookup import ANY_CHANGE, CHANGE_CLASSES, broad_kind, find_thing
from kg.query.sparql.execution import QueryResult
from kg.query.sparql.user_query import Query
from kg.store.index.summaries.changes import ChangeRow
from kg.store.index.summaries.tallies import COMMITS, PULL_REQUESTS
from kg.store.snapshot import Snapshot
from kg.view.overview import build_overview, build_people_and_operators
from kg.view.period import Period
from kg.view.scene import Scene, area_of, build_scene, pulls_linked_to
from kg.words import counted

_MAX_REPOSITORIES_NAMED = 6
MAX_PULLS_DRAWN = 40
"""Up to this many pull requests, all are drawn."""
LATEST_PULLS_DRAWN = 20
"""How many are drawn if there are more than that. It leaves room to expand."""
SCREEN_AREA = 650_000
"""Square pixels of nodes that a laptop can show with readable labels. A picture that needs more gets fewer."""
UNDRAWN_PULLS_IN_FILE = 300
"""How many pull requests an offline file holds beyond its picture. Each adds about 5 kB."""

_RESULT_TITLE = "The result of a query"


class Picture(NamedTuple):
    """A scene with the title and the summary that stand above it."""

    scene: Scene
    title: str
    summary: str
    focus: str | None = None
    """The IRI of the thing that the user asked for."""
    is_truncated: bool = False
    """There were too many pull requests to draw them all."""


PictureSubject = Query | str | None
"""A query, what a user typed for one thing, or None for everything."""


class Selection:
    """Chooses the pull requests to draw, from one snapshot and within one period."""

    def __init__(self, snapshot: Snapshot, period: Period) -> None:
        self._snapshot, self._period = snapshot, period

    def picture_of(self, subject: PictureSubject) -> Picture:
        if isinstance(subject, Query):
            return self._of_result(subject.run(self._snapshot))
        if subject is None:
            title = _store_title(self._snapshot)
            return self._overview_if_large(ANY_CHANGE, title, []) or self._of_pulls(ANY_CHANGE, title)
        return self._around(find_thing(self._snapshot, subject))

    def _around(self, focus: str) -> Picture:
        """A picture of the pull requests that name a thing, or that share an operator with a pull request."""
        snapshot = self._snapshot
        title, kind = snapshot.label(focus), snapshot.kind(focus)
        if kind == "Release":
            return self._of_pulls(f"?pr kg:inRelease <{focus}>", title)
        if overview := self._overview_if_large(f"?pr kg:repository <{focus}>", title, [focus]):
            return overview._replace(focus=focus)
        # Somebody may only have added a label.
        own = f"{{ {_neighbours(focus)} }} UNION {{ ?event ?role <{focus}> . ?pr kg:event ?event }}"
        # Git seldom knows a login, so most of a person's work may stand under a name that nothing joins to it.
        others = namesakes(snapshot, focus) if kind == "Account" else []
        anchor = self._latest(pulls_linked_to(focus), 1)
        if kind in CHANGE_CLASSES:
            anchor = [focus, *self._latest(_closely_linked(focus), LATEST_PULLS_DRAWN // 2)]
        patterns = [own, *(f"{{ {pulls_linked_to(other)} }}" for other in others)]
        picture = self._of_pulls(" UNION ".join(patterns), title, anchor)
        summary = picture.summary
        if others:
            names = " and ".join(dict.fromkeys(map(snapshot.label, others)))
            summary += f", with those of {names}, who signs with this name and may be somebody else"
        if kind == "Operator" and picture.is_truncated:
            summary += ", those about it before those that mention it"
        return picture._replace(summary=summary, focus=focus)

    def _of_result(self, result: QueryResult) -> Picture:
        """A picture of a result's pull requests. If it has none, of its people and operators, or its repositories."""
        if isinstance(result, ox.QueryBoolean):
            raise UsageError("ASK has nothing to draw. Use SELECT, CONSTRUCT or DESCRIBE.")
        rows = ((row.subject, row.object) for row in result) if isinstance(result, ox.QueryTriples) else result
        things = dict.fromkeys(term.value for row in rows for term in row if isinstance(term, ox.NamedNode))
        kinds = {thing: broad_kind(self._snapshot, thing) for thing in things}
        pulls = [thing for thing in things if kinds[thing] in CHANGE_CLASSES]
        people = [thing for thing in things if kinds[thing] == "Account"]
        operators = [thing for thing in things if kinds[thing] == "Operator"]
        repositories = [thing for thing in things if kinds[thing] == "Repository"]
        if not pulls and (people or operators):
            scene, summary = build_people_and_operators(self._snapshot, self._period, people, operators)
            return Picture(scene, _RESULT_TITLE, summary)
        if (
            not pulls
            and repositories
            and (overview := self._overview_if_large(ANY_CHANGE, _RESULT_TITLE, repositories))
        ):
            return overview
        pulls = pulls or self._changes_that_name(set(things))
        listed = " ".join(f"<{pull}>" for pull in pulls)
        return self._of_pulls(f"VALUES ?pr {{ {listed} }}", _RESULT_TITLE)

    def _changes_that_name(self, things: set[str]) -> list[str]:
        """The changes that link to any of the things, directly or else in two steps."""
        for _ in range(2):  # From a fork to an event, and on to its pull request. As one query, it is quadratic.
            graph = self._snapshot.graph
            quads = (quad for iri in things for quad in graph.quads_for_pattern(None, None, ox.NamedNode(iri)))
            things = {quad.subject.value for quad in quads if isinstance(quad.subject, ox.NamedNode)}
            if pulls := [thing for thing in things if self._snapshot.kind(thing) in CHANGE_CLASSES]:
                return pulls
        raise UsageError("The result has nothing to draw. Select pull requests, people, operators or repositories.")

    def undrawn_for(self, picture: Picture) -> Scene:
        """The latest pull requests that are not in the picture, shared out among its nodes. Its focus gets more."""
        scene = picture.scene
        queues = {}
        for node, about in scene.nodes.items():
            # A repository has plenty among the pull requests of the other nodes.
            if about["kind"] not in ("PullRequest", "Group", "Repository"):
                latest = self._latest(_neighbours(node), 4 * LATEST_PULLS_DRAWN)
                queues[node] = [pull for pull in latest if pull not in scene]
        in_turn = chain(queues.get(picture.focus or "", ()), *zip_longest(*queues.values()))
        pulls = list(dict.fromkeys(pull for pull in in_turn if pull))
        return build_scene(self._snapshot, pulls[:UNDRAWN_PULLS_IN_FILE])

    def next_around(self, thing: str, skip: int) -> list[str]:
        """The next page of pull requests that a double click on a node can add, after the first `skip`."""
        limit = skip + LATEST_PULLS_DRAWN
        pulls = [*self._latest(_closely_linked(thing), limit), *self._latest(_neighbours(thing), limit)]
        return list(dict.fromkeys(pulls))[skip:limit]

    def _latest(self, pattern: str, limit: int) -> list[str]:
        """The latest pull requests of a pattern within the period.

        Those that only mention or touch an operator come after those that are about it.
        """
        in_passing = "MIN(COALESCE(?link IN (kg:mentionsOperator, kg:touchesOperator), false)) AS ?in_passing"
        rows = self._snapshot.select(f"SELECT ?pr ({in_passing}) {{ {pattern} }} GROUP BY ?pr")
        is_about_it = {row["pr"]: row["in_passing"] == "false" for row in rows if "pr" in row}
        changes = self._period.scope.kept(self._snapshot, self._snapshot.changes.rows(sorted(is_about_it)))

        def order(change: ChangeRow) -> tuple[bool, str, int]:
            return is_about_it[change.iri], change.day, -1 if change.number is None else change.number

        return [change.iri for change in sorted(changes, key=order, reverse=True)[:limit]]

    def _overview_if_large(self, pattern: str, title: str, repositories: list[str]) -> Picture | None:
        """An overview, if there are too many pull requests to draw, and anything to sum them up by."""
        pulls = f"SELECT ?pr {{ {pattern} {self._period.sparql_filter()} }} LIMIT {MAX_PULLS_DRAWN + 1}"
        if self._snapshot.count(pulls) <= MAX_PULLS_DRAWN:
            return None
        scene, summary = build_overview(self._snapshot, self._period, repositories)
        return Picture(scene, title, summary) if scene else None

    def _of_pulls(self, pattern: str, title: str, kept: list[str] | None = None) -> Picture:
        """A picture of as many of a pattern's latest pull requests as fit a screen. Those in `kept` come first."""
        changes = f"{{ SELECT DISTINCT ?pr {{ {pattern} }} }} LATERAL {{ {ANY_CHANGE} }}"
        total = self._snapshot.count(f"{changes} {self._period.sparql_filter()}")
        limit = MAX_PULLS_DRAWN if total <= MAX_PULLS_DRAWN else LATEST_PULLS_DRAWN
        pulls = list(dict.fromkeys([*(kept or ()), *self._latest(pattern, limit)]))[:limit]
        scene = build_scene(self._snapshot, pulls)
        while (area := area_of(scene)) > SCREEN_AREA and len(pulls) > 1:
            pulls = pulls[: max(1, len(pulls) * SCREEN_AREA // area)]
            scene = build_scene(self._snapshot, pulls)
        summary = counted(total, "pull request")
        if total > len(pulls):
            summary = f"the latest {len(pulls)} of {summary}"
        return Picture(scene, title, summary, is_truncated=total > len(pulls))


def _closely_linked(change: str) -> str:
    """A SPARQL pattern for `?pr`: one of the two reverts or blames the other, or they close the same issue."""
    return f"<{change}> kg:reverts|kg:causedBy|^kg:reverts|^kg:causedBy|kg:closes/^kg:closes ?pr"


def _neighbours(thing: str) -> str:
    """A SPARQL pattern for `?pr`: it is linked with the thing, shares an operator with it, or is the thing itself."""
    sharing = f"<{thing}> kg:operator ?shared . ?pr kg:operator ?shared"
    linked = f"<{thing}> kg:reverts|kg:causedBy|kg:mentions|kg:landedWith|kg:closes/^kg:closes ?pr"
    return " UNION ".join(
        f"{{ {each} }}" for each in (pulls_linked_to(thing), sharing, linked, f"BIND(<{thing}> AS ?pr)")
    )


def _store_title(snapshot: Snapshot) -> str:
    """The repositories, the largest first, such as `tvm, onnx, CINN`. Many are only counted."""
    facts = snapshot.tallies.facts_by_repository()
    repositories = snapshot.tallies.repositories()
    if len(repositories) > _MAX_REPOSITORIES_NAMED:
        return f"{len(repositories):,} repositories"
    repositories.sort(key=lambda iri: facts[iri][PULL_REQUESTS] + facts[iri][COMMITS], reverse=True)
    return ", ".join(snapshot.label(iri).partition("/")[2] for iri in repositories) or "Pull requests"
