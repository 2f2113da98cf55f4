"""The overview of a large graph."""

import json

import pytest
from browsing import drawn, point_at, type_day
from helpers import node
from playwright.sync_api import expect

import kg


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


@pytest.fixture(scope="module")
def two_projects(tmp_path_factory):
    """Ada has conv2d in one project, with Bo under another name for it. Cy has done more for it in the other."""
    folder = tmp_path_factory.mktemp("two_projects")
    work = [("Fix conv2d", "ada", "apache/tvm")] * 4 + [("Fix convolution op", "bo", "apache/tvm")] * 3
    work += [("Fix conv2d", "di", "apache/tvm")] + [("Fix conv2d", "cy", "Tencent/ncnn")] * 9
    work += [("Tidy", "eve", "apache/tvm")] * 80
    nodes = [node(n, title, who, 1, repository=home) for n, (title, who, home) in enumerate(work, 1)]
    (folder / "pulls.json").write_text(json.dumps(nodes))
    store = kg.open(folder / ".kg")
    store.ingest(folder / "pulls.json")
    return store


@pytest.mark.parametrize(
    ("subject", "width", "experts"), [([], 1280, ["cy", "ada"]), (["apache/tvm"], 390, ["ada", "bo"])]
)
def test_panel_names_the_people_that_an_operator_is_joined_to(tab, view, two_projects, subject, width, experts):
    conv2d = "urn:pullgraph:operator#conv2d"
    tab.set_viewport_size({"width": width, "height": 800})
    page = view(*subject, "--store", two_projects.path)
    joined = page.evaluate("(id) => graph.network.getConnectedNodes(id)", conv2d)
    assert set(joined) == {f"https://github.com/{who}" for who in experts}
    page.mouse.click(*point_at(page, conv2d))
    named = page.locator("#panel section", has_text="Who knows it").locator("td[data-column=person]")
    expect(named.first).to_be_visible()
    assert named.all_inner_texts()[:2] == [f"@{who}" for who in experts]
