"""Draw a part of the graph as one HTML file that makes no request."""

import re
from pathlib import Path
from typing import NamedTuple

import pyvis
from pyvis.network import Network

from kg.store.snapshot import Snapshot
from kg.view.layout import place
from kg.view.scene import build_scene
from kg.view.selection import select

_HERE = Path(__file__).parent


class Drawing(NamedTuple):
    html: str
    summary: str


def draw(snapshot: Snapshot, focus: str | None = None) -> Drawing:
    selection = select(snapshot, focus)
    scene = build_scene(snapshot, selection.pulls)
    place(scene)

    page = Network()
    page.set_template_dir(str(_HERE), "page.html")
    # Assigned rather than added: pyvis's add_edge takes quadratic time.
    page.nodes = [{"id": node, **attributes} for node, attributes in scene.nodes(data=True)]
    page.edges = [{"from": one, "to": other, **attributes} for one, other, attributes in scene.edges(data=True)]
    page.templateEnv.globals.update(
        about={"title": selection.title, "summary": selection.summary, "focus": focus},
        vis=_vis_network(),
        style=(_HERE / "page.css").read_text(encoding="utf-8"),
        script="\n".join((_HERE / name).read_text(encoding="utf-8") for name in ("graph.js", "panel.js", "page.js")),
    )
    return Drawing(page.generate_html(), selection.summary)


def _vis_network() -> str:
    """pyvis's copy, without the comment that makes a browser's tools ask for its source map."""
    script = max(Path(pyvis.__file__).parent.glob("lib/vis-*/vis-network.min.js"))
    return re.sub(r"//# sourceMappingURL=\S*", "", script.read_text(encoding="utf-8"))
