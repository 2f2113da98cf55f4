import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import aiohttp
import pytest
from helpers import story
from invent import lined

PAGE = lined(story()).encode()


@pytest.fixture
def site():
    """It sends its page in two halves, and notes what it is asked to tunnel to as a proxy."""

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
    summary = store.ingest(f"http://{site.address}/page")
    assert (summary.pull_requests, summary.failed) == (1, [])


def test_download_goes_through_the_proxy_of_the_environment(cli, site):
    proxy = dict.fromkeys(["HTTPS_PROXY", "https_proxy"], f"http://{site.address}")
    cli("ingest", f"https://{site.address}/page", status=1, env=proxy | {"no_proxy": "", "NO_PROXY": ""})
    assert set(site.tunnels) == {site.address}
