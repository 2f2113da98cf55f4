import json
import os
import random
import shlex
import subprocess
import sys
from datetime import datetime, timedelta

import pytest
from helpers import REVIEWED, node, pick

from kg.answers.reviewers.diff_files import files_in
from kg.answers.reviewers.ranking import REMEMBERED_PULLS, PastChange, ReviewHistory
from kg.answers.reviewers.similarity import terms_of

DIFF = "diff --git a/io/new.c b/io/new.c\n--- /dev/null\n+++ b/io/new.c\n@@ -0,0 +1 @@\n+x\n"


def test_reviewers_know_the_folder_and_are_never_the_author(ask):
    assert pick(ask(REVIEWED, "reviewers", stdin=DIFF)[0], "person", "reason")[0] == (
        "bo",
        "reviewed 2 in io, wrote 1 in io",
    )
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


def test_backtest_since_narrows_what_is_predicted_and_not_what_was_known(ask):
    result, _ = ask(REVIEWED, "reviewers", "--backtest", "--since", "2022-03-04")
    assert pick(result["predictions"], "number", "ranking") == [(4, ["cy", "bo"]), (5, ["cy", "bo"])]


def test_limits_on_days_and_repository_leave_other_reviews_out(ask):
    late = node(7, "D", "ada", 1, ["ed"], ["io/a.c"])
    late["reviews"][0]["submittedAt"] = "2022-03-20T00:00:00Z"
    nodes = [*REVIEWED, late, node(1, "A", "ada", 1, ["flo"], ["io/a.c"], repository="acme/engine")]
    arguments = ("reviewers", "io/a.c", "--repo", "apache/tvm")
    assert pick(ask(nodes, *arguments, "--until", "2022-03-02")[0], "person") == [("bo",)]
    assert pick(ask(nodes, *arguments, "--since", "2022-03-03")[0], "person") == [("cy",)]


def test_bots_are_suggested_neither_as_reviewers_nor_as_authors(ask):
    nodes = [node(1, "A", "tidy[bot]", 1, ["tidy[bot]", "lint[bot]"], ["a.c"]), node(2, "B", "ada", 2, [], ["a.c"])]
    assert pick(ask(nodes, "reviewers", "a.c")[0], "person", "reason") == [("ada", "wrote 1 in a.c")]


def test_reason_counts_reviews_of_the_author_and_own_changes(ask):
    rows, _ = ask(REVIEWED, "reviewers", "io/a.c", "--author", "ada")
    assert pick(rows, "person", "last active", "reason") == [
        ("bo", "2022-03-06", "reviewed 2 in io/a.c, 2 by ada, wrote 1 in io/a.c"),
        ("cy", "2022-03-05", "reviewed 3 in all"),
    ]


def test_title_counts_where_the_files_are_unknown(ask):
    nodes = [node(1, "Fix pooling", "ada", 1, ["zo"]), node(2, "Tidy docs", "ada", 1, ["bo"])]
    rows, said = ask([*nodes, node(3, "Faster pooling", "di", 9)], "reviewers", "tvm#3")
    assert pick(rows, "person", "reason")[0] == ("zo", 'reviewed 1 with "pooling"')
    assert "files are not known" in said


def test_review_dated_only_by_its_day_is_not_known_on_that_day(ask):
    nodes = [node(n, "A", "ada", day, [who], ["a.c"]) for n, day, who in ((1, 1, "bo"), (2, 2, "cy"), (3, 3, "di"))]
    nodes[0]["reviews"][0]["submittedAt"] = "2022-03-02"
    assert [sorted(row["ranking"]) for row in ask(nodes, "reviewers", "--backtest")[0]["predictions"]] == [
        [],
        [],
        ["bo", "cy"],
    ]


def test_own_review_is_never_known_even_if_dated_before_the_opening(ask):
    pull = node(1, "A", "ada", 1, ["bo"], ["a.c"]) | {"createdAt": "2022-03-01T11:30:00Z"}
    assert ask([pull], "reviewers", "--backtest")[0]["predictions"][0]["ranking"] == []


def test_printed_queries_run(ask, cli):
    ask(REVIEWED, "reviewers", "tvm#6")
    pulls, files, reviews = cli("reviewers", "tvm#6", "--sparql").stdout.split("\n\n")
    assert "net/b.c" in cli("query", files).stdout
    assert "ada" in cli("query", pulls).stdout
    assert "cy" in cli("query", reviews).stdout


def change(day, file, *reviewers, author="ada"):
    return PastChange(0, day, day, author, terms_of("", (file,)), dict.fromkeys(reviewers, day))


def each_reviewed(file):
    return [change(1, file, "bo"), change(1, file, "zo")]


@pytest.mark.parametrize(
    "changes",
    [
        pytest.param([change(1, "io/b.c", "bo"), change(1, "io/a.c", "zo")], id="reviewed the file, not its folder"),
        pytest.param([*each_reviewed("io/a.c"), *[change(-900, "net/x.h", "bo")] * 9], id="specialises"),
        pytest.param(
            [*each_reviewed("io/a.c"), change(1, "io/a.c", author="zo"), change(1, "x", author="bo")], id="wrote"
        ),
        pytest.param([change(1, "x", "bo"), change(1, "x", "zo", author="me")], id="reviewed the author"),
        pytest.param([change(1, "x", "bo"), change(9, "x", "zo")], id="reviewed just now"),
        pytest.param(
            [*each_reviewed("x"), change(1, "x", author="bo"), change(9, "x", author="zo")], id="wrote just now"
        ),
        pytest.param([change(1, "io/a.c", "bo", "cy"), change(1, "io/a.c", "zo")], id="reviewed alone"),
    ],
)
def test_each_signal_breaks_a_tie_that_the_alphabet_would_break_the_other_way(changes):
    assert list(ReviewHistory(changes).rank("me", terms_of("", ("io/a.c",)), now=10, limit=1)) == ["zo"]


def test_only_the_latest_changes_count():
    history = ReviewHistory([change(0, "a.c", "bo"), *[change(1, "b.c", "cy")] * REMEMBERED_PULLS])
    assert [list(history.rank("", terms_of("", ("a.c",)), now)) for now in (1, 2)] == [["bo"], ["cy"]]


def invented_history():
    """Four pull requests a day. Authors review too, and reviews and merges come up to a week later."""
    dice, people, words = random.Random(3), ["ada", "bo", "cy", "di", "ed", "flo"], ["pool", "conv", "relu", "docs"]

    def instant(hours):
        return f"{datetime(2022, 3, 1) + timedelta(hours=hours):%Y-%m-%dT%H:%M:%SZ}"

    for number in range(1, 100):
        author, *reviewers = dice.sample(people, 3)
        files = [f"{dice.choice(words)}/{dice.choice(words)}_{dice.randrange(number)}.c" for _ in range(2)]
        pull = node(number, " ".join(dice.sample(words, 2)), author, 1, reviewers * 2, files)
        for review in pull["reviews"]:
            review["submittedAt"] = instant(6 * number + dice.randrange(100))
        yield pull | {"createdAt": instant(6 * number), "mergedAt": instant(6 * number + dice.randrange(100, 168))}


@pytest.mark.parametrize("number", [20, 70])
def test_removing_everything_after_a_moment_leaves_the_ranking_at_that_moment(ask, cli, write, number):
    nodes = list(invented_history())
    moment = nodes[number - 1]["createdAt"]
    past = [
        pull
        | {"reviews": [review for review in pull["reviews"] if review["submittedAt"] < moment]}
        | {"mergedAt": pull["mergedAt"] if pull["mergedAt"] < moment else None}
        for pull in nodes[:number]
    ]
    cli("ingest", write("past.json", json.dumps(past)), "--store", "past")
    then = json.loads(cli("reviewers", f"tvm#{number}", "--store", "past", "--format", "json").stdout)
    assert len(then) == 5
    # Scores and reasons are compared too, so a signal cannot leak and hide behind an unchanged order.
    assert ask(nodes, "reviewers", f"tvm#{number}")[0] == then
    replayed = dict(pick(ask(nodes, "reviewers", "--backtest")[0]["predictions"], "number", "ranking"))
    assert replayed[number] == [row["person"] for row in then]


def test_later_changes_and_reviews_move_no_score():
    dice, people = random.Random(3), "abcdefgh"
    changes = [
        change(day, f"{dice.randrange(4)}/{dice.randrange(day)}", author=dice.choice(people))._replace(
            reviews={who: day + dice.randrange(30) for who in dice.sample(people, 2)}
        )
        for day in range(1, 200)
    ]
    whole = ReviewHistory(changes)
    for ours in changes:
        past = ReviewHistory([each.as_of(ours.known) for each in changes if each.known < ours.known])
        question = (ours.author, ours.terms, ours.known)
        assert whole.rank(*question) == pytest.approx(past.rank(*question), rel=1e-9)


def test_files_come_from_a_diff_or_a_list():
    renamed = (
        "diff --git a/x y.c b/z.c\nrename from x y.c\nrename to z.c\ndiff --git a/p.png b/p.png\nBinary files differ\n"
    )
    assert files_in(DIFF + renamed) == ["io/new.c", "x y.c", "z.c", "p.png"]
    assert files_in("a.c\r\n\r\nb c.h\r\n") == ["a.c", "b c.h"]


@pytest.mark.parametrize(("history", "floor"), [("android", "0.72"), ("mathlib4", "0.54"), ("scikit-learn", "0.69")])
def test_accuracy_holds_its_floor(shared, history, floor):
    command = [sys.executable, "tools/score-reviewers", f"reviews/{history}.jsonl.gz", "--mrr", floor]
    env = {**os.environ, "KG": shlex.join([sys.executable, "-m", "kg"])}
    done = subprocess.run(command, cwd=shared, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_open_pull_request_is_ranked_from_what_is_known_now(ask):
    later = [node(n, "A", "ada", n, ["bo"], ["io/a.c"]) for n in (2, 3)]
    waiting = node(1, "B", "cy", 1, [], ["io/a.c"]) | {"mergedAt": None, "state": "OPEN"}
    assert pick(ask([waiting, *later], "reviewers", "tvm#1")[0], "person") == [("bo",)]
