import pytest

from kg.query.sparql.hints import placed_hints
from kg.query.sparql.saved import saved_queries
from kg.store.snapshot import reading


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


def marked_by_hints(samples, query):
    with reading(samples.path) as snapshot:
        hints = list(placed_hints(snapshot, query))
    for start, stop in sorted((place for hint in hints for place in hint.places), reverse=True):
        query = f"{query[:start]}«{query[start:stop]}»{query[stop:]}"
    return query, " ".join(hint.text for hint in hints)


@pytest.mark.parametrize(
    ("marked", "advice"),
    [
        ("SELECT ?pr «?titel» { ?pr kg:title ?title } ORDER BY «?titel»", "Did you mean ?title?"),
        ("SELECT (COUNT(«?PR») AS ?n) { ?pr kg:title [] } ORDER BY ?n", "Did you mean ?pr?"),
        ("SELECT ?pr { ?pr kg:number ?number FILTER(«?numbr» > 3) }", "Did you mean ?number?"),
        ("SELECT «?n» { ?pr kg:title ?t FILTER(«?n» > 3) }", "Nothing binds ?n"),
        ("SELECT «?t» { { SELECT ?pr { ?pr kg:title ?t } } }", "only what it selects"),
        ("SELECT «?who» { ?pr kg:title [] FILTER NOT EXISTS { ?pr kg:author ?who } }", "pass on nothing"),
        ("CONSTRUCT { ?pr rdfs:comment «?titel» } { ?pr kg:title ?title }", "Did you mean ?title?"),
        ("SELECT * { ?pr «rdfs:lable» ?name }", "Did you mean rdfs:label?"),
        ('SELECT * { ?pr kg:mergedOn "2024-01-01"^^«xsd:Date» }', "Did you mean xsd:date?"),
        ("SELECT * { ?pr kg:repository «gh:loom» }", "<https://github.com/example-ml/loom>"),
        ("SELECT * { ?pr kg:repository «<https://github.com/example-ml/lom>» }", "example-ml/loom>"),
    ],
)
def test_hint_marks_what_matches_nothing(samples, marked, advice):
    found, texts = marked_by_hints(samples, marked.replace("«", "").replace("»", ""))
    assert (found, advice in texts) == (marked, True)


def test_sound_queries_get_no_hint(samples):
    queries = [
        "SELECT ?a ?b ?c ?d { VALUES (?a ?b) { (1 2) } BIND(1 AS ?c) [ kg:title ?t ] } VALUES ?d { 1 }",
        "SELECT ?t ?y { { SELECT * { ?pr kg:title ?t ; kg:mergedOn ?d } } } GROUP BY ?t (YEAR(?d) AS ?y)",
        "SELECT ?n { ?pr kg:title ?t LATERAL { SELECT (STRLEN(?t) AS ?n) {} } }",
        "SELECT (IF(?n > 1, ?n, ?nothing) AS ?m) { ?pr kg:number ?n FILTER EXISTS { ?pr ?p ?o FILTER(?o = ?n) } }",
        "PREFIX op: <urn:mine:> PREFIX gh: <https://github.com/> ASK { ?pr ?p op:x, gh:example-ml\\/loom. }",
        *(query.text for query in saved_queries().values()),
    ]
    assert [query for query in queries if marked_by_hints(samples, query) != (query, "")] == []
