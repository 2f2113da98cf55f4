"""The search box of an offline file."""

from datetime import date

from browsing import find
from helpers import story
from invent import lined
from playwright.sync_api import expect


def test_file_and_store_agree_on_a_search(view, samples):
    page = view("--store", samples.path)
    address = "https://github.com/example-ml/loom/pull/475/files"
    [merge] = samples.query("SELECT ?hash { ?pr kg:mergeCommit ?hash } ORDER BY ?hash LIMIT 1")
    for words in (
        address,
        merge["hash"],
        "loom 475",
        "example-ml/loom#475",
        "@mira",
        "nd scatter",
        "算子",
        "fix loom",
        "gather ada-x",
    ):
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


def test_enter_in_a_file_opens_only_a_clear_match_and_a_misspelling_gets_a_suggestion(view, samples):
    page = view("--store", samples.path)
    find(page, "fix")
    expect(page.locator("#matches button").first).to_be_focused()
    expect(page.locator("#panel")).to_be_hidden()
    find(page, "sotfmax")
    page.get_by_role("button", name="Did you mean softmax?").click()
    page.press("#search", "Enter")
    expect(page.locator("#panel h2")).to_have_text("softmax")
