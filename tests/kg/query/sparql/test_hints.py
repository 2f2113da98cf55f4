import pytest


@pytest.mark.parametrize("query", ["SELECT * FROM <urn:x> { ?s ?p ?o }", "SELECT * { graph ?g { ?s ?p ?o } }"])
def test_named_graph_gets_a_hint(cli, samples, query):
    assert "no named graphs" in cli("query", query, "--store", samples.path).stderr


def test_unknown_names_get_a_hint_and_labels_put_names_into_csv(cli, samples):
    query = "SELECT ?pr { ?pr kg:operator op:gathr ; kg:author gh:Ada-X }"
    hints = cli("query", query, "--store", samples.path).stderr
    assert ("Did you mean op:gather" in hints, "Did you mean gh:ada-x?" in hints) == (True, True)
    query = "SELECT ?pr ?who { ?pr kg:number 459 ; kg:author ?who }"
    printed = cli("query", query, "--format", "csv", "--labels", "--store", samples.path).stdout
    assert printed == "pr,who\nexample-ml/loom#459,ada-x\n"
