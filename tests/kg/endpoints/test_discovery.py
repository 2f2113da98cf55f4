import re

import pytest
import servers
from pushing import push, triple_count

from kg.endpoints.connection import ServerError, open_connection
from kg.endpoints.discovery import find_push_endpoints, find_query_endpoint

pytestmark = pytest.mark.slow


def test_any_address_of_a_server_will_do(oxigraph, virtuoso, monkeypatch):
    for name, value in virtuoso.env.items():
        monkeypatch.setenv(name, value)
    with open_connection() as connection:
        for server, store, paths in (
            (oxigraph, "/store", ["", "/", "/store", "/query", "/update", "/sparql"]),
            (virtuoso, "/sparql-graph-crud-auth", ["", "/sparql/", "/sparql-auth", "/sparql-graph-crud"]),
        ):
            for path in paths:
                assert find_push_endpoints(connection, server.url + path, None, None).store == server.url + store
                assert re.search(r"/(query|sparql|sparql-auth)$", find_query_endpoint(connection, server.url + path))


def test_other_server_takes_its_endpoints_as_options(cli, local, oxigraph, target):
    endpoints = ["--update-endpoint", f"{oxigraph.url}/update", "--query-endpoint", f"{oxigraph.url}/sparql"]
    cli("push", f"{oxigraph.url}/store", *endpoints, "--graph", target, "--store", local.path)
    assert oxigraph.sizes()[target] == triple_count(local)


def test_push_to_a_wrong_path_or_a_stopped_server_is_explained(cli, local, oxigraph, target):
    with pytest.raises(ServerError, match=r"Check the path\. For another server"):
        push(local, servers.Server(f"{oxigraph.url}/nope", {}), target)
    with servers.proxy(oxigraph) as stopped:
        pass
    assert "that the server is running" in cli("push", stopped.url, "--store", local.path, status=1).stderr
