"""The overview of a large graph."""

from browsing import drawn, point_at, type_day
from playwright.sync_api import expect


def test_large_graph_opens_on_an_overview_whose_edges_have_counts_and_evidence(view, large):
    page = view()
    expect(page.locator("#summary")).to_have_text("the busiest in 90 pull requests: 24 of 62 people, 1 operator")
    assert {"acme/engine", "ada", "bo", "softmax"} < set(drawn(page))
    ends = [point_at(page, iri) for iri in ("https://github.com/ada", "urn:pullgraph:operator#softmax")]
    page.mouse.click(*((one + other) / 2 for one, other in zip(*ends, strict=True)))
    expect(page.locator("#panel h3")).to_have_text("wrote, the latest of 30")
    expect(page.locator("#panel summary").first).to_contain_text("acme/engine#30 Fix softmax")
    expect(page.locator("#panel blockquote", has_text="Fix softmax").first).to_be_visible()

    latest = page.evaluate("undrawn.nodes.get('https://github.com/acme/engine/pull/30').day")
    type_day(page, "since", latest)
    edge = "https://github.com/ada > https://github.com/acme/engine"
    assert page.evaluate("(id) => pendingChanges.then(() => graph.data.edges.get(id).title)", edge) == "wrote 1"
    type_day(page, "since", "2022-03")
    page.keyboard.press("Escape")
    assert {"ada", "softmax"} & set(drawn(page)) == set()
