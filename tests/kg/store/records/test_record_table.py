"""A reading that is cut off or broken never replaces the records of a whole one."""

import json

from helpers import ROOT, column, node, story, triples
from invent import lined

PULLS = "SELECT ?label { ?pr a kg:PullRequest ; rdfs:label ?label }"
NUMBERS = "SELECT ?number { ?pr kg:number ?number }"


def json_lines(nodes):
    return "".join(json.dumps(each) + "\n" for each in nodes)


def counts(summary):
    return summary.added, summary.changed, summary.removed


def test_page_that_a_crawl_overwrote_with_an_error_keeps_its_pull_request(store, write):
    page = write("crawl/12.txt", lined(story()))
    store.ingest(page.parent)
    before = triples(store)
    write("crawl/12.txt", "Too many requests\n\nYou have exceeded a secondary rate limit.\n")
    for _ in range(2):
        [failure] = store.ingest(page.parent).failed
        assert failure.reason.endswith("What it said before is kept.")
    assert triples(store) == before


def test_html_that_is_cut_off_is_read_but_never_replaces_the_whole(store, write):
    whole = (ROOT / "tests/pages/invented.html").read_text(encoding="utf-8")
    first = store.ingest(write("a.html", whole[:604]))
    assert (first.pull_requests, first.failed, "cut off" in first.remarks[0].reason) == (1, [], True)
    store.ingest(write("a.html", whole))
    before = triples(store)
    assert "What it said before is kept" in store.ingest(write("a.html", whole[:604])).failed[0].reason
    assert triples(store) == before


def test_row_that_a_crawl_overwrote_with_an_error_keeps_its_pull_request(store, write):
    rows = [{"url": f"https://github.com/acme/engine/pull/{n}", "text": lined(story(number=n))} for n in (1, 2)]
    store.ingest(write("dump.jsonl", json_lines(rows)))
    rows[0]["text"] = "Too many requests"
    assert counts(store.ingest(write("dump.jsonl", json_lines(rows)))) == (0, 0, 0)
    assert column(store, NUMBERS) == [1, 2]


def test_json_lines_cut_off_mid_line_keeps_the_rest_and_takes_what_is_new(store, write):
    nodes = [node(1, "A", "ada", 1), node(2, "B", "bo", 2), node(1, "C", "cy", 3, repository="acme/other")]
    store.ingest(write("prs.jsonl", json_lines(nodes)))
    nodes[0]["title"] = "Renamed"
    summary = store.ingest(write("prs.jsonl", json_lines(nodes[:2])[:-30]))
    assert (counts(summary), len(summary.failed)) == ((0, 1, 0), 1)
    assert column(store, "SELECT ?title { ?pr kg:title ?title }") == ["B", "C", "Renamed"]


def test_file_that_became_unreadable_keeps_what_it_said(store, write):
    store.ingest(write("a.txt", lined(story())))
    [problem] = store.ingest(write("a.txt", "")).failed
    assert problem.reason == "the file is empty. What it said before is kept."
    assert column(store, PULLS) == ["acme/engine#12"]
