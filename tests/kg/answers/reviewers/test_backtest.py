import json
import random
from datetime import datetime, timedelta

import pytest
from helpers import REVIEWED, node, pick
from repositories import Repository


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


def test_clone_is_replayed_in_the_order_of_landing_beside_the_authors_of_the_same_files(store, tmp_path):
    repo = Repository(tmp_path / "clone")
    for number, author, reviewer in ((9, "bo", "cy"), (3, "di", "bo"), (5, "ed", "bo")):  # All on one day.
        message = f"Work (#{number})\n\nReviewed By: {reviewer}"
        repo.commit(message, "a.c", author=f"{author} <{author}@users.noreply.github.com>")
    store.ingest(repo.path, diffs=False, commits=False)
    answer = store.reviewers(backtest=True)
    rankings = [(each["number"], sorted(each["ranking"])) for each in answer.predictions]
    assert rankings == [(9, []), (3, ["cy"]), (5, ["bo", "cy"])]
    assert answer.predictions[2]["ranking"] == [row["person"] for row in store.reviewers("engine#5")]
    # Bo is the only earlier author for #3, and comes after Di, the later one, for #5.
    assert pick(answer, "method", "mean reciprocal rank")[2] == ("recent authors of the same files", 0.5)
    assert "order of landing" in " ".join(answer.as_json()["notes"])
