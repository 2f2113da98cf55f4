"""The SPARQL editor, in a browser."""

import csv
import re

import pytest
from browsing import HOSTILE, drawn, visit
from helpers import wait_until
from playwright.sync_api import expect
from servers import RUNAWAY, busy_workers

pytestmark = pytest.mark.slow


ADA = "https://github.com/ada"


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
    expect(page.locator("#marks mark")).to_have_text(["op:gathr", "gh:Ada"])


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


def test_editor_stops_a_query(go, site):
    page = go("editor")
    expect(page.locator("#status")).to_have_text("20 rows")
    run(page, RUNAWAY)
    wait_until(lambda: busy_workers(site))
    page.click("#stop")
    expect(page.locator("#table")).to_be_focused()
    wait_until(lambda: not busy_workers(site))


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
