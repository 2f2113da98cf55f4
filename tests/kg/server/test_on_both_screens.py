"""The editor, the search box and the picture in a browser, wide and on a phone. They share one store and server."""

import csv
import json
import re
from urllib.parse import urlencode

import pytest
from browsing import SCREENS, drawn, find, point_at, type_day, visit
from helpers import node
from playwright.sync_api import expect
from repositories import Repository, kernel
from servers import serving

import kg

pytestmark = [pytest.mark.slow, pytest.mark.parametrize("screen", SCREENS)]

ENGINE = "https://github.com/acme/engine"
FREE_SPOT_ON_EDGE = """(id) => [0.5, 0.4, 0.6, 0.3, 0.7]
    .map((share) => graph.network.canvasToDOM(graph.network.body.edges[id].edgeType.getPoint(share)))
    .find((spot) => !graph.network.getNodeAt(spot) && graph.network.getEdgeAt(spot) === id)"""
TITLES_BY = "SELECT ?n ?title { ?pr kg:author $who ; kg:number ?n ; kg:title ?title }"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Two clones that both have a v1.0.0 and a Jo Park. In a third project, only ines wrote, and only on March 9."""
    folder = tmp_path_factory.mktemp("screens")
    engine = Repository(folder / "engine")
    engine.write("Add softmax op (#10)", kernel("softmax"), author="Jo Park <jo@north.test>")
    engine.write("Speed up softmax op (#11)", kernel("softmax", 2), author="Jo Park <jo@north.test>")
    engine.git("tag", "v1.0.0")
    engine.write("Fix softmax op overflow (#13)\n\nFixes #12. The bug was introduced in #11.", kernel("softmax", 3))
    engine.write("Fix softmax op again (#14)", kernel("softmax", 4))
    engine.git("tag", "v1.1.0")
    engine.write('Revert "Fix softmax op again" (#15)', kernel("softmax", 3))
    wheel = Repository(folder / "wheel", "git@github.com:acme/wheel.git")
    wheel.write("Add relu op (#10)", kernel("relu"), author="Jo Park <park@south.test>")
    wheel.git("tag", "v1.0.0")
    pulls = [node(n, f"Tidy part {n}", "ines", 9, ["omar"], repository="acme/loom") for n in range(101, 141)]
    (folder / "pulls.json").write_text(json.dumps(pulls))
    store = kg.open(folder / ".kg")
    store.ingest(engine.path, wheel.path, folder / "pulls.json")
    with serving(store, "--timeout", "600") as client:
        yield client


@pytest.fixture
def edit(go):
    """Open the editor with a query that has not been run."""
    return lambda query, **parameters: go(f"editor?{urlencode({'query': query, **parameters})}#draft")


def downloaded_and_shown(page):
    with page.expect_download() as download:
        page.click("#download")
    in_file = list(csv.reader(download.value.path().read_text(encoding="utf-8-sig").splitlines()))
    return in_file, [row.locator("th, td").all_text_contents() for row in page.locator("tr").all()]


def press(page, screen, spot):
    if screen == "phone":
        page.touchscreen.tap(*spot)
    else:
        page.mouse.click(*spot)


def test_run_draw_and_download_mark_the_same_places(edit):
    page = edit("")
    cases = [
        ("SELECT ?a, ?b { ?a kg:title ?b }", "alert", "no commas", [","]),
        ("SELECT * { ?pr kg:titel ?t ;\n kg:autor ?who }", "alert", "kg:title", ["kg:titel", "kg:autor"]),
        ("SELECT ?pr ?titel { ?pr kg:number 13 ; kg:title ?title }", "note", "Did you mean ?title?", ["?titel"]),
    ]
    for button in ("#table", "#graph", "#download"):
        for query, role, words, marked in cases:
            page.fill("#query", query)
            expect(page.locator("#marks mark")).to_have_count(0)
            page.click(button)
            expect(page.locator("#marks mark")).to_have_text(marked)
            expect(page.get_by_role(role)).to_contain_text(words)
            expect(page.get_by_role(role)).to_be_in_viewport()


def test_csv_is_the_table_on_screen_after_any_edit(edit):
    page = edit(TITLES_BY, who="ines")
    page.click("#table")
    page.click("#sort-0")
    expect(page.locator("th").first).to_have_attribute("aria-sort", "ascending")
    page.click("#sort-0")
    expect(page.locator("td").first).to_have_text("140")
    page.fill("#query", f"{TITLES_BY} ORDER BY ?n LIMIT 3")
    expect(page.locator("#outdated")).to_be_visible()
    page.wait_for_url("**#draft")
    in_file, on_screen = downloaded_and_shown(page)
    assert (in_file, [row[0] for row in in_file]) == (on_screen, ["n", "103", "102", "101"])
    page.get_by_label("who").fill("Ada L")
    in_file, on_screen = downloaded_and_shown(page)
    assert (in_file, [row[0] for row in in_file]) == (on_screen, ["n", "15", "14", "13"])
    expect(page.locator("#outdated")).to_be_hidden()


def test_people_of_one_name_are_told_apart_and_each_is_accepted(edit):
    page = edit(TITLES_BY)
    page.get_by_label("who").fill("Jo Park")
    options = page.locator("#suggestions-who option[value^='Jo Park']")
    expect(options).to_have_count(2)
    [_, (value, label)] = options.evaluate_all("(all) => all.map(({ value, label }) => [value, label])")
    assert label == "Jo Park · no login · 1 change · wheel, 2022"
    page.click("#table")
    expect(page.get_by_label("who")).to_have_attribute("aria-invalid", "true")
    page.get_by_role("button", name="2 changes · engine").click()
    expect(page.locator("#status")).to_have_text("2 rows")
    page.get_by_label("who").fill(value)
    page.click("#table")
    expect(page.locator("td")).to_have_text(["10", "Add relu op"])
    page.fill("#query", "SELECT ?who { ?pr kg:number 10 ; kg:author ?who } ORDER BY ?pr")
    page.click("#table")
    expect(page.locator("td")).to_have_text(["Jo Park of acme/engine#10", "Jo Park of acme/wheel#10"])


def test_enter_opens_only_a_clear_match_and_a_misspelling_gets_a_suggestion(edit):
    page = edit("")
    find(page, "sofmtax")
    page.get_by_role("button", name="Did you mean softmax?").click()
    expect(page.locator("#search")).to_have_value("softmax")
    page.press("#search", "Enter")
    expect(page.locator("h1")).to_have_text("softmax")
    page.fill("#search", "Jo Park")
    expect(page.locator("#matches li")).to_contain_text(["engine, 2022", "wheel, 2022"])
    for several in ("Jo Park", "fix softmax"):
        find(page, several)
        expect(page.locator("h1")).to_have_text(f"Search: {several}")
        page.wait_for_load_state()


def test_expansion_outlasts_dates_that_hide_it(go):
    page = go(f"?thing=acme/engine#{urlencode({'expand': 'https://github.com/ines'})}")
    before = drawn(page)
    assert len([name for name in before if "loom#" in name]) == 6  # Though ines is not in this picture by herself.
    type_day(page, "since", "2022-04")
    assert "ines" not in drawn(page)
    type_day(page, "since", "2022")
    assert drawn(page) == before
    assert drawn(visit(page, page.url)) == before


def test_versions_bound_the_picture_its_panel_and_its_expansions(go):
    def pulls():
        return [name.removeprefix("acme/") for name in drawn(page) if "#" in name and name != "acme/engine#12"]

    page = go()
    type_day(page, "since", "v1.0.0")
    expect(page.locator("#notice")).to_contain_text('Give "acme/engine v1.0.0" or "acme/wheel v1.0.0"')
    expect(page.locator("#since")).to_have_attribute("aria-invalid", "true")
    type_day(page, "since", "engine v1.0.0")
    type_day(page, "until", "1.1")
    expect(page.locator("#summary")).to_have_text("2 pull requests")
    assert (pulls(), page.locator("[aria-invalid=true]").count()) == (["engine#13", "engine#14"], 0)
    type_day(page, "since", "wheel v1.0.0")
    expect(page.locator("#notice")).to_contain_text("1.1 is a release of acme/engine, and not of acme/wheel")
    page = go("?thing=acme/engine#until=v1.0.0")
    page.evaluate("expand('urn:pullgraph:operator#softmax')")
    expect(page.locator("#panel .key-facts")).to_have_text(re.compile(r"^\s*Ask\s*Jo Park\s*$"))
    assert pulls() == ["engine#10", "engine#11"]


def test_links_have_arrows_and_a_chosen_edge_is_in_the_address(go, screen):
    page = go("?thing=engine%2313")
    named = page.evaluate("graph.data.edges.get({ filter: (edge) => edge.arrows.to.enabled })")
    assert {(edge["from"][-2:], edge["label"], edge["to"][-2:]) for edge in named} == {
        ("13", "closes", "12"),
        ("13", "caused by", "11"),
        ("15", "reverts", "14"),
    }
    spot = page.evaluate(FREE_SPOT_ON_EDGE, f"{ENGINE}/pull/13 > {ENGINE}/pull/11")
    press(page, screen, (spot["x"], spot["y"] + page.locator("#graph").bounding_box()["y"]))
    expect(page.locator("#panel h2")).to_have_text("acme/engine#13 and acme/engine#11")
    page = visit(page, page.url)
    expect(page.locator("#panel blockquote").first).to_contain_text("introduced in #11")
    page.locator("#panel").get_by_role("button", name="acme/engine#11").click()
    expect(page.locator("#panel h3:text('fixed by') ~ details", has_text="engine#13")).to_have_count(1)


def test_keyboard_opens_a_node_and_its_evidence(go):
    page = go("?thing=loom%23101")
    page.focus("#fit")
    page.keyboard.press("Tab")
    pull = page.get_by_role("option", name="acme/loom#101")
    expect(pull).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator("#panel h2")).to_be_focused()
    page.locator("#panel h3:text('approved by') + details summary").press("Enter")
    expect(page.locator("#panel details[open] blockquote").first).to_contain_text("APPROVED")
    page.keyboard.press("Escape")
    expect(pull).to_be_focused()
    reached = set()
    for key in ("ArrowLeft", "ArrowUp", "ArrowRight", "ArrowDown"):
        page.keyboard.press(key)
        reached.add(page.evaluate("document.activeElement.ariaLabel"))
    assert len(reached) > 1
    page.get_by_role("option", name="ines").press("+")
    expect(page.locator("#notice")).to_contain_text("Added 6 pull requests")


def test_tooltip_does_not_stay_after_a_tap_or_a_click(go, screen):
    page = go("?thing=loom%23101")
    spot = point_at(page, "https://github.com/omar")
    if screen == "wide":
        page.mouse.move(*spot)
        expect(page.locator(".vis-tooltip")).to_be_visible()
    press(page, screen, spot)
    expect(page.locator("#panel h2")).to_have_text("@omar")
    page.wait_for_selector(".vis-tooltip", state="attached")
    expect(page.locator(".vis-tooltip")).to_be_hidden()
