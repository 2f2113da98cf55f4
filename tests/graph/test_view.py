import os
import shutil
from itertools import combinations

import pytest
from helpers import story
from invent import lined, shredded
from playwright.sync_api import expect, sync_playwright

from kg.answers.scope import Answer
from kg.view.report import render_report
from kg.view.selection import LIMIT

HOSTILE = "</script><img src=x onerror=alert(1)> <b>href</b> {{ 7*7 }} 中文"
SHOWN = "graph.data.nodes.get({ filter: (node) => !node.hidden })"


@pytest.fixture(scope="module")
def browser():
    path = os.environ.get("KG_BROWSER") or shutil.which("chromium") or shutil.which("google-chrome")
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("no chromium on PATH, and KG_BROWSER is not set")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def view(browser, cli, tmp_path):
    """Draw and open a view. Afterwards it must have made no request, and raised no error or dialog."""
    page, trouble = browser.new_page(viewport={"width": 1440, "height": 900}), []
    address = (tmp_path / "kg.html").as_uri()
    page.on("request", lambda request: request.url == address or trouble.append(request.url))
    for kind in ("console", "pageerror", "dialog"):
        page.on(kind, lambda event: trouble.append(str(event)))

    def view(*arguments):
        cli("view", *arguments)
        page.goto(address)
        return page

    yield view
    page.close()
    assert trouble == []


def find(page, text):
    page.fill("#search", text)
    page.press("#search", "Enter")


def point_at(page, iri):
    spot = page.evaluate("(id) => graph.network.canvasToDOM(graph.network.getPosition(id))", iri)
    return spot["x"], spot["y"] + page.locator("#graph").bounding_box()["y"]


def test_labels_are_readable_and_apart_at_first_sight(view, samples):
    page = view("--store", samples.path)
    assert 14 * page.evaluate("graph.network.getScale()") >= 10
    boxes = page.evaluate(f"{SHOWN}.filter((n) => n.shape === 'box').map((n) => graph.network.getBoundingBox(n.id))")
    assert len(boxes) == 30 + 3 + 12
    for one, other in combinations(boxes, 2):
        across = min(one["right"], other["right"]) - max(one["left"], other["left"])
        down = min(one["bottom"], other["bottom"]) - max(one["top"], other["top"])
        assert min(across, down) <= 12  # The boxes include their corner radius.


def test_narrow_screen_starts_readable_and_fit_shows_everything(view, samples):
    page = view("--store", samples.path)
    page.set_viewport_size({"width": 420, "height": 800})
    page.reload()
    assert 14 * page.evaluate("graph.network.getScale()") >= 10
    page.click("#fit")
    assert all(0 < point_at(page, iri)[0] < 420 for iri in page.evaluate("[...graph.nodes.keys()]"))


def test_click_shows_facts_evidence_and_the_link(view, samples):
    page = view("--store", samples.path)
    page.mouse.click(*point_at(page, "https://github.com/example-ml/loom/pull/475"))
    panel = page.locator("#panel")
    expect(panel.locator("h2")).to_have_text("Add scatter_nd op")
    expect(panel.locator("a")).to_have_attribute("href", "https://github.com/example-ml/loom/pull/475")
    expect(panel.locator("details[open]").first).to_contain_text("zoe-x pushed a commit to zoe-x/loom")
    panel.get_by_role("button", name="ada-x").first.click()
    expect(panel).to_contain_text("Fix gather_nd shapes")


def test_legend_filters_and_theme_switches(view, samples):
    page = view("--store", samples.path)
    before = page.evaluate(f"{SHOWN}.length")
    page.get_by_role("button", name="Operator").click()
    assert page.evaluate(f"{SHOWN}.length") == before - 12
    page.get_by_role("button", name="referenced").click()
    assert page.evaluate(f"{SHOWN}.length") == before - 12 - 3
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.click("#theme")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light


def test_crowd_of_code_owners_is_one_node_whose_members_can_be_found(view, store, write):
    store.ingest(write("a.txt", shredded(story(asked=["bo", *(f"owner{n}" for n in range(14))]))))
    page = view()
    labels = page.evaluate(f"{SHOWN}.map((node) => node.label)")
    assert sorted(labels) == ["#12\nAdd gather op", "14 asked to review", "ada", "bo", "gather"]
    find(page, "owner13")
    expect(page.locator("#panel")).to_contain_text("owner13")


def test_hostile_title_stays_text(view, store, write):
    store.ingest(write("a.txt", lined(story(title=HOSTILE, description=HOSTILE))))
    page = view()
    page.mouse.move(*point_at(page, "https://github.com/acme/engine/pull/12"), steps=3)
    expect(page.locator(".vis-tooltip")).to_contain_text(HOSTILE)
    find(page, "onerror")
    expect(page.locator("#panel h2")).to_have_text(HOSTILE)
    assert page.locator("img, b").count() == 0


def test_large_graph_says_what_it_left_out(view, store, write):
    store.ingest(*(write(f"{n}.txt", lined(story(number=n, author=f"user{n % 7}"))) for n in range(1, 51)))
    expect(view().locator("#summary")).to_have_text(f"the latest {LIMIT} of 50 pull requests")
    expect(view("user3").locator("#summary")).to_have_text("7 pull requests")


def test_click_on_an_edge_shows_its_evidence(view, store, write):
    store.ingest(write("a.txt", lined(story())))
    page = view()
    ends = [point_at(page, f"https://github.com/{name}") for name in ("acme/engine/pull/12", "bo")]
    page.mouse.click(*(0.3 * pull + 0.7 * person for pull, person in zip(*ends, strict=True)))
    expect(page.locator("#panel h2")).to_have_text("acme/engine#12 and bo")
    expect(page.locator("#panel blockquote", has_text="bo approved these changes").first).to_be_visible()


def test_slider_limits_the_dates(view, samples):
    page = view("--store", samples.path)
    days = f"{SHOWN}.map((node) => graph.nodes.get(node.id).day).filter((day) => day !== undefined).sort()"
    everything = page.evaluate(days)
    distinct = sorted(set(everything) - {""})
    page.fill("#since", "3")
    page.fill("#until", "9")
    assert page.evaluate(days) == [day for day in everything if distinct[3] <= day <= distinct[9]]
    expect(page.locator("#period")).to_contain_text(f"{distinct[3]} to {distinct[9]}")
    page.fill("#since", "0")
    page.fill("#until", str(len(distinct) - 1))
    assert page.evaluate(days) == everything


def test_result_of_a_query_is_drawn(view, cli, store, write):
    store.ingest(*(write(f"{n}.txt", lined(story(number=n, author=f"user{n % 2}"))) for n in range(1, 6)))
    for arguments, drawn in [
        (["SELECT ?pr ?who { ?pr kg:number $number ; kg:author ?who }", "number=4"], "1 pull request"),
        (['SELECT ?who { ?who kg:login "user1" }'], "3 pull requests"),
        (["CONSTRUCT { ?pr a kg:PullRequest } { ?pr kg:number ?n FILTER(?n > 3) }"], "2 pull requests"),
    ]:
        expect(view("--query", *arguments).locator("#summary")).to_have_text(drawn)
    for query in ("SELECT ?title { ?pr kg:title ?title }", "ASK {}"):
        assert "nothing to draw" in cli("view", "--query", query, status=2).stderr


def test_report_has_charts_and_keeps_names_as_text(browser, cli, store, write, tmp_path):
    store.ingest(*(write(f"{n}.txt", lined(story(number=n, reviews=[("bo", "reviewed")]))) for n in (1, 2, 3)))
    cli("report", "-o", "report.html")
    page = browser.new_page()
    page.goto((tmp_path / "report.html").as_uri())
    load = page.locator("section", has_text="Review load")
    expect(load.locator("td").first).to_have_text("bo")
    assert load.locator(".bar").bounding_box()["width"] > 50
    page.set_content(render_report(HOSTILE, {"Names": Answer(["a", "b"], [[HOSTILE, 1]], "", 1, [])}))
    expect(page.locator("td").first).to_have_text(HOSTILE)
    assert page.locator("img, b, script").count() == 0
