"""The pages that answer: a thing, the report and the search. Each function is a worker's task."""

from typing import Any

from extractors.errors import KgError
from kg.answers.parts.answer import Answer
from kg.answers.parts.filters import Filters
from kg.answers.parts.scope import Scope, repositories_in
from kg.answers.questions import QUESTIONS
from kg.api import SnapshotStore
from kg.errors import NotFoundError, UsageError
from kg.query.arguments import only_value, refuse_unknown
from kg.query.lookup import find_thing, similarly_named_things
from kg.query.paths import find_path, path_at
from kg.query.search import words_of
from kg.server.fields import Fields
from kg.server.filters import CheckedFilters, check_filters
from kg.server.workers import Reply
from kg.store.snapshot import Snapshot
from kg.view.links import Linker
from kg.view.pages import as_bar_charts, render
from kg.view.sections import Section
from kg.view.thing_page import PAGE_FILTERS, build_thing_page, repository_of
from kg.view.things.builder import versions_in
from kg.view.urls import page_url

SEARCH_RESULTS_SHOWN = 100
REPORT_FILTERS = ("repo", "section", "since", "until", "backend", "frontend", "dtype", "path", "kind")


def about(fields: Fields, snapshot: Snapshot) -> Reply:
    """The page of one thing."""
    thing = fields.get("thing", "")
    try:
        iri = _thing_or_path(snapshot, thing, fields)
    except KgError as error:
        return _suggestions(snapshot, thing, error)
    # A path's repository is part of its name, and no filter.
    names = tuple(name for name in PAGE_FILTERS if name != "repo" or not path_at(iri))
    filters = check_filters(snapshot, fields, names, repository_of(snapshot, iri))
    page = build_thing_page(snapshot, iri, filters.usable)
    refuse_unknown(f"The page of {page.name}", filters.typed, [name for name in PAGE_FILTERS if name in page.takes])
    return filtered_page("thing_page.html", filters, title=page.name, page=page)


def _thing_or_path(snapshot: Snapshot, thing: str, fields: Fields) -> str:
    """A word is a path only if it names nothing else, and `./conv` always is one."""
    if thing.startswith("./") or path_at(thing):
        return find_path(snapshot, thing, fields.get("repo")).iri
    try:
        return find_thing(snapshot, thing)
    except NotFoundError:
        return find_path(snapshot, thing, fields.get("repo")).iri


def suggestions_if_unknown(snapshot: Snapshot, thing: str) -> Reply | None:
    """A page of suggestions if the name is unknown or ambiguous, and None if it names exactly one thing."""
    try:
        find_thing(snapshot, thing)
    except KgError as error:
        return _suggestions(snapshot, thing, error)
    return None


def _suggestions(snapshot: Snapshot, thing: str, error: KgError) -> Reply:
    is_ambiguous = isinstance(error, UsageError)
    title = f'Which "{thing}"?' if is_ambiguous else f'Nothing is called "{thing}"'
    sections, spellings = [], []
    if words_of(thing):
        matches = SnapshotStore(snapshot).search(thing)
        spellings = matches.suggestions
        if matches:
            sections.append(Section("These have its words", matches, whole_url=page_url("search", words=thing, all=1)))
    near = {} if is_ambiguous else {iri: snapshot.label(iri) for iri in similarly_named_things(snapshot, thing)}
    page = render("sections.html", title=title, sections=sections, near=near, spellings=spellings, is_unknown=True)
    return Reply(page, "text/html", 400 if is_ambiguous else 404)


def report(fields: Fields, snapshot: Snapshot) -> Reply:
    filters = check_filters(snapshot, fields, REPORT_FILTERS)
    whole = QUESTIONS["report"].answer(snapshot, {**filters.usable, "all": "all" in fields})
    every_row = page_url("report", **filters.usable, all="yes")
    is_filtered_out = not _any_change_passes(snapshot, filters.usable)
    linker = Linker(snapshot)
    linked: dict[str, Answer] = {heading: linker.linked(answer) for heading, answer in whole.sections.items()}
    sections = [
        section._replace(is_filtered_out=is_filtered_out, whole_url=f"{every_row}#{section.anchor}")
        for section in as_bar_charts(linked)
    ]
    values = {"sections": sections, "choices": {"repo": repository_names(snapshot)}, "versions": versions_in(snapshot)}
    return filtered_page("report.html", filters, title=whole.title, every_row=every_row.partition("?")[2], **values)


def _any_change_passes(snapshot: Snapshot, filters: dict[str, list[str]]) -> bool:
    since, until = (only_value(name, filters.get(name)) for name in ("since", "until"))
    narrowing = Filters.of(snapshot, *(filters.get(name) for name in Filters._fields))
    scope = Scope.of(snapshot, filters.get("repo"), since, until).narrowed(snapshot, narrowing)
    return scope == Scope() or snapshot.has(f"?pr kg:source [] . {scope.pattern()}")


def search(fields: Fields, snapshot: Snapshot) -> Reply:
    words = " ".join(fields.lists.get("words", []))
    matches = SnapshotStore(snapshot).search(words, limit=None if "all" in fields else SEARCH_RESULTS_SHOWN)
    section = Section("What matches", matches, whole_url=page_url("search", words=words, all="yes"))
    page = render("sections.html", title=f"Search: {words}", sections=[section], spellings=matches.suggestions)
    return Reply(page, "text/html")


def error_page(reply: Reply, depth: int = 0) -> Reply:
    """Turn a plain-text error into a page, so that the user keeps the navigation and the search box.

    `depth` is how many folders deep its address is, from where the page's links have to climb.
    """
    page = render("sections.html", title="That did not work", message=reply.body, sections=[], base="../" * depth)
    return Reply(page, "text/html", reply.status)


def repository_names(snapshot: Snapshot) -> list[str]:
    return sorted(map(snapshot.label, repositories_in(snapshot)), key=str.lower)


def filtered_page(template: str, filters: CheckedFilters, **values: Any) -> Reply:
    """A page whose form shows the filters as they were typed, and marks those that were left out."""
    return Reply(render(template, filters=filters.typed, errors=filters.errors, **values), "text/html", filters.status)
