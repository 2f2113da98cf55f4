"""Gather the content of a thing's page: the answers that bear on it, and the key facts that sum them up."""

from collections.abc import Mapping

from extractors.model.addresses import repository_url_of
from kg.answers.parts.named_cells import account_cell, label_cell
from kg.answers.parts.parameters import Names
from kg.answers.show import show_thing
from kg.query.lookup import THING_KINDS, broad_kind
from kg.query.paths import ChangedPaths, path_at
from kg.store.snapshot import Snapshot
from kg.view.things.builder import PageBuilder, ThingPage
from kg.view.things.change import fill_change, fill_issue
from kg.view.things.facts import shown_facts
from kg.view.things.operator import fill_operator
from kg.view.things.path import fill_path
from kg.view.things.person import fill_person
from kg.view.things.release import fill_release
from kg.view.things.repository import fill_repository

PAGE_FILTERS = ("repo", "frontend", "backend", "dtype", "path", "kind", "framework", "since", "until", "all", "whole")

_FILL_BY_KIND = {
    "PullRequest": fill_change,
    "Commit": fill_change,
    "Issue": fill_issue,
    "Operator": fill_operator,
    "Account": fill_person,
    "Repository": fill_repository,
    "Release": fill_release,
}


def build_thing_page(snapshot: Snapshot, iri: str, filters: Mapping[str, Names], *, brief: bool = False) -> ThingPage:
    """Ask the questions that suit the thing's kind. A `brief` page is for the panel, which has the facts already."""
    repository = repository_of(snapshot, iri)
    if place := path_at(iri):
        paths = ChangedPaths.of(snapshot)
        page = ThingPage(iri, paths.shown(place.path), paths.kind_of(place.path), repository)
        fill_path(PageBuilder(snapshot, page, filters, brief=brief), place)
        return page
    kind = broad_kind(snapshot, iri)
    name = account_cell(snapshot, iri).marked if kind == "Account" else snapshot.label(iri)
    page = ThingPage(iri, name, THING_KINDS.get(kind, kind.lower()), repository)
    if repository and repository != iri:
        page.within = label_cell(snapshot, repository)
    _FILL_BY_KIND.get(kind, _fill_other)(PageBuilder(snapshot, page, filters, brief=brief))
    return page


def repository_of(snapshot: Snapshot, iri: str) -> str:
    """The IRI of the repository that a thing is or is in. It is "" for a person, an operator, or if it is unknown."""
    if place := path_at(iri):
        return place.repository
    if snapshot.kind(iri) == "Repository":
        return iri
    repository = repository_url_of(iri)
    return repository if repository and snapshot.kind(repository) else ""


def _fill_other(builder: PageBuilder) -> None:
    """List the facts of any other thing, such as an operator's code in one repository."""
    page = builder.page
    page.facts = shown_facts(builder.snapshot, show_thing(builder.snapshot, page.iri).lines, page.repository)
