"""GitHub's GraphQL API on loopback. It runs every query against the real schema, and charges for it."""

import base64
import gzip
import json
import select
import socket
import socketserver
import threading
from datetime import UTC, datetime, timedelta
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import graphql

TOKEN = "invented-token"
MAX_NODES = 500_000
NULL_NODES = object()
"""In place of a list's members: the list is there, and its `nodes` are null."""
_LISTS = (
    *("commits", "reviews", "comments", "reviewRequests", "files", "labels", "assignees", "timelineItems"),
    "closingIssuesReferences",
)


@cache
def load_schema(path):
    return graphql.build_schema(gzip.decompress(path.read_bytes()).decode(), assume_valid=True)


def refused(kind, message):
    """An error to put in place of a field's value. GitHub then leaves the field empty, with the error at its path."""
    return graphql.GraphQLError(message, extensions={"type": kind})


@cache
def _parse(schema, query):
    """A query's syntax tree and its errors. Checking takes longer than running, and pages share their query."""
    document = graphql.parse(query)
    return document, graphql.validate(schema, document)


def _requests_and_nodes(parent, variables, times=1):
    """GitHub's documented measures of a query: the lists to fetch and their items, if each list reaches its limit."""
    requests = nodes = 0
    for field in parent.selection_set.selections if parent.selection_set else ():
        limits = [each.value for each in getattr(field, "arguments", None) or () if each.name.value == "first"]
        items = times
        if limits:
            items *= graphql.value_from_ast_untyped(limits[0], variables)
            requests, nodes = requests + times, nodes + items
        inner_requests, inner_nodes = _requests_and_nodes(field, variables, items)
        requests, nodes = requests + inner_requests, nodes + inner_nodes
    return requests, nodes


def connection(members, convert=lambda member: member):
    """A resolver that pages through `members`.

    `members` may also be an error, None, NULL_NODES, or a function that is told whether the list is asked for within a
    page of pull requests.
    """
    if members is None or isinstance(members, Exception):
        return members
    if members is NULL_NODES:
        return {"nodes": None, "totalCount": 1, "pageInfo": {"hasNextPage": False}}
    if callable(members):
        return lambda info, **paging: connection(members("pullRequests" in info.path.as_list()))(info, **paging)

    def resolve(info, first=None, after=None, **_):
        assert first is not None
        assert 1 <= first <= 100
        start = int(after or 0)
        page = {"hasNextPage": start + first < len(members), "endCursor": str(start + first)}
        return {
            "nodes": list(map(convert, members[start : start + first])),
            "totalCount": len(members),
            "pageInfo": page,
        }

    return resolve


class FakeGitHub:
    """With a `tls` context it listens on 127.0.0.2, to which kg speaks HTTPS."""

    def __init__(self, schema, tls=None):
        self.schema, self.name, self.names, self.pulls = schema, "acme/engine", {"acme/engine"}, {}
        self.requests = []
        """The variables of each request."""
        self.queries = []
        self.points = 0
        self.withheld = {}
        """By number, the error that stands in place of a pull request."""
        self.commit_authors = {}
        """By hash, the account to which a commit is credited."""
        self.git_folder = None
        """A repository's folder, which git may fetch with the token."""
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

            def do_GET(self):
                password = base64.b64decode(self.headers.get("Authorization", "").removeprefix("Basic ")).decode()
                file = fake.git_folder / self.path.partition("?")[0].removeprefix(f"/{fake.name}").partition("/")[2]
                status = 401 if not password.endswith(f":{TOKEN}") else 200 if file.is_file() else 404
                content = file.read_bytes() if status == 200 else b""
                self.send_response(status)
                self.send_header("WWW-Authenticate", "Basic")
                self.send_header("Content-Length", str(len(content)))
                self.end_headers()
                self.wfile.write(content)

            def log_message(self, *arguments):
                pass

        address = "127.0.0.2" if tls else "127.0.0.1"
        self.server = ThreadingHTTPServer((address, 0), Handler)
        if tls:
            self.server.socket = tls.wrap_socket(self.server.socket, server_side=True)
        self.host = f"{address}:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def put(self, number, updated, **fields):
        """Add or replace a pull request. `updated` counts minutes from the start of 1 March 2022."""
        moment = datetime(2022, 3, 1, tzinfo=UTC) + timedelta(minutes=updated)
        self.pulls[number] = {"number": number, "updatedAt": f"{moment:%Y-%m-%dT%H:%M:%SZ}"} | fields

    def close(self):
        self.server.shutdown()
        self.server.server_close()

    def answer(self, path, authorization, query, variables):
        self.requests.append(variables)
        self.queries.append(query)
        if (path, authorization) != ("/api/graphql", f"Bearer {TOKEN}"):
            return 401, {}, {"message": f"Bad credentials: {authorization}"}
        if other := self.interfere(variables) or self.refuse(query, variables):
            return other
        document, invalid = _parse(self.schema, query)
        if invalid:
            return 200, {}, {"errors": [error.formatted for error in invalid]}
        requests, nodes = _requests_and_nodes(document.definitions[0], variables)
        assert nodes <= MAX_NODES
        self.points += max(1, (requests + 50) // 100)
        root = {"repository": self._repository, "node": self._thread}
        root |= {"addComment": self._add_comment, "updateIssueComment": self._update_comment}
        body = graphql.execute_sync(self.schema, document, root, variable_values=variables).formatted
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
        return {
            "id": "R_1",
            "nameWithOwner": self.name,
            "pullRequests": self._pulls,
            "pullRequest": self._numbered,
            "object": lambda info, oid: {"__typename": "Commit", "author": {"user": self.commit_authors.get(oid)}},
        }

    def _pulls(self, info, states=None, **paging):
        pulls = [pull for pull in self.pulls.values() if not states or pull.get("state", "OPEN") in states]
        pulls.sort(key=lambda pull: pull["updatedAt"], reverse=True)
        return connection(pulls, self._pull)(info, **paging)

    def _numbered(self, info, number):
        if number not in self.pulls:
            raise refused("NOT_FOUND", f"Could not resolve to a PullRequest with the number of {number}.")
        return self._pull(self.pulls[number])

    def _pull(self, fields):
        number = fields["number"]
        if number in self.withheld:
            return self.withheld[number]
        pull = {"title": "Change", "body": "", "state": "OPEN", "isDraft": False, "createdAt": "2022-03-01T00:00:00Z"}
        pull |= {"baseRefName": "main", "headRefName": "topic", "author": {"__typename": "User", "login": "ada"}}
        pull |= {"additions": 12, "deletions": 3}
        pull |= {"id": f"PR_{number}", "url": f"http://{self.host}/{self.name}/pull/{number}", "locked": False} | fields
        pull = {"headRefOid": "1" * 40, "baseRefOid": "2" * 40} | pull
        pull["reviewThreads"] = connection(fields.get("reviewThreads", []), self._with_paged_comments)
        return pull | {name: connection(fields.get(name, [])) for name in _LISTS}

    def _with_paged_comments(self, thread):
        return thread | {"__typename": "PullRequestReviewThread", "comments": connection(thread["comments"])}

    def _thread(self, info, id):
        threads = (thread for pull in self.pulls.values() for thread in pull.get("reviewThreads", []))
        return self._with_paged_comments(next(thread for thread in threads if thread["id"] == id))

    def _add_comment(self, info, input):
        pull = self.pulls[int(input["subjectId"].removeprefix("PR_"))]
        comments = pull.setdefault("comments", [])
        comment = {"id": f"IC_{pull['number']}_{len(comments)}", "body": input["body"], "createdAt": pull["updatedAt"]}
        comments.append(comment | {"viewerDidAuthor": True, "author": {"__typename": "Bot", "login": "github-actions"}})
        return {}

    def _update_comment(self, info, input):
        comments = (comment for pull in self.pulls.values() for comment in pull.get("comments", []))
        next(comment for comment in comments if comment["id"] == input["id"])["body"] = input["body"]
        return {}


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
