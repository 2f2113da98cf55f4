"""A writer that is killed tears nothing and loses nothing."""

import shutil
import signal
import subprocess
import sys
from pathlib import Path

import kills
import psutil
import pytest
from helpers import column, triples, wait_until
from repositories import Repository

import kg

pytestmark = pytest.mark.slow

PULLS = "SELECT ?label { ?pr a kg:PullRequest ; rdfs:label ?label }"


def workers_of(process):
    return [child for child in psutil.Process(process.pid).children() if "LokyProcess" in " ".join(child.cmdline())]


def test_kills_at_random_moments_tear_and_lose_nothing(tmp_path):
    endings = kills.torture(tmp_path, kills=6, pages=50, seed=1)
    assert endings["whole reads"] > 0


def test_clone_and_upgrade_that_are_killed_at_random_end_the_same_when_run_again(tmp_path):
    """`kill_and_repeat` compares the states itself. Its kills may miss the writing, which the next two tests hit."""
    for job in (kills.Cloning(tmp_path, commits=20), kills.Upgrading(tmp_path)):
        kills.kill_and_repeat(job, kills=1, seed=1)


def kill_at(task, done, *arguments):
    command = [sys.executable, Path(__file__).with_name("kill_at.py"), task, str(done), *arguments]
    killed = subprocess.run(command, capture_output=True, text=True)
    assert killed.returncode == -signal.SIGKILL, killed.stderr


@pytest.mark.parametrize("task", ["Reading the diffs", "Merging", "Indexing"])
def test_clone_that_is_killed_while_it_writes_shows_nothing_and_loses_nothing(filled, tmp_path, task):
    origin = Repository(tmp_path / "origin")
    origin.commit("From git (#1)", "a.cc")
    before = triples(filled)
    whole = kg.open(shutil.copytree(filled.path, tmp_path / "whole"))
    whole.clone(origin.path.as_uri(), repo="acme/engine")

    kill_at(task, 0, filled.path, origin.path.as_uri())
    assert triples(filled) == before
    filled.clone(origin.path.as_uri(), repo="acme/engine")
    assert triples(filled) == triples(whole) != before


@pytest.mark.parametrize(("task", "done"), [("Upgrading the store", 2), ("Indexing", 0)])
def test_upgrade_that_is_killed_while_it_writes_loses_nothing(store, tmp_path, task, done):
    whole = kg.open(shutil.copytree(kills.OLD_STORE, tmp_path / "whole"))
    shutil.copytree(kills.OLD_STORE, store.path)
    kill_at(task, done, store.path)
    assert triples(store) == triples(whole)


def test_dead_worker_is_reported_and_ctrl_c_leaves_no_worker(filled, write, started, dump):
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
