"""Gather the content of a thing's page: the answers that bear on it, and the key facts that sum them up."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import partial
from typing import Any, NamedTuple

from extractors.errors import KgError
from kg.answers.parts.answer import Answer, Row
from kg.answers.parts.basis import coverage_warnings
from kg.answers.parts.named_cells import NameCell, account_cell, join_cells, label_cell, links_in
from kg.answers.parts.parameters import Names
from kg.answers.parts.quiet import QUIET, STATUS_COLUMN
from kg.answers.parts.releases import NOT_RELEASED
from kg.answers.parts.subject import operator_subject
from kg.answers.questions import QUESTIONS
from kg.answers.show import FactLine, FactStatus, Profile
from kg.query.cells import Cell
from kg.query.computations import operator_values_clause
from kg.query.lookup import CHANGE_CLASSES, THING_KINDS, broad_kind
from kg.rdf import iris
from kg.store.snapshot import Snapshot
from kg.view.charts import by_part

PAGE_FILTERS = ("repo", "frontend", "backend", "dtype", "path", "kind", "framework", "since", "until", "all")
EXPERTS_TO_ASK = 3

_FILTER_PATHS = {"repo": "repository/kg:fullName", "frontend": "frontend", "backend": "backend", "kind": "changeKind"}
_KEY_FACT_HEADINGS = {
    "author": "Author",
    "approvedBy": "Approved by",
    "firstRelease": "First release",
    "state": "State",
}


class SectionStyle(Enum):
    """How a section shows its answer."""

    TABLE = auto()
    BARS = auto()
    """A table whose second column is also drawn as bars."""
    TIMELINE = auto()
    ACTIVITY = auto()
    CARD = auto()
    """One row, turned on its side."""


class Section(NamedTuple):
    heading: str
    answer: Answer | None
    style: SectionStyle = SectionStyle.TABLE
    error: str = ""
    """Why there is no answer."""


class KeyFact(NamedTuple):
    """One line at the top of a page, such as "Latest fix" with its pull request, day and release."""

    heading: str
    cells: list[Cell]


@dataclass
class ThingPage:
    """All that the page of one thing shows. templates/thing_page.html lays it out."""

    iri: str
    name: str
    kind: str
    title: str = ""
    key_facts: list[KeyFact] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)
    choices: dict[str, list[str]] = field(default_factory=dict)
    """The values that each filter can have here."""
    takes: set[str] = field(default_factory=lambda: {"all"})
    """The filters that any of its answers can apply."""
    takes_dates: bool = False
    facts: list[FactLine] = field(default_factory=list)


def build_thing_page(snapshot: Snapshot, iri: str, filters: Mapping[str, Names], *, brief: bool = False) -> ThingPage:
    """Ask the questions that suit the thing's kind. A `brief` page is for the panel, which has the facts already."""
    kind = broad_kind(snapshot, iri)
    name = account_cell(snapshot, iri).marked if kind == "Account" else snapshot.label(iri)
    page = ThingPage(iri, name, THING_KINDS.get(kind, kind.lower()))
    builder = _ThingPageBuilder(snapshot, page, filters, brief)
    if kind in CHANGE_CLASSES:
        builder.fill_change()
    elif kind == "Operator":
        builder.fill_operator()
    elif kind == "Account":
        builder.fill_person()
    elif kind == "Repository":
        builder.fill_repository()
    else:
        builder.fill_other()
    return page


class _ThingPageBuilder:
    def __init__(self, snapshot: Snapshot, page: ThingPage, filters: Mapping[str, Names], brief: bool) -> None:
        self._snapshot, self._page, self._filters, self._brief = snapshot, page, filters, brief
        self._limit: int | None = 3 if brief else 8
        if "all" in filters:
            self._limit = None

    def _ask(self, question: str, **values: object) -> Any:
        """Answer a question with `values`, and with those of the page's filters that the question takes."""
        parameters = QUESTIONS[question].signature.parameters
        self._page.takes |= parameters.keys() - values.keys()
        taken = {name: value for name, value in self._filters.items() if name in parameters}
        return QUESTIONS[question].answer(self._snapshot, taken | values)

    def _add_section(self, heading: str, ask: Callable[[], Answer], style: SectionStyle = SectionStyle.TABLE) -> Answer:
        """Add a section and return its answer. If the question fails, the section says why and the page goes on."""
        try:
            answer = ask()
        except KgError as error:
            self._page.sections.append(Section(heading, None, error=str(error)))
            return Answer([])
        self._page.sections.append(Section(heading, answer, style))
        return answer

    def fill_operator(self) -> None:
        page, name = self._page, f"op:{self._page.name}"
        ask_experts = partial(self._ask, "experts", subject=name, limit=self._limit)
        experts = self._add_section("Who knows it", ask_experts, SectionStyle.BARS)
        history = self._add_section("Its life", partial(self._ask, "history", operator=name), SectionStyle.TIMELINE)
        self._add_section("Support by back end", lambda: by_part(self._ask("support", operator=name)))
        present = [row for row in experts if row[STATUS_COLUMN] != QUIET]
        if people := [row["person"] for row in present[:EXPERTS_TO_ASK] if isinstance(row["person"], NameCell)]:
            page.key_facts.append(KeyFact("Ask", [join_cells(people, ", ")]))
        if fixes := [row for row in history if _is_a_standing_fix(str(row["change"]))]:
            page.key_facts.append(KeyFact("Latest fix", self._describe_fix(fixes[-1], name)))
        if not self._brief:
            page.choices = self._filter_choices(name)
            page.takes_dates = True

    def _describe_fix(self, fix: Row, operator: str) -> list[Cell]:
        change = fix["pull request"]
        release = f"first in {fix['release']}" if fix["release"] else "in no known release"
        if fix["release"] == NOT_RELEASED:
            release = NOT_RELEASED
        if any(self._snapshot.has(f"<{iri}> kg:inferred kg:firstRelease") for _, iri in links_in(change)):
            release += " (inferred)"
        cells = [change, fix["day"], release, fix["title"]]
        if not self._title_names_operator(change, operator):
            cells.append("(inferred from its diff alone)")
        return cells

    def _title_names_operator(self, change: Cell, operator: str) -> bool:
        names = operator_values_clause(operator_subject(self._snapshot, operator, None).operators)
        return any(self._snapshot.has(f"{names} <{iri}> kg:operator ?operator") for _, iri in links_in(change))

    def _filter_choices(self, operator: str) -> dict[str, list[str]]:
        """The values that each filter can have among an operator's changes."""
        try:
            changes = f"{{ SELECT DISTINCT ?pr {{ {operator_subject(self._snapshot, operator, None).pattern} }} }}"
        except KgError:  # Its sections say that nothing is about it.
            return {}
        choices = {}
        for name, path in _FILTER_PATHS.items():
            rows = self._snapshot.select(f"SELECT DISTINCT ?value {{ {changes} LATERAL {{ ?pr kg:{path} ?value }} }}")
            values = {row["value"] for row in rows}
            if values:
                choices[name] = sorted(values, key=str.lower)
        return choices

    def fill_person(self) -> None:
        page = self._page
        work = partial(self._ask, "work", person=page.iri)
        page.title = self._snapshot.value(page.iri, "name") or ""
        page.key_facts.append(KeyFact("Login", [page.name if iris.is_address(page.iri) else None]))
        self._add_section(
            "Operators that they know", partial(work, by="operator", limit=self._limit), SectionStyle.BARS
        )
        if not self._brief:
            self._add_section(
                "Folders that they know", partial(work, by="folder", limit=self._limit), SectionStyle.BARS
            )
            self._add_section("Repositories", partial(work, by="repository"), SectionStyle.BARS)
        self._add_section("Activity", partial(work, by="quarter"), SectionStyle.ACTIVITY)
        page.takes_dates = True

    def fill_repository(self) -> None:
        iri = self._page.iri

        def coverage() -> Answer:
            status: Answer = self._ask("status")
            own = [row for row in status.cells if iri in (link.iri for link in links_in(row[0]))]
            basis = self._snapshot.count(f"?pr kg:repository <{iri}> ; a kg:PullRequest")
            rule = "Its span of days, and how many of its pull requests have each fact."
            return Answer(status.columns, own, rule, basis, notes=coverage_warnings(self._snapshot, [iri]))

        self._add_section("What is known of it", coverage, SectionStyle.CARD)
        self._add_section("Who owns what", partial(self._ask, "owners", repo=iri, depth=1 if self._brief else 2))

    def fill_change(self) -> None:
        page, snapshot = self._page, self._snapshot
        page.title = snapshot.value(page.iri, "title") or ""
        if snapshot.value(page.iri, "state") == "open" and iris.is_address(page.iri):
            self._add_section(
                "Who should review it", partial(self._ask, "reviewers", change=[page.iri], limit=self._limit)
            )
        if self._brief:
            return
        profile: Profile = self._ask("show", thing=page.iri)
        page.facts = profile.lines
        not_overruled = [line for line in profile.lines if line.status is not FactStatus.OVERRULED]
        for name, heading in _KEY_FACT_HEADINGS.items():
            cells = [cell for line in not_overruled if line.field == name for cell in self._with_status(line)]
            if not cells:
                if name == "state":
                    continue
                is_unapproved = name == "approvedBy" and snapshot.value(page.iri, "reviewsKnown")
                cells = ["nobody" if is_unapproved else None]
                if name == "firstRelease" and snapshot.value(page.iri, "unreleased"):
                    cells = [NOT_RELEASED]
            page.key_facts.append(KeyFact(heading, cells))

    def _with_status(self, line: FactLine) -> list[Cell]:
        """The cell of a fact's value, followed by "(inferred)" if it is."""
        name = line.value
        if line.iri:
            is_person = broad_kind(self._snapshot, line.iri) == "Account"
            name = account_cell(self._snapshot, line.iri) if is_person else label_cell(self._snapshot, line.iri)
        return [name, "(inferred)"] if line.status is FactStatus.INFERRED else [name]

    def fill_other(self) -> None:
        """List the facts of any other thing: a release, or an operator's code in one repository."""
        self._page.facts = self._ask("show", thing=self._page.iri).lines


def _is_a_standing_fix(change: str) -> bool:
    """Judge a cell of the history, which ends with a remark in brackets if the change is open, closed or reverted."""
    return "fixed" in change.split(", ") and not change.endswith(")")
