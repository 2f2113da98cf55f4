import os
import subprocess
import sys

import pytest
from helpers import ROOT, SHARED, without_progress

import kg


@pytest.fixture
def store(tmp_path):
    return kg.open(tmp_path / "store")


@pytest.fixture(scope="session")
def samples(tmp_path_factory):
    """A store of data/samples. Tests must not change it."""
    store = kg.open(tmp_path_factory.mktemp("samples") / "store")
    assert not store.ingest(ROOT / "data/samples").failed
    return store


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def cli(tmp_path):
    """Run kg as a user does, in the test's folder and on the `store` fixture's store."""

    def cli(*arguments, status=0, stdin="", env=None):
        done = subprocess.run(
            [sys.executable, "-m", "kg", *map(str, arguments)],
            cwd=tmp_path,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            env={**os.environ, "KG_STORE": str(tmp_path / "store"), **(env or {})},
        )
        assert "Traceback" not in done.stderr
        assert done.returncode == status, done.stderr
        done.stderr = without_progress(done.stderr)
        return done

    return cli


@pytest.fixture
def shared():
    if not SHARED.is_dir():
        pytest.skip("the labelled pages and recordings belong to other people, and ../shared does not hold them here")
    return SHARED
