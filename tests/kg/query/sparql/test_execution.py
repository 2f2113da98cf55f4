import socketserver
import threading

import pytest
from helpers import column

import kg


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


@pytest.mark.parametrize("keyword", ["SERVICE ", "service", "SERVICESILENT", "?s ?p 1SERVICE", r"\u0053ERVICE "])
def test_service_never_calls_out(samples, keyword):
    callers = []
    # The server hangs up on a caller, who would otherwise wait for ever.
    with socketserver.TCPServer(("127.0.0.1", 0), lambda _, caller, __: callers.append(caller)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            with pytest.raises(kg.QueryError):
                samples.ask(f"ASK {{ {keyword}<http://127.0.0.1:{server.server_address[1]}/> {{ ?s ?p ?o }} }}")
        finally:
            server.shutdown()
    assert callers == []


def test_all_unknown_terms_are_named_at_once(samples):
    with pytest.raises(kg.QueryError, match=r"kg:titel .* kg:title.* kg:autor .* kg:author"):
        samples.query("SELECT * { ?pr kg:titel ?t ; kg:autor ?who }")


def test_the_word_service_is_allowed_as_text(samples):
    assert column(samples, 'SELECT ?service { BIND("web service" AS ?service) } # service') == ["web service"]
