"""The results of the MCP tools, kept short because a model has to read all of them. They run in the workers."""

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
from kg.query.sparql.user_query import ParameterValue, Query
from kg.rdf import iris
from kg.rdf.vocabulary import terms
from kg.server.workers import Reply, json_reply
from kg.store.snapshot import Snapshot

MAX_RESULT_ROWS = 50
MAX_SECTION_ROWS = 8
MAX_CELL_CHARACTERS = 300
MAX_RESULT_NOTES = 8


def answer(name: str, values: Mapping[str, Any], snapshot: Snapshot) -> Reply:
    """Answer the question called `name`. A report gets a few rows of each section."""
    if (values.get("limit") or 0) > MAX_RESULT_ROWS:
        values = {**values, "limit": MAX_RESULT_ROWS}
    whole = QUESTIONS[name].answer(snapshot, values)
    if isinstance(whole, Sections) and len(whole.sections) > 1:
        sections = {heading: _shortened_answer(each, MAX_SECTION_ROWS) for heading, each in whole.sections.items()}
        is_cut = any(section["cut"] for section in sections.values())
        return json_reply({"title": whole.title, "sections": sections, "rule": whole.rule, "cut": is_cut})
    result = _shortened_answer(whole, MAX_RESULT_ROWS, keep_the_latest=name == "history")
    if isinstance(whole, Profile) and iris.is_address(whole.iri):
        result["addresses"] = {whole.label: whole.iri}
    return json_reply(result)


def _shortened_answer(whole: Answer, max_rows: int, keep_the_latest: bool = False) -> dict[str, Any]:
    """An answer as JSON with at most `max_rows` rows. Its key "cut" says what is left out, or is false."""
    cells = whole.cells[-max_rows:] if keep_the_latest else whole.cells[:max_rows]
    total = len(whole) + whole.left_out
    rule, *notes = whole.explanation
    links = (link for row in cells for cell in row for link in links_in(cell) if iris.is_address(link.iri))
    result = {
        "rows": [dict(zip(whole.columns, map(_shortened_cell, row), strict=True)) for row in cells],
        "addresses": {link.text: link.iri for link in links},
        "rule": rule,
        "notes": notes[:MAX_RESULT_NOTES],
        "cut": total > len(cells),
    }
    if len(notes) > MAX_RESULT_NOTES:
        result["notes"] = [*notes[:MAX_RESULT_NOTES], f"{len(notes) - MAX_RESULT_NOTES:,} more notes are cut."]
    if total > len(cells):
        which = "latest" if keep_the_latest else "first"
        result["cut"] = f"These are the {which} {len(cells)} of {total:,} rows. Narrow the question for the others."
    return result


def query(text: str, parameters: Mapping[str, ParameterValue], snapshot: Snapshot) -> Reply:
    """Run SPARQL or a saved query, and give its first rows."""
    user_query = Query(text, parameters)
    result = user_query.run(snapshot)
    about = {"rule": "The result of the query.", "notes": user_query.hints(snapshot), "cut": False}
    if isinstance(result, ox.QueryBoolean):
        return json_reply({"answer": bool(result)} | about)
    columns, all_rows = terms_of(result)
    rows = []
    for row in islice(all_rows, MAX_RESULT_ROWS + 1):
        cells = [_shortened_cell(as_value(term)) for term in row]
        rows.append(dict(zip(columns, cells, strict=True)))
    if len(rows) > MAX_RESULT_ROWS:
        about["cut"] = (
            f"These are the first {MAX_RESULT_ROWS} rows, and there are more. Use COUNT, or ORDER BY with OFFSET."
        )
    return json_reply({"rows": rows[:MAX_RESULT_ROWS]} | about)


def schema(snapshot: Snapshot) -> Reply:
    """List the prefixes, the vocabulary and the saved queries."""
    lines = [f"{term.name} (of {term.subject or 'any'}; {term.value}): {term.meaning}" for term in terms().values()]
    queries = {each.name: f"{each.meaning} Takes: {each.takes or 'nothing'}" for each in saved.saved_queries().values()}
    return json_reply({"prefixes": iris.PREFIXES, "terms": lines, "saved queries": queries})


def _shortened_cell(cell: Cell) -> Cell:
    if isinstance(cell, str) and len(cell) > MAX_CELL_CHARACTERS:
        return f"{cell[:MAX_CELL_CHARACTERS]}… (cut)"
    return cell
