"""GitHub's GraphQL API on loopback. It validates and runs every query against the real schema."""

import gzip
import json
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import graphql

TOKEN = "invented-token"


@cache
def load_schema(path):
    return graphql.build_schema(gzip.decompress(path.read_bytes()).decode(), assume_valid=True)


def connection(members):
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
        fake = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                status, headers, body = fake.answer(self.path, self.headers["Authorization"], **request)
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body.encode() if isinstance(body, str) else json.dumps(body).encode())

            def log_message(self, *arguments):
                pass

        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.host = f"127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def put(self, number, updated, **fields):
        self.pulls[number] = {
            "number": number,
            "updatedAt": f"2022-03-01T{updated // 60:02}:{updated % 60:02}:00Z",
        } | fields

    def answer(self, path, authorization, query, variables):
        self.requests.append(variables)
        if (path, authorization) != ("/api/graphql", f"Bearer {TOKEN}"):
            return 401, {}, {"message": f"Bad credentials: {authorization}"}
        if other := self.interfere(variables):
            return other
        result = graphql.graphql_sync(self.schema, query, {"repository": self._repository}, variable_values=variables)
        body = result.formatted
        for error in body.get("errors", ()):
            error["type"] = "NOT_FOUND" if "Could not resolve" in error["message"] else "INVALID"
        return 200, {}, body

    def _repository(self, info, owner, name, **_):
        if f"{owner}/{name}" not in self.names:
            raise graphql.GraphQLError("Could not resolve to a Repository")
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
