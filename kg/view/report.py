"""The report as one HTML page, with charts and without scripts."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader

from kg.answers.scope import Answer


def render_report(title: str, sections: dict[str, Answer]) -> str:
    templates = Environment(loader=FileSystemLoader(Path(__file__).parent), autoescape=True)
    return templates.get_template("report.html").render(title=title, sections=sections)
