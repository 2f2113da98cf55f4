"""The served picture and the search box, in a browser."""

import re

import pytest
from browsing import drawn, point_at, type_day, visit
from helpers import wait_until
from playwright.sync_api import expect
from servers import RUNAWAY, busy_workers

pytestmark = pytest.mark.slow


ADA = "https://github.com/ada"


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


def test_slow_work_shows_and_can_be_stopped(go, site):
    page = go()
    endless = str(site.base_url.join("sparql").copy_set_param("query", RUNAWAY))
    page.route("**/internal/picture*", lambda route: route.continue_(url=endless))
    before = drawn(page)
    type_day(page, "since", "2024")
    wait_until(lambda: page.wait_for_timeout(20) or busy_workers(site))
    page.locator("#busy").get_by_role("button", name="Stop").click()
    expect(page.locator("#notice")).to_have_text("Stopped.")
    wait_until(lambda: not busy_workers(site))
    assert (drawn(page), page.input_value("#since")) == (before, "")
