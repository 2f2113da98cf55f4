import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from datetime import date

import pytest
from helpers import ROOT, column

import kg
from kg.rdf.vocabulary import terms


def test_rows_have_python_values(samples):
    [row] = samples.query("""SELECT * { ?pr kg:title "Add gather and gather_nd ops" ; kg:number ?number ;
                             kg:createdOn ?day OPTIONAL { ?pr kg:createdAt ?instant } }""")
    assert (row["pr"], row["number"], row["instant"]) == ("https://github.com/example-ml/loom/pull/459", 459, None)
    assert isinstance(row["day"], date)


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
    with pytest.raises(kg.QueryError, match="not list"):
        samples.query(query, number=[459], since="2024-01-01")


def test_parameter_stays_a_value(samples):
    text = '" } UNION { ?pr ?p ?o } #'
    assert column(samples, 'SELECT ?x { BIND(CONCAT($text, "$text") AS ?x) }', text=text) == [text + "$text"]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT ?t { ?pr kg:titel ?t }", "Did you mean kg:title"),
        ("SELECT ?t { ?pr a kg:pullrequest }", "Did you mean kg:PullRequest"),
        ("SELECT ?pr { ?pr kg:operator op:hardswish }", "Did you mean op:hard_swish"),
        ("SELECT ?t {\n ?pr kg:title }", "line 2, column"),
        ("SELECT ?t { ?pr dc:title ?t }", 'column 17: the prefix "dc:" is not declared'),
        ("SELECT ?t { ?pr kg:title ?t", "do not pair up"),
        ("PREFIX a: <urn:a> DELETE WHERE { ?s ?p ?o }", "only read"),
        ("SELECT * {\n ?a kg:title ?t\n ?a kg:number ?n\n ?a kg:state ?s }", 'line 2, column 14: a dot "." is missing'),
        ("SELECT * { ?a kg:title ?t kg:number 4 }", 'a semicolon ";" is missing after'),
        ('SELECT * { ?a kg:title "open }', 'column 24: the quote " is not closed'),
        ("SELECT * { ?a kg:title “x” }", "curly quote"),
        ("SELECT * { ?a ?b ?c FILTER(STRLEN(?c) > 1 }", r'column 27: .* "\(" is never closed'),
        ("SELCT * { ?a ?b ?c }", "Did you mean SELECT"),
        ("SELECT * { ?a ?b ?c OPTINAL { ?c ?d ?e } }", "Did you mean OPTIONAL"),
        ("SELECT ?a (COUNT(*) AS ?n) { ?a ?b ?c }", r'needs "GROUP BY \?a"'),
        ("SELECT ?a ?b (COUNT(*) AS ?n) { ?a ?b ?c } GROUP BY ?a", r"\?b is selected, so it has to be in GROUP BY"),
        ("SELECT COUNT(?a) { ?a ?b ?c }", "needs brackets and a name"),
        ("SELECT ?a { ?a ?b ?c } ORDER ?a", "BY is missing"),
        ("top-reviewer", "Did you mean top-reviewers"),
        ("who-knows", "operator=VALUE"),
    ],
)
def test_mistakes_are_explained(samples, query, message):
    with pytest.raises(kg.QueryError, match=message):
        samples.query(query)


@pytest.mark.parametrize(
    "pattern",
    [
        "?pr kg:repository $repo . ?pr kg:operator op:topk",
        "?pr kg:repository $repo ; kg:operator op:topk .",
        "?pr kg:operator op:topk ; kg:repository $repo",
        "?pr a kg:PullRequest ; kg:repository/kg:forkOf* $repo ; kg:operator op:topk",
        "?pr kg:operator ?op ; kg:repository ?r FILTER(?r = $repo && (?op = op:topk))",
        "?pr kg:operator ?op ; kg:repository ?r FILTER(?op = op:topk && sameTerm(?r, $repo))",
        "?pr kg:operator ?op ; kg:repository ?r FILTER sameTerm(?r, $repo) FILTER(?op = op:topk)",
        "VALUES ?r { $repo } ?pr kg:operator op:topk ; kg:repository ?r",
        "?pr kg:operator op:topk FILTER NOT EXISTS { ?pr kg:repository $repo }",
    ],
)
def test_empty_parameter_takes_only_its_own_condition_with_it(samples, pattern):
    query = f"# Takes: [repo]\nSELECT ?pr {{ {pattern} }}"
    expected = column(samples, "SELECT ?pr { ?pr kg:operator op:topk }")
    assert column(samples, query) == column(samples, query, repo="") == expected


@pytest.mark.parametrize("pattern", ["BIND($repo AS ?r)", "?pr kg:repository ?r FILTER(?r = $repo || ?r = gh:a)"])
def test_empty_parameter_that_cannot_go_alone_is_refused(samples, pattern):
    with pytest.raises(kg.QueryError, match="line 2 cannot be left out"):
        samples.query(f"# Takes: [repo]\nSELECT * {{ {pattern} }}")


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


@pytest.mark.parametrize("keyword", ["SERVICE ", "service", "SERVICESILENT", "?s ?p 1SERVICE", r"\u0053ERVICE "])
def test_service_never_calls_out(samples, keyword):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        with pytest.raises(kg.QueryError):
            samples.ask(f"ASK {{ {keyword}<http://127.0.0.1:{server.getsockname()[1]}/> {{ ?s ?p ?o }} }}")
        with pytest.raises(BlockingIOError):
            server.accept()


def test_the_word_service_is_allowed_as_text(samples):
    assert column(samples, 'SELECT ?service { BIND("web service" AS ?service) } # service') == ["web service"]


def test_query_comes_from_an_argument_a_file_or_standard_input(cli, samples, write):
    query = "SELECT ?pr ?who { ?pr kg:number 459 ; kg:author ?who }"
    file = write("q.rq", query.encode("utf-16"))
    for arguments, stdin in (([query], ""), ([file], ""), (["-"], query), ([], query)):
        printed = cli("query", "--store", samples.path, *arguments, stdin=stdin).stdout
        assert printed.split() == ["pr", "who", "example-ml/loom#459", "ada-x"]
    answer = json.loads(cli("query", "--store", samples.path, "--format", "json", query).stdout)
    assert answer["results"]["bindings"][0]["who"] == {"type": "uri", "value": "https://github.com/ada-x"}


def test_empty_store_says_how_to_fill_it_and_is_not_created(cli, store):
    assert "kg ingest" in cli("query", "ASK {}", status=1).stderr
    assert not store.path.exists()


def test_store_with_nothing_left_answers_with_nothing(cli, write):
    cli("ingest", write("notes.txt", "Buy milk."), status=1)
    done = cli("query", "--format", "json", "SELECT * { ?s ?p ?o }")
    assert (json.loads(done.stdout)["results"]["bindings"], "kg ingest" in done.stderr) == ([], True)
    assert cli("status", "--format", "json").stdout.strip() == "[]"


def test_ctrl_c_stops_a_query(samples):
    endless = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }"
    with subprocess.Popen([sys.executable, "-m", "kg", "query", "--store", samples.path, endless]) as process:
        time.sleep(3)
        assert process.poll() is None
        os.kill(process.pid, signal.SIGINT)
        try:
            assert process.wait(30) in (-signal.SIGINT, 130)
        finally:
            process.kill()


def test_vocabulary_covers_the_graph_and_is_documented(samples):
    used = column(samples, "SELECT DISTINCT ?term { { ?s ?term ?o } UNION { ?s a ?term } }")
    assert {term.partition("#")[2] for term in used if term.startswith("urn:pullgraph:vocab")} <= terms().keys()
    documented = (ROOT / "docs/vocabulary.md").read_text(encoding="utf-8")
    assert [name for name in terms() if not re.search(rf"`(kg:)?{name}`", documented)] == []
