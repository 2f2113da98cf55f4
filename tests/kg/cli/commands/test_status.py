import json


def test_status_counts_what_each_repository_has(cli, samples):
    rows = json.loads(cli("status", "--format", "json", "--store", samples.path).stdout)
    assert [(row["repository"], row["pull requests"], row["with operator"]) for row in rows] == [
        ("example-ml/loom", 11, 10),
        ("example-ml/spindle", 10, 9),
        ("example-ml/bobbin", 9, 8),
    ]
