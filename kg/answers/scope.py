"""What the answers share: which pull requests count, and the shape of an answer."""

from dataclasses import dataclass, field, replace
from datetime import date
from typing import NamedTuple

from extractors.errors import KgError
from extractors.operators import equivalents
from extractors.operators.catalogue import Catalogue
from kg.errors import UsageError
from kg.query.things import find_thing
from kg.rdf import iris
from kg.store.snapshot import Snapshot
from kg.words import counted


@dataclass
class Answer:
    columns: list[str]
    rows: list[list[str | int | float | None]]
    rule: str
    basis: int
    """How many pull requests it rests on."""
    queries: list[str]
    notes: list[str] = field(default_factory=list)

    def shortened(self, limit: int, ending: str = "") -> "Answer":
        """The first rows, with a note if there were more."""
        if len(self.rows) <= limit:
            return self
        note = f"These are the first {limit} of {len(self.rows):,}{ending}."
        return replace(self, rows=self.rows[:limit], notes=[*self.notes, note])

    @property
    def explanation(self) -> list[str]:
        return [self.rule, f"It rests on {counted(self.basis, 'pull request')}.", *self.notes]

    @property
    def in_place_of_rows(self) -> str:
        return "None." if self.basis else "Unknown: no pull request here has the facts that this needs."


class Scope(NamedTuple):
    repository: str = ""
    """An IRI."""
    since: date | None = None
    until: date | None = None

    def pattern(self) -> str:
        """It narrows `?pr`, and binds `?day` to the day of its merge, or else of its opening."""
        lines = [f"?pr kg:repository <{self.repository}> ."] * bool(self.repository)
        lines += ["OPTIONAL { ?pr kg:mergedOn ?merged }", "OPTIONAL { ?pr kg:createdOn ?created }"]
        lines.append("BIND(COALESCE(?merged, ?created) AS ?day)")
        lines += [
            f'FILTER(?day {sign} "{day}"^^xsd:date)' for sign, day in ((">=", self.since), ("<=", self.until)) if day
        ]
        return "\n  ".join(lines)


class Subject(NamedTuple):
    name: str
    pattern: str
    """It binds `?pr` and `?operator`."""
    notes: list[str]


def operator_subject(snapshot: Snapshot, text: str, framework: str | None, link: str = "kg:operator") -> Subject:
    """An operator with its equivalents. A name that means several things counts only where it means this."""
    known = Catalogue.of(snapshot.folder).get(text.removeprefix("op:"))
    name = known.name if known else snapshot.label(find_thing(snapshot, text, "Operator"))
    names, notes = _equivalents(name, framework and equivalents.FAMILIES.get(framework.lower(), framework.lower()))
    branches = {}
    for other, frameworks in names.items():
        branch = f"?pr {link} <{iris.operator(other)}> ."
        if frameworks:
            listed = " ".join(f'"{each}"' for each in frameworks)
            branch += f" ?pr kg:operatorFramework ?framework . VALUES ?framework {{ {listed} }}"
        if snapshot.graph.query(f"ASK {{ {branch} }}", prefixes=iris.PREFIXES):
            branches[other] = f'{{ {branch} BIND("{other}" AS ?operator) }}'
    if not branches:
        raise KgError(f"No pull request in the store is about {name}.")
    if others := [
        other + f" (in {', '.join(names[other])})" * bool(names[other]) for other in branches if other != name
    ]:
        notes.append(f"Equivalents included: {', '.join(others)}.")
    return Subject(name, "\n  UNION ".join(branches.values()), notes)


def _equivalents(name: str, framework: str | None) -> tuple[dict[str, list[str]], list[str]]:
    """Each name with the frameworks in which it counts; with none, it counts everywhere."""
    meanings = equivalents.meanings(name)
    if len(meanings) > 1:
        listed = "; ".join(f"{each.computation} in {', '.join(each.names[name])}" for each in meanings)
        if not framework:
            return {name: []}, [f"{name} means different things: {listed}. All are included; --framework picks one."]
        meanings = [each for each in meanings if framework in equivalents.settled_frameworks(name, each)]
        if not meanings:
            raise UsageError(f"{name} has no one meaning in {framework}. It means: {listed}.")
    names: dict[str, list[str]] = {} if meanings else {name: []}
    for meaning in meanings:
        for other in meaning.names:
            if not equivalents.is_ambiguous(other):
                names[other] = []
            elif frameworks := equivalents.settled_frameworks(other, meaning):
                names[other] = frameworks
    return names, []
