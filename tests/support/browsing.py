"""What the tests of the view do in a browser."""

from playwright.sync_api import expect

HOSTILE = "</script><img src=x onerror=alert(1)> <b>href</b> {{ 7*7 }} 中文"
SHOWN = "graph.data.nodes.get({ filter: (node) => !node.hidden })"

expect.set_options(timeout=30_000)  # No test may depend on the machine's speed.


def visit(page, address):
    page.goto("about:blank")
    page.goto(address)
    page.wait_for_selector("body[aria-busy=false]")
    return page


def find(page, text):
    page.fill("#search", text)
    page.press("#search", "Enter")


def point_at(page, iri):
    spot = page.evaluate("(id) => graph.network.canvasToDOM(graph.network.getPosition(id))", iri)
    return spot["x"], spot["y"] + page.locator("#graph").bounding_box()["y"]


def type_day(page, end, text):
    page.fill(f"#{end}", text)
    page.press(f"#{end}", "Enter")


def drawn(page):
    page.evaluate("queue")  # The changes of the picture that are under way.
    return sorted(page.evaluate(f"{SHOWN}.map((node) => graph.nodes.get(node.id).name)"))
