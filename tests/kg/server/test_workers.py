"""Requests run side by side, see the store as it is, and can be killed."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from browsing import HOSTILE
from helpers import column, story, wait_until
from invent import lined
from servers import RUNAWAY, busy_workers, serving

import kg

pytestmark = pytest.mark.slow


TITLE = "SELECT ?title { ?pr kg:number %d ; kg:title ?title }"


def titles(response):
    assert response.status_code == 200, response.text
    return sorted(row["title"]["value"] for row in response.json()["results"]["bindings"])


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


def test_worker_follows_a_server_that_is_not_its_parent():
    """On Windows, an environment's launcher stands between them."""
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as server:
        code = f"import time, kg.pool; kg.pool.set_up_worker({server.pid}); time.sleep(600)"
        with subprocess.Popen([sys.executable, "-c", code]) as worker:
            with pytest.raises(subprocess.TimeoutExpired):
                worker.wait(2)
            server.kill()
            assert worker.wait(60) == 1
