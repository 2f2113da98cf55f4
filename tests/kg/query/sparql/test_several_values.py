"""A parameter with several values."""

import json

import pytest
from helpers import column, node, pick

import kg
from kg.query.sparql.saved import saved_queries


@pytest.fixture(scope="module")
def three(tmp_path_factory):
    folder = tmp_path_factory.mktemp("three")
    nodes = [
        node(1, "Add relu and softmax ops", "ada", 1, ["bo", "cy"]),
        node(2, "Fix relu", "bo", 2, ["cy"], repository="Tencent/ncnn"),
        node(3, "Fix gelu", "cy", 3, ["ada"], repository="acme/engine"),
    ]
    (folder / "pulls.json").write_text(json.dumps(nodes))
    store = kg.open(folder / "store")
    store.ingest(folder / "pulls.json")
    return store


@pytest.mark.parametrize(
    ("pattern", "numbers"),
    [
        ("?pr kg:reviewedBy $who", [1, 2]),
        ("?pr kg:title ?title ; kg:reviewedBy $who ; kg:state ?state FILTER(?n > 1.5)", [2]),
        ("?pr kg:review [ kg:reviewer $who ] .", [1, 2]),
        ("OPTIONAL { ?pr kg:draft ?draft } $who ^(kg:author|kg:mergedBy) ?pr", [2, 3]),
        ("MINUS { ?pr kg:reviewedBy $who }", [3]),
        ("FILTER NOT EXISTS { ?pr kg:author $who }", [1]),
        ("?pr kg:author ?a FILTER(?a = $who && ?n < 3)", [2]),
        ("?pr kg:author ?a FILTER sameTerm(?a, $who)", [2, 3]),
        ("?pr kg:author $who MINUS { ?pr kg:reviewedBy $who }", [3]),
        ("VALUES ?who { $who } ?pr kg:author ?who", [2, 3]),
    ],
)
def test_pattern_matches_any_value_once(three, pattern, numbers):
    assert column(three, f"SELECT ?n {{ ?pr kg:number ?n . {pattern} }}", who=["bo", "cy"]) == numbers


@pytest.mark.parametrize(
    "query",
    [
        "SELECT * { BIND($who AS ?x) }",
        "SELECT ($who AS ?x) {}",
        "SELECT * { ?pr kg:author ?a FILTER(?a != $who) }",
        "SELECT * { ?pr kg:author $who . $who kg:login ?login }",
    ],
)
def test_use_without_a_clear_meaning_is_refused(three, query):
    with pytest.raises(kg.QueryError, match='"who" has several values, and its use on line 1'):
        three.query(query, who=["bo", "cy"])


def test_saved_queries_count_all_values_together(three):
    rows = three.query("who-knows", operator=("relu", "softmax"), repo=["tvm", "ncnn"])
    assert pick(rows, "wrote", "reviewed") == [(1, 1), (0, 2), (1, 0)]
    with pytest.raises(kg.UsageError, match="since takes one value"):
        three.query("came-back", since=["2020", "2021"])


WITHOUT_RELEASES = {name: query for name, query in saved_queries().items() if name != "release"}


@pytest.mark.parametrize("query", WITHOUT_RELEASES.values(), ids=WITHOUT_RELEASES)
def test_naming_every_repository_is_like_naming_none(three, query):
    values = {"who": ["ada", "bo"], "operator": ["relu", "gelu"], "pr": ["tvm#1", "ncnn#2"]}
    values |= {"repo": ["tvm", "ncnn"], "other": ["engine", "ncnn"]}
    needed = {name: values[name] for name in query.takes.split() if name in values}
    rows = three.query(query.name, **needed)
    if "[repo]" in query.takes:
        assert three.query(query.name, **needed, repo=["tvm", "ncnn", "engine"]) == rows
