import csv
import json

from helpers import REVIEWED, node, pick

from kg.answers.parts.statistics import absence_factor


def test_experts_count_equivalents_and_leave_bots_out(ask):
    nodes = [
        node(1, "Add lookup_table", "ada", 1, ["bo", "tidy[bot]"]),
        node(2, "Fix embedding op", "cy", 2, ["bo"]),
        node(3, "Fix relu", "di", 3, ["bo"]),
    ]
    rows, said = ask(nodes, "experts", "lookup_table")
    assert pick(rows, "person", "wrote", "reviewed", "last active") == [
        ("bo", 0, 2, "2022-03-02"),
        ("cy", 1, 0, "2022-03-02"),
        ("ada", 1, 0, "2022-03-01"),
    ]
    assert "rests on 2 pull requests" in said
    assert "Equivalents included: embedding" in said
    assert pick(ask(nodes, "experts", "lookup_table", "--until", "2022-03-01")[0], "person") == [("ada",), ("bo",)]


def test_missing_reviews_are_unknown_and_a_path_is_whole_names(ask, cli):
    nodes = [node(1, "A", "ada", 1, files=["src/io/a.c"]), node(2, "Fix softmax", "bo", 2, files=["src/iota.c"])]
    assert pick(ask(nodes, "experts", "src/io")[0], "person", "reviewed") == [("ada", 0)]
    del nodes[0]["reviews"]
    assert pick(ask(nodes, "experts", "src/io")[0], "person", "reviewed") == [("ada", None)]
    assert "unknown" in cli("experts", "src/io").stdout
    assert "Did you mean softmax" in cli("experts", "sofmax", status=1).stderr
    assert "Did you mean src/io/a.c" in cli("experts", "a.c", status=1).stderr
    assert "apache/tvm#1" in cli("query", cli("experts", "src/io", "--sparql").stdout).stdout


def test_history_gives_each_operator_its_own_change_and_respects_frameworks(ask):
    nodes = [
        node(4, "Tests for relu, remove scatter_nd", "ada", 9),
        node(7, "Add scatter_nd", "ada", 1, repository="PaddlePaddle/CINN"),
        node(5, "Fix scatter_nd_add", "ada", 5),
        node(8, "Fix gather", "ada", 2),
        node(9, "[ONNX] Fix Gather", "ada", 3),
    ]
    rows, _ = ask(nodes, "history", "scatter_nd")
    assert pick(rows, "pull request", "change") == [("PaddlePaddle/CINN#7", "added"), ("apache/tvm#4", "removed")]
    assert pick(ask(nodes, "history", "gather_elements")[0], "pull request") == [("apache/tvm#8",)]
    assert pick(ask(nodes, "history", "gather", "--framework", "onnx")[0], "pull request") == [("apache/tvm#9",)]
    assert "means different things" in ask(nodes, "history", "gather")[1]


def test_absence_factor():
    assert [absence_factor(counts) for counts in ([1000, 433, 343, 332, 202, 90, 42, 33], [2, 1, 1], [1, 1, 1])] == [
        2,
        1,
        2,
    ]


def test_report_finds_lone_and_absent_experts_and_calls_missing_data_missing(ask, cli):
    nodes = [node(n, "Fix softmax", "ada", n) for n in (1, 2, 3)]
    nodes.append(node(4, "Tidy", "bo", 4) | {"createdAt": "2023-06-01T00:00:00Z", "mergedAt": "2023-06-11T00:00:00Z"})
    sections, _ = ask(nodes, "report")
    assert pick(sections["Operators that depend on one person"]["rows"], "operator", "person") == [("softmax", "ada")]
    assert pick(sections["Operators whose experts have left"]["rows"], "last seen") == [("2022-03-03",)]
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
    assert store.ask("ASK { ?pr kg:daysToFirstReview 11 }")  # It still counts from the opening.
    assert pick(store.report(section="load"), "reviewer") == [("bo",)]
    assert pick(store.report(section="unreviewed"), "pull request", "days") == [("apache/tvm#2", 10)]
    assert pick(store.report(section="trends"), "quarter", "opened") == [("2022 Q1", 2)]
    assert "too few" in waiting.notes[-1]
    page = cli("report", "-o", "-").stdout
    assert ("apache/tvm, from 2022-03-01 to 2022-03-20" in page, 'class="bar"' in page) == (True, False)
    rows = list(csv.DictReader(cli("report", "--format", "csv").stdout.splitlines()))
    assert [row["login"] for row in rows if row["section"] == "Review load"] == ["bo"]


def test_unknown_reviews_are_never_zero(store, write):
    unknown = node(1, "Fix relu", "ada", 1) | {"reviews": None, "reviewRequests": [{"login": "bo"}]}
    store.ingest(write("a.json", json.dumps([unknown, node(2, "Tidy", "ada", 2)])))
    assert [row["title"] for row in store.query("unapproved")] == ["Tidy"]
    assert store.query("unanswered") == []
    assert pick(store.query("who-knows", operator="relu"), "wrote", "reviewed") == [(1, None)]


def test_last_active_last_seen_and_limit_mean_the_same_in_every_answer(store, write):
    nodes = [node(n, "Fix gather op", who, n, files=["a.c"]) for n, who in enumerate(["ada", "ada", "bo"], 1)]
    store.ingest(write("pulls.json", json.dumps([*nodes, node(9, "Other", "ada", 20, repository="acme/other")])))
    experts = store.experts("gather", limit=1)
    for answer in (experts, store.reviewers("a.c", limit=1), store.people(repo="tvm", limit=1), store.work("ada")):
        assert [str(row["last active"]) for row in answer] == ["2022-03-02"]
    assert str(experts[0]["last seen"]) == "2022-03-20"
    assert store.history("gather", limit=2).rows == store.history("gather")[:2]
