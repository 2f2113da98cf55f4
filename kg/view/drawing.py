"""Draw a part of the graph as one HTML page. As a file it makes no request."""

import re
from pathlib import Path

import pyvis
from pyvis.network import Network

from kg.view.layout import place
from kg.view.pages import assets
from kg.view.scene import Scene, as_json
from kg.view.selection import Picture

_HERE = Path(__file__).parent
_SCRIPTS = ("basics.js", "graph.js", "panel.js", "undrawn.js", "search.js", "filters.js", "page.js")


def draw(picture: Picture, undrawn: Scene | None) -> str:
    """`undrawn` is what a double click can add. Without it, the page asks the server that it came from."""
    place(picture.scene)
    page = Network()
    page.set_template_dir(str(_HERE), "page.html")
    # Assigned rather than added: pyvis's add_edge takes quadratic time.
    page.nodes, page.edges = as_json(picture.scene).values()
    page.templateEnv.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    page.templateEnv.globals.update(
        about={"title": picture.title, "summary": picture.summary, "focus": picture.focus, "live": undrawn is None},
        undrawn=as_json(undrawn or Scene()),
        vis=_vis_network(),
        style=assets("basics.css", "page.css"),
        script=assets(*_SCRIPTS),
    )
    return str(page.generate_html())


def _vis_network() -> str:
    """pyvis's copy, without the comment that makes a browser's tools ask for its source map."""
    script = max(Path(pyvis.__file__).parent.glob("lib/vis-*/vis-network.min.js"))
    return re.sub(r"//# sourceMappingURL=\S*", "", script.read_text(encoding="utf-8"))
