import re

import pytest
import servers
from pushing import push
from servers import Proxy, login

from kg.endpoints.connection import ServerError
from kg.endpoints.graph import open_served_graph

pytestmark = pytest.mark.slow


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


@pytest.mark.parametrize("form", ["SELECT *", "CONSTRUCT { ?s ?p ?other }"])
def test_result_that_virtuoso_cuts_off_is_an_error(local, virtuoso, target, form):
    push(local, virtuoso, target)
    with open_served_graph(virtuoso.url, target) as served, pytest.raises(ServerError, match="ResultSetMaxRows"):
        served.run(f"{form} {{ ?s ?p ?o . ?other a kg:PullRequest }}")
