"""Each mistake is marked at the token to change, with a reason. «» stand around that token in the queries here."""

import pytest

from kg.errors import QuerySyntaxError

MISTAKES = {
    "SELECT ?a«,» ?b { ?a kg:title ?b }": "no commas",
    "SELECT * { ?a kg:title ?b, ?c } ORDER BY ?a«,» ?b": "ORDER BY takes spaces",
    "SELECT * { VALUES ?n { 1«,» 2 } }": "VALUES takes spaces",
    "SELECT * { ?a kg:number ?n FILTER(?n«==»3) }": 'one "="',
    "SELECT * { ?a kg:number ?n FILTER(?n «<>» 3) }": "Write !=",
    "SELECT * { ?a kg:number ?n FILTER(?n NOT IN (1, 2) «and» ?n < 9) }": "Write &&",
    'SELECT * { ?a kg:title ?t FILTER(?t «LIKE» "%x%") }': "CONTAINS",
    "SELECT * { ?a kg:title ?t FILTER(?t «IS NOT NULL») }": "BOUND",
    'SELECT * { ?a kg:title ?t FILTER(«lower»(?t) = "x") }': "LCASE",
    'SELECT * { ?a kg:title ?t FILTER(«CONTAINS»(?t "x")) }': "2 arguments",
    'SELECT * { ?a kg:title ?t FILTER(REGEX(?t, "\\\\w«\\d»")) }': "doubled",
    "SELECT * { ?a kg:number ?n «FILTER» ?n > 3 }": "needs brackets",
    "SELECT * { ?a kg:number «=» 3 }": "belongs in a FILTER",
    "SELECT * { ?a kg:number ?n «NOT» EXISTS { ?a kg:title ?t } }": "FILTER is missing",
    "SELECT * { ?a kg:number ?n FILTER(«COUNT»(?n) > 1) }": "HAVING",
    "SELECT * { ?a kg:number ?n BIND(?n + 1 AS «?n») }": "new name",
    "SELECT * { ?a kg:mergedOn «2024-01-31» }": '"2024-01-31"^^xsd:date',
    "SELECT * { ?a kg:title ?t } «LIMIT» 3 ORDER BY ?a": "after ORDER BY",
    "SELECT * { { SELECT ?a { ?a ?b ?c } «ORDER» BY ?a GROUP BY ?a } } LIMIT 1": "after GROUP BY",
    "SELECT * { ?a kg:title ?t «LIMIT» 3 }": 'after the closing "}"',
    "SELECT * { ?a kg:title ?t } «FILTER»(?t)": "inside the braces",
    "SELECT * { ?a kg:title ?t } ORDER BY ?t «DESC»": "DESC(?n)",
    "SELECT * { ?a kg:title ?t } OFFSET 1 LIMIT 1«;»": "does not end with",
    "SELECT «(COUNT(?a))» { ?a kg:title ?t }": "(COUNT(?a) AS ?n)",
    "SELECT * { ?a kg:repository «gh:apache/TVM» . }": "<https://github.com/apache/tvm>",
    "SELECT * { «gh:apache/tvm#12» kg:title ?t }": "<https://github.com/apache/tvm/pull/12>",
    "SELECT * { ?a kg:repository «apache/tvm» }": "<https://github.com/apache/tvm>",
    "SELECT * { ?a kg:repository «https://github.com/apache/tvm». }": "angle brackets",
    'SELECT * { ?a kg:author/rdfs:label "x"@en ; kg:mergedBy «@Ada» }': "gh:ada",
    "SELECT «?pull-request» { ?a kg:title ?t }": "?pull_request",
    "SELECT * { ?a kg:title ?t } «--» it's all": '"#"',
    "SELECT * { ?a «kg:title» . ?a kg:number ?n }": "three parts",
    "SELECT * { ?a kg:title ?t «;» ?a kg:number ?n }": "a dot",
    "SELECT ?a «DISTINCT» { ?a kg:title ?t }": "cannot follow",
    "SELECT * { ?a kg:number ?n FILTER(?n > 3 «|» ?n < 2) ?a kg:title ?title }": "cannot follow",
}


@pytest.mark.parametrize(("marked", "reason"), MISTAKES.items())
def test_mistake_is_marked_at_its_token_with_a_reason(samples, marked, reason):
    query = marked.replace("«", "").replace("»", "")
    with pytest.raises(QuerySyntaxError) as raised:
        samples.query(query)
    start, stop = raised.value.start, raised.value.stop
    assert f"{query[:start]}«{query[start:stop]}»{query[stop:]}" == marked
    assert reason in str(raised.value).partition("\n")[0]


def test_parameter_where_no_variable_may_stand_does_not_take_the_blame(samples):
    query = "SELECT * { VALUES ?r { $repo } ?pr kg:repository ?r ; kg:title ?t ?extra }"
    with pytest.raises(QuerySyntaxError) as raised:
        samples.query(query, repo="loom")
    assert query[raised.value.start : raised.value.stop] == "?extra"
