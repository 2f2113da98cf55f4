"""The SPARQL endpoint, asked by real clients."""

import socket
import subprocess

import pytest
import rdflib
from rdflib.plugins.stores.sparqlstore import SPARQLStore
from servers import serving
from SPARQLWrapper import JSON, POST, SPARQLWrapper

from kg.endpoints.graph import _with_prefixes
from kg.rdf.iris import PREFIXES

pytestmark = pytest.mark.slow


GATHER = 'SELECT ?title { ?pr kg:operator op:gather ; kg:title ?title FILTER(CONTAINS(?title, "negative")) }'
FOUND = "Fix gather with negative indices"


def titles(response):
    assert response.status_code == 200, response.text
    return sorted(row["title"]["value"] for row in response.json()["results"]["bindings"])


def test_all_three_ways_of_asking_work(server):
    chinese = 'SELECT ?title { ?pr kg:title ?title FILTER(CONTAINS(?title, "新增")) }'
    direct = {"Content-Type": "application/sparql-query; charset=UTF-8"}
    assert titles(server.get("sparql", params={"query": chinese})) == ["新增 pool2d 算子"]
    assert titles(server.post("sparql", data={"query": chinese})) == ["新增 pool2d 算子"]
    assert titles(server.post("sparql", content=chinese, headers=direct)) == ["新增 pool2d 算子"]
    assert "sparql-service-description#Service" in server.get("sparql").text


@pytest.mark.parametrize(
    ("accept", "media_type", "sign"),
    [
        ("text/csv", "text/csv", f"title\r\n{FOUND}\r\n"),
        ("text/*;q=0.5, text/csv;q=0", "text/tab-separated-values", f'?title\n"{FOUND}"\n'),
        ("text/csv;q=0.2, application/sparql-results+xml", "application/sparql-results+xml", f"<literal>{FOUND}<"),
        ("image/png, */*;q=0.1", "application/sparql-results+json", FOUND),
    ],
)
def test_rows_come_in_the_format_that_is_preferred(server, accept, media_type, sign):
    response = server.get("sparql", params={"query": GATHER}, headers={"Accept": accept})
    assert (response.headers["content-type"].partition(";")[0], sign in response.text) == (media_type, True)


@pytest.mark.parametrize(
    "accept", ["text/turtle", "application/n-triples", "application/rdf+xml", "application/ld+json"]
)
def test_triples_are_the_same_in_each_format(server, store, accept):
    query = "DESCRIBE <https://github.com/acme/engine/pull/31>"
    response = server.get("sparql", params={"query": query}, headers={"Accept": accept})
    assert set(rdflib.Graph().parse(data=response.text, format=accept)) == set(store.construct(query))


def test_rdflib_sparqlwrapper_and_curl_get_the_answer(server):
    endpoint = f"{server.base_url}sparql"
    graph = rdflib.Graph(SPARQLStore(endpoint))
    assert [str(row.title) for row in graph.query(GATHER)] == [FOUND]
    assert str(graph.value(rdflib.URIRef("https://github.com/bo"), rdflib.RDFS.label)) == "bo"
    wrapper = SPARQLWrapper(endpoint, returnFormat=JSON)
    wrapper.setMethod(POST)
    wrapper.setQuery(GATHER)
    assert wrapper.queryAndConvert()["results"]["bindings"][0]["title"]["value"] == FOUND
    curl = ["curl", "-sf", endpoint, "-H", "Accept: text/csv", "--data-urlencode", f"query={GATHER}"]
    assert subprocess.check_output(curl, text=True).split("\n")[1] == FOUND


@pytest.mark.parametrize(
    ("request_", "status", "said"),
    [
        ({"data": {"query": "SELECT {"}}, 400, "Syntax error at line 1"),
        ({"data": {"query": "ASK " + "{" * 9000 + "}" * 9000}}, 400, "nested"),
        ({"data": {"query": "CLEAR ALL"}}, 400, "only read"),
        ({"data": {"update": "CLEAR ALL"}}, 403, "only reads"),
        ({"content": "CLEAR ALL", "headers": {"Content-Type": "application/sparql-update"}}, 403, "only reads"),
        ({"data": {"query": ["ASK {}", "ASK {}"]}}, 400, "exactly one"),
        ({"data": {"query": "ASK {}", "default-graph-uri": "urn:x"}}, 400, "one default graph"),
        ({"json": {"query": "ASK {}"}}, 415, "application/sparql-query"),
        ({"content": b"\xff", "headers": {"Content-Type": "application/sparql-query"}}, 400, "UTF-8"),
        ({"data": {"query": "#" * 2**20}}, 413, "limit of 1 MB"),
        ({"data": {"query": "ASK {}"}, "headers": {"Accept": "image/png"}}, 406, "text/csv"),
        ({"data": {"query": "SELECT * { ?a ?b ?c . ?d ?e ?f }"}}, 507, "limit of 0.2 MB"),
        ({"data": {"query": "CONSTRUCT { ?a ?b ?f } { ?a ?b ?c . ?d ?e ?f }"}}, 507, "limit of 0.2 MB"),
        ({"data": {"query": "ASK {}"}, "headers": {"Host": "rebound.example"}}, 400, "Invalid host"),
        ({"data": {"query": "ASK {}"}, "headers": {"Origin": "https://elsewhere.example"}}, 403, "--allow-origin"),
    ],
)
def test_refusal_has_its_status_and_its_cause(server, request_, status, said):
    response = server.post("sparql", **request_)
    assert (response.status_code, said in response.text) == (status, True), response.text


def test_service_is_refused(server, other_site):
    response = server.get("sparql", params={"query": f"ASK {{ SERVICE SILENT <{other_site}> {{ }} }}"})
    assert (response.status_code, response.text) == (400, "SERVICE is not allowed: queries never call out.")


def test_query_command_can_ask_the_server(server, cli):
    own_prefix = f"PREFIX kg: <{PREFIXES['kg']}> "
    for address in (str(server.base_url), str(server.base_url.join("sparql"))):
        assert FOUND in cli("query", GATHER, "--endpoint", address).stdout
    assert FOUND in cli("query", "about-operator", "operator=gather", "--endpoint", address).stdout
    assert _with_prefixes(own_prefix + "ASK {}").count("PREFIX kg:") == 1
    assert "one default graph" in cli("query", GATHER, "--endpoint", address, "--graph", "urn:a:b", status=1).stderr


def test_client_that_leaves_in_the_middle_of_its_request_logs_nothing(store):
    with serving(store) as client:  # It looks for a traceback when it ends.
        with socket.create_connection(("127.0.0.1", client.base_url.port)) as leaving:
            headers = "Host: 127.0.0.1\r\nContent-Type: application/sparql-query\r\nContent-Length: 99"
            leaving.sendall(f"POST /sparql HTTP/1.1\r\n{headers}\r\n\r\nASK".encode())
            assert client.get("/sparql", params={"query": "ASK {}"}).is_success
        assert client.get("/sparql", params={"query": "ASK {}"}).is_success


@pytest.mark.parametrize(
    ("accept", "expected"),
    [
        ("text/csv", "a,b,c,d,e\r\n'=1+1,' @x,-2,,urn:x\r\n"),
        ("text/tab-separated-values", """?a\t?b\t?c\t?d\t?e\n"'=1+1"\t"' @x"@en\t-2\t\t<urn:x>\n"""),
    ],
)
def test_csv_and_tsv_have_no_live_formula(server, accept, expected):
    query = 'SELECT ?a ?b ?c ?d ?e { VALUES (?a ?b ?c ?e) { ("=1+1" " @x"@en -2 <urn:x>) } }'
    assert server.get("sparql", params={"query": query}, headers={"Accept": accept}).text == expected


def test_only_the_exact_formats_keep_a_mark_that_turns_text_around(server):
    query = {"query": 'SELECT ?title { BIND("=a\u202eb" AS ?title) }'}
    assert titles(server.get("sparql", params=query)) == ["=a\u202eb"]
    assert server.get("internal/table", params=query).json()["rows"][0][0]["text"] == "=a\ufffdb"
    assert server.get("internal/download", params=query).json()["csv"].split()[1] == "'=a\ufffdb"
    assert "a\ufffdb" in server.get("about", params={"thing": "a\u202eb"}).text
