"""The pages that answer, in a browser."""

import re

import pytest
from browsing import HOSTILE, find
from playwright.sync_api import expect

pytestmark = pytest.mark.slow


def section(page, heading):
    return page.locator("section", has=page.locator("h3", has_text=heading))


def test_four_actions_from_the_overview_say_whom_to_ask_and_which_release_has_the_fix(go):
    page = go()
    find(page, "LayerNorm")
    expect(page.locator(".key-facts")).to_contain_text("@bo")
    page.get_by_label("Repository").select_option("acme/engine")
    page.get_by_label("Front end").focus()
    page.get_by_label("Front end").select_option("onnx")
    expect(page.locator(".key-facts dd")).to_have_text(["@cy", re.compile(r"acme/engine#3 .* first in v0\.2\.0")])
    expect(page.get_by_label("Front end")).to_be_focused()
    page.go_back()
    expect(page.locator(".key-facts")).to_contain_text("first in v0.3.0")


def test_operator_has_its_life_across_projects_and_its_support(go):
    page = go("about?thing=layer_norm")
    lanes = ["acme/engine", "example-ml/loom", "example-ml/bobbin"]
    expect(section(page, "Its life").locator(".lanes > .name")).to_have_text(lanes)
    expect(section(page, "Its life").locator("tr", has_text="engine#1")).to_contain_text("v0.1.0")
    expect(section(page, "Support by back end").locator("tr", has_text="arm").first).to_contain_text("acme/engine")


def test_person_repository_and_pull_request_answer_and_link_to_each_other(go):
    page = go("about?thing=@cy")
    expect(page.locator(".key-facts")).to_contain_text("@cy")
    expect(section(page, "Operators that they know")).to_contain_text("layer_norm")
    expect(section(page, "Activity").locator("[title^='2022 Q2: wrote 2']")).to_be_visible()
    section(page, "Repositories").get_by_role("link", name="acme/engine").click()
    expect(section(page, "What is known of it")).to_contain_text("38")
    expect(section(page, "Who owns what").locator("tr", has_text="/frontend/")).to_contain_text("@bo")
    page.get_by_role("link", name="Its operators").click()
    page.locator("tbody tr", has_text="layer_norm").get_by_role("button").first.click()
    expect(page.locator("#details")).to_contain_text("v0.1.0")
    page.keyboard.press("Escape")
    page.get_by_role("link", name="Report").click()
    section(page, "Review load").get_by_role("link", name="@bo").click()
    expect(page.locator("h1")).to_have_text("@bo")

    page = go("about?thing=engine%233")
    expect(page.locator(".key-facts dd")).to_have_text(["@cy", "unknown", "acme/engine v0.2.0", "merged"])
    page.locator(".facts summary").first.click()
    expect(page.locator("blockquote").first).to_contain_text("(#3)")
    expect(page.locator("cite").first).to_have_text(re.compile(r"clone, \S.* · \S"))  # Source, place and rule.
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


def test_theme_lasts_from_page_to_page(go):
    go("report").click("#theme")
    assert go("editor").evaluate("document.documentElement.style.colorScheme") == "dark"
