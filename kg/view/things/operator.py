"""The page of an operator: whom to ask, its latest fix, its life and its support."""

from dataclasses import replace

from extractors.errors import KgError
from extractors.operators import equivalents
from kg.answers.history import History
from kg.answers.parts.answer import Answer, Row
from kg.answers.parts.named_cells import NameCell, links_in
from kg.answers.parts.releases import NOT_RELEASED
from kg.answers.parts.subject import operator_subject
from kg.answers.support.absence import UNKNOWN
from kg.query.cells import Cell
from kg.query.computations import operator_values_clause
from kg.store.snapshot import Snapshot
from kg.view.charts import by_part
from kg.view.sections import SectionStyle
from kg.view.things.builder import KeyFact, PageBuilder
from kg.view.urls import page_url

_FILTER_PATHS = {"repo": "repository/kg:fullName", "frontend": "frontend", "backend": "backend", "kind": "changeKind"}


def fill_operator(builder: PageBuilder) -> None:
    page, snapshot = builder.page, builder.snapshot
    operator = f"op:{page.name}"
    builder.add_experts(operator)
    history = builder.add_answer("Its life", "history", SectionStyle.TIMELINE, operator=operator)
    builder.add_answer("Support by back end", "support", SectionStyle.FOLDED, _known_first, operator=operator)
    if isinstance(history, History) and (fix := _latest_standing_fix(history)):
        page.key_facts.append(KeyFact("Latest fix", _describe_fix(snapshot, fix, operator)))
    if builder.brief:
        return
    page.choices = _filter_choices(snapshot, operator)
    if frameworks := _frameworks_that_differ(page.name):
        page.choices["framework"] = frameworks
    page.actions["Find what broke it"] = page_url("suspects", words=page.name)
    builder.offer_dates()


def _known_first(support: Answer) -> Answer:
    """Five projects have dozens of back ends, and of most it is unknown. Those rows are the ones to fold away."""
    parts = by_part(support)
    position = parts.columns.index("answer")
    return replace(parts, cells=sorted(parts.cells, key=lambda cells: cells[position] == UNKNOWN))


def _latest_standing_fix(history: History) -> Row | None:
    """The last row of a fix that is not open, closed or reverted."""
    fixes = [at for at, entry in enumerate(history.entries) if "fixed" in entry.verbs and not entry.remark]
    return history[fixes[-1]] if fixes else None


def _describe_fix(snapshot: Snapshot, fix: Row, operator: str) -> list[Cell]:
    changes = [link.iri for link in links_in(fix["pull request"])]
    release = f"first in {fix['release']}" if fix["release"] else "in no known release"
    if fix["release"] == NOT_RELEASED:
        release = NOT_RELEASED
    if any(snapshot.has(f"<{change}> kg:inferred kg:firstRelease") for change in changes):
        release += " (inferred)"
    cells = [fix["pull request"], fix["day"], NameCell(release, links=links_in(fix["release"])), fix["title"]]
    names = operator_values_clause(operator_subject(snapshot, operator, None).operators)
    if not any(snapshot.has(f"{names} <{change}> kg:operator ?operator") for change in changes):
        cells.append("(inferred from its diff alone)")
    return cells


def _filter_choices(snapshot: Snapshot, operator: str) -> dict[str, list[str]]:
    """The values that each filter can have among an operator's changes."""
    try:
        changes = f"{{ SELECT DISTINCT ?pr {{ {operator_subject(snapshot, operator, None).pattern} }} }}"
    except KgError:  # Its sections say that nothing is about it.
        return {}
    choices = {}
    for name, path in _FILTER_PATHS.items():
        rows = snapshot.select(f"SELECT DISTINCT ?value {{ {changes} LATERAL {{ ?pr kg:{path} ?value }} }}")
        if values := {row["value"] for row in rows}:
            choices[name] = sorted(values, key=str.lower)
    return choices


def _frameworks_that_differ(name: str) -> list[str]:
    """For a name that means several things, the frameworks in which it has one meaning."""
    if not equivalents.is_ambiguous(name):
        return []
    meanings = equivalents.meanings(name)
    return sorted({framework for meaning in meanings for framework in equivalents.settled_frameworks(name, meaning)})
