"""Draw a part of the graph as one HTML file that makes no request."""

import re
from pathlib import Path

import pyvis
from pyvis.network import Network

from kg.store.snapshot import Snapshot
from kg.view.layout import place
from kg.view.scene import build_scene
from kg.view.selection import Selection

_HERE = Path(__file__).parent


def draw(snapshot: Snapshot, selection: Selection) -> str:
    scene = build_scene(snapshot, selection.pulls)
    place(scene)

    page = Network()
    page.set_template_dir(str(_HERE), "page.html")
    # Assigned rather than added: pyvis's add_edge takes quadratic time.
    page.nodes = [{"id": node, **attributes} for node, attributes in scene.nodes(data=True)]
    page.edges = [{"from": one, "to": other, **attributes} for one, other, attributes in scene.edges(data=True)]
    page.templateEnv.globals.update(
        about={"title": selection.title, "summary": selection.summary, "focus": selection.focus},
        vis=_vis_network(),
        style=(_HERE / "page.css").read_text(encoding="utf-8"),
        script="\n".join((_HERE / name).read_text(encoding="utf-8") for name in ("graph.js", "panel.js", "page.js")),
    )
    return str(page.generate_html())


def _vis_network() -> str:
    """pyvis's copy, without the comment that makes a browser's tools ask for its source map."""
    script = max(Path(pyvis.__file__).parent.glob("lib/vis-*/vis-network.min.js"))
    return re.sub(r"//# sourceMappingURL=\S*", "", script.read_text(encoding="utf-8"))
