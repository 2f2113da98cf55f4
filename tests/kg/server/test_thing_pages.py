"""The pages of releases, paths, issues and suspects, the support matrix and the filters: wide, and on a phone."""

import json
import re

import pytest
from backends import definitions, kernels, three_backends
from browsing import point_at, visit
from helpers import node
from playwright.sync_api import expect
from repositories import BO, Repository
from servers import serving
from site_crawl import Page, crawl

import kg

pytestmark = pytest.mark.slow

CY = "Cy <8+cy@users.noreply.github.com>"
ODD_FILE = "text/<b>a & b #1?.cc"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """`three_backends`, and then v0.3.0, with 24 fixes to one file by 12 people. Bo's #8 fixes Cy's #7."""
    folder = tmp_path_factory.mktemp("things")
    engine = three_backends(folder / "engine")
    gelu = kernels("cpu", "Gelu")
    engine.write("Speed up gelu (#7)", {path: text.replace("run", "dash") for path, text in gelu.items()}, author=CY)
    engine.write("Fix gelu (#8)\n\nFixes #90. This regression was introduced by #7.", gelu, author=BO)
    for number in range(10, 34):
        author = f"Scribe <{number % 12 + 20}+scribe{number % 12}@users.noreply.github.com>"
        engine.commit(f"Fix the parser, part {number} (#{number})", ODD_FILE, author=author)
    engine.commit("Add a test (#34)", "tests/test_all.py", author=BO)
    engine.git("tag", "v0.3.0")
    wheel = Repository(folder / "wheel", remote="git@github.com:acme/wheel.git")
    wheel.write("Define the operators (#1)", definitions("Abs"))
    wheel.git("tag", "V1.0.0")
    reviewed = node(2, "Oil the axle", "bo", 1, ["cy"], [f"axle/{n}.c" for n in range(33)], repository="acme/wheel")
    (folder / "pulls.json").write_text(json.dumps([reviewed]))
    store = kg.open(folder / "store")
    store.ingest(engine.path, wheel.path, folder / "pulls.json")
    with serving(store, "--timeout", "600") as client:
        yield client


@pytest.fixture(params=[390, 1280], ids=["phone", "wide"])
def go(request, tab, site):
    """Open a path of the site. The page that a test ends on must fit the width."""
    tab.set_viewport_size({"width": request.param, "height": 500})
    yield lambda path: visit(tab, f"{site.base_url}{path}")
    assert tab.evaluate("document.documentElement.scrollWidth") <= request.param


def section(page, heading):
    return page.locator("section", has=page.get_by_role("heading", name=heading, exact=True))


def key_fact(page, heading):
    return page.locator(f".key-facts dt:text-is('{heading}') + dd")


def follow(place, words):
    place.get_by_role("link", name=words, exact=True).first.click()


def test_crawl_finds_no_dead_link_no_dead_more_and_no_advice_for_a_terminal(site):
    done = crawl(site, "", "search?words=fix", "about?thing=engine%238", pages_of_each_form=2)
    assert done.faults == []
    for reached in ("issues%2F90", "%2Ftag%2F", "thing=.%2F", "whole=releases", "suspects?repo", "support?repo"):
        assert any(reached in address for address in done.pages), reached


def test_crawl_tells_a_dead_more_from_one_that_unfolds():
    assert Page("<td>ada and 3 more</td>").faults == ["dead: ada and 3 more"]
    assert Page("<td>ada <details><summary>and 3 more</summary>bo</details></td>").faults == []


def test_repository_leads_to_a_release_with_its_notes_and_a_choice_of_range(go):
    page = go("about?thing=acme/engine")
    expect(section(page, "Map of its code").locator("tr", has_text="xnnpack")).to_contain_text("backends/xnnpack")
    follow(section(page, "Releases"), "v0.3.0")
    expect(key_fact(page, "Compared with")).to_have_text("v0.2.0")
    fixes = section(page, "Fixed")
    fixes.get_by_text("Show the other 10").click()
    expect(fixes.locator("tbody tr:visible")).to_have_count(25)
    expect(section(page, "Every change")).to_contain_text("Add a test")
    expect(section(page, "New back ends")).to_have_count(0)
    page.get_by_label("Since").select_option("v0.1.0")
    expect(section(page, "New back ends").locator("tbody tr")).to_contain_text(re.compile("gelu.*qualcomm", re.DOTALL))

    follow(page, "Find suspects")
    expect(page.get_by_label("Works in")).to_have_value("v0.1.0")
    page.get_by_label("What broke").fill("gelu is wrong in backends/cpu/kernels/Gelu.cc")
    page.get_by_role("button", name="Find suspects").click()
    expect(page.locator("tbody tr").first).to_contain_text(re.compile("engine#[78]"))
    page.get_by_label("Broken in").fill("v9")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Broken in")).to_have_attribute("aria-invalid", "true")
    page.trouble[:] = [each for each in page.trouble if "400" not in each]


def test_search_leads_to_a_folder_and_on_to_its_files_and_operators(go):
    page = go("search?words=backends/cpu")
    follow(page, "backends/cpu")
    expect(page.locator("h1")).to_have_text("backends/cpu/")
    expect(section(page, "Its operators").locator("tbody tr")).to_have_count(9)
    follow(section(page, "Its operators"), "kernels/Gelu.cc")
    expect(page.locator("h1")).to_have_text("backends/cpu/kernels/Gelu.cc")
    history = section(page, "Its history").locator("[data-column='pull request']")
    expect(history).to_have_text(["acme/engine#8", "acme/engine#7", "acme/engine#2"])
    expect(key_fact(page, "Ask")).to_contain_text("@cy")

    follow(section(go("about?thing=engine%2310"), "Facts and their evidence"), ODD_FILE)
    expect(page.locator("h1")).to_have_text(ODD_FILE)
    owners = key_fact(page, "Owners")
    owners.get_by_text(re.compile(r"and \d more")).click()
    expect(owners.locator("a:visible")).to_have_count(6)  # Half of the changes take six of the twelve.
    follow(section(page, "Its history"), "Show all 24")
    expect(section(page, "Its history").locator("tbody tr")).to_have_count(24)


def test_path_that_two_repositories_have_is_offered_in_each(site):
    response = site.get("/about?thing=core/ops")
    assert response.status_code == 400
    offered = [link for link in Page(response.text).links if "core%2Fops&" in link]
    assert offered == [f"about?thing=.%2Fcore%2Fops&repo=acme%2F{name}" for name in ("engine", "wheel")]


@pytest.mark.parametrize(
    ("thing", "expected"),
    [
        ("https://github.com/acme/wheel/releases/tag/V1.0.0", "it is the first release"),
        ("gelu in engine", "thing=.%2Fcore%2Fops%2Fregistry.cc"),
    ],
)
def test_tag_with_capitals_and_the_code_of_an_operator_have_pages(site, thing, expected):
    assert expected in site.get("/about", params={"thing": thing}).text


def test_path_of_another_repository_is_not_said_to_be_gone(site):
    assert "No change of this repository lists it." in site.get("/about?thing=./axle&repo=engine").text


def test_panel_of_the_picture_links_files_and_the_rest_of_them(tab, site):
    page = visit(tab, f"{site.base_url}?thing=wheel%232")
    page.mouse.click(*point_at(page, "https://github.com/acme/wheel/pull/2"))
    expect(page.locator("#panel").get_by_role("link", name=re.compile(r"and \d+ more"))).to_be_visible()
    follow(page.locator("#panel"), "axle/0.c")
    expect(page.locator("h1")).to_have_text("axle/0.c")


def test_person_leads_to_a_change_its_links_and_the_evidence_of_an_approval(go):
    page = go("about?thing=@cy")
    follow(section(page, "Changes that they wrote"), "acme/engine#7")
    follow(key_fact(page, "Fixed by"), "acme/engine#8")
    expect(key_fact(page, "Caused by").locator("blockquote")).to_contain_text("introduced by #7")
    follow(key_fact(page, "Closes"), "#90")
    expect(page.locator("h1")).to_have_text("acme/engine#90")
    expect(key_fact(page, "Closed by")).to_contain_text("Fix gelu")
    expect(key_fact(page, "Shipped in")).to_have_text("acme/engine v0.3.0")

    follow(section(go("about?thing=@cy"), "Changes that they reviewed"), "acme/wheel#2")
    expect(key_fact(page, "Approved by").get_by_role("link")).to_have_text("@cy")
    expect(key_fact(page, "Approved by").locator("cite")).to_be_visible()
    expect(key_fact(page, "Approved by").locator("cite")).to_contain_text("pulls.json")
    page.get_by_text("and 3 more").click()
    expect(page.locator(".facts a.path:visible")).to_have_count(33)


def test_matrix_tells_yes_no_and_unknown_apart_and_opens_the_evidence(go):
    page = go("support")
    follow(page.locator("thead"), "acme engine")
    expect(page.locator("thead th")).to_contain_text(["operator", "engine", "cpu", "qualcomm", "xnnpack", "onnx"])
    box = page.locator("#matrix")
    box.evaluate("(box) => box.scrollTo(999, 999)")
    corner, frame = page.locator("thead th").first.bounding_box(), box.bounding_box()
    assert box.evaluate("(box) => box.scrollTop") > 0
    assert (corner["x"], corner["y"]) == pytest.approx((frame["x"], frame["y"]), abs=2)

    page.get_by_label("Name").fill("ER_F")
    cells = page.locator("tbody tr:visible td")
    expect(cells).to_have_text(["✓", "✓", "✕", "?", "✓"])
    assert len(set(cells.evaluate_all("(cells) => cells.map((cell) => getComputedStyle(cell).backgroundColor)"))) == 3
    page.reload()
    cells.first.get_by_role("button").focus()
    for key in ("ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#details")).to_contain_text("never names it (backends/qualcomm/kernels)")
    page.get_by_role("button", name="Close").click()
    page.get_by_label("Name").fill("frobnicate")
    expect(page.locator("#shown")).to_have_text("No operator matches “frobnicate”.")
    page.get_by_label("Name").fill("")
    page.get_by_label("Lacking on").select_option("xnnpack")
    expect(page.locator("tbody th")).to_have_text(["cumsum", "erf", "gelu", "hard_swish"])


def test_bad_date_marks_its_field_and_each_section_says_what_the_filters_did(go):
    page = go("about?thing=gelu")
    since = page.get_by_label("Since")
    expect(since).to_have_attribute("placeholder", re.compile("version"))
    since.fill("soon")
    since.press("Enter")
    expect(since).to_have_attribute("aria-invalid", "true")
    expect(page.get_by_role("alert")).to_contain_text('"soon" is not a day')
    expect(section(page, "Who knows it")).to_contain_text("@cy")
    assert "400" in page.trouble.pop()

    since.fill("v0.3.0")
    since.press("Enter")
    expect(section(page, "Who knows it")).to_contain_text("Nothing matches these filters.")
    expect(section(page, "Support by back end")).to_contain_text("“Since” does not apply to this section.")
    expect(since).not_to_have_attribute("aria-invalid", "true")


@pytest.mark.parametrize(
    ("path", "field", "still_there"),
    [
        ("/report?since=soon", "since", "Review load"),
        ("/about?thing=@bo&since=2022&until=2021", "until", "Fix gelu"),
        ("/about?thing=backends&since=v0.3.0&until=v0.1.0", "until", "Its history"),
        ("/support?backend=abacus", "backend", "layer_norm"),
    ],
)
def test_address_with_a_bad_field_still_has_its_page(site, path, field, still_there):
    response = site.get(path)
    assert (response.status_code, still_there in response.text) == (400, True)
    assert re.findall(r'aria-describedby="(\w+)-error" aria-invalid', response.text) == [field]


def test_filters_that_match_nothing_are_not_taken_for_unknown_facts(site):
    for path in ("/report?since=2030", "/about?thing=@bo&since=2030", "/about?thing=text&since=2030"):
        text = site.get(path).text
        assert ("Nothing matches these filters." in text, "Unknown:" in text) == (True, False), path
    assert "Nothing matches these filters." not in site.get("/report?repo=engine").text  # Its reviews are unknown.


def test_unknown_address_keeps_the_navigation(go):
    page = go("no/such/page")
    expect(page.get_by_role("alert")).to_have_text("There is no page at /no/such/page.")
    assert "404" in page.trouble.pop()
    follow(page, "Support")
    expect(page.locator("h1")).to_have_text("Support")
