import signal
import subprocess
import sys
import threading

import pytest
from pushing import pull_as_json, push, triple_count

from kg.endpoints.connection import ServerError, open_connection
from kg.endpoints.discovery import find_push_endpoints, time_limit

pytestmark = pytest.mark.slow


@pytest.fixture
def old_sizes(store, write, proxy, target):
    """The graphs of the server behind the proxy, after an earlier push."""
    store.ingest(write("old.json", pull_as_json("acme/engine", 1)))
    push(store, proxy, target)
    return proxy.behind.sizes()


def second_chunk(answer):
    """A `meddle` function that calls `answer` for the second chunk of a push, and lets all else through."""
    chunks = []

    def meddle(request):
        if request.startswith("/store"):
            chunks.append(request)
            return answer() if len(chunks) == 2 else None
        return None

    return meddle


def test_pushing_again_leaves_nothing_stale_and_other_graphs_alone(cli, store, write, server, target):
    others, pulls = server.sizes(), [write(f"{n}.json", pull_as_json("acme/engine", n)) for n in (1, 2)]
    store.ingest(*pulls)
    done = cli("push", server.url, "--graph", target, "--chunk", 25, env=server.env)
    assert f"Pushed {triple_count(store)} triples" in done.stdout
    assert server.sizes() == others | {target: triple_count(store)}
    store.forget(pulls[0])
    push(store, server, target)
    assert server.sizes() == others | {target: triple_count(store)}
    assert server.select(f"SELECT ?n {{ GRAPH <{target}> {{ ?pr <urn:pullgraph:vocab#number> ?n }} }}") == [["2"]]
    assert server.select(f"SELECT ?p {{ GRAPH <{target}> {{ ?s <urn:pullgraph:vocab#path> ?p }} }}") == [["2.json"]]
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
def test_failed_push_leaves_the_old_graph_and_no_other(local, proxy, target, old_sizes, meddle, message):
    proxy.meddle = meddle
    with pytest.raises(ServerError, match=f"(?s){message}.*was not replaced"):
        push(local, proxy, target)
    assert proxy.behind.sizes() == old_sizes


def test_swap_that_comes_near_virtuosos_time_limit_is_not_risked(local, samples, virtuoso, target, monkeypatch):
    with open_connection() as connection:
        assert (
            time_limit(connection, find_push_endpoints(connection, f"{virtuoso.url}/sparql-graph-crud", None, None))
            == 600
        )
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


def test_swap_with_no_answer_keeps_its_source(local, proxy, target, old_sizes):
    proxy.meddle = lambda request: "MOVE GRAPH" in request and (504, {}, b"")
    with pytest.raises(ServerError, match="may still replace"):
        push(local, proxy, target)
    assert [count for graph, count in proxy.behind.sizes().items() if graph not in old_sizes] == [triple_count(local)]


@pytest.mark.parametrize(("stop", "status", "left"), [(signal.SIGINT, 130, 0), (signal.SIGKILL, -signal.SIGKILL, 1)])
def test_interrupted_push_is_cleaned_up_at_once_or_by_the_next(
    local, store, proxy, target, old_sizes, monkeypatch, stop, status, left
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
    assert (sizes[target], len(sizes)) == (old_sizes[target], len(old_sizes) + left)
    push(store, proxy, target)
    assert proxy.behind.sizes() == old_sizes
