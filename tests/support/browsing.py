"""Helpers for the tests that drive kg's pages in a browser."""

from playwright.sync_api import expect

HOSTILE = "</script><img src=x onerror=alert(1)> <b>href</b> {{ 7*7 }} 中文"
"""A title that would run or change the page if it were not escaped."""
SCREENS = {
    "wide": {"viewport": {"width": 1280, "height": 800}},
    "phone": {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True},
}
VISIBLE_NODES = "graph.data.nodes.get({ filter: (node) => !node.hidden })"
"""A JavaScript expression."""

expect.set_options(timeout=30_000)  # No test may depend on the machine's speed.


def visit(page, address):
    """Load an address anew, even if only its hash differs, and wait until the page is ready."""
    page.goto("about:blank")
    page.goto(address)
    page.wait_for_selector("body[aria-busy=false]")
    return page


def find(page, text):
    """Search, and press Enter, which opens a clear match."""
    page.fill("#search", text)
    page.press("#search", "Enter")


def point_at(page, iri):
    """The coordinates of a node, for the mouse."""
    spot = page.evaluate("(id) => graph.network.canvasToDOM(graph.network.getPosition(id))", iri)
    return spot["x"], spot["y"] + page.locator("#graph").bounding_box()["y"]


def type_day(page, end, text):
    page.fill(f"#{end}", text)
    page.press(f"#{end}", "Enter")


def drawn(page):
    """The sorted names of the visible nodes."""
    page.evaluate("pendingChanges")  # Wait for the changes of the picture that are under way.
    return sorted(page.evaluate(f"{VISIBLE_NODES}.map((node) => graph.nodes.get(node.id).name)"))
