"""Two real `kg serve`, each with its store: `server` for HTTP clients, and `site` for a browser."""

from datetime import date
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from browsing import HOSTILE, visit
from helpers import ROOT, story
from invent import lined
from repositories import two_importers
from servers import serving

import kg


@pytest.fixture(scope="module")
def other_site():
    """The origin of an empty page, such as an outside editor's."""

    class Empty(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Empty) as http:
        Thread(target=http.serve_forever).start()
        yield f"http://127.0.0.1:{http.server_port}"
        http.shutdown()


@pytest.fixture(scope="session")
def store(tmp_path_factory):
    """The samples, a hostile title, and enough of one person's pull requests to make an overview."""
    folder = tmp_path_factory.mktemp("served")
    stories = [story(number=n, title=f"Tidy part {n}") for n in range(1, 31)] + [story(number=31, title=HOSTILE)]
    for each in stories:
        (folder / f"{each.number}.txt").write_text(lined(each), encoding="utf-8")
    store = kg.open(folder / ".kg")
    store.ingest(ROOT / "data/samples", folder)
    return store


@pytest.fixture(scope="module")
def server(store, other_site):
    with serving(store, "--timeout", "600", "--max-size", "0.2", "--allow-origin", other_site) as client:
        yield client


@pytest.fixture(scope="session")
def site_store(tmp_path_factory):
    """The samples and a clone. In 2021, ada wrote 31 pull requests, and in 2020 only old-timer wrote any."""
    folder = tmp_path_factory.mktemp("served")
    stories = [story(number=100 + n, title=f"Tidy part {n}", opened=date(2021, 3, n)) for n in range(1, 31)]
    stories += [story(number=131, title=HOSTILE, description=HOSTILE, opened=date(2021, 5, 1))]
    stories += [story(number=99, title="Long ago", author="old-timer", opened=date(2020, 1, 1))]
    for each in stories:
        (folder / f"{each.number}.txt").write_text(lined(each), encoding="utf-8")
    two_importers(folder / "clone")
    store = kg.open(folder / ".kg")
    store.ingest(ROOT / "data/samples", folder)
    return store


@pytest.fixture(scope="module")
def site(site_store):
    """The server that the browser visits."""
    with serving(site_store, "--timeout", "600") as client:
        yield client


@pytest.fixture
def go(tab, site):
    """Open a path of the site, and return the page."""
    return lambda path="": visit(tab, f"{site.base_url}{path}")
