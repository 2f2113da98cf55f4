import gzip
import json
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager

import crawl
import kills
import psutil
import pytest
from helpers import column, story, triples, wait_until
from invent import lined, shredded
from repositories import Repository

import kg
from extractors.git import history
from kg.ingest import run, staging, tasks
from kg.ingest.planning import IngestOptions, given_repository
from kg.pool import Pool
from kg.store.writer import writing

pytestmark = pytest.mark.slow

PULLS = "SELECT ?label { ?pr a kg:PullRequest ; rdfs:label ?label }"


@pytest.fixture
def filled(store, write):
    store.ingest(write("first.txt", lined(story())))
    return store


@contextmanager
def started(store, *arguments, limit=None):
    def restrict():
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # A shell makes its background jobs ignore it.
        if limit:
            resource.setrlimit(limit[0], (limit[1], limit[1]))

    command = [sys.executable, "-m", "kg", *arguments, "--store", store.path]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, preexec_fn=restrict, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def dump(count):
    return "".join(json.dumps({"text": crawl.page(each)}) + "\n" for each in crawl.stories(count))


def workers_of(process):
    return [child for child in psutil.Process(process.pid).children() if "LokyProcess" in " ".join(child.cmdline())]


def test_kills_at_random_moments_tear_and_lose_nothing(tmp_path):
    endings = kills.torture(tmp_path, kills=6, pages=50, seed=1)
    assert endings["whole reads"] > 0


def test_kills_of_a_clone_and_of_an_upgrade_tear_and_lose_nothing(tmp_path):
    for job in (kills.Cloning(tmp_path, commits=20), kills.Upgrading(tmp_path)):
        assert kills.kill_and_repeat(job, kills=2, seed=1).total() >= 2


def test_interrupted_dump_goes_on_from_where_it_stopped(store, write, monkeypatch, tmp_path):
    file = write("dump.jsonl", dump(30) + '{"text": "Other", "url": "https://example.org"}\n' * 2)
    (whole := kg.open(tmp_path / "whole")).ingest(file)
    for module, name, value in ((staging, "CHECKPOINT_SECONDS", -1), (staging, "SMALL", 0), (tasks, "TASK", 1)):
        monkeypatch.setattr(module, name, value)

    def interrupt(task, done, total):
        if done == 31:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run.ingest(store.path, [file], IngestOptions(), interrupt, Pool(1))
    assert column(store, PULLS) == []
    monkeypatch.setattr(tasks, "complete", lambda *_: pytest.fail("a page was read again"))
    assert [problem.count for problem in store.ingest(file, jobs=1).skipped] == [2]
    assert triples(store) == triples(whole)


def test_interrupted_ingest_is_not_finished_by_one_of_other_files(filled, write, monkeypatch, cli):
    mistake = write("mistake.txt", lined(story(number=1)))
    monkeypatch.setattr(staging, "CHECKPOINT_SECONDS", -1)
    with pytest.raises(ZeroDivisionError):
        run.ingest(
            filled.path,
            [mistake, write("first.txt", lined(story(number=3)))],
            IngestOptions(),
            lambda task, *_: 1 / (task != "Indexing"),
        )
    filled.ingest(write("meant.txt", lined(story(number=2))))
    assert "Forgot 2 staged sources" in cli("forget", "--staged").stdout
    assert column(filled, PULLS) == ["acme/engine#12", "acme/engine#2"]


def test_repo_of_an_interrupted_ingest_is_not_remembered(store, write, monkeypatch):
    page = write("a.txt", shredded(story()))
    monkeypatch.setattr(staging, "CHECKPOINT_SECONDS", -1)
    with pytest.raises(ZeroDivisionError):
        run.ingest(
            store.path, [page], IngestOptions(given_repository("wrong/name")), lambda task, *_: 1 / (task != "Indexing")
        )
    assert store.ingest(page).without_repository == [str(page)]


def test_interrupted_update_of_a_clone_goes_on(store, tmp_path, monkeypatch):
    clone = Repository(tmp_path / "clone")
    clone.commit("Old (#1)")
    store.ingest(clone.path)
    for number in (2, 3, 4):
        clone.commit(f"New (#{number})")
    monkeypatch.setattr(staging, "CHECKPOINT_SECONDS", -1)
    monkeypatch.setattr(history, "CHANGES_PER_BATCH", 1)
    with pytest.raises(ZeroDivisionError):
        run.ingest(store.path, [clone.path], IngestOptions(), lambda task, done, total: 1 / (done != 2), Pool(1))
    read, complete = [], tasks.complete
    monkeypatch.setattr(tasks, "complete", lambda record, *more: read.append(record) or complete(record, *more))
    assert (store.ingest(clone.path, jobs=1).pull_requests, len(read)) == (4, 1)


@pytest.mark.parametrize("kilobytes", [40, 400, 1500])
def test_full_disk_is_reported_and_loses_nothing(filled, write, kilobytes):
    file, before = write("dump.jsonl", dump(200)), triples(filled)
    with started(filled, "ingest", file, limit=(resource.RLIMIT_FSIZE, kilobytes * 1024)) as process:
        errors = process.communicate()[1]
    assert (process.returncode, "Cannot write to the store" in errors, "Traceback" in errors) == (1, True, False), (
        errors
    )
    assert triples(filled) == before
    assert filled.ingest(file).pull_requests == 201


def test_second_writer_says_that_it_waits_and_then_goes_on(filled, write):
    holder = writing(filled.path)
    holder.__enter__()
    with started(filled, "ingest", write("b.txt", lined(story(number=13)))) as process:
        assert "Waiting for another kg" in process.stderr.readline()
        assert column(filled, PULLS) == ["acme/engine#12"]
        holder.__exit__(None, None, None)
        assert process.wait() == 0
    assert column(filled, PULLS) == ["acme/engine#12", "acme/engine#13"]


def test_dead_worker_is_reported_and_ctrl_c_leaves_no_worker(filled, write):
    file = write("dump.jsonl", dump(100) * 40)
    with started(filled, "ingest", file, "--jobs", "2") as process:
        wait_until(lambda: workers_of(process))[0].kill()
        assert "A worker process died" in process.communicate()[1]
        assert process.returncode == 1
    for stop in (signal.SIGINT, signal.SIGKILL):
        with started(filled, "ingest", file, "--jobs", "2") as process:
            workers = wait_until(lambda: len(found := workers_of(process)) == 2 and found)
            process.send_signal(stop)
            errors = process.communicate()[1]  # It ends when the workers have closed their ends too.
        assert stop == signal.SIGKILL or "Traceback" not in errors
        assert psutil.wait_procs(workers, 60)[1] == [] or all(each.status() == "zombie" for each in workers)
    assert column(filled, PULLS) == ["acme/engine#12"]


@pytest.fixture
def rotten(samples, store):
    """A block in the middle of each table is overwritten, which opening the index does not notice."""
    shutil.copytree(samples.path, store.path)
    for table in store.path.glob("kg-index-*/graph/*.sst"):
        if (size := table.stat().st_size) > 20_000:
            with table.open("r+b") as file:
                file.seek(size // 3)
                file.write(b"rot!" * (size // 40))
    return store


def test_rot_that_a_query_meets_is_reported_and_mended(rotten, samples, cli):
    assert "damaged. Nothing is lost" in cli("export", status=1).stderr
    assert triples(rotten) == triples(samples)


def test_rot_that_an_ingest_meets_is_mended(rotten, samples, write):
    rotten.ingest(page := write("a.txt", lined(story(author="ada-x"))))
    rotten.forget(page)
    assert triples(rotten) == triples(samples)


def test_store_in_a_folder_of_other_files_touches_none_of_them(store, write):
    others = [write(f"store/{name}", name) for name in (".gitignore", "notes.txt", "kg-index-1/mine", "graph/a")]
    for number in (1, 2):
        store.ingest(write("a.txt", lined(story(number=number))))
    assert column(store, PULLS) == ["acme/engine#2"]
    assert [file.read_text() for file in others] == [".gitignore", "notes.txt", "kg-index-1/mine", "graph/a"]


def test_another_programs_database_is_left_alone(store, write):
    store.path.mkdir()
    with closing(sqlite3.connect(store.path / "kg.sqlite")) as db:
        db.execute("CREATE TABLE mine (a)")
    before = (store.path / "kg.sqlite").read_bytes()
    with pytest.raises(kg.StoreError, match="another program"):
        store.ingest(write("a.txt", lined(story())))
    assert (store.path / "kg.sqlite").read_bytes() == before


def test_links_in_a_circle_end(store, write):
    page = write("pages/deep/a.txt", lined(story()))
    (page.parent / "up").symlink_to(page.parent.parent)
    (page.parent / "same.txt").symlink_to(page)
    assert store.ingest(page.parent.parent).read == 1


def test_input_past_a_limit_is_refused_within_a_cap_on_memory(filled, write):
    """Each file unpacks to 4 GB."""
    starts = {"page": b"a", "string": b'{"text": "', "spaces": b'[{"a": 1},', "broken": b'{"a": }', "deep": b'{"a":'}
    fills = {"spaces": b" ", "deep": b"["}
    bombs = [
        write(name, gzip.compress(start) + gzip.compress(fills.get(name, b"a") * 2**24) * 256)
        for name, start in starts.items()
    ]
    with started(filled, "ingest", *bombs, limit=(resource.RLIMIT_DATA, 2**29)) as process:
        errors = process.communicate()[1]
    assert (errors.count("limit of 32 MB"), errors.count("limit of 64 MB"), process.returncode) == (1, 4, 1), errors
    assert "nested too deeply" in errors


def test_huge_object_of_small_parts_is_refused_within_the_cap_on_memory(filled, write):
    file = write("huge.json", b'{"number": 1, "comments": [' + b'{"a": []},' * 7_400_000 + b"{}]}")
    with started(filled, "ingest", file, limit=(resource.RLIMIT_DATA, 2**29)) as process:
        assert "limit of 64 MB" in process.communicate()[1]
