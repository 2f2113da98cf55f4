"""What several test modules share. All pages and names in the tests are invented."""

import os
import tempfile
import time
from datetime import date
from pathlib import Path

import pytest
from invent import Story

from extractors.enrich.implied_facts import with_implied_facts
from extractors.model.record import Note, Record
from extractors.readers import formats
from extractors.readers.source_file import SourceFile
from extractors.settings import load_settings
from kg.merge.context import MergeContext
from kg.merge.values import merge
from kg.rdf.triples import describe_event

ROOT = Path(__file__).parents[2]
SHARED = ROOT.parent / "shared"
SETTINGS = load_settings()
HEAD = "Fix the frobnicator #12\nOpen\nConversation\n"
APPROVED = "approved these changes"


def lacking(reason):
    """What a developer's machine may lack, CI must have."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def story(**changes):
    usual = {"repository": "acme/engine", "number": 12, "title": "Add gather op", "author": "ada"}
    return Story(**usual | {"opened": date(2022, 3, 1), "reviews": [("bo", APPROVED)]} | changes)


def read(content):
    """The records and notes of a file with this content."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "page")
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        items = list(formats.read(SourceFile(path, "page")))
    records = [with_implied_facts(item, SETTINGS) for item in items if isinstance(item, Record)]
    return records, [item for item in items if isinstance(item, Note)]


def pull(*contents):
    """What files with these contents say together about their one pull request."""
    records = [record for content in contents for record in read(content)[0]]
    assert len(records) == len(contents)
    return merge("https://github.com/acme/engine/pull/12", records, MergeContext())


def values(pull, field):
    return [str(finding.value) for finding in pull.findings if finding.field == field]


def inferred(pull):
    return {finding.field for finding in pull.findings if finding.inferred}


def timeline(pull):
    return [f"{each.event.when} {describe_event(each.event)}".strip() for each in pull.timeline]


def column(store, query, **parameters):
    return sorted(next(iter(row.values())) for row in store.query(query, **parameters))


def triples(store):
    return sorted(store.to_rdflib().serialize(format="nt").splitlines())


def wait_until(condition):
    """The limit only keeps a failure from hanging."""
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return result


def without_progress(stderr):
    """Whether progress is logged depends on the machine's speed, and no test may."""
    return "".join(line for line in stderr.splitlines(keepends=True) if not line.endswith(" ...\n"))


def node(number, title, author, day, reviewers=(), files=(), repository="apache/tvm"):
    when = f"2022-03-{day:02}T"
    reviews = [{"author": {"login": who}, "state": "APPROVED", "submittedAt": f"{when}11:00:00Z"} for who in reviewers]
    return {
        "url": f"https://github.com/{repository}/pull/{number}",
        "title": title,
        "author": {"login": author},
        "createdAt": f"{when}10:00:00Z",
        "mergedAt": f"{when}12:00:00Z",
        "reviews": reviews,
        "files": [{"path": path} for path in files],
    }


def pick(rows, *columns):
    return [tuple(row[column] for column in columns) for row in rows]


REVIEWED = [
    *(node(n, "A", "ada", n, ["bo"], ["io/a.c"]) for n in (1, 2)),
    *(node(n, "B", "di", n, ["cy"], ["net/b.c"]) for n in (3, 4, 5)),
    node(6, "C", "bo", 6, [], ["io/a.c"]),
]
