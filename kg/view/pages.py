"""Fill the templates. Jinja escapes every value, so users' text stays text."""

import re
from collections.abc import Iterator, Mapping
from datetime import date
from functools import cache
from pathlib import Path, PurePath
from urllib.parse import urlencode

from jinja2 import Environment, FileSystemLoader
from markupsafe import Markup

from kg.answers.parts.answer import Answer
from kg.answers.parts.named_cells import Hyperlink, links_in, marked
from kg.query.cells import Cell
from kg.rdf import iris
from kg.view import charts
from kg.view.thing_page import Look, Section, ThingPage

TEMPLATES = Path(__file__).parent / "templates"
STATIC = Path(__file__).parent / "static"


def render_report(title: str, sections: dict[str, Answer]) -> str:
    """As a file, with no script."""
    return render("report.html", live=False, title=title, sections=as_charts(sections))


def as_charts(sections: Mapping[str, Answer]) -> list[Section]:
    return [Section(heading, answer, Look.BARS) for heading, answer in sections.items()]


def render_brief(page: ThingPage, *, live: bool) -> str:
    return render("brief.html", live=live, page=page)


def render(name: str, *, live: bool = True, **values: object) -> str:
    """A live page comes from the server, and links to its other pages."""
    return _templates(live).get_template(name).render(values)


@cache
def assets(*names: str) -> Markup:
    return Markup("\n".join((STATIC / name).read_text(encoding="utf-8") for name in names))


@cache
def _templates(live: bool) -> Environment:
    templates = Environment(loader=FileSystemLoader(TEMPLATES), autoescape=True, trim_blocks=True, lstrip_blocks=True)
    templates.globals.update(live=live, assets=assets, Look=Look, charts=charts, stretches=_stretches)
    templates.globals.update(href=_own_page if live else _forge_page, is_address=iris.is_address)
    templates.filters.update(file_name=lambda path: PurePath(path).name, without_flags=_without_flags)
    templates.tests.update(day=lambda value: isinstance(value, date))
    return templates


def _own_page(iri: str) -> str:
    return f"about?{urlencode({'thing': iri})}"


def _forge_page(iri: str) -> str:
    return iri if iris.is_address(iri) else ""


def _without_flags(explanation: str) -> str:
    """A page has a link in place of "; --limit shows more"."""
    return re.sub(r"; --(?:limit|all) [a-z ]+", "", explanation)


def _stretches(cell: Cell) -> Iterator[Hyperlink]:
    """All its text. What stands between two links has no IRI."""
    rest = str(marked(cell))
    for link in links_in(cell):
        before, _, rest = rest.partition(link.text)
        yield Hyperlink(before, "")
        yield link
    yield Hyperlink(rest, "")
