"""A large graph in one picture: its busiest repositories, people and operators, joined by counts of pull requests."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, product
from typing import Any, NamedTuple

from extractors.model.fields import FIELDS
from kg.answers.experts import ExpertRanking
from kg.answers.parts.scope import Scope
from kg.answers.parts.subject import operator_subject
from kg.answers.show import FactStatus, entity_lines
from kg.query.contributions import (
    CO_WROTE,
    REVIEWED,
    WROTE,
    changes_by_operator,
    changes_by_role,
    changes_of_operator,
    counted_names_in,
    names_counted_for,
    without_sweeps,
    workers_on,
    written_or_reviewed_by,
)
from kg.rdf import iris
from kg.store.index.summaries.changes import ChangeRow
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

_FIELD_BY_ROLE = {WROTE: "author", CO_WROTE: "coAuthor", REVIEWED: "reviewedBy"}
_STATED = "{{ ?pr kg:{field} ?end FILTER(?end IN ({ends})) FILTER NOT EXISTS {{ ?pr kg:inferred kg:{field} }} }}"

_Links = set[tuple[str, str]]
"""Pairs of a field and the IRI that it leads to."""


class _Edge(NamedTuple):
    """A person's work on a thing. `field` is "repository" or "operator", whichever the thing is."""

    person: str
    field: str
    thing: str


def build_overview(snapshot: Snapshot, period: Period, repositories: list[str]) -> tuple[Scene, str]:
    """The overview of some repositories, or of all if none is given, and a summary that says what is left out."""
    within = period.scope._replace(repositories=tuple(repositories)) if repositories else period.scope
    changes = period.scope.kept(snapshot, snapshot.changes.in_repositories(within.repositories))
    repository_counts = _count_by_repository(changes)
    operator_counts = _count_by_operator(snapshot, changes)
    workers: dict[str, list[str]] = defaultdict(list)
    for change in changes:
        workers[change.repository] += workers_on(change, snapshot.bots)
    everybody = _count_in_order(chain.from_iterable(workers.values()))
    busiest = repository_counts.most_common(REPOSITORIES_DRAWN)
    work = {repository: _count_in_order(workers[repository]) for repository, _ in busiest}
    operators = [operator for operator, _ in operator_counts.most_common(OPERATORS_DRAWN)]
    edges = _expert_edges(snapshot, operators, within)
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
    commits = sum(change.is_commit for change in changes)
    pulls = counted_changes(len(changes) - commits, commits)
    summary = f"the busiest in {pulls}: {', '.join(parts)}".rstrip(": ")
    return _scene(snapshot, [*work, *people, *operators], edges, within), summary


def build_people_and_operators(
    snapshot: Snapshot, period: Period, people: list[str], operators: list[str]
) -> tuple[Scene, str]:
    """A scene and its summary: people with what they work on most, and operators with who knows them best."""

    def changes_by(person: str) -> list[ChangeRow]:
        return period.scope.kept(snapshot, written_or_reviewed_by(snapshot, person))

    if scope := period.sparql_filter():
        people = list(filter(changes_by, people))
        operators = [
            operator for operator in operators if snapshot.has(f"{changes_of_operator(snapshot, operator)} {scope}")
        ]
    shown_people, shown_operators = people[:PEOPLE_DRAWN], operators[:OPERATORS_DRAWN]
    edges = _expert_edges(snapshot, shown_operators, period.scope)
    for person in shown_people:
        changes = changes_by(person)
        repositories = _count_by_repository(changes).most_common(REPOSITORIES_DRAWN)
        edges += [_Edge(person, "repository", thing) for thing, _ in repositories]
        best_known = _count_by_operator(snapshot, without_sweeps(changes)).most_common(1)
        edges += [_Edge(person, "operator", thing) for thing, _ in best_known]
    parts = []
    if people:
        parts.append(_count_shown(len(shown_people), len(people), "person", "people") + ", with what they work on most")
    if operators:
        parts.append(_count_shown(len(shown_operators), len(operators), "operator") + ", with who works on them most")
    things = [*shown_people, *shown_operators, *(end for edge in edges for end in (edge.person, edge.thing))]
    return _scene(snapshot, things, edges, period.scope), "; ".join(parts) or "nothing in these dates"


def _count_in_order(things: Iterable[str]) -> Counter[str]:
    """Count some IRIs. In `most_common`, ties then keep the order of the IRIs."""
    return Counter(dict(sorted(Counter(things).items())))


def _count_by_repository(changes: list[ChangeRow]) -> Counter[str]:
    return _count_in_order(change.repository for change in changes if change.repository)


def _count_by_operator(snapshot: Snapshot, changes: list[ChangeRow]) -> Counter[str]:
    """Count the changes of each operator, by the IRI of one name for each computation."""
    by_name = changes_by_operator(snapshot, changes)
    return Counter({iris.operator(name): len(by_name[name]) for name in by_name})


def _expert_edges(snapshot: Snapshot, operators: list[str], scope: Scope) -> list[_Edge]:
    """An edge to each operator from the first people that `kg experts` names, as the panel does."""
    edges = []
    for operator in operators:
        if snapshot.has(
            changes_of_operator(snapshot, operator)
        ):  # A query's result may have one that is only mentioned.
            ranking = ExpertRanking(snapshot, operator_subject(snapshot, snapshot.label(operator), None), scope)
            edges += [
                _Edge(person, "operator", operator)
                for person in ranking.best(EXPERTS_PER_OPERATOR)[:EXPERTS_PER_OPERATOR]
            ]
    return edges


def _scene(snapshot: Snapshot, things: list[str], edges: list[_Edge], scope: Scope) -> Scene:
    scene = Scene()
    scene.add_nodes_from((thing, thing_node(snapshot, thing)) for thing in dict.fromkeys(things))
    for person, field, thing in edges:
        scene.add_edge(person, thing, **_edge_attributes(snapshot, person, field, thing, scope))
    return scene


def _busiest_people(repositories: list[Counter[str]]) -> list[str]:
    """The busiest person of each repository, and then others. Work in a small repository counts for somewhat more."""
    ranked = sorted(
        (rank > 0, -count / counts.total() ** 0.5, person)
        for counts in repositories
        for rank, (person, count) in enumerate(counts.most_common(PEOPLE_DRAWN))
    )
    return list(dict.fromkeys(person for *_, person in ranked))[:PEOPLE_DRAWN]


def _edge_attributes(snapshot: Snapshot, person: str, field: str, thing: str, scope: Scope) -> dict[str, Any]:
    """The relations of an overview's edge, the number of its pull requests on each day, and their evidence.

    A relation counts as inferred if, in every pull request, the link to the person or to the thing is inferred.
    """
    links, things = ["repository"], [thing]
    if field == "operator":
        links = ["operator", "touchesOperator"]
        things = list(map(iris.operator, names_counted_for(snapshot, snapshot.label(thing))))
    edge: dict[str, Any] = {"relations": [], "days": {}, "facts": []}
    for role, relation in _FIELD_BY_ROLE.items():
        changes = _changes_to(snapshot, field, thing, changes_by_role(snapshot, person)[role])
        pulls = sorted(((change.day, change.iri) for change in scope.kept(snapshot, changes)), reverse=True)
        if not pulls or (role == CO_WROTE and field == "repository"):
            continue
        # Somebody whose work a bot landed wrote it, though the graph has them as its co-author.
        to_person = {(name, person) for name in ([relation, "coAuthor"] if role == WROTE else [relation])}
        to_thing = set(product(links, things))
        latest_first = [pull for _, pull in pulls]
        stated = _stating(snapshot, _stating(snapshot, latest_first[:PULLS_QUOTED_PER_EDGE], to_thing), to_person)
        if not stated:  # The quoted ones nearly always settle it, and there may be thousands of others.
            stated = _stating(snapshot, _stating(snapshot, latest_first, to_person), to_thing)
        edge["relations"].append([relation, not stated])
        edge["days"][relation] = Counter(day for day, _ in pulls)
        edge["facts"] += _evidence(snapshot, latest_first, relation, to_person | to_thing, stated)
    return edge


def _changes_to(snapshot: Snapshot, field: str, thing: str, changes: list[ChangeRow]) -> list[ChangeRow]:
    """Those of some changes that are in a repository, or that count for an operator."""
    if field == "repository":
        return [change for change in changes if change.repository == thing]
    names = names_counted_for(snapshot, snapshot.label(thing))
    return [change for change in without_sweeps(changes) if counted_names_in(change, names)]


def _stating(snapshot: Snapshot, pulls: Iterable[str], links: _Links) -> set[str]:
    """Those of the pull requests for which a source states any of these links."""
    listed = " ".join(f"<{pull}>" for pull in pulls)
    ends = defaultdict(list)
    for field, iri in links:
        ends[field].append(f"<{iri}>")
    stated = " UNION ".join(_STATED.format(field=field, ends=", ".join(ends[field])) for field in ends)
    return {row["pr"] for row in snapshot.select(f"SELECT ?pr {{ VALUES ?pr {{ {listed} }} LATERAL {{ {stated} }} }}")}


def _evidence(
    snapshot: Snapshot, pulls: list[str], relation: str, ends: _Links, stated: set[str]
) -> Iterator[dict[str, Any]]:
    """A fact for each of the latest pull requests behind an edge, with the evidence that ties it to both ends."""
    name = FIELDS[relation].reverse
    if len(pulls) > PULLS_QUOTED_PER_EDGE:
        name += f", the latest of {len(pulls):,}"
    for pull in map(snapshot.entity, pulls[:PULLS_QUOTED_PER_EDGE]):
        not_overruled = (line for line in entity_lines(pull) if line.status is not FactStatus.OVERRULED)
        lines = [line for line in not_overruled if (line.field, line.iri) in ends]
        yield {
            "name": name,
            "value": f"{pull.label} {pull.text('title')}",
            "status": "" if pull.iri in stated else FactStatus.INFERRED,
            "about": pull.iri,
            "evidence": [fact["evidence"][0] for fact in facts_as_json(lines)],
        }


def _count_shown(shown: int, total: int, one: str, many: str = "") -> str:
    """Such as "24 of 62 people", or "62 people" if all are shown."""
    whole = counted(total, one, many)
    return f"{shown} of {whole}" if shown < total else whole
