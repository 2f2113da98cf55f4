"""Reading a store while it is written, and where it cannot be written."""

import os
import shutil
import subprocess
import sys

import pytest
from helpers import ROOT, story
from invent import lined

from kg.store.snapshot import reading


def run_without_write_access(folder, *arguments):
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o555 if path.is_dir() else 0o444)
    as_a_user = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"] if os.geteuid() == 0 else []
    try:
        command = [*as_a_user, sys.executable, "-m", "kg", *arguments, "--store", folder]
        return subprocess.run(command, capture_output=True, text=True)
    finally:
        for path in (folder, *folder.rglob("*")):
            path.chmod(0o755)


@pytest.mark.slow
def test_read_only_store_answers_and_refuses_to_change(store, write):
    store.ingest(page := write("a.txt", lined(story())))
    assert "ada" in run_without_write_access(store.path, "experts", "gather").stdout
    checked = run_without_write_access(store.path, "check")
    assert (checked.returncode, "valid" in checked.stdout) == (0, True)
    assert "Cannot write to the store" in run_without_write_access(store.path, "forget", page).stderr


@pytest.mark.slow
def test_read_only_store_of_an_old_format_is_read_and_left_as_it_is(tmp_path):
    folder = tmp_path / "old"
    folder.mkdir()
    [file] = (ROOT / "tests/stores/format-1").rglob("kg.sqlite")
    shutil.copy(file, folder)
    done = run_without_write_access(folder, "query", "ASK { ?pr a kg:PullRequest }")
    assert done.stdout == "true\n", done.stderr
    assert (folder / "kg.sqlite").read_bytes() == file.read_bytes()


def test_reader_keeps_its_snapshot_while_a_writer_publishes(store, write):
    store.ingest(write("a.txt", lined(story())))
    with reading(store.path) as snapshot:
        store.ingest(write("b.txt", lined(story(number=13))))
        assert snapshot.count("?pr a kg:PullRequest") == 1
        assert len(snapshot.records.paths()) == 1
        assert len(list(store.path.glob("kg-index-*"))) == 2  # Open files would outlast their deletion.
    store.ingest(write("c.txt", lined(story(number=14))))
    assert len(list(store.path.glob("kg-index-*"))) == 1
