import json
import re
import signal
import subprocess
import sys
import threading

import pytest
import servers
from helpers import ROOT
from servers import Proxy, login

import kg
from kg.endpoints.connection import ServerError, connected
from kg.endpoints.discovery import for_asking, for_pushing, time_limit
from kg.endpoints.graph import asking
from kg.endpoints.push import Push
from kg.query.sparql import saved
from kg.query.sparql.user_query import Query
from kg.store.snapshot import reading

pytestmark = pytest.mark.slow

VALUES = {
    "who": "mira-x",
    "repo": "loom",
    "operator": "Gather",
    "pr": "loom#1001",
    "other": "example-ml/bobbin",
    "since": "2024-01-01",
}
ODD_TEXT = 'Fix gather: "quoted" \\u0041 \\ é 中文 😀'
PEOPLE = ["zoe-x", "Mo-x", "mira-x", "abe-x", "Zed-x"]


def exported(repository, number, **fields):
    """What the samples lack: instants, fractions of days, drafts, odd text, and lists that need sorting."""
    pull = {
        "html_url": f"https://github.com/{repository}/pull/{number}",
        "number": number,
        "title": ODD_TEXT,
        "body": "One\r\n\ttwo ''' \"\"\"",
        "user": {"login": "mira-x"},
        "state": "open",
        "draft": number % 2 == 0,
        "created_at": "2024-03-01T10:00:00Z",
        "requested_reviewers": [{"login": name} for name in PEOPLE],
    }
    review = {
        "id": number,
        "user": {"login": "abe-x"},
        "state": "APPROVED",
        "submitted_at": "2024-03-01T17:31:00Z",
        "pull_request_url": f"https://api.github.com/repos/{repository}/pulls/{number}",
    }
    return f"{json.dumps(pull | fields)}\n{json.dumps(review)}\n"


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    folder = tmp_path_factory.mktemp("local")
    merged = {"state": "closed", "merged_at": "2024-03-04T01:07:00Z", "merged_by": {"login": "mira-x"}}
    pulls = [exported("example-ml/loom", 1001, **merged), exported("example-ml/loom", 1002), exported("Zeta/z", 1003)]
    (folder / "pulls.jsonl").write_text("".join(pulls))
    store = kg.open(folder / "store")
    assert not store.ingest(ROOT / "data/samples", folder / "pulls.jsonl").failed
    return store


@pytest.fixture(scope="module")
def oxigraph(tmp_path_factory):
    with servers.oxigraph(tmp_path_factory.mktemp("oxigraph")) as server:
        yield server


@pytest.fixture(scope="module")
def virtuoso(tmp_path_factory):
    with servers.virtuoso(tmp_path_factory.mktemp("virtuoso")) as server:
        yield server


@pytest.fixture(scope="module", params=["oxigraph", "virtuoso"])
def server(request, local):
    """With the local graph under the default name."""
    server = request.getfixturevalue(request.param)
    push(local, server, "urn:pullgraph:graph")
    return server


@pytest.fixture
def target(request):
    """A graph of the test's own."""
    return "urn:test:" + re.sub(r"\W", "-", request.node.name, flags=re.ASCII)


@pytest.fixture
def proxy(oxigraph):
    with servers.proxy(oxigraph) as proxy:
        yield proxy


@pytest.fixture
def old(store, write, proxy, target):
    """The graphs of the server behind the proxy, after an earlier push."""
    store.ingest(write("old.json", exported("acme/engine", 1)))
    push(store, proxy, target)
    return proxy.behind.sizes()


@pytest.fixture(autouse=True)
def no_login(monkeypatch):
    for name in login("", ""):
        monkeypatch.delenv(name, raising=False)


def push(store, server, target, chunk=1000, progress=lambda *_: None):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in server.env.items():
            patch.setenv(name, value)
        with connected() as connection, reading(store.path) as snapshot:
            endpoints = for_pushing(connection, server.url, None, None)
            return Push(connection, endpoints, target).run(snapshot.graph, chunk, progress)


def size(store):
    with reading(store.path) as snapshot:
        return len(snapshot.graph)


def second_chunk(answer):
    chunks = []

    def meddle(request):
        if request.startswith("/store"):
            chunks.append(request)
            return answer() if len(chunks) == 2 else None
        return None

    return meddle


ABOUT_PAGES = [query for query in saved.saved_queries().values() if query.name != "release"]  # Pages have no releases.


@pytest.mark.parametrize("query", ABOUT_PAGES, ids=lambda query: query.name)
def test_saved_query_gives_the_same_rows_in_the_same_order(local, server, query):
    required = [name for name in query.takes.split() if not name.startswith("[")]
    with reading(local.path) as snapshot, asking(server.url, "urn:pullgraph:graph") as served:
        for names in (required, re.findall(r"\w+", query.takes)):
            values = {name: VALUES[name] for name in names}
            here = Query(query.name, values).run(snapshot)
            there = served.run(Query(query.name, values).bound(served))
            rows = [tuple(row) for row in here]
            assert rows
            assert (there.variables, [tuple(row) for row in there]) == (here.variables, rows)


def test_lists_in_a_cell_have_a_fixed_order(local):
    waiting = {row["pr"]: row["waiting_for"] for row in local.query("waiting")}
    assert waiting["https://github.com/zeta/z/pull/1003"] == "Mo-x, Zed-x, mira-x, zoe-x"
    work = {row["pr"]: row["did"] for row in local.query("work-of", who="mira-x")}
    assert work["https://github.com/example-ml/loom/pull/1001"] == "wrote, merged"
    places = {row["person"]: row["repositories"] for row in local.query("across-repositories")}
    assert places["https://github.com/mira-x"] == "Zeta/z, example-ml/loom, example-ml/spindle"


@pytest.mark.parametrize(
    "arguments",
    [
        ["who-knows", "operator=gather", "repo=loom"],
        ["SELECT ?pr ?draft { ?pr kg:draft ?draft } ORDER BY ?pr", "--format", "json"],
        ["CONSTRUCT WHERE { ?s ?p ?o }", "--format", "nt"],
    ],
    ids=["table", "json", "whole graph"],
)
def test_command_prints_the_same_without_a_store(cli, local, store, server, arguments):
    printed = cli("query", *arguments, "--endpoint", server.url).stdout
    assert printed == cli("query", *arguments, "--store", local.path).stdout
    assert "ada-x" in printed or '"true"' in printed
    assert not store.path.exists()


def test_ask_and_a_querys_own_declarations(server):
    with asking(server.url, "urn:pullgraph:graph") as served:
        assert served.run("ASK { ?pr kg:operator op:gather }")
        assert not served.run("ASK { ?pr kg:operator op:relu }")
        [row] = served.run("# Mine\nBASE <http://a.example/> PREFIX gh: <urn:b:> SELECT (<c> AS ?x) (gh:d AS ?y) {}")
        assert [term.value for term in row] == ["http://a.example/c", "urn:b:d"]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("DROP ALL", "only read"),
        ("SELECT ?t { ?pr kg:titel ?t }", "Did you mean kg:title"),
        ("SELECT ?pr { ?pr kg:operator op:hardswish }", "Did you mean op:hard_swish"),
        ("SELECT ?t {\n ?pr kg:title }", "line 2, column"),
        ("SELECT ?t { ?pr kg:author $who }", "Did you mean mira-x"),
    ],
)
def test_mistakes_are_explained_as_for_the_store(server, query, message):
    with asking(server.url, "urn:pullgraph:graph") as served, pytest.raises(kg.KgError, match=message):
        served.run(Query(query, {"who": "mira-y"} if "$who" in query else {}).bound(served))


def test_pushing_again_leaves_nothing_stale_and_other_graphs_alone(cli, store, write, server, target):
    others, pulls = server.sizes(), [write(f"{n}.json", exported("acme/engine", n)) for n in (1, 2)]
    store.ingest(*pulls)
    done = cli("push", server.url, "--graph", target, "--chunk", 25, env=server.env)
    assert f"Pushed {size(store)} triples" in done.stdout
    assert server.sizes() == others | {target: size(store)}
    store.forget(pulls[0])
    push(store, server, target)
    assert server.sizes() == others | {target: size(store)}
    assert server.select(f"SELECT ?n {{ GRAPH <{target}> {{ ?pr <urn:pullgraph:vocab#number> ?n }} }}") == [["2"]]
    store.forget(pulls[1])
    push(store, server, target)
    assert server.sizes() == others


def test_push_that_stops_halfway_leaves_the_old_graph(samples, server):
    def fail(task, done, total):
        if done:
            assert len(server.sizes()) == len(before) + 1
            raise KeyboardInterrupt

    before = server.sizes()
    with pytest.raises(KeyboardInterrupt):
        push(samples, server, "urn:pullgraph:graph", progress=fail)
    assert server.sizes() == before


@pytest.mark.parametrize(
    ("meddle", "message"),
    [
        (second_chunk(lambda: (500, {}, b"Disk full")), "HTTP 500: Disk full"),
        (second_chunk(lambda: (403, {}, b"")), "does not permit this"),
        (second_chunk(lambda: (413, {}, b"")), "smaller --chunk"),
        (second_chunk(lambda: (200, {}, b"Error: nothing was stored")), "triples in .* were sent"),
        (lambda request: "MOVE GRAPH" in request and (500, {}, b"Error SR325"), "TransactionAfterImageLimit"),
    ],
    ids=["500", "403", "413", "error with 200", "swap"],
)
def test_failed_push_leaves_the_old_graph_and_no_other(local, proxy, target, old, meddle, message):
    proxy.meddle = meddle
    with pytest.raises(ServerError, match=f"(?s){message}.*was not replaced"):
        push(local, proxy, target)
    assert proxy.behind.sizes() == old


def test_swap_that_comes_near_virtuosos_time_limit_is_not_risked(local, samples, virtuoso, target, monkeypatch):
    with connected() as connection:
        assert time_limit(connection, for_pushing(connection, f"{virtuoso.url}/sparql-graph-crud", None, None)) == 600
    push(samples, virtuoso, target)
    before = virtuoso.sizes()
    monkeypatch.setattr("kg.endpoints.push.time_limit", lambda *_: 1e-9)
    with pytest.raises(ServerError, match=r"(?s)Raise MaxQueryExecutionTime.*was not replaced"):
        push(local, virtuoso, target)
    assert virtuoso.sizes() == before


def test_swap_that_runs_out_of_time_does_not_claim_that_the_graph_is_whole(local, proxy, target):
    proxy.meddle = lambda request: "MOVE GRAPH" in request and (206, {"X-SQL-State": "S1TAT"}, b"")
    with pytest.raises(ServerError, match="may be incomplete"):
        push(local, proxy, target)


def test_swap_with_no_answer_keeps_its_source(local, proxy, target, old):
    proxy.meddle = lambda request: "MOVE GRAPH" in request and (504, {}, b"")
    with pytest.raises(ServerError, match="may still replace"):
        push(local, proxy, target)
    assert [count for graph, count in proxy.behind.sizes().items() if graph not in old] == [size(local)]


@pytest.mark.parametrize(("stop", "status", "left"), [(signal.SIGINT, 130, 0), (signal.SIGKILL, -signal.SIGKILL, 1)])
def test_interrupted_push_is_cleaned_up_at_once_or_by_the_next(
    local, store, proxy, target, old, monkeypatch, stop, status, left
):
    sending, stopped = threading.Event(), threading.Event()

    def hold():
        sending.set()
        stopped.wait(60)
        return (500, {}, b"") if left else None

    proxy.meddle = second_chunk(hold)
    for name, value in proxy.env.items():
        monkeypatch.setenv(name, value)
    arguments = ["push", proxy.url, "--graph", target, "--chunk", "500", "--store", local.path]
    with subprocess.Popen([sys.executable, "-m", "kg", *arguments]) as process:
        assert sending.wait(60)
        process.send_signal(stop)
        stopped.set()
        assert process.wait(60) == status
    sizes = proxy.behind.sizes()
    assert (sizes[target], len(sizes)) == (old[target], len(old) + left)
    push(store, proxy, target)
    assert proxy.behind.sizes() == old


def test_any_address_of_a_server_will_do(oxigraph, virtuoso, monkeypatch):
    for name, value in virtuoso.env.items():
        monkeypatch.setenv(name, value)
    with connected() as connection:
        for server, store, paths in (
            (oxigraph, "/store", ["", "/", "/store", "/query", "/update", "/sparql"]),
            (virtuoso, "/sparql-graph-crud-auth", ["", "/sparql/", "/sparql-auth", "/sparql-graph-crud"]),
        ):
            for path in paths:
                assert for_pushing(connection, server.url + path, None, None).store == server.url + store
                assert re.search(r"/(query|sparql|sparql-auth)$", for_asking(connection, server.url + path))


def test_other_server_takes_its_endpoints_as_options(cli, local, oxigraph, target):
    endpoints = ["--update-endpoint", f"{oxigraph.url}/update", "--query-endpoint", f"{oxigraph.url}/sparql"]
    cli("push", f"{oxigraph.url}/store", *endpoints, "--graph", target, "--store", local.path)
    assert oxigraph.sizes()[target] == size(local)


def test_basic_login_is_sent_once_it_is_asked_for(cli, local, proxy, target):
    cli("push", proxy.url, "--graph", target, "--store", local.path, env=proxy.env)
    assert [sent is None for sent in proxy.logins] == [True] + [False] * (len(proxy.logins) - 1)
    assert (
        cli("query", "ASK { ?s ?p ?o }", "--endpoint", proxy.url, "--graph", target, env=proxy.env).stdout == "true\n"
    )


def test_missing_or_wrong_login_is_named(local, virtuoso, proxy, target):
    for url in (virtuoso.url, proxy.url):
        with pytest.raises(ServerError, match=r"needs a login.*Set KG_SPARQL_USER"):
            push(local, servers.Server(url, {}), target)
        with pytest.raises(ServerError, match="does not accept the login") as raised:
            push(local, servers.Server(url, login("nobody", "hunter2")), target)
        assert "hunter2" not in str(raised.value)


def test_user_who_may_not_write_is_told(local, virtuoso, target):
    with pytest.raises(ServerError, match="does not permit this"):
        push(local, servers.Server(f"{virtuoso.url}/sparql-graph-crud", {}), target)


def test_login_that_a_server_echoes_is_not_printed(local, proxy, target):
    proxy.meddle = lambda request: (500, {}, f"{proxy.logins[-1]} is {Proxy.PASSWORD}".encode())
    with pytest.raises(ServerError, match=re.escape("Basic [hidden] is [hidden]")):
        push(local, proxy, target)


def test_kind_of_login_that_is_not_supported_is_named(local, proxy, target):
    proxy.meddle = lambda request: (401, {"WWW-Authenticate": 'Bearer realm="graphs"'}, b"")
    with pytest.raises(ServerError, match="asks for a Bearer login"):
        push(local, proxy, target)


def test_redirect_is_not_followed(local, oxigraph, proxy, target):
    with servers.proxy(oxigraph) as elsewhere:
        proxy.meddle = lambda request: (307, {"Location": f"{elsewhere.url}/query"}, b"")
        with pytest.raises(ServerError, match=f"redirects to {elsewhere.url}"):
            push(local, proxy, target)
        assert elsewhere.logins == []


@pytest.mark.parametrize(
    ("url", "graph", "message"),
    [
        ("{url}/nope", "urn:pullgraph:graph", "Check the path"),
        ("{url}", "urn:test:absent", 'has no graph <urn:test:absent>. Load it with "kg push"'),
        ("{url}", "urn:a> } DROP ALL", "not an IRI"),
        ("{url}/store?graph=urn:a", "urn:a", "--graph names the graph"),
        ("{host}", "urn:a", "Write it as http://"),
        ("http://ada:hunter2@{host}", "urn:a", "^Leave the login out of the address[^@]*$"),
    ],
)
def test_wrong_address_or_graph_is_explained(server, url, graph, message):
    url = url.format(url=server.url, host=server.url.removeprefix("http://"))
    with pytest.raises(kg.KgError, match=message), asking(url, graph):
        pass


def test_push_to_a_wrong_path_or_a_stopped_server_is_explained(cli, local, oxigraph, target):
    with pytest.raises(ServerError, match=r"Check the path\. For another server"):
        push(local, servers.Server(f"{oxigraph.url}/nope", {}), target)
    with servers.proxy(oxigraph) as stopped:
        pass
    assert "that the server is running" in cli("push", stopped.url, "--store", local.path, status=1).stderr


@pytest.mark.parametrize("form", ["SELECT *", "CONSTRUCT { ?s ?p ?other }"])
def test_result_that_virtuoso_cuts_off_is_an_error(local, virtuoso, target, form):
    push(local, virtuoso, target)
    with asking(virtuoso.url, target) as served, pytest.raises(ServerError, match="ResultSetMaxRows"):
        served.run(f"{form} {{ ?s ?p ?o . ?other a kg:PullRequest }}")


def test_time_out_in_the_body_of_a_200_is_an_error(cli, local, tmp_path):
    endless = (
        "SELECT * { ?a ?b ?c FILTER NOT EXISTS { ?d ?e ?f . ?g ?e ?i FILTER(CONCAT(STR(?f), STR(?i), '!') = ?c) } }"
    )
    with servers.oxigraph(tmp_path, "--timeout-s", "2") as server:
        push(local, server, "urn:pullgraph:graph")
        done = cli("query", endless, "--endpoint", server.url, status=1)
    assert (done.stdout, "gave no whole result" in done.stderr) == ("", True)


def test_query_of_the_store_loads_no_http_library(cli, samples):
    imports = cli("query", "top-authors", "--store", samples.path, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert ("pyoxigraph" in imports, "httpx" in imports) == (True, False)


def test_graph_without_an_endpoint_is_a_wrong_call(cli):
    assert "Add --endpoint" in cli("query", "ASK {}", "--graph", "urn:a", status=2).stderr
