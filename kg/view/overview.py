"""A large graph in one picture: its busiest repositories, people and operators, joined by counts of pull requests."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from extractors.model.fields import FIELDS
from kg.answers.parts.scope import Scope
from kg.answers.show import Status, entity_lines
from kg.query.lookup import CHANGES
from kg.store.snapshot import Snapshot
from kg.view.period import Period
from kg.view.scene import Scene, facts_of, thing_node
from kg.words import counted, counted_changes

REPOSITORIES, PEOPLE, OPERATORS = 6, 24, 14
EXPERTS = 2
"""People drawn for each operator."""
SHARE = 0.1
"""A person is joined to a repository that has this much of their work."""
QUOTED = 3
"""Pull requests whose evidence an edge holds."""

_ROLES = ("author", "reviewedBy")
_WORK = """SELECT * {{
  {{ SELECT ?person ?home (COUNT(DISTINCT ?pr) AS ?count) {{
    {scope} {{ SELECT ?pr ?person {{ {{ ?pr kg:author ?person }} UNION {{ ?pr kg:reviewedBy ?person }} }} }}
    OPTIONAL {{ SELECT ?pr ?home {{ ?pr kg:repository ?home }} }}
  }} GROUP BY ?person ?home }}
  MINUS {{ ?person a kg:Bot }}
}} ORDER BY ?person"""
_KNOWS = "?pr kg:operator <{topic}> ; kg:author|kg:reviewedBy ?person . {scope} MINUS {{ ?person a kg:Bot }}"


class _Edge(NamedTuple):
    person: str
    field: str
    thing: str


def build_overview(snapshot: Snapshot, period: Period, homes: list[str]) -> tuple[Scene, str]:
    """Of some repositories, or without any of all, with a sentence on what is left out."""
    scope = period.filter()
    if len(homes) == 1:
        scope += f" ?pr kg:repository <{homes[0]}> ."
    elif homes:
        scope += f" ?pr kg:repository ?among . FILTER(?among IN ({', '.join(f'<{home}>' for home in homes)}))"
    repositories = _counts(snapshot, "repository", f"{scope} ?pr kg:repository ?repository")
    operators = _counts(snapshot, "operator", f"{scope} ?pr kg:operator ?operator")
    everybody: Counter[str] = Counter()
    work: dict[str, Counter[str]] = {home: Counter() for home, _ in repositories.most_common(REPOSITORIES)}
    for row in snapshot.select(_WORK.format(scope=scope)):
        everybody[row["person"]] += int(row["count"])
        work.get(row.get("home", ""), Counter())[row["person"]] = int(row["count"])
    topics = [topic for topic, _ in operators.most_common(OPERATORS)]
    edges = _experts(snapshot, topics, scope)
    people = dict.fromkeys([*_regulars([*work.values()] or [everybody]), *(edge.person for edge in edges)])
    edges += [
        _Edge(person, "repository", home)
        for person in people
        for home, counts in work.items()
        if counts[person] >= SHARE * everybody[person]
    ]

    parts = []
    if len(repositories) > len(work):
        parts.append(_part(len(work), len(repositories), "repository", "repositories"))
    if everybody:
        parts.append(_part(len(people), len(everybody), "person", "people"))
    if operators:
        parts.append(_part(len(topics), len(operators), "operator"))
    pulls = counted_changes(*(snapshot.count(f"{scope} ?pr a kg:{kind}") for kind in CHANGES))
    summary = f"the busiest in {pulls}: {', '.join(parts)}".rstrip(": ")
    return _scene(snapshot, [*work, *people, *topics], edges, scope), summary


def build_of_things(snapshot: Snapshot, period: Period, people: list[str], topics: list[str]) -> tuple[Scene, str]:
    """Some people with what they work on most, and some operators with who works on them most."""
    scope = period.filter()
    if scope:
        people = [who for who in people if snapshot.has(f"?pr kg:author|kg:reviewedBy <{who}> . {scope}")]
        topics = [topic for topic in topics if snapshot.has(f"?pr kg:operator <{topic}> . {scope}")]
    shown_people, shown_topics = people[:PEOPLE], topics[:OPERATORS]
    edges = _experts(snapshot, shown_topics, scope)
    for person in shown_people:
        for field, most in (("repository", REPOSITORIES), ("operator", 1)):
            counts = _counts(snapshot, "it", f"?pr kg:author|kg:reviewedBy <{person}> ; kg:{field} ?it . {scope}")
            edges += [_Edge(person, field, thing) for thing, _ in counts.most_common(most)]
    parts = []
    if people:
        parts.append(_part(len(shown_people), len(people), "person", "people") + ", with what they work on most")
    if topics:
        parts.append(_part(len(shown_topics), len(topics), "operator") + ", with who works on them most")
    things = [*shown_people, *shown_topics, *(end for edge in edges for end in (edge.person, edge.thing))]
    return _scene(snapshot, things, edges, scope), "; ".join(parts) or "nothing in these dates"


def _experts(snapshot: Snapshot, topics: list[str], scope: str) -> list[_Edge]:
    return [
        _Edge(person, "operator", topic)
        for topic in topics
        for person, _ in _counts(snapshot, "person", _KNOWS.format(topic=topic, scope=scope)).most_common(EXPERTS)
    ]


def _scene(snapshot: Snapshot, things: list[str], edges: list[_Edge], scope: str) -> Scene:
    scene = Scene()
    scene.add_nodes_from((thing, thing_node(snapshot, thing)) for thing in dict.fromkeys(things))
    for person, field, thing in edges:
        scene.add_edge(person, thing, **_edge(snapshot, person, field, thing, scope))
    return scene


def _counts(snapshot: Snapshot, name: str, pattern: str) -> Counter[str]:
    """Pull requests by the value of a variable. Ties keep the order of the IRIs."""
    rows = snapshot.select(f"SELECT ?{name} (COUNT(DISTINCT ?pr) AS ?count) {{ {pattern} }} GROUP BY ?{name}")
    return Counter(dict(sorted((row[name], int(row["count"])) for row in rows if name in row)))


def _regulars(repositories: list[Counter[str]]) -> list[str]:
    """The busiest person of each repository, and then others. Work in a small repository counts for somewhat more."""
    ranked = sorted(
        (rank > 0, -count / counts.total() ** 0.5, person)
        for counts in repositories
        for rank, (person, count) in enumerate(counts.most_common(PEOPLE))
    )
    return list(dict.fromkeys(person for *_, person in ranked))[:PEOPLE]


def _edge(snapshot: Snapshot, person: str, field: str, thing: str, scope: str) -> dict[str, Any]:
    """A relation counts as inferred if it is so in every pull request, at either end."""
    edge: dict[str, Any] = {"relations": [], "days": {}, "facts": []}
    for role in _ROLES:
        pattern = f"?pr kg:{role} <{person}> ; kg:{field} <{thing}> . {scope}"
        if rows := snapshot.select(f"SELECT ?pr ?day {{ {pattern} {Scope().pattern()} }}"):
            stated = " ".join(f"FILTER NOT EXISTS {{ ?pr kg:inferred kg:{end} }}" for end in (role, field))
            pulls = sorted(((row.get("day", ""), row["pr"]) for row in rows), reverse=True)
            edge["relations"].append([role, not snapshot.select(f"SELECT ?pr {{ {pattern} {stated} }} LIMIT 1")])
            edge["days"][role] = Counter(day for day, _ in pulls)
            edge["facts"] += _evidence(snapshot, [pull for _, pull in pulls], role, {(role, person), (field, thing)})
    return edge


def _evidence(snapshot: Snapshot, pulls: list[str], role: str, ends: set[tuple[str, str]]) -> Iterator[dict[str, Any]]:
    """For the latest pull requests behind an edge: why they count for each of its ends."""
    name = FIELDS[role].reverse
    if len(pulls) > QUOTED:
        name += f", the latest of {len(pulls):,}"
    for pull in map(snapshot.entity, pulls[:QUOTED]):
        holding = (line for line in entity_lines(pull) if line.status is not Status.OVERRULED)
        lines = [line for line in holding if (line.field, line.iri) in ends]
        is_inferred = any(line.status is Status.INFERRED for line in lines)
        yield {
            "name": name,
            "value": f"{pull.label} {pull.text('title')}",
            "status": Status.INFERRED if is_inferred else "",
            "about": pull.iri,
            "evidence": [fact["evidence"][0] for fact in facts_of(lines)],
        }


def _part(shown: int, total: int, one: str, many: str = "") -> str:
    whole = counted(total, one, many)
    return f"{shown} of {whole}" if shown < total else whole
