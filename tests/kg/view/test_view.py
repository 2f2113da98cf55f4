from dataclasses import replace
from datetime import date, timedelta
from itertools import combinations

import pytest
from browsing import HOSTILE, SHOWN, drawn, find, point_at, type_day, visit
from helpers import story
from invent import lined, shredded
from playwright.sync_api import expect
from repositories import Repository

from kg.answers.parts.answer import Answer
from kg.view import scene
from kg.view.pages import render_report


@pytest.fixture
def view(tab, cli, tmp_path):
    """Draw a view, and open it."""

    def view(*arguments):
        cli("view", *arguments)
        return visit(tab, (tmp_path / "kg.html").as_uri())

    return view


def test_labels_are_readable_and_apart_at_first_sight(view, samples):
    page = view("--store", samples.path)
    assert 14 * page.evaluate("graph.network.getScale()") >= 10
    boxes = page.evaluate(f"{SHOWN}.filter((n) => n.shape === 'box').map((n) => graph.network.getBoundingBox(n.id))")
    assert len(boxes) == 30 + 3 + 12
    for one, other in combinations(boxes, 2):
        across = min(one["right"], other["right"]) - max(one["left"], other["left"])
        down = min(one["bottom"], other["bottom"]) - max(one["top"], other["top"])
        assert min(across, down) <= 12  # The boxes include their corner radius.


def test_clone_whose_operators_come_and_go_is_drawn(view, store, tmp_path):
    repo = Repository(tmp_path / "clone")
    repo.write("One (#1)", {"ops/gelu.cc": "void gelu(Tensor x) {\n  run(x);\n}\n"})
    repo.write("Two", {"ops/gelu.cc": None})
    store.ingest(repo.path, commits=True)
    page = view("gelu")
    assert {"gelu", "acme/engine#1"} <= set(drawn(page))
    assert set(page.evaluate("Object.keys(RELATIONS)")) == set(scene._DRAWN)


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


def test_legend_filters_and_theme_switches(view, samples):
    page = view("--store", samples.path)
    before = page.evaluate(f"{SHOWN}.length")
    page.get_by_role("button", name="Operator").click()
    assert len(drawn(page)) == before - 12
    page.get_by_role("button", name="referenced").click()
    assert len(drawn(page)) == before - 12 - 3
    expect(page.get_by_role("button", name="referenced")).to_be_focused()
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.click("#theme")
    assert visit(page, page.url).evaluate("getComputedStyle(document.body).backgroundColor") != light


def test_crowd_of_code_owners_is_one_node_whose_members_can_be_found(view, store, write):
    store.ingest(write("a.txt", shredded(story(asked=["bo", *(f"owner{n}" for n in range(14))]))))
    page = view()
    labels = page.evaluate(f"{SHOWN}.map((node) => node.label)")
    assert sorted(labels) == ["#12\nAdd gather op", "14 asked to review", "@ada", "@bo", "gather"]
    find(page, "owner13")
    expect(page.locator("#panel")).to_contain_text("owner13")
    page.get_by_role("button", name="Expand").click()
    expect(page.locator("#notice")).to_have_text("Added the 14 asked to review.")
    assert sum(name.startswith("owner") for name in drawn(page)) == 14
    find(page, "owner13")
    expect(page.locator("#panel h2")).to_have_text("@owner13")


def test_file_works_inside_another_sites_frame(view, store, write, tmp_path):
    store.ingest(write("a.txt", lined(story())))
    page = view()
    page.goto(write("outer/kg.html", '<iframe src="../kg.html" width=900 height=600></iframe>').as_uri())
    expect(page.frame_locator("iframe").locator("#kinds")).to_contain_text("Person")


def test_hostile_title_stays_text(view, store, write):
    store.ingest(write("a.txt", lined(story(title=HOSTILE, description=HOSTILE))))
    page = view()
    page.mouse.move(*point_at(page, "https://github.com/acme/engine/pull/12"), steps=3)
    expect(page.locator(".vis-tooltip")).to_contain_text(HOSTILE)
    find(page, "onerror")
    expect(page.locator("#panel h2")).to_have_text(HOSTILE)
    assert page.locator("img, b").count() == 0


@pytest.fixture
def large(store, write):
    """Of 90 pull requests, one a day, ada wrote the 30 on softmax. Each of the others has an author of its own."""
    stories = [
        story(number=n, opened=date(2022, 1, 1) + timedelta(n), title=f"Tidy part {n}", author=f"user{n}")
        for n in range(1, 91)
    ]
    stories[:30] = [replace(each, title="Fix softmax", author="ada", asked=["cy"]) for each in stories[:30]]
    store.ingest(*(write(f"{each.number}.txt", lined(each)) for each in stories))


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
    assert page.evaluate("(id) => queue.then(() => graph.data.edges.get(id).title)", edge) == "wrote 1"
    type_day(page, "since", "2022-03")
    page.keyboard.press("Escape")
    assert {"ada", "softmax"} & set(drawn(page)) == set()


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


def test_neighbourhood_says_what_it_left_out_and_search_finds_the_rest(view, large):
    expect(view("ada").locator("#summary")).to_have_text("30 pull requests")
    page = view("bo")
    expect(page.locator("#summary")).to_have_text("the latest 20 of 90 pull requests")
    assert "acme/engine#44" not in drawn(page)
    find(page, "part 44")
    expect(page.locator("#panel h2")).to_have_text("Tidy part 44")
    assert "user44" in drawn(page)


def test_operator_shows_what_is_about_it_before_later_mentions(view, large, store, write):
    later = [story(number=n, opened=date(2023, 1, 1), description="As softmax op does.") for n in range(100, 125)]
    store.ingest(*(write(f"{each.number}.txt", lined(each)) for each in later))
    page = view("softmax")
    expect(page.locator("#summary")).to_contain_text("the latest 20 of 55 pull requests, those about it before")
    assert [name for name in drawn(page) if "#" in name] == [f"acme/engine#{n}" for n in range(11, 31)]


def test_click_on_an_edge_shows_its_evidence(view, store, write):
    store.ingest(write("a.txt", lined(story())))
    page = view()
    ends = [point_at(page, f"https://github.com/{name}") for name in ("acme/engine/pull/12", "bo")]
    page.mouse.click(*(0.3 * pull + 0.7 * person for pull, person in zip(*ends, strict=True)))
    expect(page.locator("#panel h2")).to_have_text("acme/engine#12 and bo")
    expect(page.locator("#panel blockquote", has_text="bo approved these changes").first).to_be_visible()


def test_typed_dates_limit_a_file_which_says_that_it_cannot_choose_anew(view, samples):
    page = view("--store", samples.path)
    days = f"queue.then(() => {SHOWN}.map((node) => graph.nodes.get(node.id).day).filter((day) => day).sort())"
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


def test_since_chooses_what_a_file_holds(view, large):
    page = view("bo", "--until", "2022-01")
    assert {name for name in drawn(page) if "#" in name} <= {f"acme/engine#{n}" for n in range(1, 31)}
    assert "acme/engine#1" in drawn(page)


def test_file_answers_about_its_operators_and_people(view, samples):
    page = view("--store", samples.path)
    find(page, "ScatterND")
    expect(page.locator("#panel h2")).to_have_text("scatter_nd")
    expect(page.locator("#panel .leads")).to_contain_text(f"@{samples.experts('scatter_nd')[0]['person']}")
    expect(page.locator("#panel .fact", has_text="loom#475")).to_contain_text("2024-")
    find(page, "@ada")
    expect(page.locator("#panel section", has_text="Operators that they know")).to_contain_text("gather")


def test_file_and_store_agree_on_a_search(view, samples):
    page = view("--store", samples.path)
    for words in ("loom 475", "example-ml/loom#475", "@mira", "nd scatter", "算子", "fix loom", "gather ada-x"):
        in_store = [row for row in samples.search(words, limit=None) if "description" not in row["text"]]
        in_file = page.evaluate("searchTheFile", words)
        assert in_file["matches"][0]["match"].removeprefix("@") == in_store[0]["match"], words
        assert in_file["total"] == len(in_store), words


def test_search_of_a_file_lists_an_exact_name_or_number_first(view, store, write):
    titles = {1: "Add gather op", 2: "Add gather_nd op", 3: "Fix gather_nd op after #1"}
    stories = [story(number=n, title=title, opened=date(2022, n, 1)) for n, title in titles.items()]
    store.ingest(*(write(f"{each.number}.txt", lined(each)) for each in stories))
    page = view()

    def listed(words):
        return [row["match"] for row in page.evaluate("searchTheFile", words)["matches"]]

    pulls = ["acme/engine#3", "acme/engine#2", "acme/engine#1"]
    assert listed("gath") == ["gather_nd", "gather", *pulls]
    assert listed("gather") == ["gather", "gather_nd", *pulls]
    assert listed("engine 1") == ["acme/engine#1", "acme/engine#3"]
    assert listed("#") == []


def test_hiding_the_selected_node_fades_nothing(view, samples):
    page = view("--store", samples.path)
    colour = "queue.then(() => graph.data.nodes.get('https://github.com/jun-x').color.background)"
    full = page.evaluate(colour)
    find(page, "topk")
    expect(page.locator("#panel h2")).to_have_text("topk")
    assert page.evaluate(colour) != full
    page.get_by_role("button", name="Operator").click()
    assert page.evaluate(colour) == full


def test_result_of_a_query_is_drawn(view, cli, store, write):
    store.ingest(*(write(f"{n}.txt", lined(story(number=n, author=f"user{n % 2}"))) for n in range(1, 6)))
    for arguments, summary in [
        (["SELECT ?pr ?who { ?pr kg:number $number ; kg:author ?who }", "number=4"], "1 pull request"),
        (['SELECT ?who { ?who kg:login "user1" }'], "1 person, with what they work on most"),
        (["CONSTRUCT { ?pr a kg:PullRequest } { ?pr kg:number ?n FILTER(?n > 3) }"], "2 pull requests"),
    ]:
        expect(view("--query", *arguments).locator("#summary")).to_have_text(summary)
    assert drawn(view("--query", "top-authors")) == ["acme/engine", "gather", "user0", "user1"]
    for query in ("SELECT ?title { ?pr kg:title ?title }", "ASK {}"):
        assert "nothing to draw" in cli("view", "--query", query, status=2).stderr


def test_report_has_charts_and_keeps_names_as_text(browser, cli, store, write, tmp_path):
    pages = [write(f"{n}.txt", lined(story(number=n, reviews=[("bo", "reviewed")]))) for n in range(1, 11)]
    store.ingest(*pages[:3])
    cli("report", "-o", "few.html")
    assert 'class="bar"' not in (tmp_path / "few.html").read_text()
    store.ingest(*pages)
    cli("report", "-o", "report.html")
    page = browser.new_page()
    page.goto((tmp_path / "report.html").as_uri())
    load = page.locator("section", has_text="Review load")
    expect(load.locator("td").first).to_have_text("@bo")
    assert load.locator(".bar").bounding_box()["width"] > 50
    page.set_content(render_report(HOSTILE, {"Names": Answer(["a", "b"], [[HOSTILE, 1]], "", 1, [])}))
    expect(page.locator("td").first).to_have_text(HOSTILE)
    assert page.locator("img, b, script").count() == 0
