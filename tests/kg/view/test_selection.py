"""Which pull requests a picture shows."""

from datetime import date

from browsing import drawn, find
from helpers import story
from invent import lined
from playwright.sync_api import expect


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


def test_since_chooses_what_a_file_holds(view, large):
    page = view("bo", "--until", "2022-01")
    assert {name for name in drawn(page) if "#" in name} <= {f"acme/engine#{n}" for n in range(1, 31)}
    assert "acme/engine#1" in drawn(page)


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
