import json

import pytest
from helpers import APPROVED, HEAD, pull, read, values

from kg.merge.context import MergeContext
from kg.merge.values import merge

URL = "https://github.com/acme/engine/pull/12"
OPENED = "2022-03-01T10:00:00Z"
MORE, LAST = {"hasNextPage": True, "endCursor": "a"}, {"hasNextPage": False, "endCursor": "b"}


def export(**fields):
    return json.dumps({"url": URL, "title": "Things", "createdAt": OPENED} | fields)


def reviews(count, key="author"):
    return [{key: {"login": f"u{n}"}, "state": "APPROVED", "submittedAt": "2022-03-03T10:00:00Z"} for n in range(count)]


def files(count, folder="docs", ending="md"):
    return [{"path": f"{folder}/{n}.{ending}"} for n in range(count)]


# Each with whether all reviews are known, and whether the first is.
REVIEWS = {
    "none": ({"reviews": []}, True, True),
    "gh, 30": ({"reviews": reviews(30)}, True, True),
    "gh, 100": ({"reviews": reviews(100)}, False, True),
    "gh, two pages": ({"reviews": reviews(101)}, True, True),
    "REST, 30": ({"reviews": reviews(30, "user")}, False, True),
    "REST, 100": ({"reviews": reviews(100, "user")}, False, True),
    "Perceval": ({"reviews_data": reviews(100, "user")}, True, True),
    "latest": ({"latestReviews": reviews(2)}, False, False),
    "latest and all": ({"latestReviews": reviews(2), "reviews": reviews(2)}, True, True),
    "next page": ({"reviews": {"nodes": reviews(2), "pageInfo": MORE}}, False, True),
    "no next page": ({"reviews": {"nodes": reviews(100), "pageInfo": LAST}}, True, True),
    "previous page": ({"reviews": {"nodes": reviews(2), "pageInfo": LAST | {"hasPreviousPage": True}}}, False, False),
    "larger total": ({"reviews": {"nodes": reviews(2), "totalCount": 3}}, False, False),
    "same total": ({"reviews": {"nodes": reviews(100), "totalCount": 100}}, True, True),
    "only a total": ({"reviews": {"totalCount": 3}}, False, True),
    "round number": ({"reviews": {"edges": [{"node": each} for each in reviews(10)]}}, False, False),
    "withheld": ({"reviews": {"nodes": [None, *reviews(1)]}}, False, False),
}


@pytest.mark.parametrize("shape", REVIEWS)
def test_reviews_are_known_only_from_a_whole_list(shape):
    fields, are_all_known, is_first_known = REVIEWS[shape]
    found = pull(export(**fields))
    assert (bool(found.value("reviewsKnown")), not found.may_lack_first_review) == (are_all_known, is_first_known)


def test_latest_reviews_add_only_what_a_cut_list_lacks():
    assert len(pull(export(reviews=reviews(100), latestReviews=reviews(102)[98:])).timeline) == 102


def feed(action, **more):
    return json.dumps({"payload": {"action": action, "pull_request": json.loads(export()), **more}})


@pytest.mark.parametrize(
    ("partial", "rest"),
    [
        (export(latestReviews=reviews(1)), export(reviews=reviews(1))),
        (feed("created", review=reviews(1)[0]), feed("opened")),
        (
            f"{URL}\n{HEAD}ada commented Mar 1, 2022\n9 hidden items\nu0 {APPROVED} Mar 3, 2022",
            export(reviews=reviews(1)),
        ),
    ],
    ids=["latest", "feed", "page"],
)
def test_days_to_first_review_wait_for_a_source_that_has_the_first(store, write, partial, rest):
    store.ingest(write("partial", partial))
    assert store.ask("ASK { ?pr kg:approvedBy [] MINUS { ?pr kg:daysToFirstReview [] } }")
    store.ingest(write("rest", rest))
    assert store.ask("ASK { ?pr kg:daysToFirstReview 2 }")


@pytest.mark.parametrize(("reviewers", "known"), [("", ["True"]), ("bo (Commented)", []), ("bo (Requested)", [])])
def test_text_of_gh_hides_earlier_reviews_and_further_labels(reviewers, known):
    page = pull(f"title:\tA\nstate:\tMERGED\nlabels:\ta, …\nreviewers:\t{reviewers}\nurl:\t{URL}\n--\n")
    assert (values(page, "reviewsKnown"), values(page, "label")) == (known, ["a"])


@pytest.mark.parametrize(
    ("fields", "is_whole"),
    [
        ({"files": files(99)}, True),
        ({"files": files(100)}, False),
        ({"files": files(100), "changedFiles": 100}, True),
        ({"files": files(3), "changed_files": 4}, False),
        ({"files": files(3), "changedFiles": 4.0}, False),
        ({"files": files(3), "changedFiles": "4"}, False),
        ({"files": [{"filename": file["path"]} for file in files(30)]}, False),
        ({"files": {"nodes": files(3), "totalCount": 4}}, False),
        ({"files": {"nodes": files(3), "pageInfo": MORE}}, False),
        ({"files": {"nodes": files(3000), "pageInfo": LAST}}, False),
    ],
)
def test_kind_of_change_follows_only_from_all_files(fields, is_whole):
    found = pull(export(**fields))
    assert values(found, "changeKind") == (["documented"] if is_whole else [])
    assert "docs/0.md" in values(found, "file")


@pytest.mark.parametrize(("total", "expected"), [(1, True), (400, False)])
def test_targets_and_operators_follow_only_from_all_files(store, write, total, expected):
    listed = [{"path": "src/cuda/ops/softmax.cu"}]
    url = "https://github.com/apache/tvm/pull/12"
    store.ingest(write("a.json", export(url=url, files=listed, changedFiles=total)))
    assert [store.ask(f"ASK {{ ?pr kg:{name} [] }}") for name in ("backend", "touchesOperator")] == [expected] * 2


def test_later_list_that_is_cut_off_does_not_replace_a_whole_one():
    whole = export(files=files(100) + files(50, "src", "c"), labels=["a", "b"])
    cut = export(files=files(100), labels={"nodes": ["a"], "totalCount": 2}, updatedAt="2022-04-01T10:00:00Z")
    both = pull(whole, cut)
    assert (len(values(both, "file")), values(both, "label"), values(both, "changeKind")) == (150, ["a", "b"], [])


def test_pages_in_one_file_make_one_list():
    first = export(files={"nodes": files(2, "src", "c"), "pageInfo": MORE})
    second = export(files={"nodes": files(1), "pageInfo": LAST})
    found = merge(URL, read(first + second)[0], MergeContext())
    assert (values(found, "file"), values(found, "changeKind")) == (["src/0.c", "src/1.c", "docs/0.md"], [])


@pytest.mark.parametrize(("count", "labels"), [(29, ["wip"]), (30, [])])
def test_labels_are_not_replayed_from_the_first_page_of_a_timeline(count, labels):
    events = [{"event": "labeled", "created_at": OPENED, "label": {"name": "wip"}}] * count
    assert values(pull(export(timeline=events)), "label") == labels


@pytest.mark.parametrize(("more", "is_inferred"), [({}, True), ({"totalCount": 1}, False), ({"pageInfo": LAST}, False)])
def test_connection_that_says_nothing_of_its_pages_is_only_inferred_to_be_whole(store, write, more, is_inferred):
    store.ingest(write("a.json", export(reviews={"nodes": reviews(1)} | more)))
    assert store.ask("ASK { ?pr kg:reviewsKnown true }")
    assert store.ask("ASK { ?pr kg:inferred kg:reviewsKnown }") == is_inferred
