"""Each saved query on one small, invented history. The rows are worked out from that history by hand."""

import json
from datetime import date

import pytest
from repositories import Repository

import kg
from kg.query.sparql.saved import saved_queries

TVM, CINN = "apache/tvm", "PaddlePaddle/CINN"


def pull(repository, number, title, author, opened, merged=None, reviews=(), asked=(), **more):
    """Days are those of March 2022. A review is a login, a verdict and a day."""
    return {
        "url": f"https://github.com/{repository}/pull/{number}",
        "title": title,
        "author": {"login": author},
        "state": "MERGED" if merged else "OPEN",
        "createdAt": moment(opened),
        "mergedAt": moment(merged) if merged else None,
        "reviews": [{"author": {"login": who}, "state": said, "submittedAt": moment(on)} for who, said, on in reviews],
        "reviewRequests": [{"login": who} for who in asked],
        **more,
    }


def moment(day):
    return f"2022-03-{day:02}T10:00:00Z"


def day(number):
    return date(2022, 3, number)


FORKED = {"__typename": "ReferencedEvent", "createdAt": moment(9), "actor": {"login": "di"}}
FORKED["commitRepository"] = {"nameWithOwner": "di/tvm"}
HISTORY = [
    pull(TVM, 1, "Add relu and softmax ops", "ada", 1, 4, [("bo", "APPROVED", 2)], ["cy"], timelineItems=[FORKED]),
    pull(
        TVM, 2, "Fix relu", "ada", 5, 7, [("bo", "COMMENTED", 6), ("ci[bot]", "APPROVED", 5)], mergedBy={"login": "bo"}
    ),
    pull(TVM, 3, "Softmax on GPUs", "bo", 8, None, [("ada", "COMMENTED", 9)], ["ada", "cy", "di"]),
    pull(CINN, 4, "Fix relu", "cy", 10, 11, [("bo", "APPROVED", 11)]),
    pull(CINN, 5, "Bump numpy", "ci[bot]", 12, 12),
]
T1, T2, T3, C4, C5 = "apache/tvm#1", "apache/tvm#2", "apache/tvm#3", "PaddlePaddle/CINN#4", "PaddlePaddle/CINN#5"
ADD, FIX, GPU, BUMP = "Add relu and softmax ops", "Fix relu", "Softmax on GPUs", "Bump numpy"

CASES = [
    (
        "about-operator",
        {"operator": "relu"},
        [(T1, ADD, "ada", day(4)), (T2, FIX, "ada", day(7)), (C4, FIX, "cy", day(11))],
    ),
    ("about-operator", {"operator": "relu", "repo": CINN}, [(C4, FIX, "cy", day(11))]),
    ("across-repositories", {}, [("bo", 2, f"{CINN}, {TVM}")]),
    ("approvals", {}, [(T1, ADD, "bo"), (T2, FIX, "ci"), (C4, FIX, "bo")]),
    ("approvals", {"who": "bo", "repo": TVM}, [(T1, ADD, "bo")]),
    ("came-back", {}, [("ada", day(4), day(7), 2)]),
    ("came-back", {"since": day(5)}, []),
    ("came-back", {"repo": CINN}, []),
    ("change-together", {}, [("relu", "softmax", 1)]),
    ("change-together", {"repo": CINN}, []),
    ("forks", {}, [(T1, "di/tvm", day(9))]),
    ("forks", {"repo": CINN}, []),
    (
        "inferred",
        {"repo": CINN},
        [(C4, "kg:changeKind", "fixed"), (C4, "kg:operatorFramework", "paddle"), (C5, "kg:changeKind", "built")],
    ),
    ("most-fixed", {}, [("relu", 2)]),
    ("most-fixed", {"repo": TVM}, [("relu", 1)]),
    ("only-in", {"repo": TVM, "other": CINN}, [("softmax", 2)]),
    ("only-in", {"repo": CINN, "other": TVM}, []),
    ("operators", {}, [("relu", 3), ("softmax", 2)]),
    ("operators", {"repo": CINN}, [("relu", 1)]),
    (
        "pull-requests",
        {"repo": TVM},
        [(T3, GPU, "open", "bo", None), (T2, FIX, "merged", "ada", day(7)), (T1, ADD, "merged", "ada", day(4))],
    ),
    ("time-to-merge", {}, [(T1, ADD, 1, 3), (T2, FIX, 1, 2), (C4, FIX, 1, 1), (C5, BUMP, None, 0)]),
    ("time-to-merge", {"repo": CINN}, [(C4, FIX, 1, 1), (C5, BUMP, None, 0)]),
    (
        "timeline",
        {"pr": T1},
        [(day(2), "bo approved"), (day(9), "di referenced it in di/tvm"), (None, "asked for a review from cy")],
    ),
    ("top-authors", {}, [("ada", 2), ("bo", 1), ("cy", 1)]),
    ("top-authors", {"repo": CINN}, [("cy", 1)]),
    ("top-reviewers", {}, [("bo", 3), ("ada", 1)]),
    ("top-reviewers", {"repo": CINN}, [("bo", 1)]),
    ("unanswered", {}, [("cy", 1)]),
    ("unanswered", {"repo": CINN}, []),
    ("unapproved", {}, [(C5, BUMP, "ci", day(12)), (T2, FIX, "ada", day(7))]),
    ("unapproved", {"repo": TVM}, [(T2, FIX, "ada", day(7))]),
    ("waiting", {}, [(T3, GPU, day(8), "cy, di")]),
    ("waiting", {"repo": CINN}, []),
    ("who-knows", {"operator": "relu"}, [("bo", 0, 3, 0), ("ada", 2, 0, 0), ("cy", 1, 0, 0)]),
    ("who-knows", {"operator": "relu", "repo": CINN}, [("bo", 0, 1, 0), ("cy", 1, 0, 0)]),
    ("who-reviews-whom", {}, [("ada", "bo", 2), ("bo", "ada", 1), ("cy", "bo", 1)]),
    ("who-reviews-whom", {"repo": CINN}, [("cy", "bo", 1)]),
    (
        "work-of",
        {"who": "bo"},
        [(T1, ADD, "reviewed"), (T2, FIX, "reviewed, merged"), (T3, GPU, "wrote"), (C4, FIX, "reviewed")],
    ),
    ("work-of", {"who": "bo", "repo": CINN}, [(C4, FIX, "reviewed")]),
]


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    (folder / "pulls.json").write_text(json.dumps(HISTORY))
    store = kg.open(folder / "store")
    store.ingest(folder / "pulls.json")
    return store


@pytest.mark.parametrize(("name", "parameters", "expected"), CASES)
def test_rows(history, name, parameters, expected):
    labels = {row["x"]: row["label"] for row in history.query("SELECT * { ?x rdfs:label ?label }")}
    labels |= {f"urn:pullgraph:vocab#{term}": f"kg:{term}" for term in ("changeKind", "operatorFramework")}
    rows = history.query(name, **parameters)
    assert [tuple(labels.get(value, value) for value in row.values()) for row in rows] == expected


def test_no_saved_query_goes_unchecked():
    assert {name for name, _, expected in CASES if expected} | {"release"} == saved_queries().keys()


def test_release_lists_what_it_first_shipped_by_operator_and_kind(store, tmp_path):
    repo = Repository(tmp_path / "clone", f"https://github.com/{TVM}")
    for step in ("Add gelu (#1)", "v1.0", "Tidy (#2)", "Fix relu (#3)", "Add relu (#4)", "v1.1", "Fix gelu (#5)"):
        if step.startswith("v"):
            repo.git("tag", step)
        else:
            repo.commit(step)
    store.ingest(repo.path)
    rows = store.query("release", version="1.1", repo=TVM)
    assert [(row["operator"], row["kind"], row["title"]) for row in rows] == [
        ("urn:pullgraph:operator#relu", "added", "Add relu"),
        ("urn:pullgraph:operator#relu", "fixed", "Fix relu"),
        (None, None, "Tidy"),
    ]
    with pytest.raises(kg.KgError, match=r'no release "v1.2". Did you mean v1.1'):
        store.query("release", version="v1.2")


def test_version_is_not_taken_for_a_day(store, tmp_path):
    repo = Repository(tmp_path / "clone", f"https://github.com/{TVM}")
    repo.commit("Tidy (#1)")
    repo.git("tag", "v1.0")
    store.ingest(repo.path)
    with pytest.raises(kg.QueryError, match=r"v1\.0 is a release, and a query compares days"):
        store.query("came-back", since="v1.0")
