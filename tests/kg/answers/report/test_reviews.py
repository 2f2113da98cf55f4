import csv
import json

from helpers import REVIEWED, node, pick


def test_report_without_reviews_times_the_merge_and_calls_the_load_unknown(ask, cli, unreviewed_pulls):
    sections, _ = ask(unreviewed_pulls, "report")
    assert pick(sections["Days of waiting"]["rows"], "until", "median", "90th percentile") == [("the merge", 0.08, 10)]
    assert "Review load\nUnknown" in cli("report").stdout


def test_report_counts_reviews_and_groups_people(ask):
    sections, _ = ask(REVIEWED, "report")
    assert pick(sections["Review load"]["rows"], "reviewer", "reviewed", "share") == [
        ("cy", 3, "60%"),
        ("bo", 2, "40%"),
    ]
    assert pick(sections["Communities"]["rows"], "around") == [("ada, bo",), ("cy, di",)]


def review(who, when):
    return {"author": {"login": who}, "state": "APPROVED", "submittedAt": f"2022-03-{when:02}T10:00:00Z"}


def test_waiting_counts_from_ready_and_only_people_while_it_was_open(store, write, cli):
    ready = {"__typename": "ReadyForReviewEvent", "createdAt": "2022-03-10T10:00:00Z"}
    reviews = [review("cursor", 10), review("bo", 12), review("cy", 25)]
    drafted = node(1, "A", "ada", 1) | {
        "mergedAt": "2022-03-20T10:00:00Z",
        "reviews": reviews,
        "timelineItems": [ready],
    }
    unreviewed = node(2, "B", "ada", 15) | {"mergedAt": None, "state": "OPEN"}
    store.ingest(write("a.json", json.dumps([drafted, unreviewed])))
    waiting = store.report(section="waiting")
    assert pick(waiting, "until", "median") == [("the first review by a person", 2), ("the merge", 10)]
    assert store.ask("ASK { ?pr kg:daysToFirstReview 2 ; kg:daysToMerge 10 }")
    assert pick(store.report(section="load"), "reviewer") == [("bo",)]
    assert pick(store.report(section="unreviewed"), "pull request", "days") == [("apache/tvm#2", 10)]
    assert pick(store.report(section="trends"), "quarter", "opened") == [("2022 Q1", 2)]
    assert "too few" in waiting.notes[-1]
    page = cli("report", "-o", "-").stdout
    assert ("apache/tvm, from 2022-03-01 to 2022-03-20" in page, 'class="bar"' in page) == (True, False)
    rows = list(csv.DictReader(cli("report", "--format", "csv").stdout.splitlines()))
    assert [row["login"] for row in rows if row["section"] == "Review load"] == ["bo"]
