import json

import pytest
from helpers import node


def json_lines(nodes):
    return "".join(json.dumps(each) + "\n" for each in nodes)


def counts(summary):
    return summary.added, summary.changed, summary.removed


@pytest.mark.parametrize("others", [0, 60], ids=["index rebuilt", "index patched"])
def test_summary_counts_what_was_added_changed_and_removed(store, write, cli, others):
    rest = [node(number, "Same", "ada", 1) for number in range(10, 11 + others)]
    store.ingest(write("rest.jsonl", json_lines(rest)), write("one.json", json.dumps(node(6, "F", "ada", 1))))
    first = [node(1, "A", "ada", 1), node(2, "B", "bo", 2), node(3, "C", "cy", 3)]
    assert counts(store.ingest(write("prs.jsonl", json_lines(first)))) == (3, 0, 0)
    second = [node(4, "D", "di", 4), node(5, "E", "di", 4), first[0], node(2, "Renamed", "bo", 2)]
    write("one.json", json.dumps(node(7, "G", "ada", 1)))
    assert "3 added, 1 changed, 1 removed" in cli("ingest", write("prs.jsonl", json_lines(second)), "one.json").stdout
