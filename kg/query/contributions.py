"""The one rule for who worked on an operator. The answers, the pictures and the exported tables all count by it.

A change counts for an operator if its title is about it or its diff touches its code, under any equivalent name. The
people who wrote or reviewed the change have worked on the operator, unless they are bots or the change is mechanical.

The answers apply it to the rows of changes. The SPARQL that they show, data/queries/changes-of-operator.sparql and
who-knows.rq spell out the same rule, and tests/kg/query/test_contributions.py holds them to it.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterable
from typing import NamedTuple

from extractors.operators import equivalents
from kg.query.computations import Computation, computation_key, find_computations
from kg.rdf import iris
from kg.store.index.summaries.changes import ChangeRow
from kg.store.snapshot import Snapshot, remembered

WROTE, CO_WROTE, REVIEWED = "wrote", "co-wrote", "reviewed"

CHANGE_TO_OPERATOR = "kg:operator|kg:touchesOperator"
NO_SWEEP = "FILTER NOT EXISTS { ?pr kg:mechanical true }"
FRAMEWORK_OF_CHANGE = "OPTIONAL { ?pr kg:operatorFramework ?framework }"

_LINKS = """SELECT ?pr ?operator ?framework {{
  {{ SELECT DISTINCT ?pr ?operator {{ ?pr {link} ?operator }} }}
  {framework}
  {scope}
}}"""
_PEOPLE = """SELECT DISTINCT ?pr ?person ?role {{
  {{ SELECT DISTINCT ?pr {{ ?pr {link} [] }} }}
  LATERAL {{ {roles} }}
  MINUS {{ ?person a kg:Bot }} MINUS {{ ?pr kg:mechanical true }}
}}"""

CountedNames = dict[str, list[str]]
"""Names of operators, each with the frameworks in which it counts. With none, it counts everywhere."""


def roles_pattern(person: str = "?person") -> str:
    """SPARQL that joins `?pr` to a person and their `?role`. A bot that lands somebody's work names them co-author."""
    co_author = f'IF(EXISTS {{ ?pr kg:author/a kg:Bot }}, "{WROTE}", "{CO_WROTE}")'
    return f"""{{ ?pr kg:author {person} BIND("{WROTE}" AS ?role) }}
    UNION {{ ?pr kg:coAuthor {person} BIND({co_author} AS ?role) }}
    UNION {{ ?pr kg:reviewedBy {person} BIND("{REVIEWED}" AS ?role) }}"""


def writers_of(change: ChangeRow, bots: Container[str]) -> tuple[str, ...]:
    """Those whom `roles_pattern` gives the role `WROTE`, even if they are bots."""
    if change.author in bots:
        return change.author, *change.co_authors
    return (change.author,) if change.author else ()


def roles_in(change: ChangeRow, bots: Container[str]) -> dict[str, tuple[str, ...]]:
    """The people of each role, as `roles_pattern` has them."""
    co_writers = () if change.author in bots else change.co_authors
    return {WROTE: writers_of(change, bots), CO_WROTE: co_writers, REVIEWED: change.reviewed_by}


def workers_on(change: ChangeRow, bots: frozenset[str]) -> set[str]:
    """The people who wrote or reviewed a change."""
    return {*writers_of(change, bots), *change.reviewed_by} - bots


@remembered
def changes_by_role(snapshot: Snapshot, person: str) -> dict[str, list[ChangeRow]]:
    """The changes in which somebody has each role."""
    rows = snapshot.select(f"SELECT DISTINCT ?pr {{ ?pr kg:author|kg:coAuthor|kg:reviewedBy <{person}> }}")
    by_role: dict[str, list[ChangeRow]] = {WROTE: [], CO_WROTE: [], REVIEWED: []}
    for change in snapshot.changes.rows([row["pr"] for row in rows]):
        for role, people in roles_in(change, snapshot.bots).items():
            if person in people:
                by_role[role].append(change)
    return by_role


def written_or_reviewed_by(snapshot: Snapshot, person: str) -> list[ChangeRow]:
    by_role = changes_by_role(snapshot, person)
    return list({change.iri: change for change in (*by_role[WROTE], *by_role[REVIEWED])}.values())


def count_roles(changes: Iterable[ChangeRow], bots: Container[str]) -> dict[str, Counter[str]]:
    """In how many of the changes each person has each role. Bots are left out."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for change in changes:
        for role, people in roles_in(change, bots).items():
            for person in set(people):
                counts[person][role] += 1
    return {person: roles for person, roles in counts.items() if person not in bots}


def without_sweeps(changes: Iterable[ChangeRow]) -> list[ChangeRow]:
    return [change for change in changes if not change.is_mechanical]


def names_of_meanings(meanings: Iterable[equivalents.Meaning]) -> CountedNames:
    """The names that have these meanings. An ambiguous one counts in the frameworks where it has no other."""
    names: CountedNames = {}
    for meaning in meanings:
        for name in meaning.names:
            if not equivalents.is_ambiguous(name):
                names[name] = []
            elif frameworks := equivalents.settled_frameworks(name, meaning):
                names.setdefault(name, []).extend(frameworks)
    return names


@remembered
def names_counted_for(snapshot: Snapshot, name: str) -> CountedNames:
    """The names whose changes count for an operator. Of an ambiguous name, every meaning counts, and no equivalent."""
    same = sorted({name, *equivalents.close_matches(name), *_names_by_computation(snapshot)[computation_key(name)]})
    meanings = {
        meaning.computation: meaning
        for other in same
        if not equivalents.is_ambiguous(other)
        for meaning in equivalents.meanings(other)
    }
    return names_of_meanings(meanings.values()) | {other: [] for other in same}


@remembered
def _names_by_computation(snapshot: Snapshot) -> dict[str, list[str]]:
    """The store's own names. A later version, such as gather_v2, is in no list of equivalents."""
    names = defaultdict(list)
    for row in snapshot.select("SELECT ?operator { ?operator a kg:Operator }"):
        name = iris.operator_name(row["operator"])
        names[computation_key(name)].append(name)
    return names


def changes_pattern(name: str, frameworks: Collection[str]) -> str:
    """SPARQL that binds `?pr` to the changes of one of the `CountedNames`."""
    pattern = f"?pr {CHANGE_TO_OPERATOR} <{iris.operator(name)}> ."
    if frameworks:
        listed = " ".join(f'"{each}"' for each in frameworks)
        pattern += f" ?pr kg:operatorFramework ?framework . VALUES ?framework {{ {listed} }}"
    return pattern


def changes_of_operator(snapshot: Snapshot, operator: str) -> str:
    """SPARQL that binds `?pr` to each change that counts for an operator, given as an IRI. One may come twice."""
    names = names_counted_for(snapshot, snapshot.label(operator))
    return " UNION ".join(f"{{ {changes_pattern(name, frameworks)} }}" for name, frameworks in names.items())


def counted_names_in(change: ChangeRow, names: CountedNames) -> tuple[str, ...]:
    """Those of the `CountedNames` for which a change counts."""
    return tuple([name for name in change.operators if name in names and _is_in_any(change, names[name])])


def _is_in_any(change: ChangeRow, frameworks: Collection[str]) -> bool:
    """Whether a change names operators as one of these frameworks does. With none, any will do."""
    return not frameworks or any(framework in frameworks for framework in change.frameworks)


def changes_by_operator(
    snapshot: Snapshot, changes: Iterable[ChangeRow], preferred: Collection[str] = ()
) -> dict[str, list[ChangeRow]]:
    """The changes of each operator, among some that are all different.

    Equivalent names share one entry, under a `preferred` name or else under the one with the most changes.
    """
    by_name: dict[str, list[ChangeRow]] = defaultdict(list)
    for change in changes:
        for name in change.operators:
            by_name[name].append(change)
    uses = Counter({name: len(its_changes) for name, its_changes in by_name.items()})
    chosen: dict[str, str] = {}
    for name in sorted({*uses, *preferred}, key=lambda name: (name not in preferred, -uses[name], name)):
        chosen.setdefault(computation_key(name), name)
    by_operator = {}
    for name in sorted({chosen[computation_key(used)] for used in uses}):
        by_iri = {
            change.iri: change
            for other, frameworks in names_counted_for(snapshot, name).items()
            for change in by_name[other]
            if _is_in_any(change, frameworks)
        }
        by_operator[name] = list(by_iri.values())
    return by_operator


class OperatorWork(NamedTuple):
    """The work on one operator in one repository."""

    repository: str
    """An IRI, or "" for the changes whose repository is unknown."""
    operator: str
    """The name that `kg support` shows for it there, if the repository has or had its code."""
    changes: list[ChangeRow]
    """With the sweeps, which count for nobody."""
    is_removed: bool
    """Whether the repository had its code, and has none left under any name."""


def work_on_operators(snapshot: Snapshot, changes: Iterable[ChangeRow]) -> list[OperatorWork]:
    """The work on every operator in every repository, among some changes."""
    by_repository = defaultdict(list)
    for change in changes:
        by_repository[change.repository].append(change)
    code: dict[str, dict[str, Computation]] = defaultdict(dict)
    for computation in find_computations(snapshot, None)[0]:
        code[computation.repository][computation.name] = computation
    work = []
    for repository in sorted(by_repository):
        in_code = code[repository]
        for name, its_changes in changes_by_operator(snapshot, by_repository[repository], in_code).items():
            work.append(OperatorWork(repository, name, its_changes, name in in_code and in_code[name].is_removed))
    return work


def queries_for_work(scope: str) -> list[str]:
    """The SPARQL that gives what `work_on_operators` rests on. `scope` is SPARQL about `?pr`."""
    return [
        _LINKS.format(link=CHANGE_TO_OPERATOR, framework=FRAMEWORK_OF_CHANGE, scope=scope),
        _PEOPLE.format(link=CHANGE_TO_OPERATOR, roles=roles_pattern()),
    ]
