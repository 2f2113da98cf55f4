import csv
import json
from datetime import date, timedelta

from helpers import REVIEWED, node, pick

from kg.answers.report import reviews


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


def lasting(number, opened, days):
    merged = date.fromisoformat(opened) + timedelta(days)
    return node(number, "A", "ada", 1) | {"createdAt": f"{opened}T10:00:00Z", "mergedAt": f"{merged}T10:00:00Z"}


def test_sample_that_was_cut_by_merge_date_is_no_trend(store, write):
    stragglers = [lasting(1, "2021-02-01", 440), lasting(2, "2021-11-01", 170), lasting(3, "2022-02-01", 80)]
    latest = [lasting(number, "2022-04-20", 1) for number in range(4, 16)]
    store.ingest(write("cut.json", json.dumps(stragglers + latest)))
    columns = "quarter", "days to the merge", "merges timed", "sample"
    trends = store.report(section="trends")
    cut = [(quarter, None, 0, "cut") for quarter in ("2022 Q1", "2021 Q4", "2021 Q1")]
    assert pick(trends, *columns) == [("2022 Q2", 1, 12, ""), *cut]
    assert "Up to 2022 Q1, the sample seems cut" in trends.notes[0]

    quick = [lasting(20 + n, day, 2) for n, day in enumerate(["2021-02-01", "2021-11-01", "2022-02-01"] * 4)]
    store.ingest(write("rest.json", json.dumps(quick)))
    assert pick(store.report(section="trends"), *columns)[1] == ("2022 Q1", 2, 5, "")
    assert pick(store.report(section="trends", since="2022"), *columns)[1:] == [("2022 Q1", 2, 5, ""), *cut[1:]]


def test_what_waits_for_its_author_is_set_aside(store, write):
    cases = [
        ("Tidy", ["awaiting-review", "wipe-cache"]),
        ("Tidy", ["docs", "S-waiting-on-author"]),
        ("Tidy", ["status: need update"]),
        ("[Relay][WIP] Tidy", []),
        ("Wipe the cache", ["needs-review", "release-blocked-by-this"]),
    ]
    nodes = [
        node(n, title, "ada", n) | {"mergedAt": None, "state": "OPEN", "labels": [{"name": name} for name in labels]}
        for n, (title, labels) in enumerate(cases, 1)
    ]
    store.ingest(write("a.json", json.dumps(nodes)))
    waiting = store.report(section="unreviewed")
    assert pick(waiting, "labels") == [("awaiting-review, wipe-cache",), ("needs-review, release-blocked-by-this",)]
    assert "It leaves out 3" in waiting.notes[0]
    reasons = [row["because"] for row in store.report(section="aside")]
    assert reasons == ["S-waiting-on-author", "status: need update", "its title"]


def test_communities_of_a_huge_project_leave_out_the_rarest_pairs(store, write, monkeypatch):
    pairs = [("ada", "bo")] * 5 + [("cy", "di")] * 5 + [("bo", "cy"), ("ed", "ada")]
    nodes = [node(number, "A", author, number, [reviewer]) for number, (reviewer, author) in enumerate(pairs, 1)]
    store.ingest(write("pulls.json", json.dumps(nodes)))
    assert [row["people"] for row in store.report(section="communities")] == [3, 2]
    monkeypatch.setattr(reviews, "MOST_PAIRS_IN_COMMUNITIES", 3)
    answer = store.report(section="communities")
    assert [row["people"] for row in answer] == [2, 2]
    assert "Of 4 pairs of a reviewer and an author, only the 2 count that have 2 reviews or more." in answer.notes
