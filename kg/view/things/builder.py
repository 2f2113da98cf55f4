"""The content of a thing's page, and the steps of filling it that all kinds of thing share."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from extractors.errors import KgError
from kg.answers.parts.answer import Answer
from kg.answers.parts.named_cells import NameCell, join_cells
from kg.answers.parts.quiet import QUIET, STATUS_COLUMN
from kg.answers.parts.releases import releases_in
from kg.answers.parts.scope import Scope
from kg.answers.questions import QUESTIONS
from kg.query.arguments import all_values, only_value
from kg.query.cells import Cell
from kg.store.snapshot import Snapshot
from kg.view.links import Linker
from kg.view.sections import FILTER_LABELS, Section, SectionStyle, anchor_for
from kg.view.things.facts import ShownFact
from kg.view.urls import thing_url

EXPERTS_TO_ASK = 3

_ROWS, _ROWS_IN_A_PANEL = 8, 3


class KeyFact(NamedTuple):
    """One line at the top of a page, such as "Latest fix" with its pull request, day and release."""

    heading: str
    cells: list[Cell]
    with_evidence: tuple[ShownFact, ...] = ()
    """Values that stand on a line each, with their evidence beside them."""


@dataclass
class ThingPage:
    """All that the page of one thing shows. templates/thing_page.html lays it out."""

    iri: str
    name: str
    kind: str
    repository: str = ""
    """The IRI of the one repository that all of the page is about, if there is one."""
    title: str = ""
    within: Cell = ""
    """What it is part of, such as a file's repository and folders."""
    actions: dict[str, str] = field(default_factory=dict)
    """The addresses of related pages, by the words of their links."""
    key_facts: list[KeyFact] = field(default_factory=list)
    sections: list[Section] = field(default_factory=list)
    rule: str = ""
    """The explanation of the sections that have none of their own."""
    choices: dict[str, list[str]] = field(default_factory=dict)
    """The values that each filter can have here."""
    takes: set[str] = field(default_factory=lambda: {"all", "whole"})
    """The filters that any of its answers can apply."""
    takes_dates: bool = False
    versions: list[str] = field(default_factory=list)
    """What its date fields suggest."""
    facts: list[ShownFact] = field(default_factory=list)


class PageBuilder:
    """Asks a page's questions under its filters. A `brief` page is for the panel beside the picture."""

    def __init__(self, snapshot: Snapshot, page: ThingPage, filters: Mapping[str, Any], *, brief: bool) -> None:
        self.snapshot, self.page, self.brief = snapshot, page, brief
        self.filters = {name: value for name, value in filters.items() if name in FILTER_LABELS}
        self.linker = Linker(snapshot)
        self._shows_all, self._whole = "all" in filters, all_values(filters.get("whole"))

    def limit_for(self, heading: str) -> int | None:
        """How many rows a section shows. The field `whole` names the sections that show all, and `all` is for each."""
        if self._shows_all or anchor_for(heading) in self._whole:
            return None
        return _ROWS_IN_A_PANEL if self.brief else _ROWS

    def add_answer(
        self,
        heading: str,
        question: str,
        style: SectionStyle = SectionStyle.TABLE,
        arrange: Callable[[Any], Answer] | None = None,
        **values: object,
    ) -> Answer:
        """Add a question's answer to `values` and to those filters that it takes. `arrange` reshapes its table."""
        parameters = QUESTIONS[question].signature.parameters.keys()
        self.page.takes |= parameters - values.keys()

        def ask(filters: Mapping[str, Any]) -> Answer:
            answer = QUESTIONS[question].answer(self.snapshot, {**filters, **values})
            answer = self.linker.linked(answer, self.page.repository)
            return arrange(answer) if arrange else answer

        return self.add_section(heading, ask, parameters, style)

    def add_scoped(
        self, heading: str, ask: Callable[[Scope, int | None], Answer], style: SectionStyle = SectionStyle.TABLE
    ) -> Answer:
        """Add a table about the chosen repositories and period. `ask` is given them and a limit, unless it folds."""
        limit = None if style is SectionStyle.FOLDED else self.limit_for(heading)

        def ask_in_scope(filters: Mapping[str, Any]) -> Answer:
            since, until = (only_value(name, filters.get(name)) for name in ("since", "until"))
            scope = Scope.of(self.snapshot, self.page.repository or filters.get("repo"), since, until)
            return self.linker.linked(ask(scope, limit), self.page.repository)

        return self.add_section(heading, ask_in_scope, ("repo", "since", "until"), style)

    def add_section(
        self,
        heading: str,
        ask: Callable[[Mapping[str, Any]], Answer],
        takes: Collection[str] = (),
        style: SectionStyle = SectionStyle.TABLE,
    ) -> Answer:
        """Add a section and return its answer. If the question fails, the section says why and the page goes on."""
        applied = {name: value for name, value in self.filters.items() if name in takes}
        section = Section(heading, None, style, unapplied=tuple(name for name in self.filters if name not in takes))
        try:
            answer = ask(applied)
            is_filtered_out = bool(applied) and not answer.cells and _has_more(ask({}), answer)
        except KgError as error:
            self.page.sections.append(section._replace(error=str(error)))
            return Answer([])
        whole_url = thing_url(self.page.iri, section.anchor, **self.filters, whole=[*self._whole, section.anchor])
        self.page.sections.append(section._replace(answer=answer, is_filtered_out=is_filtered_out, whole_url=whole_url))
        return answer

    def add_experts(self, subject: str, **values: Any) -> None:
        """Add who knows an operator or a path, and name the best of those who are still there at the top."""
        heading = "Who knows it"
        limit = self.limit_for(heading)
        experts = self.add_answer(heading, "experts", SectionStyle.BARS, subject=subject, limit=limit, **values)
        present = [row for row in experts if row[STATUS_COLUMN] != QUIET]
        if people := [row["person"] for row in present[:EXPERTS_TO_ASK] if isinstance(row["person"], NameCell)]:
            self.page.key_facts.append(KeyFact("Ask", [join_cells(people, ", ")]))

    def offer_dates(self) -> None:
        self.page.takes_dates = True
        if not self.brief:
            self.page.versions = versions_in(self.snapshot, self.page.repository)


def _has_more(unfiltered: Answer, empty: Answer) -> bool:
    return bool(unfiltered.cells) or unfiltered.basis > empty.basis


def versions_in(snapshot: Snapshot, repository: str = "") -> list[str]:
    """The versions of one repository or of all, the latest first."""
    releases = [release for release in releases_in(snapshot) if repository in ("", release.repository)]
    releases.sort(key=lambda release: release.when, reverse=True)
    return list(dict.fromkeys(release.version for release in releases))
