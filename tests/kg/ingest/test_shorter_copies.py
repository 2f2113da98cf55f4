import json

import pytest
from helpers import APPROVED, SETTINGS, node, read, story, values
from invent import lined, shredded

from extractors.enrich.implied_facts import with_implied_facts
from kg.ingest.shorter_copies import keep_fuller
from kg.merge.context import MergeContext
from kg.merge.values import merge

URL = "https://github.com/acme/engine/pull/12"
FULL = {"labels": ["bug", "docs"], "asked": ["cyrus"], "description": "Gathers\nthings.", "forks": ["zed"]}
FIELDS = ("title", "state", "author", "mergedBy", "approvedBy", "requestedReviewer", "label", "description", "file")


def as_markdown(story):
    return f"# [{story.title}]({URL})\n\n" + lined(story).replace("@bo ", "[@bo](https://github.com/bo) ")


def kept(old, new):
    return keep_fuller(old, read(new)[0], lambda record: with_implied_facts(record, SETTINGS))


def facts(records):
    entity = merge(URL, records, MergeContext())
    return {field: sorted(values(entity, field)) for field in FIELDS}


@pytest.mark.parametrize("layout", [lined, shredded, as_markdown])
def test_page_cut_anywhere_loses_and_invents_nothing(layout):
    page = layout(story(**FULL))
    old = read(page)[0]
    for length in range(80, len(page), 7):
        assert facts(kept(old, page[:length])) == facts(old), page[:length]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"title": "Add gather op (WIP)"}, {}),
        ({"description": "Gathers all the things."}, {"description": "Gathers fast."}),
        ({"reviews": [("bob", APPROVED)], "state": "open"}, {"state": "open"}),
        ({"state": "open", "reviews": []}, {}),
        ({"state": "open", "reviews": [], "comments": [("spam", "Buy")]}, {}),
    ],
    ids=["title", "description", "login", "later saving", "later saving without a comment"],
)
def test_edited_page_replaces_the_old_one(before, after):
    page = lined(story(**after))
    assert kept(read(lined(story(**before)))[0], page) == read(page)[0]


def test_later_saving_that_is_cut_off_gives_its_news_and_loses_nothing():
    old = read(lined(story(**FULL, state="open")))[0]
    page = lined(story(**FULL, title="Add scatter op")).partition("Conversation")[0]
    records = kept(old, page)
    assert facts(records) == facts(old) | {"title": ["Add scatter op"], "state": ["merged"]}
    assert kept(records, page) == records


def test_earlier_saving_does_not_undo_a_merge():
    old = read(lined(story()))[0]
    assert facts(kept(old, lined(story(state="open", reviews=[])))) == facts(old)


def test_export_with_fewer_fields_corrects_the_title_and_keeps_the_rest():
    old = read(json.dumps(node(12, "Work", "ada", 1, ["bo"], ["a.c"], "acme/engine")))[0]
    assert facts(kept(old, json.dumps({"url": URL, "title": "Play"}))) == facts(old) | {"title": ["Play"]}


def test_events_that_leave_a_feed_stay():
    def review(number, login):
        return json.dumps({"id": number, "user": {"login": login}, "state": "APPROVED", "pull_request_url": URL}) + "\n"

    old = read(review(1, "bo") + review(2, "cy") + review(3, "di"))[0]
    assert facts(kept(old, review(3, "di") + review(4, "eve")))["approvedBy"] == ["bo", "cy", "di", "eve"]


@pytest.mark.parametrize(
    ("table", "labels"),
    [(f"url,labels\n{URL},bug\n", ["bug"]), (f"url,labels\n{URL},\n", []), (f"url\n{URL}\n", ["bug", "op"])],
    ids=["edited cell", "emptied cell", "lost column"],
)
def test_cell_may_be_edited_but_a_lost_column_stays(table, labels):
    assert facts(kept(read(f"url,labels\n{URL},bug;op\n")[0], table))["label"] == labels
