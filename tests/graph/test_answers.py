import json
import random

import pytest

from kg.answers.metrics import absence_factor
from kg.answers.ranking import Change, replay
from kg.answers.reviewers import files_in


def node(number, title, author, day, reviewers=(), files=(), repository="apache/tvm"):
    when = f"2022-03-{day:02}T"
    reviews = [{"author": {"login": who}, "state": "APPROVED", "submittedAt": f"{when}11:00:00Z"} for who in reviewers]
    return {
        "url": f"https://github.com/{repository}/pull/{number}",
        "title": title,
        "author": {"login": author},
        "createdAt": f"{when}10:00:00Z",
        "mergedAt": f"{when}12:00:00Z",
        "reviews": reviews,
        "files": [{"path": path} for path in files],
    }


@pytest.fixture
def ask(cli, store, write):
    def ask(nodes, *arguments, stdin=""):
        store.ingest(write("pulls.json", json.dumps(nodes)))
        done = cli(*arguments, "--format", "json", stdin=stdin)
        return json.loads(done.stdout), done.stderr

    return ask


def pick(rows, *columns):
    return [tuple(row[column] for column in columns) for row in rows]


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


REVIEWED = [
    *(node(n, "A", "ada", n, ["bo"], ["io/a.c"]) for n in (1, 2)),
    *(node(n, "B", "di", n, ["cy"], ["net/b.c"]) for n in (3, 4, 5)),
    node(6, "C", "bo", 6, [], ["io/a.c"]),
]
DIFF = "diff --git a/io/new.c b/io/new.c\n--- /dev/null\n+++ b/io/new.c\n@@ -0,0 +1 @@\n+x\n"


def test_reviewers_know_the_folder_and_are_never_the_author(ask):
    assert pick(ask(REVIEWED, "reviewers", stdin=DIFF)[0], "person", "reason")[0] == ("bo", "reviewed 2 in io")
    assert pick(ask(REVIEWED, "reviewers", "net/b.c")[0], "person")[0] == ("cy",)
    assert pick(ask(REVIEWED, "reviewers", "tvm#6")[0], "person") == [("cy",)]


def test_without_reviews_authors_are_ranked_and_it_says_so(ask):
    rows, said = ask([each | {"reviews": []} for each in REVIEWED], "reviewers", "net/b.c")
    assert (rows[0]["person"], "authors, not reviewers" in said) == ("di", True)


def test_backtest_knows_only_the_past(ask):
    result, _ = ask(REVIEWED, "reviewers", "--backtest")
    assert pick(result["predictions"], "number", "ranking")[:4] == [
        (1, []),
        (2, ["bo"]),
        (3, ["bo"]),
        (4, ["cy", "bo"]),
    ]
    assert result["scores"][0]["mean reciprocal rank"] == 0.6


def test_removing_everything_after_a_moment_leaves_the_ranking_at_that_moment():
    dice, people = random.Random(3), "abcdefgh"
    changes = [
        Change(
            str(n),
            n,
            n,
            dice.choice(people),
            (f"{dice.randrange(4)}/{dice.randrange(9)}",),
            {dice.choice(people): n + dice.uniform(0, 30)},
        )
        for n in range(1, 200)
    ]
    whole = {change.number: ranking for change, ranking, _ in replay(changes)}
    for moment in (20, 90, 150):
        past = [
            each._replace(reviews={w: t for w, t in each.reviews.items() if t < moment})
            for each in changes[: moment - 1]
        ]
        *_, (change, ranking, _) = replay([*past, changes[moment - 1]._replace(reviews={"nobody": 1e9})])
        assert (change.number, ranking) == (moment, whole[moment])


def test_files_come_from_a_diff_or_a_list():
    renamed = (
        "diff --git a/x y.c b/z.c\nrename from x y.c\nrename to z.c\ndiff --git a/p.png b/p.png\nBinary files differ\n"
    )
    assert files_in(DIFF + renamed) == ["io/new.c", "x y.c", "z.c", "p.png"]
    assert files_in("a.c\r\n\r\nb c.h\r\n") == ["a.c", "b c.h"]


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
