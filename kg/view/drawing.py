"""Write a picture of the graph as an HTML page, for the offline file of `kg view` or for `kg serve`."""

import re
from pathlib import Path
from typing import Any

import pyvis
from pyvis.network import Network

from extractors.model.safe_text import without_deceptive_marks
from kg.progress import Progress
from kg.store.snapshot import Snapshot
from kg.view.layout import lay_out
from kg.view.offline_search import search_entries
from kg.view.pages import TEMPLATES, assets, render_panel_answers
from kg.view.period import Period, versions_to_type
from kg.view.scene import Scene, as_json
from kg.view.selection import Picture, Selection
from kg.view.thing_page import build_thing_page

_KINDS_WITH_EMBEDDED_ANSWERS = ("Operator", "Account")  # These are quick to answer.


def draw_file(snapshot: Snapshot, picture: Picture, period: Period, progress: Progress) -> str:
    """The HTML of an offline file, which makes no request.

    It embeds the pull requests that a double click can add, the entries of its search, and the answers about the
    picture's operators, people and focus.
    """
    nodes = picture.scene.nodes
    things = [node for node in nodes if nodes[node]["kind"] in _KINDS_WITH_EMBEDDED_ANSWERS or node == picture.focus]
    panel_answers: dict[str, str] = {}
    for iri in things:
        progress("Writing the panel", len(panel_answers), len(things))
        page = build_thing_page(snapshot, iri, period.as_filters, brief=True)
        panel_answers[iri] = render_panel_answers(page, live=False)
    undrawn = Selection(snapshot, period).undrawn_for(picture)
    entries = search_entries(snapshot, [picture.scene, undrawn])
    embedded = {"undrawn": as_json(undrawn), "panelAnswers": panel_answers, "searchEntries": entries}
    return _draw(picture, period, live=False, embedded=embedded, versions=[])


def draw_live(snapshot: Snapshot, picture: Picture, period: Period) -> str:
    """The HTML of a served picture. It embeds only the picture, and asks the server for everything else."""
    versions = versions_to_type(snapshot, picture.focus)
    embedded = {"undrawn": as_json(Scene()), "panelAnswers": {}}
    return _draw(picture, period, live=True, embedded=embedded, versions=versions)


def laid_out_json(picture: Picture) -> dict[str, Any]:
    """Give each node its position, and return the nodes, the edges and the summary for the page's script."""
    lay_out(picture.scene)
    return as_json(picture.scene) | {"summary": picture.summary}


def _draw(
    picture: Picture, period: Period, *, live: bool, embedded: dict[str, Any], versions: list[dict[str, str]]
) -> str:
    """`versions` are suggested as ends of the period."""
    drawn = laid_out_json(picture)
    page = Network()
    page.set_template_dir(str(TEMPLATES), "explorer.html")
    page.nodes, page.edges = drawn["nodes"], drawn["edges"]  # pyvis's add_edge takes quadratic time.
    page.templateEnv.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    about = {"summary": picture.summary, "focus": picture.focus, "live": live, "versions": versions}
    about |= period.ends
    page.templateEnv.globals.update(
        title=picture.title, about=about, live=live, embedded=embedded, vis=_vis_network_script(), assets=assets
    )
    return without_deceptive_marks(page.generate_html())


def _vis_network_script() -> str:
    """pyvis's copy of vis-network, without the comment that makes a browser's tools ask for its source map."""
    script = max(Path(pyvis.__file__).parent.glob("lib/vis-*/vis-network.min.js"))
    return re.sub(r"//# sourceMappingURL=\S*", "", script.read_text(encoding="utf-8"))
