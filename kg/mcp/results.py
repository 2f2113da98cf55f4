"""What each tool gives back. It is short, since a model has to read all of it. Each function is a worker's task."""

from collections.abc import Mapping
from itertools import islice
from typing import Any

import pyoxigraph as ox

from kg.answers.parts.answer import Answer
from kg.answers.parts.named_cells import links_in
from kg.answers.questions import QUESTIONS
from kg.answers.report.sections import Sections
from kg.answers.show import Profile
from kg.query.cells import Cell, as_value, terms_of
from kg.query.sparql import saved
from kg.query.sparql.user_query import Parameter, Query
from kg.rdf import iris
from kg.rdf.vocabulary import terms
from kg.server.workers import Reply, json_reply
from kg.store.snapshot import Snapshot

ROWS = 50
ROWS_OF_A_SECTION = 8
CHARACTERS = 300
NOTES = 8


def answer(name: str, values: Mapping[str, Any], snapshot: Snapshot) -> Reply:
    if (values.get("limit") or 0) > ROWS:
        values = {**values, "limit": ROWS}
    whole = QUESTIONS[name].answer(snapshot, values)
    if isinstance(whole, Sections) and len(whole.sections) > 1:
        sections = {heading: _brief(each, ROWS_OF_A_SECTION) for heading, each in whole.sections.items()}
        is_cut = any(section["cut"] for section in sections.values())
        return json_reply({"title": whole.title, "sections": sections, "rule": whole.rule, "cut": is_cut})
    result = _brief(whole, ROWS, keep_the_latest=name == "history")
    if isinstance(whole, Profile) and iris.is_address(whole.iri):
        result["addresses"] = {whole.label: whole.iri}
    return json_reply(result)


def _brief(whole: Answer, most: int, keep_the_latest: bool = False) -> dict[str, Any]:
    cells = whole.cells[-most:] if keep_the_latest else whole.cells[:most]
    total = len(whole) + whole.left_out
    rule, *notes = whole.explanation
    links = (link for row in cells for cell in row for link in links_in(cell) if iris.is_address(link.iri))
    result = {
        "rows": [dict(zip(whole.columns, map(_short, row), strict=True)) for row in cells],
        "addresses": dict(links),
        "rule": rule,
        "notes": notes[:NOTES],
        "cut": total > len(cells),
    }
    if len(notes) > NOTES:
        result["notes"] = [*notes[:NOTES], f"{len(notes) - NOTES:,} more notes are cut."]
    if total > len(cells):
        which = "latest" if keep_the_latest else "first"
        result["cut"] = f"These are the {which} {len(cells)} of {total:,} rows. Narrow the question for the others."
    return result


def query(text: str, parameters: Mapping[str, Parameter], snapshot: Snapshot) -> Reply:
    asked = Query(text, parameters)
    result = asked.run(snapshot)
    about = {"rule": "The result of the query.", "notes": asked.hints(snapshot), "cut": False}
    if isinstance(result, ox.QueryBoolean):
        return json_reply({"answer": bool(result)} | about)
    columns, all_rows = terms_of(result)
    rows = [dict(zip(columns, map(_short, map(as_value, row)), strict=True)) for row in islice(all_rows, ROWS + 1)]
    if len(rows) > ROWS:
        about["cut"] = f"These are the first {ROWS} rows, and there are more. Use COUNT, or ORDER BY with OFFSET."
    return json_reply({"rows": rows[:ROWS]} | about)


def schema(snapshot: Snapshot) -> Reply:
    lines = [f"{term.name} (of {term.subject or 'any'}; {term.value}): {term.meaning}" for term in terms().values()]
    queries = {each.name: f"{each.meaning} Takes: {each.takes or 'nothing'}" for each in saved.saved_queries().values()}
    return json_reply({"prefixes": iris.PREFIXES, "terms": lines, "saved queries": queries})


def _short(cell: Cell) -> Cell:
    if isinstance(cell, str) and len(cell) > CHARACTERS:
        return f"{cell[:CHARACTERS]}… (cut)"
    return cell
