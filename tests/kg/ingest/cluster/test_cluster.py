import json
import logging
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import crawl
import pyarrow
import pyarrow.parquet
import pyoxigraph
import pytest
from distributed import Client
from helpers import ROOT, story, wait_until
from invent import lined, shredded
from repositories import Repository

import kg
from kg.ingest.cluster import shards
from kg.ingest.cluster.connection import Cluster, connect_to_cluster
from kg.ingest.planning import IngestOptions
from kg.progress import silent
from kg.rdf.source_names import shareable_triples
from kg.store.snapshot import reading

pytestmark = pytest.mark.slow


class Dask:
    """A scheduler and its workers, each a process of its own, as the docs start them."""

    def __init__(self, folder):
        self.folder, self.processes, self.workers = folder, [], {}
        file = folder / "scheduler.json"
        self.start("scheduler", "--port", "0", "--scheduler-file", file)
        self.client = Client(scheduler_file=file, timeout=120, set_as_default=False)
        self.address = self.client.scheduler.address

    def start(self, *arguments):
        loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", *arguments, *loopback]
        self.processes.append(subprocess.Popen(command, cwd=self.folder, stderr=subprocess.DEVNULL))
        return self.processes[-1]

    def close(self):
        self.client.close()
        for process in self.processes:
            process.kill()
            process.wait()

    def have_two_workers(self):
        while len(self.workers) < 2:
            name = f"worker{len(self.processes)}"
            self.workers[name] = self.start("worker", self.address, "--nthreads", "1", "--no-nanny", "--name", name)
        wait_until(
            lambda: {each["name"] for each in self.client.scheduler_info()["workers"].values()} == {*self.workers}
        )

    def kill_a_busy_worker(self):
        address = wait_until(lambda: next((worker for worker, keys in self.client.processing().items() if keys), None))
        self.workers.pop(self.client.scheduler_info()["workers"][address]["name"]).kill()


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with closing(Dask(tmp_path_factory.mktemp("dask"))) as dask:
        yield dask


@pytest.fixture
def dask(running):
    running.have_two_workers()
    return running


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    """Every kind of source, with joins between them, and the lines that a local run gives."""
    folder = tmp_path_factory.mktemp("inputs")
    crawl.write(folder / "pages", 250)
    rows = [{"text": crawl.page(each), "url": None} for each in crawl.stories(60, seed=2)]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows[:30]), folder / "dump.parquet", row_group_size=7)
    (folder / "dump.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows[30:]) + "{broken\n")
    (folder / "stated.txt").write_text(lined(story(title="Add frobnicate op")))
    (folder / "same.txt").write_text(shredded(story(title="Add frobnicate op")))
    clone = Repository(folder / "clone")
    for message in ("Add frobnicate op (#12)", "Fix Frobnicate (#13)"):  # The page of the first says who wrote both.
        clone.commit(message, "a.c")
    paths = [folder, ROOT / "data/samples"]
    local = kg.open(folder / ".kg")
    add_own_lists(local)
    assert len(local.ingest(*paths, jobs=1).failed) == 1
    assert local.ask("ASK { ?pr kg:number 13 ; kg:author gh:ada ; kg:operator/kg:framework 'mine' }")
    return paths, lines_of(local)


def add_own_lists(store):
    (store.path / "operators").mkdir(parents=True)
    (store.path / "operators/mine.txt").write_text("frobnicate\n")
    (store.path / "bots.txt").write_text("dev1-x\n")


def lines_of(store):
    with reading(store.path) as snapshot:
        return sorted(map(str, shareable_triples(snapshot.graph, snapshot.graph)))


def lines_in(shards):
    graph = pyoxigraph.Store()
    for shard in shards.glob("*.nt"):
        graph.load(path=shard)
    assert len(graph) == sum(shard.read_bytes().count(b"\n") for shard in shards.glob("*.nt"))
    return sorted(str(quad.triple) for quad in graph)


@pytest.mark.parametrize("killing", [False, True])
@pytest.mark.parametrize("target", [[], ["--shards", "shards"]])
def test_cluster_gives_the_triples_of_a_local_run(dask, inputs, cli, store, tmp_path, target, killing):
    paths, expected = inputs
    add_own_lists(store)
    with ThreadPoolExecutor() as threads:
        done = threads.submit(cli, "ingest", *paths, "--cluster", dask.address, *target, status=1)
        if killing:
            dask.kill_a_busy_worker()
    assert "dump.jsonl:31: not valid JSON" in done.result().stderr
    assert (lines_in(tmp_path / "shards") if target else lines_of(store)) == expected
    assert (store.path / "kg.sqlite").exists() != bool(target)


def test_no_shard_is_lost_where_the_shuffle_makes_more_parts_than_it_was_given(dask, store, tmp_path, monkeypatch):
    crawl.write(tmp_path / "pages", 40)
    store.ingest(tmp_path / "pages")
    monkeypatch.setattr(shards, "MAX_SHARD_BYTES", 1)
    _, count = shards.write_shards(
        Cluster(dask.client), [tmp_path / "pages"], IngestOptions(), f"{tmp_path}/out", tmp_path, silent
    )
    assert (count > 2 * 40, lines_in(tmp_path / "out")) == (True, lines_of(store))
    assert str(tmp_path) not in "".join(lines_in(tmp_path / "out"))


def test_lost_scheduler_is_reported(cli, tmp_path):
    crawl.write(tmp_path / "pages", 400)
    with closing(Dask(tmp_path)) as own, ThreadPoolExecutor() as threads:
        own.have_two_workers()
        done = threads.submit(cli, "ingest", "pages", "--cluster", own.address, status=1)
        wait_until(lambda: any(own.client.processing().values()))
        own.client.close()
        own.processes[0].kill()
        assert "connection to the cluster was lost" in done.result().stderr


def test_shards_replace_only_those_of_an_unfinished_run(dask, cli, write, tmp_path):
    command = ["ingest", write("a.txt", lined(story())), "--cluster", dask.address, "--shards"]
    write("out/pulls-00007.nt", "half a sh")
    assert "2 shards hold 1 pull request" in cli(*command, "out").stdout
    assert sorted(file.name for file in (tmp_path / "out").iterdir()) == [
        "_SUCCESS",
        "pulls-00000.nt",
        "things-00000.nt",
    ]
    for folder in ("out", "."):
        assert "is not empty" in cli(*command, folder, status=2).stderr


def test_worker_with_another_version_is_refused(cli, write, tmp_path):
    other = tmp_path / "other"  # Python imports kg from the folder that a worker starts in.
    shutil.copytree(ROOT / "kg", other / "kg")
    with (other / "kg/merge/__init__.py").open("a") as module:
        module.write("# Changed.\n")
    with closing(Dask(other)) as own:
        own.start("worker", own.address, "--nthreads", "1", "--no-nanny")
        done = cli("ingest", write("a.txt", lined(story())), "--cluster", own.address, status=1)
    assert "another version of kg" in done.stderr


def test_wrong_calls_are_explained(cli):
    assert "needs --cluster" in cli("ingest", "a", "--shards", "out", status=2).stderr
    assert "not the address" in cli("ingest", "a", "--cluster", "nonsense://", status=2).stderr
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        assert "No Dask scheduler answers" in cli("ingest", "a", "--cluster", address, status=1).stderr
    assert "nonsense" in cli("ingest", "nonsense://a", status=2).stderr


def test_logging_is_back_after_the_connection(dask):
    with connect_to_cluster(dask.address, silent):
        pass
    assert logging.getLogger("program").isEnabledFor(logging.ERROR)
