import json
from datetime import date

import pytest
from helpers import node, pick


def test_report_finds_lone_and_absent_experts(ask, unreviewed_pulls):
    sections, _ = ask(unreviewed_pulls, "report")
    assert pick(sections["Operators that depend on one person"]["rows"], "operator", "person") == [("softmax", "ada")]
    assert pick(sections["Operators whose experts have left"]["rows"], "last seen") == [("2022-03-03",)]


def test_experts_have_left_one_repository_though_they_work_in_another(store, write, unreviewed_pulls):
    elsewhere = node(9, "Fix softmax", "ada", 1, repository="acme/engine") | {"mergedAt": "2023-06-11T00:00:00Z"}
    store.ingest(write("a.json", json.dumps([*unreviewed_pulls, elsewhere])))
    departures = pick(store.report(section="departures"), "operator", "repository", "last seen", "last seen there")
    assert departures == [("softmax", "apache/tvm", date(2023, 6, 11), date(2022, 3, 3))]
    assert "last seen" not in store.report(section="departures").for_reading().columns
    assert pick(store.experts("softmax", repo="tvm"), "person", "status") == [("ada", "gone quiet")]


@pytest.mark.parametrize(("merged", "expected"), [("2022-03-05", [("ada", "bo")]), ("2023-05-01", [])])
def test_one_change_takes_an_operator_over_only_if_it_is_recent(store, write, unreviewed_pulls, merged, expected):
    fix = node(5, "Fix softmax", "bo", 5) | {"mergedAt": f"{merged}T12:00:00Z"}
    store.ingest(write("a.json", json.dumps([*unreviewed_pulls, fix])))
    assert pick(store.report(section="departures"), "experts", "still active") == expected
