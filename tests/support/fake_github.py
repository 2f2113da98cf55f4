"""GitHub's GraphQL API on loopback. It validates and runs every query against the real schema."""

import gzip
import json
import select
import socket
import socketserver
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import graphql

TOKEN = "invented-token"


@cache
def load_schema(path):
    return graphql.build_schema(gzip.decompress(path.read_bytes()).decode(), assume_valid=True)


def refused(kind, message):
    """An error to put in place of a field's value. GitHub then leaves the field empty, with the error at its path."""
    return graphql.GraphQLError(message, extensions={"type": kind})


def connection(members):
    """A resolver that pages through `members`.

    `members` may also be an error, or a function that is told whether the list is asked for within a page of pull
    requests.
    """
    if isinstance(members, Exception):
        return members
    if callable(members):
        return lambda info, **paging: connection(members("pullRequests" in info.path.as_list()))(info, **paging)

    def resolve(info, first=None, after=None, **_):
        assert first is not None
        assert 1 <= first <= 100
        start = int(after or 0)
        page = {"hasNextPage": start + first < len(members), "endCursor": str(start + first)}
        return {"nodes": members[start : start + first], "totalCount": len(members), "pageInfo": page}

    return resolve


class FakeGitHub:
    def __init__(self, schema):
        self.schema, self.name, self.names, self.pulls = schema, "acme/engine", {"acme/engine"}, {}
        self.requests = []
        self.interfere = lambda variables: None
        """May return a status, headers and a body to send in place of the answer."""
        self.refuse = lambda query, variables: None
        """Like `interfere`, and it is also given the query."""
        self.largest_whole_page = 100
        """The answer to a request for a larger page is cut off."""
        fake = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                status, headers, body = fake.answer(self.path, self.headers["Authorization"], **request)
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                content = body.encode() if isinstance(body, str) else json.dumps(body).encode()
                self.send_header("Content-Length", str(len(content)))
                self.end_headers()
                is_whole = request["variables"].get("size", 0) <= fake.largest_whole_page
                self.wfile.write(content if is_whole else content[:100])

            def log_message(self, *arguments):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.host = f"127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def put(self, number, updated, **fields):
        """Add or replace a pull request. `updated` counts minutes from the start of 1 March 2022."""
        self.pulls[number] = {
            "number": number,
            "updatedAt": f"2022-03-01T{updated // 60:02}:{updated % 60:02}:00Z",
        } | fields

    def answer(self, path, authorization, query, variables):
        self.requests.append(variables)
        if (path, authorization) != ("/api/graphql", f"Bearer {TOKEN}"):
            return 401, {}, {"message": f"Bad credentials: {authorization}"}
        if other := self.interfere(variables) or self.refuse(query, variables):
            return other
        result = graphql.graphql_sync(self.schema, query, {"repository": self._repository}, variable_values=variables)
        body = result.formatted
        errors = body.get("errors", [])
        for error in errors:
            error.update(error.pop("extensions", {}))
        if any(error.get("type") == "FATAL" for error in errors):
            return 200, {}, {"data": None, "errors": [{"message": "Something went wrong while executing your query."}]}
        if errors and "path" not in errors[0]:
            return 200, {}, {"errors": errors}
        return 200, {}, body

    def _repository(self, info, owner, name, **_):
        if f"{owner}/{name}" not in self.names:
            raise refused("NOT_FOUND", "Could not resolve to a Repository")
        pulls = [self._pull(pull) for pull in sorted(self.pulls.values(), key=lambda p: p["updatedAt"], reverse=True)]
        return {
            "id": "R_1",
            "nameWithOwner": self.name,
            "pullRequests": connection(pulls),
            "pullRequest": lambda info, number: self._pull(self.pulls[number]),
        }

    def _pull(self, fields):
        pull = {"title": "Change", "body": "", "state": "OPEN", "isDraft": False, "createdAt": "2022-03-01T00:00:00Z"}
        pull |= {"baseRefName": "main", "headRefName": "topic", "author": {"__typename": "User", "login": "ada"}}
        pull |= {"url": f"http://{self.host}/{self.name}/pull/{fields['number']}"} | fields
        lists = ("commits", "reviews", "comments", "reviewRequests", "files", "labels", "assignees", "timelineItems")
        return pull | {name: connection(fields.get(name, [])) for name in lists}


class SocksProxy:
    """SOCKS5 without a login, to ports on loopback."""

    def __init__(self):
        self.connections = 0
        proxy = self

        class Handler(socketserver.BaseRequestHandler):
            def handle(self):
                client = self.request
                client.recv(300)
                client.sendall(b"\5\0")
                port = int.from_bytes(client.recv(300)[-2:])
                proxy.connections += 1
                with socket.create_connection(("127.0.0.1", port)) as server:
                    client.sendall(b"\5\0\0\1" + bytes(6))
                    while data := (ready := select.select([client, server], [], [])[0][0]).recv(2**16):
                        (server if ready is client else client).sendall(data)

        self.server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler)
        self.url = f"socks5://127.0.0.1:{self.server.server_address[1]}"
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()
