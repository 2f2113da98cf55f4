"""What holds for several questions alike."""

import json

from helpers import node, pick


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
