"""Fill the templates. Jinja escapes every value, so users' text stays text."""

from collections.abc import Iterator, Mapping
from datetime import date
from functools import cache
from pathlib import Path

from jinja2 import Environment, FileSystemLoader
from markupsafe import Markup

from extractors.model.safe_text import without_deceptive_marks
from kg.answers.parts.answer import Answer
from kg.answers.parts.named_cells import NameCell, links_in, marked
from kg.query.cells import Cell
from kg.rdf import iris
from kg.rdf.source_names import short_source_name
from kg.view import charts
from kg.view.sections import FILTER_LABELS, Section, SectionStyle
from kg.view.things.builder import ThingPage
from kg.view.urls import page_url, thing_fields, thing_url
from kg.view.wording import without_flags

TEMPLATES = Path(__file__).parent / "templates"
STATIC = Path(__file__).parent / "static"


def render_report(title: str, sections: dict[str, Answer]) -> str:
    """The report as an offline HTML file, which has no script."""
    return render("report.html", live=False, title=title, sections=as_bar_charts(sections))


def as_bar_charts(sections: Mapping[str, Answer]) -> list[Section]:
    return [Section(heading, answer, SectionStyle.BARS) for heading, answer in sections.items()]


def render_panel_answers(page: ThingPage, *, live: bool) -> str:
    """The HTML fragment with a thing's answers, for the panel beside the picture."""
    return render("panel_answers.html", live=live, page=page)


def render(name: str, *, live: bool = True, **values: object) -> str:
    """Fill a template. A `live` page is served and links to the server's other pages. A file links to the forge."""
    return without_deceptive_marks(_templates(live).get_template(name).render(values))


@cache
def assets(*names: str) -> Markup:
    """The text of some files in static/, to be put into a page unescaped."""
    return Markup("\n".join((STATIC / name).read_text(encoding="utf-8") for name in names))


@cache
def _templates(live: bool) -> Environment:
    templates = Environment(loader=FileSystemLoader(TEMPLATES), autoescape=True, trim_blocks=True, lstrip_blocks=True)
    templates.globals.update(
        live=live, assets=assets, SectionStyle=SectionStyle, charts=charts, split_at_links=_split_at_links
    )
    templates.globals.update(href=thing_url if live else _forge_url, is_address=iris.is_address, labels=FILTER_LABELS)
    templates.globals.update(page_url=page_url, thing_fields=thing_fields, operator_iri=iris.operator)
    templates.filters.update(file_name=short_source_name, without_flags=without_flags)
    templates.tests.update(day=lambda value: isinstance(value, date))
    return templates


def _forge_url(iri: str) -> str:
    return iri if iris.is_address(iri) else ""


def _split_at_links(cell: Cell) -> Iterator[tuple[str, str, str]]:
    """Cut a cell's text into its links and the text around them, as text, IRI and `repo`. Plain text has no IRI.

    An "and 3 more" at its end is left out if the cell knows the others, since the page then unfolds them.
    """
    rest = str(marked(cell))
    if isinstance(cell, NameCell) and cell.unnamed:
        rest = rest.rpartition(" and ")[0]
    for link in links_in(cell):
        if not link.text or link.text not in rest:
            continue
        before, _, rest = rest.partition(link.text)
        yield before, "", ""
        yield link.text, link.iri if link.has_page else "", link.repo
    yield rest, "", ""
