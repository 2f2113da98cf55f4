"""What a thing's page says: the answers of `Store` that bear on it, and the few lines that sum them up."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import partial
from typing import Any, NamedTuple

from extractors.errors import KgError
from kg.answers.parts.answer import Answer
from kg.answers.parts.basis import caveats
from kg.answers.parts.milestones import among
from kg.answers.parts.named_cells import NameCell, joined, label_of, links_in, name_of
from kg.answers.parts.subject import operator_subject
from kg.answers.questions import QUESTIONS
from kg.answers.show import FactLine, Profile, Status
from kg.query.cells import Cell
from kg.query.lookup import CHANGES, THING_KINDS, broad_kind
from kg.rdf import iris
from kg.store.snapshot import Snapshot

FILTERS = ("repo", "frontend", "backend", "kind", "since", "until", "all")
ASKED = 3

_CHOICES = {"repo": "repository/kg:fullName", "frontend": "frontend", "backend": "backend", "kind": "changeKind"}
_LEADING_FIELDS = {"author": "Author", "approvedBy": "Approved by", "firstRelease": "First release", "state": "State"}


class Look(Enum):
    TABLE = auto()
    BARS = auto()
    """The second column is also drawn."""
    TIMELINE = auto()
    ACTIVITY = auto()
    CARD = auto()
    """One row, turned on its side."""


class Section(NamedTuple):
    heading: str
    answer: Answer | None
    look: Look = Look.TABLE
    trouble: str = ""
    """Why there is no answer."""


class KeyFact(NamedTuple):
    heading: str
    cells: list[Cell]


@dataclass
class ThingPage:
    iri: str
    name: str
    kind: str
    title: str = ""
    leads: list[KeyFact] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)
    choices: dict[str, list[str]] = field(default_factory=dict)
    """The values that each filter can have here."""
    takes_dates: bool = False
    facts: list[FactLine] = field(default_factory=list)


def build_thing_page(snapshot: Snapshot, iri: str, filters: Mapping[str, str], *, brief: bool = False) -> ThingPage:
    """A brief one is for the explorer's panel, which has the facts already."""
    kind = broad_kind(snapshot, iri)
    name = name_of(snapshot, iri).marked if kind == "Account" else snapshot.label(iri)
    page = ThingPage(iri, name, THING_KINDS.get(kind, kind.lower()))
    writer = _ThingPageBuilder(snapshot, page, filters, brief)
    if kind in CHANGES:
        writer.change()
    else:
        {"Operator": writer.operator, "Account": writer.person, "Repository": writer.repository}.get(
            kind, writer.other
        )()
    return page


class _ThingPageBuilder:
    def __init__(self, snapshot: Snapshot, page: ThingPage, filters: Mapping[str, str], brief: bool) -> None:
        self._snapshot, self._page, self._filters, self._brief = snapshot, page, filters, brief
        self._limit: int | None = 3 if brief else 8
        if "all" in filters:
            self._limit = None

    def _ask(self, question: str, **values: object) -> Any:
        """With those of the filters that it takes."""
        taken = {
            name: value for name, value in self._filters.items() if name in QUESTIONS[question].signature.parameters
        }
        return QUESTIONS[question].answer(self._snapshot, taken | values)

    def _add(self, heading: str, ask: Callable[[], Answer], look: Look = Look.TABLE) -> Answer:
        """An answer that cannot be had says why, and leaves the others standing."""
        try:
            answer = ask()
        except KgError as error:
            self._page.sections.append(Section(heading, None, trouble=str(error)))
            return Answer([])
        self._page.sections.append(Section(heading, answer, look))
        return answer

    def operator(self) -> None:
        page, name = self._page, f"op:{self._page.name}"
        experts = self._add("Who knows it", partial(self._ask, "experts", subject=name, limit=self._limit), Look.BARS)
        life = self._add("Its life", partial(self._ask, "history", operator=name), Look.TIMELINE)
        self._add("Support by back end", partial(self._ask, "support", operator=name))
        if people := [row["person"] for row in experts[:ASKED] if isinstance(row["person"], NameCell)]:
            page.leads.append(KeyFact("Ask", [joined(people, ", ")]))
        if fixes := [row for row in life if "fixed" in str(row["change"]).split(", ")]:
            fix = fixes[-1]
            release = f"first in {fix['release']}" if fix["release"] else "in no known release"
            if any(
                self._snapshot.has(f"<{iri}> kg:inferred kg:firstRelease") for _, iri in links_in(fix["pull request"])
            ):
                release += " (inferred)"
            cells = [fix["pull request"], fix["day"], release, fix["title"]]
            if not self._title_names(fix["pull request"], name):
                cells.append("(inferred from its diff alone)")
            page.leads.append(KeyFact("Latest fix", cells))
        if not self._brief:
            page.choices, page.takes_dates = self._choices(name), True

    def _title_names(self, change: Cell, operator: str) -> bool:
        names = among(operator_subject(self._snapshot, operator, None).operators)
        return any(self._snapshot.has(f"{names} <{iri}> kg:operator ?operator") for _, iri in links_in(change))

    def _choices(self, operator: str) -> dict[str, list[str]]:
        try:
            changes = f"{{ SELECT DISTINCT ?pr {{ {operator_subject(self._snapshot, operator, None).pattern} }} }}"
        except KgError:  # Its sections say that nothing is about it.
            return {}
        choices = {}
        for name, path in _CHOICES.items():
            rows = self._snapshot.select(f"SELECT DISTINCT ?value {{ {changes} LATERAL {{ ?pr kg:{path} ?value }} }}")
            if values := ({row["value"] for row in rows} | {self._filters.get(name, "")}) - {""}:
                choices[name] = sorted(values, key=str.lower)
        return choices

    def person(self) -> None:
        page = self._page
        work = partial(self._ask, "work", person=page.iri)
        page.title = self._snapshot.value(page.iri, "name") or ""
        page.leads.append(KeyFact("Login", [page.name if iris.is_address(page.iri) else None]))
        self._add("Operators that they know", partial(work, by="operator", limit=self._limit), Look.BARS)
        if not self._brief:
            self._add("Folders that they know", partial(work, by="folder", limit=self._limit), Look.BARS)
            self._add("Repositories", partial(work, by="repository"), Look.BARS)
        self._add("Activity", partial(work, by="quarter"), Look.ACTIVITY)
        page.takes_dates = True

    def repository(self) -> None:
        iri = self._page.iri

        def coverage() -> Answer:
            stock: Answer = self._ask("status")
            own = [row for row in stock.cells if iri in (link.iri for link in links_in(row[0]))]
            basis = self._snapshot.count(f"?pr kg:repository <{iri}> ; a kg:PullRequest")
            rule = "Its span of days, and how many of its pull requests have each fact."
            return Answer(stock.columns, own, rule, basis, notes=caveats(self._snapshot, [iri]))

        self._add("What is known of it", coverage, Look.CARD)
        self._add("Who owns what", partial(self._ask, "owners", repo=iri, depth=1 if self._brief else 2))

    def change(self) -> None:
        page, snapshot = self._page, self._snapshot
        page.title = snapshot.value(page.iri, "title") or ""
        if snapshot.value(page.iri, "state") == "open" and iris.is_address(page.iri):
            self._add("Who should review it", partial(self._ask, "reviewers", change=[page.iri], limit=self._limit))
        if self._brief:
            return
        profile: Profile = self._ask("show", thing=page.iri)
        page.facts = profile.lines
        holding = [line for line in profile.lines if line.status is not Status.OVERRULED]
        for name, heading in _LEADING_FIELDS.items():
            cells = [cell for line in holding if line.field == name for cell in self._with_status(line)]
            nobody = name == "approvedBy" and snapshot.value(page.iri, "reviewsKnown")
            if cells or name != "state":
                page.leads.append(KeyFact(heading, cells or ["nobody" if nobody else None]))

    def _with_status(self, line: FactLine) -> list[Cell]:
        name = line.value
        if line.iri:
            is_person = broad_kind(self._snapshot, line.iri) == "Account"
            name = name_of(self._snapshot, line.iri) if is_person else label_of(self._snapshot, line.iri)
        return [name, "(inferred)"] if line.status is Status.INFERRED else [name]

    def other(self) -> None:
        """A release, or an operator's code in one repository."""
        self._page.facts = self._ask("show", thing=self._page.iri).lines
