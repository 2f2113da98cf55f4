"""A large graph in one picture: its busiest repositories, people and operators, joined by counts of pull requests."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from extractors.model.fields import FIELDS
from kg.answers.parts.scope import Scope
from kg.answers.show import FactStatus, entity_lines
from kg.query.lookup import CHANGE_CLASSES
from kg.store.snapshot import Snapshot
from kg.view.period import Period
from kg.view.scene import Scene, facts_as_json, thing_node
from kg.words import counted, counted_changes

REPOSITORIES_DRAWN = 6
PEOPLE_DRAWN = 24
OPERATORS_DRAWN = 14
EXPERTS_PER_OPERATOR = 2
MIN_SHARE_OF_WORK = 0.1
"""A person is joined to a repository that has this much of their work."""
PULLS_QUOTED_PER_EDGE = 3

_ROLES = ("author", "reviewedBy")
_WORK_BY_PERSON_AND_REPOSITORY = """SELECT * {{
  {{ SELECT ?person ?repository (COUNT(DISTINCT ?pr) AS ?count) {{
    {scope} {{ SELECT ?pr ?person {{ {{ ?pr kg:author ?person }} UNION {{ ?pr kg:reviewedBy ?person }} }} }}
    OPTIONAL {{ SELECT ?pr ?repository {{ ?pr kg:repository ?repository }} }}
  }} GROUP BY ?person ?repository }}
  MINUS {{ ?person a kg:Bot }}
}} ORDER BY ?person"""
_WORKS_ON_OPERATOR = (
    "?pr kg:operator <{operator}> ; kg:author|kg:reviewedBy ?person . {scope} MINUS {{ ?person a kg:Bot }}"
)


class _Edge(NamedTuple):
    """A person's work on a thing. `field` is "repository" or "operator", whichever the thing is."""

    person: str
    field: str
    thing: str


def build_overview(snapshot: Snapshot, period: Period, repositories: list[str]) -> tuple[Scene, str]:
    """The overview of some repositories, or of all if none is given, and a summary that says what is left out."""
    scope = period.sparql_filter()
    if len(repositories) == 1:
        scope += f" ?pr kg:repository <{repositories[0]}> ."
    elif repositories:
        listed = ", ".join(f"<{repository}>" for repository in repositories)
        scope += f" ?pr kg:repository ?among . FILTER(?among IN ({listed}))"
    repository_counts = _count_pulls_by(snapshot, "repository", f"{scope} ?pr kg:repository ?repository")
    operator_counts = _count_pulls_by(snapshot, "operator", f"{scope} ?pr kg:operator ?operator")
    everybody: Counter[str] = Counter()
    busiest = repository_counts.most_common(REPOSITORIES_DRAWN)
    work: dict[str, Counter[str]] = {repository: Counter() for repository, _ in busiest}
    for row in snapshot.select(_WORK_BY_PERSON_AND_REPOSITORY.format(scope=scope)):
        everybody[row["person"]] += int(row["count"])
        if row.get("repository") in work:
            work[row["repository"]][row["person"]] = int(row["count"])
    operators = [operator for operator, _ in operator_counts.most_common(OPERATORS_DRAWN)]
    edges = _expert_edges(snapshot, operators, scope)
    busiest_people = _busiest_people(list(work.values()) or [everybody])
    people = dict.fromkeys([*busiest_people, *(edge.person for edge in edges)])
    edges += [
        _Edge(person, "repository", repository)
        for person in people
        for repository, counts in work.items()
        if counts[person] >= MIN_SHARE_OF_WORK * everybody[person]
    ]

    parts = []
    if len(repository_counts) > len(work):
        parts.append(_count_shown(len(work), len(repository_counts), "repository", "repositories"))
    if everybody:
        parts.append(_count_shown(len(people), len(everybody), "person", "people"))
    if operator_counts:
        parts.append(_count_shown(len(operators), len(operator_counts), "operator"))
    pulls = counted_changes(*(snapshot.count(f"{scope} ?pr a kg:{kind}") for kind in CHANGE_CLASSES))
    summary = f"the busiest in {pulls}: {', '.join(parts)}".rstrip(": ")
    return _scene(snapshot, [*work, *people, *operators], edges, scope), summary


def build_people_and_operators(
    snapshot: Snapshot, period: Period, people: list[str], operators: list[str]
) -> tuple[Scene, str]:
    """A scene and its summary: people with what they work on most, and operators with who works on them most."""
    scope = period.sparql_filter()
    if scope:
        people = [who for who in people if snapshot.has(f"?pr kg:author|kg:reviewedBy <{who}> . {scope}")]
        operators = [operator for operator in operators if snapshot.has(f"?pr kg:operator <{operator}> . {scope}")]
    shown_people, shown_operators = people[:PEOPLE_DRAWN], operators[:OPERATORS_DRAWN]
    edges = _expert_edges(snapshot, shown_operators, scope)
    for person in shown_people:
        for field, most in (("repository", REPOSITORIES_DRAWN), ("operator", 1)):
            pattern = f"?pr kg:author|kg:reviewedBy <{person}> ; kg:{field} ?thing . {scope}"
            counts = _count_pulls_by(snapshot, "thing", pattern)
            edges += [_Edge(person, field, thing) for thing, _ in counts.most_common(most)]
    parts = []
    if people:
        parts.append(_count_shown(len(shown_people), len(people), "person", "people") + ", with what they work on most")
    if operators:
        parts.append(_count_shown(len(shown_operators), len(operators), "operator") + ", with who works on them most")
    things = [*shown_people, *shown_operators, *(end for edge in edges for end in (edge.person, edge.thing))]
    return _scene(snapshot, things, edges, scope), "; ".join(parts) or "nothing in these dates"


def _expert_edges(snapshot: Snapshot, operators: list[str], scope: str) -> list[_Edge]:
    """An edge to each operator from the people who wrote or reviewed most of its pull requests."""
    edges = []
    for operator in operators:
        counts = _count_pulls_by(snapshot, "person", _WORKS_ON_OPERATOR.format(operator=operator, scope=scope))
        edges += [_Edge(person, "operator", operator) for person, _ in counts.most_common(EXPERTS_PER_OPERATOR)]
    return edges


def _scene(snapshot: Snapshot, things: list[str], edges: list[_Edge], scope: str) -> Scene:
    scene = Scene()
    scene.add_nodes_from((thing, thing_node(snapshot, thing)) for thing in dict.fromkeys(things))
    for person, field, thing in edges:
        scene.add_edge(person, thing, **_edge_attributes(snapshot, person, field, thing, scope))
    return scene


def _count_pulls_by(snapshot: Snapshot, name: str, pattern: str) -> Counter[str]:
    """Count the pull requests of a pattern by the value of its variable `name`. Ties keep the order of the IRIs."""
    rows = snapshot.select(f"SELECT ?{name} (COUNT(DISTINCT ?pr) AS ?count) {{ {pattern} }} GROUP BY ?{name}")
    return Counter(dict(sorted((row[name], int(row["count"])) for row in rows if name in row)))


def _busiest_people(repositories: list[Counter[str]]) -> list[str]:
    """The busiest person of each repository, and then others. Work in a small repository counts for somewhat more."""
    ranked = sorted(
        (rank > 0, -count / counts.total() ** 0.5, person)
        for counts in repositories
        for rank, (person, count) in enumerate(counts.most_common(PEOPLE_DRAWN))
    )
    return list(dict.fromkeys(person for *_, person in ranked))[:PEOPLE_DRAWN]


def _edge_attributes(snapshot: Snapshot, person: str, field: str, thing: str, scope: str) -> dict[str, Any]:
    """The relations of an overview's edge, the number of its pull requests on each day, and their evidence.

    A relation counts as inferred if, in every pull request, the link to the person or to the thing is inferred.
    """
    edge: dict[str, Any] = {"relations": [], "days": {}, "facts": []}
    for role in _ROLES:
        pattern = f"?pr kg:{role} <{person}> ; kg:{field} <{thing}> . {scope}"
        if rows := snapshot.select(f"SELECT ?pr ?day {{ {pattern} {Scope().pattern()} }}"):
            stated = " ".join(f"FILTER NOT EXISTS {{ ?pr kg:inferred kg:{end} }}" for end in (role, field))
            pulls = sorted(((row.get("day", ""), row["pr"]) for row in rows), reverse=True)
            is_inferred = not snapshot.select(f"SELECT ?pr {{ {pattern} {stated} }} LIMIT 1")
            edge["relations"].append([role, is_inferred])
            edge["days"][role] = Counter(day for day, _ in pulls)
            edge["facts"] += _evidence(snapshot, [pull for _, pull in pulls], role, {(role, person), (field, thing)})
    return edge


def _evidence(snapshot: Snapshot, pulls: list[str], role: str, ends: set[tuple[str, str]]) -> Iterator[dict[str, Any]]:
    """A fact for each of the latest pull requests behind an edge, with the evidence that ties it to both ends."""
    name = FIELDS[role].reverse
    if len(pulls) > PULLS_QUOTED_PER_EDGE:
        name += f", the latest of {len(pulls):,}"
    for pull in map(snapshot.entity, pulls[:PULLS_QUOTED_PER_EDGE]):
        not_overruled = (line for line in entity_lines(pull) if line.status is not FactStatus.OVERRULED)
        lines = [line for line in not_overruled if (line.field, line.iri) in ends]
        is_inferred = any(line.status is FactStatus.INFERRED for line in lines)
        yield {
            "name": name,
            "value": f"{pull.label} {pull.text('title')}",
            "status": FactStatus.INFERRED if is_inferred else "",
            "about": pull.iri,
            "evidence": [fact["evidence"][0] for fact in facts_as_json(lines)],
        }


def _count_shown(shown: int, total: int, one: str, many: str = "") -> str:
    """Such as "24 of 62 people", or "62 people" if all are shown."""
    whole = counted(total, one, many)
    return f"{shown} of {whole}" if shown < total else whole
