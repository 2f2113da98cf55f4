"""Servers on loopback: Oxigraph, Virtuoso, `kg serve`, and a proxy that adds a Basic login or trouble."""

import base64
import shutil
import signal
import socket
import subprocess
import sys
import sysconfig
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote_plus

import httpx
import psutil
from helpers import lacking

VIRTUOSO_INI = """
[Database]
DatabaseFile = virtuoso.db
[Parameters]
ServerPort = 127.0.0.1:{sql}
DisableUnixSocket = 1
[HTTPServer]
ServerPort = 127.0.0.1:{http}
ServerThreads = 4
[SPARQL]
ResultSetMaxRows = 5000
MaxQueryExecutionTime = 600 ; With a limit, a push rehearses its swap.
"""


def login(user, password):
    """The environment variables that give kg this login."""
    return {"KG_SPARQL_USER": user, "KG_SPARQL_PASSWORD": password}


@dataclass
class Server:
    """A running SPARQL server. The tests look at it with requests of their own, and not through kg."""

    url: str
    env: dict

    def select(self, query):
        response = httpx.post(
            f"{self.url}/sparql", data={"query": query}, headers={"Accept": "application/sparql-results+json"}
        )
        return [[cell["value"] for cell in row.values()] for row in response.json()["results"]["bindings"]]

    def sizes(self):
        """The number of triples in each graph."""
        rows = self.select("SELECT ?g (COUNT(*) AS ?n) { GRAPH ?g { ?s ?p ?o } } GROUP BY ?g")
        return {graph: int(size) for graph, size in rows}


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


def program(name):
    """The path of a program on PATH, or else beside this Python, since make does not activate the environment."""
    path = shutil.which(name) or shutil.which(name, path=sysconfig.get_path("scripts"))
    if not path:
        lacking(f"no {name} on PATH: see docs/servers.md")
    return path


@contextmanager
def running(command, folder, url):
    """Run a server's command, and wait until it answers queries at `url`."""
    log = folder / "output.log"
    with log.open("wb") as output, subprocess.Popen(command, cwd=folder, stdout=output, stderr=output) as process:
        try:
            deadline = time.monotonic() + 120
            while not _answers(url):
                assert process.poll() is None, log.read_text()
                assert time.monotonic() < deadline, log.read_text()
                time.sleep(0.1)
            yield
        finally:
            process.kill()


def _answers(url):
    with suppress(httpx.TransportError):
        return httpx.post(f"{url}/sparql", data={"query": "ASK {}"}).is_success
    return False


@contextmanager
def oxigraph(folder, *options):
    address = f"127.0.0.1:{free_ports(1)[0]}"
    command = [program("oxigraph"), "serve", "--location", "data", "--bind", address, *options]
    with running(command, folder, f"http://{address}"):
        yield Server(f"http://{address}", {})


@contextmanager
def virtuoso(folder):
    sql, http = free_ports(2)
    (folder / "virtuoso.ini").write_text(VIRTUOSO_INI.format(sql=sql, http=http))
    with running([program("virtuoso-t"), "+foreground"], folder, f"http://127.0.0.1:{http}"):
        yield Server(f"http://127.0.0.1:{http}", login("dba", "dba"))  # The login of every new database.


class Proxy(ThreadingHTTPServer):
    """A proxy that serves the server `behind` under /graphs, to one user.

    `meddle` gets the path and text of each request of that user, and may give a status, headers and body in its place.
    """

    USER, PASSWORD = "ada", "s3cret:pässword"

    def __init__(self, behind):
        super().__init__(("127.0.0.1", 0), _Forwarder)
        self.behind, self.logins = behind, []
        self.meddle = lambda request: None
        self.url = f"http://127.0.0.1:{self.server_port}/graphs"
        self.env = login(self.USER, self.PASSWORD)
        self.http = httpx.Client(timeout=60)


@contextmanager
def proxy(behind):
    with Proxy(behind) as server, server.http:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class _Forwarder(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.logins.append(self.headers["Authorization"])
        status, headers, content = self._answer(body)
        with suppress(ConnectionError):  # A test may have killed the client.
            self.send_response(status)
            for name, value in {**headers, "Content-Length": len(content)}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content)

    def _answer(self, body):
        expected = base64.b64encode(f"{Proxy.USER}:{Proxy.PASSWORD}".encode()).decode()
        if self.headers["Authorization"] != f"Basic {expected}":
            return 401, {"WWW-Authenticate": 'Negotiate, Basic realm="digest of graphs", charset="UTF-8"'}, b""
        path = self.path.removeprefix("/graphs")
        if answer := self.server.meddle(f"{path} {unquote_plus(body.decode())}"):
            return answer
        headers = {name: self.headers[name] for name in ("Accept", "Content-Type")}
        response = self.server.http.post(self.server.behind.url + path, content=body, headers=headers)
        return response.status_code, {"Content-Type": response.headers.get("content-type", "")}, response.content

    def log_message(self, *_):
        pass


RUNAWAY = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }"
"""A query that runs until it is stopped."""


@contextmanager
def serving(store, *options):
    """Run `kg serve` and yield a client of it. The server must end without a traceback."""
    command = [sys.executable, "-m", "kg", "serve", "--port", "0", "--store", store.path, *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            with httpx.Client(base_url=process.stdout.readline().split()[-1], timeout=120, trust_env=False) as client:
                client.process = psutil.Process(process.pid)
                yield client
        finally:
            process.send_signal(signal.SIGINT)
        errors = process.communicate(timeout=60)[1]
        assert "Traceback" not in errors, errors


def busy_workers(server):
    """The worker processes of `kg serve` that have a snapshot open."""

    def is_busy(worker):
        with suppress(psutil.NoSuchProcess):
            return any(file.path.endswith("lease") for file in worker.open_files())

    return list(filter(is_busy, server.process.children()))
