"""Draw a part of the graph as one HTML page. As a file it makes no request."""

import re
from pathlib import Path
from typing import Any

import pyvis
from pyvis.network import Network

from kg.progress import Progress
from kg.store.snapshot import Snapshot
from kg.view.layout import place
from kg.view.offline_search import search_entries
from kg.view.pages import TEMPLATES, assets, render_brief
from kg.view.period import Period
from kg.view.scene import Scene, as_json
from kg.view.selection import Picture, Selection
from kg.view.thing_page import build_thing_page

_QUICK_TO_ANSWER = ("Operator", "Account")


def draw_file(snapshot: Snapshot, picture: Picture, period: Period, progress: Progress) -> str:
    """It brings along what a double click can add, and the answers about its operators, its people and its focus."""
    nodes = picture.scene.nodes
    things = [node for node in nodes if nodes[node]["kind"] in _QUICK_TO_ANSWER or node == picture.focus]
    days = {name: str(day) for name, day in period._asdict().items() if day}
    briefs: dict[str, str] = {}
    for iri in things:
        progress("Writing the panel", len(briefs), len(things))
        briefs[iri] = render_brief(build_thing_page(snapshot, iri, days, brief=True), live=False)
    undrawn = Selection(snapshot, period).undrawn_for(picture)
    entries = search_entries(snapshot, [picture.scene, undrawn])
    embedded = {"undrawn": as_json(undrawn), "briefs": briefs, "searchEntries": entries}
    return _draw(picture, period, live=False, held=embedded)


def draw_live(picture: Picture, period: Period) -> str:
    """It asks the server that it came from for everything else."""
    return _draw(picture, period, live=True, held={"undrawn": as_json(Scene()), "briefs": {}})


def placed(picture: Picture) -> dict[str, Any]:
    place(picture.scene)
    return as_json(picture.scene) | {"summary": picture.summary}


def _draw(picture: Picture, period: Period, *, live: bool, held: dict[str, Any]) -> str:
    drawn = placed(picture)
    page = Network()
    page.set_template_dir(str(TEMPLATES), "page.html")
    page.nodes, page.edges = drawn["nodes"], drawn["edges"]  # pyvis's add_edge takes quadratic time.
    page.templateEnv.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    about = {"summary": picture.summary, "focus": picture.focus, "live": live}
    about |= {"since": str(period.since or ""), "until": str(period.until or "")}
    page.templateEnv.globals.update(
        title=picture.title, about=about, live=live, held=held, vis=_vis_network(), assets=assets
    )
    return str(page.generate_html())


def _vis_network() -> str:
    """pyvis's copy, without the comment that makes a browser's tools ask for its source map."""
    script = max(Path(pyvis.__file__).parent.glob("lib/vis-*/vis-network.min.js"))
    return re.sub(r"//# sourceMappingURL=\S*", "", script.read_text(encoding="utf-8"))
