"""The pages that answer: a thing, the report, the support table and the search. Each function is a worker's task."""

from typing import Any
from urllib.parse import urlencode

from extractors.enrich.targets import Axis, values_of
from extractors.errors import KgError
from kg.answers.parts.filters import backend_names
from kg.answers.parts.scope import repositories_in
from kg.answers.questions import QUESTIONS
from kg.api import SnapshotStore
from kg.errors import UsageError
from kg.query.arguments import all_values, refuse_unknown
from kg.query.lookup import find_thing, similarly_named_things
from kg.query.search import words_of
from kg.server.fields import Fields
from kg.server.workers import Reply
from kg.store.snapshot import Snapshot
from kg.view.charts import by_repository
from kg.view.pages import as_bar_charts, render
from kg.view.thing_page import PAGE_FILTERS, Section, build_thing_page

MAX_SEARCH_RESULTS = 1000
REPORT_FILTERS = ("section", "repo", "since", "until", "backend", "frontend", "dtype", "path", "kind")
SUPPORT_FILTERS = ("repo", "backend", "frontend", "lacks", "not_in")


def about(fields: Fields, snapshot: Snapshot) -> Reply:
    """The page of one thing."""
    thing = fields.get("thing", "")
    if unknown := suggestions_if_unknown(snapshot, thing):
        return unknown
    iri, filters = find_thing(snapshot, thing), _filled_fields(fields, *PAGE_FILTERS)
    page = build_thing_page(snapshot, iri, filters)
    refuse_unknown(f"The page of {page.name}", filters, [name for name in PAGE_FILTERS if name in page.takes])
    return _page("thing_page.html", title=page.name, page=page, filters=filters, every_row=_with_every_row(fields))


def suggestions_if_unknown(snapshot: Snapshot, thing: str) -> Reply | None:
    """A page of suggestions if the name is unknown or ambiguous, and None if it names exactly one thing."""
    try:
        find_thing(snapshot, thing)
    except KgError as error:
        is_ambiguous = isinstance(error, UsageError)
        title = f'Which "{thing}"?' if is_ambiguous else f'Nothing is called "{thing}"'
        sections = []
        if words_of(thing) and (matches := SnapshotStore(snapshot).search(thing)):
            sections.append(Section("These have its words", matches))
        near = {iri: snapshot.label(iri) for iri in similarly_named_things(snapshot, thing)}
        page = render("sections.html", title=title, sections=sections, near=near, is_unknown=True)
        return Reply(page, "text/html", 400 if is_ambiguous else 404)
    return None


def report(fields: Fields, snapshot: Snapshot) -> Reply:
    filters = _filled_fields(fields, *REPORT_FILTERS)
    whole = QUESTIONS["report"].answer(snapshot, {**filters, "all": "all" in fields})
    choices = {"repo": _repositories(snapshot)}
    values = {"sections": as_bar_charts(whole.sections), "choices": choices, "filters": filters}
    return _page("report.html", title=whole.title, every_row=_with_every_row(fields), **values)


def support(fields: Fields, snapshot: Snapshot) -> Reply:
    filters = _filled_fields(fields, *SUPPORT_FILTERS)
    try:
        section = Section("Operators in the code", by_repository(QUESTIONS["support"].answer(snapshot, filters)))
    except KgError as error:
        section = Section("Operators in the code", None, error=str(error))
    repositories = _repositories(snapshot)
    backends = backend_names(snapshot)
    choices = {"repo": repositories, "backend": backends, "frontend": values_of(Axis.FRONTEND)}
    choices |= {"lacks": backends, "not_in": repositories}
    return _page("sections.html", title="Support", sections=[section], choices=choices, filters=filters)


def search(fields: Fields, snapshot: Snapshot) -> Reply:
    words = " ".join(fields.lists.get("words", []))
    matches = SnapshotStore(snapshot).search(words, limit=MAX_SEARCH_RESULTS)
    return _page("sections.html", title=f"Search: {words}", sections=[Section("Matches", matches)])


def error_page(reply: Reply) -> Reply:
    """Turn a plain-text error into a page, so that the user keeps the navigation and the search box."""
    page = render("sections.html", title="That did not work", message=reply.body, sections=[])
    return Reply(page, "text/html", reply.status)


def _filled_fields(fields: Fields, *names: str) -> dict[str, list[str]]:
    """The values of those fields that have any."""
    values = {name: all_values([value.strip() for value in fields.lists.get(name, [])]) for name in names}
    return {name: values[name] for name in names if values[name]}


def _with_every_row(fields: Fields) -> str:
    """The query string of the same page, with no table cut short."""
    return urlencode(fields.lists | {"all": ["yes"]}, doseq=True)


def _repositories(snapshot: Snapshot) -> list[str]:
    return sorted(map(snapshot.label, repositories_in(snapshot)), key=str.lower)


def _page(name: str, **values: Any) -> Reply:
    return Reply(render(name, **values), "text/html")
