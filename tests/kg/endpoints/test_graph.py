import re

import pytest
import servers
from pushing import push

import kg
from kg.endpoints.graph import open_served_graph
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
ABOUT_PAGES = [query for query in saved.saved_queries().values() if query.name != "release"]  # Pages have no releases.


@pytest.mark.parametrize("query", ABOUT_PAGES, ids=lambda query: query.name)
def test_saved_query_gives_the_same_rows_in_the_same_order(local, server, query):
    required = [name for name in query.takes.split() if not name.startswith("[")]
    with reading(local.path) as snapshot, open_served_graph(server.url, "urn:pullgraph:graph") as served:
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
    from_the_store = cli("query", *arguments, "--store", local.path).stdout
    assert printed == re.sub(r'(?<=#path> ")[^"]*/', "", from_the_store)  # A push leaves out the sources' folders.
    assert "ada-x" in printed or '"true"' in printed
    assert not store.path.exists()


def test_ask_and_a_querys_own_declarations(server):
    with open_served_graph(server.url, "urn:pullgraph:graph") as served:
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
    with open_served_graph(server.url, "urn:pullgraph:graph") as served, pytest.raises(kg.KgError, match=message):
        served.run(Query(query, {"who": "mira-y"} if "$who" in query else {}).bound(served))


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
    with pytest.raises(kg.KgError, match=message), open_served_graph(url, graph):
        pass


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
