"""The page of a person: what they know, when they were active, and their changes."""

from functools import partial

from kg.answers.parts.answer import Answer
from kg.query.contributions import changes_by_role
from kg.rdf import iris
from kg.view.sections import SectionStyle
from kg.view.things.builder import KeyFact, PageBuilder
from kg.view.things.change_list import list_changes


def fill_person(builder: PageBuilder) -> None:
    page, snapshot = builder.page, builder.snapshot

    def add_work(heading: str, by: str) -> Answer:
        limit = builder.limit_for(heading)
        return builder.add_answer(heading, "work", SectionStyle.BARS, person=page.iri, by=by, limit=limit)

    page.title = snapshot.value(page.iri, "name") or ""
    page.key_facts.append(KeyFact("Login", [page.name if iris.is_address(page.iri) else None]))
    add_work("Operators that they know", "operator")
    if not builder.brief:
        add_work("Folders that they know", "folder")
        add_work("Repositories", "repository")
    builder.add_answer("Activity", "work", SectionStyle.ACTIVITY, person=page.iri, by="quarter")
    if builder.brief:
        return
    _add_changes(builder)
    rows = snapshot.select(f"SELECT DISTINCT ?name {{ ?pr ?role <{page.iri}> ; kg:repository/kg:fullName ?name }}")
    page.choices["repo"] = sorted((row["name"] for row in rows), key=str.lower)
    builder.offer_dates()


def _add_changes(builder: PageBuilder) -> None:
    page, snapshot = builder.page, builder.snapshot
    for role, changes in changes_by_role(snapshot, page.iri).items():
        if changes:
            which = f"The changes that {page.name} {role}"
            builder.add_scoped(f"Changes that they {role}", partial(list_changes, snapshot, changes, which))
