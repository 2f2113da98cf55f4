"""The pages that have no graph: the report, with charts and without scripts, and the SPARQL editor."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader

from kg.answers.answer import Answer

_HERE = Path(__file__).parent


def render_report(title: str, sections: dict[str, Answer]) -> str:
    return _render(
        "report.html", title=title, sections={heading: answer.for_reading() for heading, answer in sections.items()}
    )


def render_editor(queries: list[dict[str, str]], words: dict[str, str]) -> str:
    """The words are those that it completes, each with its meaning."""
    style, script = assets("basics.css", "editor.css"), assets("basics.js", "completion.js", "editor.js")
    return _render("editor.html", data={"queries": queries, "words": list(words.items())}, style=style, script=script)


def assets(*names: str) -> str:
    return "\n".join((_HERE / name).read_text(encoding="utf-8") for name in names)


def _render(name: str, **values: object) -> str:
    return Environment(loader=FileSystemLoader(_HERE), autoescape=True).get_template(name).render(values)
