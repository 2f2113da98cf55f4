"""The graph, the report, the saved queries and the exported tables count by one rule."""

import json

import pytest
from helpers import node, pick

import kg
from kg.export.tables import FLAT_TABLES
from kg.store.snapshot import reading


def moment(day):
    return f"2022-03-{day:02}T10:00:00Z"


def pull(repository, *reviews, ready=None, **more):
    """Ada opens it on the 2nd, and it is merged on the 20th. A review is a login, a verdict and a moment."""
    return node(1, repository, "ada", 2, repository=f"acme/{repository}") | {
        "mergedAt": moment(20),
        "reviews": [{"author": {"login": who}, "state": said, "submittedAt": when} for who, said, when in reviews],
        "timelineItems": [{"__typename": "ReadyForReviewEvent", "createdAt": moment(ready)}] if ready else [],
        **more,
    }


CLOSED = {"state": "CLOSED", "mergedAt": None, "closedAt": moment(20)}
PULLS = [
    pull("plain", ("ada", "COMMENTED", moment(3)), ("ci[bot]", "APPROVED", moment(4)), ("bo", "APPROVED", moment(5))),
    pull("drafted", ("bo", "COMMENTED", moment(3)), ("cy", "APPROVED", moment(12)), ready=10),
    pull("late", ("di", "APPROVED", "2022-03-20T10:00:01Z"), reviewRequests=[{"login": "di"}]),
    pull("afterthought", ("bo", "COMMENTED", moment(3)), ("bo", "APPROVED", moment(25))),
    pull("closed", ("bo", "COMMENTED", moment(25)), **CLOSED),
    pull("undated", ("bo", "APPROVED", None), ("cy", "COMMENTED", moment(5))),
    pull("eastern", ("bo", "APPROVED", "2022-03-21")),
    pull("contradicting", ("bo", "APPROVED", moment(1)), mergedAt=moment(1)),
]
DAYS = {
    "plain": (3, 18),
    "drafted": (2, 10),
    "late": (None, 18),
    "afterthought": (1, 18),
    "closed": (None, None),
    "undated": (None, 18),
    "eastern": (19, 18),
    "contradicting": (None, None),
}


@pytest.fixture(scope="module")
def waits(tmp_path_factory):
    folder = tmp_path_factory.mktemp("waits")
    (folder / "pulls.json").write_text(json.dumps(PULLS))
    store = kg.open(folder / "store")
    store.ingest(folder / "pulls.json")
    return store


@pytest.mark.parametrize(("name", "days"), DAYS.items())
def test_days_are_the_same_everywhere(waits, name, days):
    medians = dict(pick(waits.report(section="waiting", repo=name), "until", "median"))
    assert (medians.get("the first review by a person"), medians.get("the merge")) == days
    assert pick(waits.report(section="trends", repo=name), "days to the first review", "days to the merge") == [days]
    saved = pick(waits.query("time-to-merge", repo=name), "to_first_review", "to_merge")
    assert saved == ([days] if days[1] else [])
    table = FLAT_TABLES["changes"]
    with reading(waits.path) as snapshot:
        rows = [dict(zip(table.columns, row, strict=True)) for row in table.rows(snapshot)]
    assert pick([row for row in rows if row["title"] == name], "days_to_first_review", "days_to_merge") == [days]


def test_review_after_the_merge_neither_approves_nor_answers(waits):
    assert {row["title"] for row in waits.query("unapproved")} == {"late", "afterthought"}
    assert pick(waits.query("unanswered"), "person") == [("https://github.com/di",)]


def test_saved_queries_count_reviews_as_the_report_does(waits):
    assert pick(waits.report(section="load"), "reviewer", "reviewed") == [("bo", 6), ("cy", 2)]
    assert pick(waits.query("top-reviewers"), "reviewed") == [(6,), (2,)]
    assert pick(waits.query("who-reviews-whom"), "pull_requests") == pick(waits.report(section="pairs"), "reviewed")
