"""`kg release`, which prints its notes as Markdown that can be pasted."""

import re
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Annotated

from kg.answers.parts.answer import Row
from kg.answers.parts.named_cells import links_in
from kg.answers.release.notes import ABOUT_SINCE, ABOUT_VERSION, NotesSection, ReleaseNotes
from kg.api import DEFAULT_STORE, SnapshotStore
from kg.cli.options import (
    FormatOption,
    LimitOption,
    OneRepoOption,
    SparqlOption,
    StoreOption,
    WhyOption,
    argument,
    opened,
    option,
)
from kg.cli.output.explanations import explanation_of
from kg.cli.output.tables import Format, markdown_text, printable_cell
from kg.cli.output.terminal import utf8, warn, wrapped
from kg.cli.question_commands import print_answer
from kg.query.cells import Cell
from kg.rdf import iris


def release(
    version: Annotated[str, argument(ABOUT_VERSION)],
    since: Annotated[str | None, option("since", ABOUT_SINCE)] = None,
    repo: OneRepoOption = None,
    limit: LimitOption = None,
    why: WhyOption = False,
    sparql: SparqlOption = False,
    store: StoreOption = DEFAULT_STORE,
    form: FormatOption = Format.table,
) -> None:
    """Write the notes of a release: new operators and back ends, fixes, removals and first-time contributors."""
    with opened(store) as snapshot:
        notes = SnapshotStore(snapshot).release(utf8(version), since=since, repo=repo, limit=limit)
    if sparql or form not in (Format.table, Format.markdown) or not notes:
        print_answer(notes, sparql, form, why)
        return
    if form == Format.markdown:
        print("\n".join(_lines(notes, as_markdown=True)))
    else:
        print("\n".join(wrapped(line, later_indent="  ") for line in _lines(notes, as_markdown=False)))
    explanation = explanation_of(notes, why or form == Format.markdown)
    warn("\n".join(wrapped(line) for line in explanation if line != notes.unlisted_words))


def _lines(notes: ReleaseNotes, as_markdown: bool) -> Iterator[str]:
    def text(cell: Cell) -> str:
        if not as_markdown:
            return printable_cell(cell)
        return markdown_text(cell).replace("@", "@<!-- -->")  # GitHub would notify whoever a title names.

    def entry(row: Row) -> str:
        change = re.sub(r"^[^#!@]*@?", "", printable_cell(row["pull request"]))  # "#12", or a commit's hash.
        addresses = [link.iri for link in links_in(row["pull request"]) if iris.is_address(link.iri)]
        if as_markdown and addresses:
            change = f"[{change}]({addresses[0]})"
        author = f"@{row['login']}" if row["login"] else text(row["author"])
        if row["section"] == NotesSection.FIRST_TIME:
            return f"- {author}, with {change}"
        operator = " on ".join(text(row[column]) for column in ("operator", "back ends") if row[column])
        about = ": ".join(filter(None, [operator, text(row["title"])]))
        return f"- {about} ({', '.join(filter(None, [change, author]))})"

    yield f"# {text(notes.version)}"
    for section, rows in groupby(notes, key=itemgetter("section")):
        yield from ("", f"## {str(section).capitalize()}", "")
        yield from map(entry, rows)
    if notes.unlisted_words:
        yield from ("", notes.unlisted_words)
