import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import httpx
import pytest
import rdflib
from browsing import HOSTILE
from helpers import ROOT, column, story, wait_until
from invent import lined
from rdflib.plugins.stores.sparqlstore import SPARQLStore
from servers import RUNAWAY, busy_workers, serving
from SPARQLWrapper import JSON, POST, SPARQLWrapper

import kg
from kg.endpoints.graph import _with_prefixes
from kg.rdf.iris import PREFIXES

pytestmark = pytest.mark.slow

TITLE = "SELECT ?title { ?pr kg:number %d ; kg:title ?title }"
GATHER = 'SELECT ?title { ?pr kg:operator op:gather ; kg:title ?title FILTER(CONTAINS(?title, "negative")) }'
FOUND = "Fix gather with negative indices"


@pytest.fixture(scope="module")
def other_site():
    """The origin of an empty page, such as an outside editor's."""

    class Empty(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Empty) as site:
        Thread(target=site.serve_forever).start()
        yield f"http://127.0.0.1:{site.server_port}"
        site.shutdown()


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    """The samples, a hostile title, and enough of one person's pull requests to make an overview."""
    folder = tmp_path_factory.mktemp("served")
    stories = [story(number=n, title=f"Tidy part {n}") for n in range(1, 31)] + [story(number=31, title=HOSTILE)]
    for each in stories:
        (folder / f"{each.number}.txt").write_text(lined(each), encoding="utf-8")
    store = kg.open(folder / ".kg")
    store.ingest(ROOT / "data/samples", folder)
    return store


@pytest.fixture(scope="module")
def server(store, other_site):
    with serving(store, "--timeout", "600", "--max-size", "0.2", "--allow-origin", other_site) as client:
        yield client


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


def test_it_listens_on_loopback_alone(server):
    listening = [each.laddr.ip for each in server.process.net_connections() if each.status == "LISTEN"]
    assert listening == ["127.0.0.1"]


def test_page_of_an_allowed_origin_can_query_and_no_other(server, browser, other_site):
    ask = """(url) => fetch(url, {
               method: "POST", body: "ASK {}", headers: { "Content-Type": "application/sparql-query" } })
             .then((answer) => answer.json(), () => "refused")"""
    page = browser.new_page()
    page.goto(other_site)
    assert page.evaluate(ask, f"{server.base_url}sparql")["boolean"] is True
    assert page.evaluate(ask, f"{server.base_url}internal/table") == "refused"
    page.goto(other_site.replace("127.0.0.1", "localhost"))
    assert page.evaluate(ask, f"{server.base_url}sparql") == "refused"
    page.close()


def test_twenty_clients_get_their_answers_beside_a_runaway_which_ends_with_its_client(server, store):
    runaway = subprocess.Popen(["curl", "-s", f"{server.base_url}sparql", "--data-urlencode", f"query={RUNAWAY}"])
    try:
        wait_until(lambda: busy_workers(server))
        numbers = [n % 31 + 1 for n in range(100)]
        with ThreadPoolExecutor(20) as clients:
            answers = clients.map(lambda n: titles(server.get("sparql", params={"query": TITLE % n})), numbers)
            assert list(answers) == [[HOSTILE if n == 31 else f"Tidy part {n}"] for n in numbers]
        assert runaway.poll() is None
    finally:
        runaway.kill()
        runaway.wait()
    wait_until(lambda: not busy_workers(server))


def test_runaway_is_killed_at_the_time_limit(store):
    with serving(store, "--timeout", "1") as server:
        response = server.get("sparql", params={"query": RUNAWAY})
        assert (response.status_code, "limit of 1 s" in response.text) == (503, True)
        assert not busy_workers(server)


def test_ctrl_c_ends_a_running_query_too(store):
    with ThreadPoolExecutor() as client, serving(store) as server:
        runaway = client.submit(httpx.get, f"{server.base_url}sparql", params={"query": RUNAWAY}, timeout=120)
        [worker] = wait_until(lambda: busy_workers(server))
    assert (runaway.result().status_code, worker.is_running()) == (503, False)


def test_new_ingest_and_new_settings_show_without_a_restart(tmp_path, write):
    store = kg.open(tmp_path / "store")
    store.ingest(write("a.txt", lined(story(title="One"))))
    everything = {"query": "SELECT ?title { ?pr kg:title ?title }"}
    with serving(store) as server:
        assert titles(server.get("sparql", params=everything)) == ["One"]
        store.ingest(write("b.txt", lined(story(number=13, title="Two"))))
        assert titles(server.get("sparql", params=everything)) == ["One", "Two"]
        write("store/bots.txt", "bo\n")
        assert server.get("sparql", params={"query": "ASK { gh:bo a kg:Bot }"}).json()["boolean"] is True
        write("store/people.txt", "oops\n")
        refusal = server.get("sparql", params=everything)
        assert (refusal.status_code, 'cannot use "oops"' in refusal.text) == (503, True)
    (store.path / "people.txt").unlink()
    assert column(store, "SELECT ?bot { ?bot a kg:Bot }") == ["https://github.com/bo"]


def test_wrong_calls_are_explained(cli, server, store):
    assert "is empty" in cli("serve", status=1).stderr
    assert "not an origin" in cli("serve", "--allow-origin", "*", status=2).stderr
    assert "--port" in cli("serve", "--store", store.path, "--port", server.base_url.port, status=1).stderr


def test_each_question_has_a_route_that_gives_the_rows_of_its_method(server, store):
    answer = server.get("/answers/experts", params={"subject": "gather", "limit": "2"}).json()
    assert [row["person"] for row in answer["rows"]] == [row["person"] for row in store.experts("gather", limit=2)]
    assert len(answer["rows"]) == 2
    for query, status, message in (
        ("experts", 400, 'needs the parameter "subject"'),
        ("experts?subject=gather&limit=many", 400, 'limit: cannot use "many"'),
        ("history?operator=gather&colour=red", 400, 'no parameter "colour"'),
        ("show?thing=nobody", 404, 'has no pull request, account, repository or operator "nobody"'),
    ):
        response = server.get(f"/answers/{query}")
        assert (response.status_code, message in response.text) == (status, True)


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


def test_worker_follows_a_server_that_is_not_its_parent():
    """On Windows, an environment's launcher stands between them."""
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as server:
        code = f"import time, kg.pool; kg.pool.follow({server.pid}); time.sleep(600)"
        with subprocess.Popen([sys.executable, "-c", code]) as worker:
            with pytest.raises(subprocess.TimeoutExpired):
                worker.wait(2)
            server.kill()
            assert worker.wait(60) == 1
