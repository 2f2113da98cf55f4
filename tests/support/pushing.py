"""What the tests of SPARQL servers share: pull requests to push, and a push without the command line."""

import json

import pytest

from kg.endpoints.connection import open_connection
from kg.endpoints.discovery import find_push_endpoints
from kg.endpoints.push import Push
from kg.store.snapshot import reading

ODD_TEXT = 'Fix gather: "quoted" \\u0041 \\ é 中文 😀'
PEOPLE = ["zoe-x", "Mo-x", "mira-x", "abe-x", "Zed-x"]


def pull_as_json(repository, number, **fields):
    """An exported pull request with what the samples lack: instants, drafts, odd text and lists to sort."""
    pull = {
        "html_url": f"https://github.com/{repository}/pull/{number}",
        "number": number,
        "title": ODD_TEXT,
        "body": "One\r\n\ttwo ''' \"\"\"",
        "user": {"login": "mira-x"},
        "state": "open",
        "draft": number % 2 == 0,
        "created_at": "2024-03-01T10:00:00Z",
        "requested_reviewers": [{"login": name} for name in PEOPLE],
    }
    review = {
        "id": number,
        "user": {"login": "abe-x"},
        "state": "APPROVED",
        "submitted_at": "2024-03-01T17:31:00Z",
        "pull_request_url": f"https://api.github.com/repos/{repository}/pulls/{number}",
    }
    return f"{json.dumps(pull | fields)}\n{json.dumps(review)}\n"


def triple_count(store):
    with reading(store.path) as snapshot:
        return len(snapshot.graph)


def push(store, server, target, chunk=1000, progress=lambda *_: None):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in server.env.items():
            patch.setenv(name, value)
        with open_connection() as connection, reading(store.path) as snapshot:
            endpoints = find_push_endpoints(connection, server.url, None, None)
            return Push(connection, endpoints, target).run(snapshot.graph, chunk, progress)
