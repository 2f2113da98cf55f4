"""The pages of a change and of an issue, with the links between them."""

from extractors.model.fields import FIELDS
from kg.answers.parts.links import Reverts
from kg.answers.parts.named_cells import account_cell, join_cells, label_cell
from kg.answers.parts.releases import NOT_RELEASED
from kg.answers.parts.scope import Scope
from kg.answers.show import FactLine, FactStatus, show_thing
from kg.query.cells import Cell
from kg.query.lookup import broad_kind
from kg.rdf import iris
from kg.store.snapshot import Snapshot
from kg.view.things.builder import KeyFact, PageBuilder
from kg.view.things.change_list import list_changes
from kg.view.things.facts import shown_facts

_LINK_FIELDS = ("closes", "causedBy", "reverts", "backportedTo", "landedWith", "mentions")


def fill_change(builder: PageBuilder) -> None:
    page, snapshot = builder.page, builder.snapshot
    page.title = snapshot.value(page.iri, "title") or ""
    if snapshot.value(page.iri, "state") == "open" and iris.is_address(page.iri):
        heading = "Who should review it"
        builder.add_answer(heading, "reviewers", change=[page.iri], limit=builder.limit_for(heading))
    if builder.brief:
        return
    lines = show_thing(snapshot, page.iri).lines
    page.facts = shown_facts(snapshot, lines, page.repository)
    standing = [line for line in lines if line.status is not FactStatus.OVERRULED]
    unknown_release = NOT_RELEASED if snapshot.value(page.iri, "unreleased") else None
    page.key_facts += [
        KeyFact("Author", _values(snapshot, standing, "author") or [None]),
        _approvals(builder, standing),
        KeyFact("First release", _values(snapshot, standing, "firstRelease") or [unknown_release]),
    ]
    if state := _values(snapshot, standing, "state"):
        page.key_facts.append(KeyFact("State", state))
    _add_links(builder, standing)


def _values(snapshot: Snapshot, lines: list[FactLine], field: str) -> list[Cell]:
    """The cells of a field's values, each followed by "(inferred)" if it is."""
    cells: list[Cell] = []
    for line in lines:
        if line.field != field:
            continue
        if not line.iri:
            cells.append(line.value)
        elif broad_kind(snapshot, line.iri) == "Account":
            cells.append(account_cell(snapshot, line.iri))
        else:
            cells.append(label_cell(snapshot, line.iri))
        if line.status is FactStatus.INFERRED:
            cells.append("(inferred)")
    return cells


def _approvals(builder: PageBuilder, lines: list[FactLine]) -> KeyFact:
    page, snapshot = builder.page, builder.snapshot
    if approvals := [line for line in lines if line.field == "approvedBy"]:
        return KeyFact("Approved by", [], tuple(shown_facts(snapshot, approvals, page.repository)))
    return KeyFact("Approved by", ["nobody" if snapshot.value(page.iri, "reviewsKnown") else None])


def _add_links(builder: PageBuilder, lines: list[FactLine]) -> None:
    """Put its links at the top, in both directions: what it closes, what caused it, what fixed or reverted it."""
    page = builder.page
    for field in _LINK_FIELDS:
        for words in (FIELDS[field].words, FIELDS[field].reverse):
            if links := [line for line in lines if line.name == words]:
                facts = shown_facts(builder.snapshot, links, page.repository)
                page.key_facts.append(KeyFact(words.capitalize(), [], tuple(facts)))


def fill_issue(builder: PageBuilder) -> None:
    page, snapshot = builder.page, builder.snapshot
    page.title = snapshot.value(page.iri, "issueTitle") or ""
    if builder.brief:
        return
    lines = show_thing(snapshot, page.iri, why=True).lines
    page.facts = shown_facts(snapshot, lines, page.repository)
    _add_links(builder, lines)
    rows = snapshot.select(f"""SELECT ?pr ?release {{
        ?pr kg:closes <{page.iri}> ; kg:firstRelease ?release . ?release kg:releasedAt ?at }} ORDER BY ?at""")
    reverted = Reverts(snapshot).undone()
    if releases := dict.fromkeys(label_cell(snapshot, row["release"]) for row in rows if row["pr"] not in reverted):
        page.key_facts.append(KeyFact("Shipped in", [join_cells(list(releases), ", ")]))
    rows = snapshot.select(f"SELECT ?pr {{ ?pr kg:closes|kg:mentions <{page.iri}> }}")
    linking = snapshot.changes.rows({row["pr"] for row in rows})
    changes = list_changes(
        snapshot, linking, "The changes that say that they close it, or that refer to it", Scope(), None
    )
    builder.add_section("Its changes", lambda _filters: builder.linker.linked(changes))
