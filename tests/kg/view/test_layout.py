"""Labels are readable and do not cover each other."""

from itertools import combinations

from browsing import VISIBLE_NODES


def test_labels_are_readable_and_apart_at_first_sight(view, samples):
    page = view("--store", samples.path)
    assert 14 * page.evaluate("graph.network.getScale()") >= 10
    boxes = page.evaluate(
        f"{VISIBLE_NODES}.filter((n) => n.shape === 'box').map((n) => graph.network.getBoundingBox(n.id))"
    )
    assert len(boxes) == 30 + 3 + 12
    for one, other in combinations(boxes, 2):
        across = min(one["right"], other["right"]) - max(one["left"], other["left"])
        down = min(one["bottom"], other["bottom"]) - max(one["top"], other["top"])
        assert min(across, down) <= 12  # The boxes include their corner radius.


def test_phone_shows_every_label_whole_and_readable(tab, view, samples):
    tab.set_viewport_size({"width": 390, "height": 844})
    page = view("--store", samples.path)
    assert 14 * page.evaluate("graph.network.getScale()") >= 10
    ends = "({ left, right }) => [left, right].map((x) => graph.network.canvasToDOM({ x, y: 0 }).x)"
    edges = page.evaluate(f"[...graph.nodes.keys()].map((id) => graph.network.getBoundingBox(id)).flatMap({ends})")
    assert -6 <= min(edges) < max(edges) <= 396  # The boxes include their corner radius.
    assert page.locator("#notice").bounding_box()["y"] >= sum(
        map(page.locator("#graph").bounding_box().get, ("y", "height"))
    )
