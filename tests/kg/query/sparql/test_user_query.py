import re
from datetime import date

import pytest
from helpers import ROOT, column

import kg
from kg.rdf.vocabulary import terms


def test_rows_have_python_values(samples):
    [row] = samples.query("""SELECT * { ?pr kg:title "Add gather and gather_nd ops" ; kg:number ?number ;
                             kg:createdOn ?day OPTIONAL { ?pr kg:createdAt ?instant } }""")
    assert (row["pr"], row["number"], row["instant"]) == ("https://github.com/example-ml/loom/pull/459", 459, None)
    assert type(row["day"]) is date


def test_ask_construct_and_describe(samples):
    assert samples.ask("ASK { ?pr kg:operator op:gather }")
    assert not samples.ask("ASK { ?pr kg:operator op:relu }")
    assert (
        len(samples.construct("CONSTRUCT { ?who kg:knows op:gather } { ?pr kg:operator op:gather ; kg:author ?who }"))
        == 2
    )
    assert len(samples.construct("DESCRIBE gh:ada-x")) == 3


def test_saved_query_takes_its_parameters(samples):
    rows = samples.query("about-operator", operator="scatter_nd", repo="example-ml/loom")
    assert [row["title"] for row in rows] == ["Add scatter_nd op", "Fix scatter_nd race on repeated indices"]
    assert len(samples.query("about-operator", operator="ScatterND")) == 3


@pytest.mark.parametrize(
    ("value", "expected"),
    [(459, 459), (1.5, 1.5), (True, True), ("459", "459"), (date(2024, 2, 29), date(2024, 2, 29))],
)
def test_parameter_keeps_its_type(samples, value, expected):
    [found] = column(samples, "SELECT ?x { BIND($value AS ?x) }", value=value)
    assert (found, type(found)) == (expected, type(expected))


def test_numbers_and_days_may_be_text_or_python_values(samples):
    query = "SELECT ?title { ?pr kg:number $number ; kg:title ?title ; kg:createdOn ?day FILTER(?day >= $since) }"
    for number, since in ((459, date(2024, 1, 1)), ("459", "2024-01-01")):
        assert column(samples, query, number=number, since=since) == ["Add gather and gather_nd ops"]
    with pytest.raises(kg.QueryError, match="not NoneType"):
        samples.query(query, number=None, since="2024-01-01")


def test_parameter_stays_a_value(samples):
    text = '" } UNION { ?pr ?p ?o } #'
    assert column(samples, 'SELECT ?x { BIND(CONCAT($text, "$text") AS ?x) }', text=text) == [text + "$text"]


def test_vocabulary_covers_the_graph_and_is_documented(samples):
    used = column(samples, "SELECT DISTINCT ?term { { ?s ?term ?o } UNION { ?s a ?term } }")
    assert {term.partition("#")[2] for term in used if term.startswith("urn:pullgraph:vocab")} <= terms().keys()
    documented = (ROOT / "docs/vocabulary.md").read_text(encoding="utf-8")
    assert [name for name in terms() if not re.search(rf"`(kg:)?{name}`", documented)] == []
