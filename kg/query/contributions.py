"""The one rule for who worked on an operator. The answers, the pictures and the exported tables all count by it.

A change counts for an operator if its title is about it or its diff touches its code, under any equivalent name. The
people who wrote or reviewed the change have worked on the operator, unless they are bots or the change is mechanical.

A saved query has to be plain SPARQL, so data/queries/changes-of-operator.sparql and who-knows.rq spell out the same
rule. tests/kg/query/test_contributions.py holds them to it.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from extractors.model.addresses import repository_url_of
from extractors.operators import equivalents
from kg.query.computations import Computation, computation_key, find_computations
from kg.rdf import iris
from kg.store.snapshot import Snapshot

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


@dataclass
class Contributions:
    """One person's changes."""

    wrote: set[str] = field(default_factory=set)
    co_wrote: set[str] = field(default_factory=set)
    reviewed: set[str] = field(default_factory=set)

    def add(self, change: str, role: str) -> None:
        by_role = {WROTE: self.wrote, CO_WROTE: self.co_wrote, REVIEWED: self.reviewed}
        by_role[role].add(change)

    @property
    def wrote_or_reviewed(self) -> set[str]:
        return self.wrote | self.reviewed


def contributions_by_person(rows: Iterable[Mapping[str, str]]) -> dict[str, Contributions]:
    """Gather rows that have `pr`, `person` and `role`."""
    people: dict[str, Contributions] = defaultdict(Contributions)
    for row in rows:
        people[row["person"]].add(row["pr"], row["role"])
    return dict(people)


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


def _names_by_computation(snapshot: Snapshot) -> dict[str, list[str]]:
    """The store's own names. A later version, such as gather_v2, is in no list of equivalents."""
    if "names by computation" not in snapshot.remembered:
        found = defaultdict(list)
        for row in snapshot.select("SELECT ?name { [] a kg:Operator ; kg:name ?name }"):
            found[computation_key(row["name"])].append(row["name"])
        snapshot.remembered["names by computation"] = found
    names: dict[str, list[str]] = snapshot.remembered["names by computation"]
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


def links_query(scope: str) -> str:
    """The query for the rows that `changes_by_operator` takes. `scope` is SPARQL about `?pr`."""
    return _LINKS.format(link=CHANGE_TO_OPERATOR, framework=FRAMEWORK_OF_CHANGE, scope=scope)


def changes_by_operator(
    snapshot: Snapshot, links: Iterable[Mapping[str, str]], preferred: Collection[str] = ()
) -> dict[str, set[str]]:
    """The changes of each operator, from rows with `pr`, `operator` and `framework`.

    Equivalent names share one entry, under a `preferred` name or else under the one with the most changes.
    """
    framework_by_change: dict[str, dict[str, str]] = defaultdict(dict)
    for link in links:
        framework_by_change[snapshot.label(link["operator"])][link["pr"]] = link.get("framework", "")
    uses = Counter({name: len(changes) for name, changes in framework_by_change.items()})
    chosen: dict[str, str] = {}
    for name in sorted({*uses, *preferred}, key=lambda name: (name not in preferred, -uses[name], name)):
        chosen.setdefault(computation_key(name), name)
    changes: dict[str, set[str]] = {}
    for name in sorted({chosen[computation_key(used)] for used in uses}):
        changes[name] = {
            change
            for other, frameworks in names_counted_for(snapshot, name).items()
            for change, framework in framework_by_change[other].items()
            if not frameworks or framework in frameworks
        }
    return changes


class OperatorWork(NamedTuple):
    """Who worked on one operator in one repository."""

    repository: str
    """An IRI, or "" for the changes whose repository is unknown."""
    operator: str
    """The name that `kg support` shows for it there, if the repository has or had its code."""
    changes: set[str]
    people: dict[str, Contributions]
    is_removed: bool
    """Whether the repository had its code, and has none left under any name."""


def work_on_operators(snapshot: Snapshot, scope: str = "") -> tuple[list[OperatorWork], list[str]]:
    """The work on every operator in every repository, and the queries that found it. `scope` is SPARQL about `?pr`."""
    queries = [links_query(scope), _PEOPLE.format(link=CHANGE_TO_OPERATOR, roles=roles_pattern())]
    links, roles = snapshot.select_all(queries)
    links_by_repository, roles_by_change = defaultdict(list), defaultdict(list)
    for link in links:
        links_by_repository[repository_url_of(link["pr"])].append(link)
    for role in roles:
        roles_by_change[role["pr"]].append(role)
    code: dict[str, dict[str, Computation]] = defaultdict(dict)
    for computation in find_computations(snapshot)[0]:
        code[computation.repository][computation.name] = computation
    work = []
    for repository, its_links in sorted(links_by_repository.items()):
        in_code = code[repository]
        for name, changes in changes_by_operator(snapshot, its_links, in_code).items():
            people = contributions_by_person(role for change in changes for role in roles_by_change[change])
            work.append(OperatorWork(repository, name, changes, people, name in in_code and in_code[name].is_removed))
    return work, queries
