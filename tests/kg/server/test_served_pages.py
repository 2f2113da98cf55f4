"""The explorer, the pages that answer and the editor, in a browser and against a real `kg serve`."""

import csv
import re
from datetime import date

import pytest
from browsing import HOSTILE, drawn, find, point_at, type_day, visit
from helpers import ROOT, story, wait_until
from invent import lined
from playwright.sync_api import expect
from repositories import two_importers
from servers import RUNAWAY, busy_workers, serving

import kg

pytestmark = pytest.mark.slow

ADA = "https://github.com/ada"


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    """The samples and a clone. In 2021, ada wrote 31 pull requests, and in 2020 only old-timer wrote any."""
    folder = tmp_path_factory.mktemp("served")
    stories = [story(number=100 + n, title=f"Tidy part {n}", opened=date(2021, 3, n)) for n in range(1, 31)]
    stories += [story(number=131, title=HOSTILE, description=HOSTILE, opened=date(2021, 5, 1))]
    stories += [story(number=99, title="Long ago", author="old-timer", opened=date(2020, 1, 1))]
    for each in stories:
        (folder / f"{each.number}.txt").write_text(lined(each), encoding="utf-8")
    two_importers(folder / "clone")
    store = kg.open(folder / ".kg")
    store.ingest(ROOT / "data/samples", folder)
    return store


@pytest.fixture(scope="module")
def server(store):
    with serving(store, "--timeout", "600") as client:
        yield client


@pytest.fixture
def go(tab, server):
    return lambda path="": visit(tab, f"{server.base_url}{path}")


def section(page, heading):
    return page.locator("section", has=page.locator("h3", has_text=heading))


def test_four_actions_from_the_overview_say_whom_to_ask_and_which_release_has_the_fix(go):
    page = go()
    find(page, "LayerNorm")
    expect(page.locator(".leads")).to_contain_text("@bo")
    page.get_by_label("Repository").select_option("acme/engine")
    page.get_by_label("Front end").focus()
    page.get_by_label("Front end").select_option("onnx")
    expect(page.locator(".leads dd")).to_have_text(["@cy", re.compile(r"acme/engine#3 .* first in v0\.2\.0")])
    expect(page.get_by_label("Front end")).to_be_focused()
    page.go_back()
    expect(page.locator(".leads")).to_contain_text("first in v0.3.0")


def test_operator_has_its_life_across_projects_and_its_support(go):
    page = go("about?thing=layer_norm")
    lanes = ["acme/engine", "example-ml/loom", "example-ml/bobbin"]
    expect(section(page, "Its life").locator(".lanes > .name")).to_have_text(lanes)
    expect(section(page, "Its life").locator("tr", has_text="engine#1")).to_contain_text("v0.1.0")
    expect(section(page, "Support by back end").locator("tr", has_text="arm").first).to_contain_text("acme/engine")


def test_person_repository_and_pull_request_answer_and_link_to_each_other(go):
    page = go("about?thing=@cy")
    expect(page.locator(".leads")).to_contain_text("@cy")
    expect(section(page, "Operators that they know")).to_contain_text("layer_norm")
    expect(section(page, "Activity").locator("[title^='2022 Q2: wrote 2']")).to_be_visible()
    section(page, "Repositories").get_by_role("link", name="acme/engine").click()
    expect(section(page, "What is known of it")).to_contain_text("38")
    expect(section(page, "Who owns what").locator("tr", has_text="/frontend/")).to_contain_text("@bo")
    page.get_by_role("link", name="Its operators").click()
    expect(page.locator("tbody tr", has_text="arm")).to_contain_text("v0.1.0")
    page.get_by_role("link", name="Report").click()
    section(page, "Review load").get_by_role("link", name="@bo").click()
    expect(page.locator("h1")).to_have_text("@bo")

    page = go("about?thing=engine%233")
    expect(page.locator(".leads dd")).to_have_text(["@cy", "unknown", "acme/engine v0.2.0", "merged"])
    page.locator(".facts summary").first.click()
    expect(page.locator("blockquote").first).to_contain_text("(#3)")
    expect(section(page, "Who should review it")).to_have_count(0)
    expect(section(go("about?thing=loom%23707"), "Who should review it").locator("tbody tr").first).to_contain_text("@")


@pytest.mark.parametrize("width", [390, 1280])
def test_pages_fit_their_width_break_no_date_and_keep_titles_as_text(go, tab, width):
    tab.set_viewport_size({"width": width, "height": 800})
    broken = """[...document.querySelectorAll(".name")].filter((name) => {
        const box = name.getBoundingClientRect();
        return box.right > innerWidth || box.height > 1.5 * parseFloat(getComputedStyle(name).lineHeight);
    }).map((name) => name.textContent)"""
    things = ("layer_norm", "@ada", "acme/engine", "v0.2.0", "engine%23131")
    for path in ("report", "support", "search?words=onerror", *(f"about?thing={thing}" for thing in things)):
        page = go(path)
        assert page.evaluate("document.documentElement.scrollWidth") <= width, path
        assert (page.evaluate(broken), page.locator("img, b").count()) == ([], 0), path
    expect(page.locator("h2")).to_have_text(HOSTILE)


def test_unknown_thing_gets_a_page_with_suggestions(go, tab):
    for path in ("about?thing=gathr", "?thing=gathr"):
        go(path).get_by_role("link", name="gather", exact=True).click()
        expect(tab.locator("h1")).to_have_text("gather")
        assert "404" in tab.trouble.pop()


def test_search_shows_counts_and_says_when_there_are_more(go):
    page = go("report")
    page.fill("#search", "gather")
    expect(page.locator("#matches li").first).to_have_text(re.compile(r"gather\s+operator · \d+ changes"))
    page.fill("#search", "part tidy")
    expect(page.locator("#matches li").last).to_contain_text("20 more match")
    page.get_by_role("link", name="List them").click()
    expect(page.locator("tbody tr")).to_have_count(30)


def test_dates_choose_what_is_fetched(go):
    page = go("?thing=acme/engine")
    type_day(page, "until", "2020")
    expect(page.locator("#summary")).to_have_text("1 pull request")
    expect(page.locator("#until")).to_be_focused()
    page = go()
    type_day(page, "since", "2021-03-10")
    type_day(page, "until", "2024")
    assert "old-timer" not in drawn(page)
    page.evaluate("(id) => expand(id)", ADA)
    type_day(page, "since", "2019")
    type_day(page, "until", "2021-03-31")
    assert "old-timer" in drawn(page)


def test_expansion_draws_as_many_as_it_claims_within_the_dates(go):
    page = go("?query=top-authors#until=2021-03-20")
    page.evaluate("(id) => expand(id)", ADA)
    expect(page.locator("#notice")).to_have_text("Added 6 pull requests.")
    assert len([name for name in drawn(page) if "#" in name]) == 6
    type_day(page, "until", "2021-02-30")
    expect(page.locator("#notice")).to_contain_text("is not a date")
    type_day(page, "until", "2020")
    assert drawn(page) == ["acme/engine", "bo", "old-timer"]


def test_back_forward_collapse_and_a_link_lead_to_the_same_pictures(go):
    page = go()
    pictures = [drawn(page)]
    page.mouse.dblclick(*point_at(page, ADA))
    expect(page.locator("#notice")).to_contain_text("6 of 31 pull requests of ada")
    expect(page.locator("#panel")).to_contain_text("Activity")
    pictures.append(drawn(page))
    page.get_by_role("button", name="Show more").press("Enter")
    pictures.append(drawn(page))
    expect(page.get_by_role("button", name="Show more")).to_be_focused()
    page.get_by_role("button", name="Operator").click()
    pictures.append(drawn(page))
    type_day(page, "until", "2024-06")
    pictures.append(drawn(page))
    assert len(set(map(tuple, pictures))) == 5
    for step, expected in [*((page.go_back, each) for each in pictures[-2::-1]), (page.go_forward, pictures[1])]:
        step()
        wait_until(lambda: drawn(page) == expected)  # noqa: B023
    page.go_forward()
    wait_until(lambda: drawn(page) == pictures[2])
    assert drawn(visit(page, page.url)) == pictures[2]
    page.get_by_role("button", name="Collapse").click()
    assert drawn(page) == pictures[0]


def test_slow_work_shows_and_can_be_stopped(go, server):
    page = go()
    endless = str(server.base_url.join("sparql").copy_set_param("query", RUNAWAY))
    page.route("**/internal/picture*", lambda route: route.continue_(url=endless))
    before = drawn(page)
    type_day(page, "since", "2024")
    wait_until(lambda: page.wait_for_timeout(20) or busy_workers(server))
    page.locator("#busy").get_by_role("button", name="Stop").click()
    expect(page.locator("#notice")).to_have_text("Stopped.")
    wait_until(lambda: not busy_workers(server))
    assert (drawn(page), page.input_value("#since")) == (before, "")


def test_theme_lasts_from_page_to_page(go):
    go("report").click("#theme")
    assert go("editor").evaluate("document.documentElement.style.colorScheme") == "dark"


def run(page, query):
    page.fill("#query", query)
    page.click("#table")


def test_editor_completes_runs_and_keeps_titles_as_text(go):
    page = go("editor")
    expect(page.locator("#status")).to_have_text("20 rows")
    page.fill("#query", "")
    page.type("#query", "SELECT ?pr ?title { ?pr kg:number 131 ; kg:tit")
    expect(page.locator("#words li").first).to_contain_text("kg:title")
    page.press("#query", "Tab")
    page.type("#query", " ?title }")
    page.press("#query", "Control+Enter")
    expect(page.locator("td")).to_have_text(["acme/engine#131", HOSTILE])
    assert page.locator("img, b").count() == 0
    page.reload()
    expect(page.locator("td")).to_have_text(["acme/engine#131", HOSTILE])


def test_editor_counts_sorts_and_downloads_all_rows_with_names(go):
    page = go("editor")
    run(page, "SELECT ?pr ?n { ?pr a kg:PullRequest . [] kg:number ?n }")
    expect(page.locator("#status")).to_have_text(f"The first 1,000 of {68 * 68:,} rows")
    for order, first in (("ascending", "1"), ("descending", "926")):
        page.click("#sort-1")
        expect(page.locator("th").nth(1)).to_have_attribute("aria-sort", order)
        expect(page.locator("td").nth(1)).to_have_text(first)
    expect(page.locator("#sort-1")).to_be_focused()
    with page.expect_download() as download:
        page.click("#download")
    rows = list(csv.DictReader(download.value.path().read_text(encoding="utf-8-sig").splitlines()))
    assert (len(rows), rows[0]["n"], "acme/engine#3" in {row["pr"] for row in rows}) == (68 * 68, "926", True)


def test_editor_marks_a_mistake_in_place_and_hints_at_unknown_names(go):
    page = go("editor")
    run(page, 'SELECT ?t { BIND("😀" AS ?x)\n  ?pr kg:title ?t\n  ?pr kg:number ?n }')
    expect(page.get_by_role("alert")).to_contain_text('a dot "." is missing')
    expect(page.locator("#marks mark")).to_have_text("?t")
    expect(page.locator("#lines .wrong")).to_have_text("2")
    run(page, "SELECT ?pr { ?pr kg:operator op:gathr ; kg:author gh:Ada }")
    expect(page.get_by_role("note")).to_have_text([re.compile("op:gather"), re.compile("gh:ada")])
    expect(page.locator("#marks mark")).to_have_count(0)


def test_editor_suggests_parameters_and_never_loses_the_users_text(go):
    page = go("editor")
    page.fill("#query", mine := "SELECT ?mine { half written")
    page.reload()
    expect(page.locator("#query")).to_have_value(mine)
    page.select_option("#saved", "about-operator")
    page.get_by_label("operator", exact=True).fill("top")
    expect(page.locator("#suggestions-operator option")).to_have_attribute("value", "topk")
    page.get_by_label("operator", exact=True).fill("topk")
    page.reload()
    page.click("#table")
    expect(page.locator("tbody tr")).to_have_text([re.compile("Add topk op"), re.compile("Fix topk on ties")])
    page.reload()
    page.select_option("#saved", label=mine)
    expect(page.locator("#query")).to_have_value(mine)


def test_editor_stops_a_query(go, server):
    page = go("editor")
    expect(page.locator("#status")).to_have_text("20 rows")
    run(page, RUNAWAY)
    wait_until(lambda: busy_workers(server))
    page.click("#stop")
    expect(page.locator("#table")).to_be_focused()
    wait_until(lambda: not busy_workers(server))


def test_editors_address_restores_the_state_of_its_picture(go):
    page = go("editor")
    page.fill("#query", "SELECT ?who { VALUES ?who { gh:ada gh:cy } }")
    page.click("#graph")
    picture = page.frame_locator("iframe")
    expect(picture.locator("#summary")).to_contain_text("2 people")
    page.frames[1].evaluate("(id) => expand(id)", ADA)
    picture.get_by_role("button", name="Repository", exact=True).click()
    before = drawn(page.frames[1])
    page = visit(page, page.url)
    expect(page.frame_locator("iframe").locator("#panel h2")).to_have_text("@ada")
    assert drawn(page.frames[1]) == before
    assert ("acme/engine#131" in before, "acme/engine" in before) == (True, False)
