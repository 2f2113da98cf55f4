"""`kg serve` on a store that it can neither convert nor index in place."""

import os
import shutil
import subprocess
import sys

import httpx
import pytest
from helpers import ROOT, story
from invent import lined


def set_writable(folder, is_writable):
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o755 if is_writable else 0o555)


@pytest.mark.slow
def test_read_only_store_of_format_1_is_served_from_one_copy_until_it_changes(store, write, tmp_path):
    shutil.copytree(ROOT / "tests/stores/format-1", store.path)
    before = (store.path / "kg.sqlite").read_bytes()
    set_writable(store.path, False)
    copies = tmp_path / "copies"
    copies.mkdir()
    as_a_user = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"] if os.geteuid() == 0 else []
    command = [*as_a_user, sys.executable, "-m", "kg", "serve", "--port", "0", "--store", store.path]
    environment = os.environ | {"TMPDIR": str(copies)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            address = process.stdout.readline().split()[-1]

            def status_of(thing):
                return httpx.get(
                    f"{address}answers/show", params={"thing": thing}, trust_env=False, timeout=120
                ).status_code

            [copy] = copies.iterdir()
            assert (status_of("loom#475"), status_of("acme/engine#77")) == (200, 404)
            assert list(copies.iterdir()) == [copy]
            assert (store.path / "kg.sqlite").read_bytes() == before

            set_writable(store.path, True)
            store.ingest(write("a.txt", lined(story(number=77))))
            assert status_of("acme/engine#77") == 200
        finally:
            process.terminate()
            set_writable(store.path, True)
    assert list(copies.iterdir()) == []
