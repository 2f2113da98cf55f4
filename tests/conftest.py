import json
import os
import re
import shutil
import subprocess
import sys

import pytest
from browsing import SCREENS
from helpers import ROOT, SHARED, lacking, without_progress
from playwright.sync_api import sync_playwright

import kg

SLOW_FIXTURES = {"browser", "cli", "shared"}

# Tables fit an exported COLUMNS, and pytest's workers get one from readline.
os.environ.pop("COLUMNS", None)


def pytest_collection_modifyitems(items):
    for item in items:
        if SLOW_FIXTURES & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)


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
def ask(cli, store, write):
    """Ingest some exported pull requests, and return a command's JSON with its explanation."""

    def ask(nodes, *arguments, stdin=""):
        store.ingest(write("pulls.json", json.dumps(nodes)))
        done = cli(*arguments, "--format", "json", stdin=stdin)
        return json.loads(done.stdout), done.stderr

    return ask


@pytest.fixture(scope="module")  # While it lives, its event loop keeps others from starting.
def browser():
    path = os.environ.get("KG_BROWSER") or shutil.which("chromium") or shutil.which("google-chrome")
    if not path:
        lacking("no chromium on PATH, and KG_BROWSER is not set")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def screen():
    """The name of the tab's screen. A test for both has `parametrize("screen", SCREENS)`."""
    return "wide"


@pytest.fixture
def tab(browser, screen):
    """Afterwards it must have asked for nothing but its own pages, and have raised no error or dialog."""
    page = browser.new_page(**SCREENS[screen])
    page.trouble = []
    own = re.compile(r"file:.*/kg\.html|http://127\.0\.0\.1:|data:|blob:")
    page.on("request", lambda request: own.match(request.url) or page.trouble.append(request.url))
    for kind in ("console", "pageerror", "dialog"):
        page.on(kind, lambda event: page.trouble.append(str(event)))
    yield page
    page.close()
    assert page.trouble == []


@pytest.fixture
def shared():
    if not SHARED.is_dir():
        lacking("the labelled pages and recordings belong to other people, and ../shared does not hold them here")
    return SHARED
