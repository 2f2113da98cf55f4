import json


def test_show_quotes_the_evidence_and_marks_inferences(cli, samples):
    printed = cli("show", "example-ml/loom#475", "--why", "--store", samples.path).stdout
    assert "example-ml/loom  (inferred)" in printed
    assert 'line 1: "Add scatter_nd op#475"' in printed
    rows = json.loads(cli("show", "gather", "--why", "--format", "json", "--store", samples.path).stdout)
    quotes = [row["quote"] for row in rows if row["property"] == "subject of"]
    assert len(quotes) == 3
    assert all("gather" in quote for quote in quotes)
    assert "Did you mean mira-x" in cli("show", "mira-y", "--store", samples.path, status=1).stderr
