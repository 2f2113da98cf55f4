import time
from functools import partial
from http.server import BaseHTTPRequestHandler, SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import aiohttp
import pytest
from helpers import column, story
from invent import lined

from kg.ingest.urls import public_name

PULLS = "SELECT ?label { ?pr a kg:PullRequest ; rdfs:label ?label }"
PAGE = lined(story()).encode()


@pytest.fixture
def site():
    """A web server that sends its page in two halves. As a proxy, it notes what it is asked to tunnel to."""

    class Slow(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(200)
            self.send_header("Content-Length", str(len(PAGE)))
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(PAGE[:100])
            time.sleep(0.3)
            self.wfile.write(PAGE[100:])

        def do_CONNECT(self):
            server.tunnels.append(self.path)
            self.send_error(403)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Slow) as server:
        server.tunnels, server.address = [], f"127.0.0.1:{server.server_port}"
        Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_download_may_outlast_the_limit_that_aiohttp_sets_by_itself(store, site, monkeypatch):
    monkeypatch.setattr(aiohttp.client, "DEFAULT_TIMEOUT", aiohttp.ClientTimeout(total=0.1))
    report = store.ingest(f"http://{site.address}/page")
    assert (report.pull_requests, report.failed) == (1, [])


def test_download_goes_through_the_proxy_of_the_environment(cli, site):
    proxy = dict.fromkeys(["HTTPS_PROXY", "https_proxy"], f"http://{site.address}")
    cli("ingest", f"https://{site.address}/page", status=1, env=proxy | {"no_proxy": "", "NO_PROXY": ""})
    assert set(site.tunnels) == {site.address}


@pytest.mark.slow
def test_files_on_a_web_server_are_read_once_and_named_without_secrets(store, write, cli, tmp_path):
    write("site/a.txt", lined(story()))
    write("site/b.txt", lined(story(number=13)))
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")) as site:
        Thread(target=site.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{site.server_port}"
        report = store.ingest(f"{url}/a.txt?signature=secret", f"{url}/absent.txt?signature=secret")
        assert [(problem.source, "404" in problem.reason) for problem in report.failed] == [(f"{url}/absent.txt", True)]
        assert "secret" not in report.failed[0].reason + cli("export").stdout + cli("status").stdout
        report = store.ingest(f"{url}/*.txt")
        site.shutdown()
    assert (report.read, report.unchanged, column(store, PULLS)) == (1, 1, ["acme/engine#12", "acme/engine#13"])
    assert store.forget(url) == [f"{url}/a.txt", f"{url}/b.txt"]


def test_name_of_a_url_tells_files_apart_and_keeps_no_secret():
    assert public_name("https://me:p@ss@host.test/a?X-Amz-Signature=1") == "https://host.test/a"
    names = [public_name(f"https://host.test/get?file={file}&token={token}") for file, token in ("a1", "a2", "b1")]
    assert (names[0] == names[1] != names[2], "file" in names[0]) == (True, False)
