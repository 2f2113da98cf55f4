"""What clicks, the legend and the dates do in an offline file."""

from browsing import VISIBLE_NODES, drawn, find, point_at, type_day, visit
from helpers import story
from invent import lined, shredded
from playwright.sync_api import expect
from repositories import Repository

from kg.view.scene import EDGE_FIELDS


def test_clone_whose_operators_come_and_go_is_drawn(view, store, tmp_path):
    repo = Repository(tmp_path / "clone")
    repo.write("One (#1)", {"ops/gelu.cc": "void gelu(Tensor x) {\n  run(x);\n}\n"})
    repo.write("Two", {"ops/gelu.cc": None})
    store.ingest(repo.path, commits=True)
    page = view("gelu")
    assert {"gelu", "acme/engine#1"} <= set(drawn(page))
    assert set(page.evaluate("Object.keys(RELATIONS)")) == set(EDGE_FIELDS)


def test_click_shows_facts_evidence_and_the_link(view, samples):
    page = view("--store", samples.path)
    page.mouse.click(*point_at(page, "https://github.com/example-ml/loom/pull/475"))
    panel = page.locator("#panel")
    expect(panel.locator("h2")).to_have_text("Add scatter_nd op")
    expect(panel.locator("a")).to_have_attribute("href", "https://github.com/example-ml/loom/pull/475")
    assert panel.locator("h3").all_text_contents()[:2] == ["author", "approved by"]
    panel.locator("summary", has_text="inferred").first.click(position={"x": 340, "y": 8})
    expect(panel.locator("details[open]")).to_contain_text("ada-x requested review from mira-x")
    panel.get_by_role("button", name="ada-x").first.click()
    expect(panel).to_contain_text("Fix gather_nd shapes")


def test_click_on_an_edge_shows_its_evidence(view, store, write):
    store.ingest(write("a.txt", lined(story())))
    page = view()
    ends = [point_at(page, f"https://github.com/{name}") for name in ("acme/engine/pull/12", "bo")]
    page.mouse.click(*(0.3 * pull + 0.7 * person for pull, person in zip(*ends, strict=True)))
    expect(page.locator("#panel h2")).to_have_text("acme/engine#12 and bo")
    expect(page.locator("#panel blockquote", has_text="bo approved these changes").first).to_be_visible()


def test_legend_filters_and_theme_switches(view, samples):
    page = view("--store", samples.path)
    before = page.evaluate(f"{VISIBLE_NODES}.length")
    page.get_by_role("button", name="Operator").click()
    assert len(drawn(page)) == before - 12
    page.get_by_role("button", name="referenced").click()
    assert len(drawn(page)) == before - 12 - 3
    expect(page.get_by_role("button", name="referenced")).to_be_focused()
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.click("#theme")
    assert visit(page, page.url).evaluate("getComputedStyle(document.body).backgroundColor") != light


def test_hiding_the_selected_node_fades_nothing(view, samples):
    page = view("--store", samples.path)
    colour = "pendingChanges.then(() => graph.data.nodes.get('https://github.com/jun-x').color.background)"
    full = page.evaluate(colour)
    find(page, "topk")
    expect(page.locator("#panel h2")).to_have_text("topk")
    assert page.evaluate(colour) != full
    page.get_by_role("button", name="Operator").click()
    assert page.evaluate(colour) == full


def test_crowd_of_code_owners_is_one_node_whose_members_can_be_found(view, store, write):
    store.ingest(write("a.txt", shredded(story(asked=["bo", *(f"owner{n}" for n in range(14))]))))
    page = view()
    labels = page.evaluate(f"{VISIBLE_NODES}.map((node) => node.label)")
    assert sorted(labels) == ["#12\nAdd gather op", "14 asked to review", "@ada", "@bo", "gather"]
    find(page, "owner13")
    expect(page.locator("#panel")).to_contain_text("owner13")
    page.get_by_role("button", name="Expand").click()
    expect(page.locator("#notice")).to_have_text("Added the 14 asked to review.")
    assert sum(name.startswith("owner") for name in drawn(page)) == 14
    find(page, "owner13")
    expect(page.locator("#panel h2")).to_have_text("@owner13")


def test_double_click_adds_the_latest_pull_requests_and_a_link_keeps_them(view, large):
    page = view()
    page.mouse.dblclick(*point_at(page, "https://github.com/ada"))
    expect(page.locator("#notice")).to_contain_text("6 of 30 pull requests of ada")
    page.get_by_role("button", name="Show more").click()
    expect(page.locator("#notice")).to_contain_text("12 of 30")
    before = drawn(page)
    assert [name for name in before if "#" in name] == [f"acme/engine#{n}" for n in range(19, 31)]
    assert "cy" in before  # All of them point at this one new node.
    assert drawn(visit(page, page.url)) == before


def test_typed_dates_limit_a_file_which_says_that_it_cannot_choose_anew(view, samples):
    page = view("--store", samples.path)
    sorted_days = f"{VISIBLE_NODES}.map((node) => graph.nodes.get(node.id).day).filter((day) => day).sort()"
    days = f"pendingChanges.then(() => {sorted_days})"
    everything = page.evaluate(days)
    type_day(page, "since", everything[5])
    type_day(page, "until", everything[15][:7])
    assert page.evaluate(days) == [day for day in everything if everything[5] <= day <= f"{everything[15][:7]}-31"]
    expect(page.locator("#notice")).to_contain_text("kg view --since")
    type_day(page, "until", "last May")
    expect(page.locator("#notice")).to_contain_text("is not a date")
    page.go_back()
    page.go_back()
    expect(page.locator("#since")).to_have_value("")
    assert page.evaluate(days) == everything
