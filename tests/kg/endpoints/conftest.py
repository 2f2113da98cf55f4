import re

import pytest
import servers
from helpers import ROOT
from pushing import pull_as_json, push
from servers import login

import kg


@pytest.fixture(scope="session")
def local(tmp_path_factory):
    folder = tmp_path_factory.mktemp("local")
    merged = {"state": "closed", "merged_at": "2024-03-04T01:07:00Z", "merged_by": {"login": "mira-x"}}
    pulls = [
        pull_as_json("example-ml/loom", 1001, **merged),
        pull_as_json("example-ml/loom", 1002),
        pull_as_json("Zeta/z", 1003),
    ]
    (folder / "pulls.jsonl").write_text("".join(pulls))
    store = kg.open(folder / "store")
    assert not store.ingest(ROOT / "data/samples", folder / "pulls.jsonl").failed
    return store


@pytest.fixture(scope="session")
def oxigraph(tmp_path_factory):
    with servers.oxigraph(tmp_path_factory.mktemp("oxigraph")) as server:
        yield server


@pytest.fixture(scope="session")
def virtuoso(tmp_path_factory):
    with servers.virtuoso(tmp_path_factory.mktemp("virtuoso")) as server:
        yield server


@pytest.fixture(scope="module", params=["oxigraph", "virtuoso"])
def server(request, local):
    """Each kind of server, with the local graph under the default name."""
    server = request.getfixturevalue(request.param)
    push(local, server, "urn:pullgraph:graph")
    return server


@pytest.fixture
def target(request):
    """The name of a graph of the test's own."""
    return "urn:test:" + re.sub(r"\W", "-", request.node.name, flags=re.ASCII)


@pytest.fixture
def proxy(oxigraph):
    with servers.proxy(oxigraph) as proxy:
        yield proxy


@pytest.fixture(autouse=True)
def no_login(monkeypatch):
    for name in login("", ""):
        monkeypatch.delenv(name, raising=False)
