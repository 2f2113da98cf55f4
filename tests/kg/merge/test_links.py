"""Links between changes, from their sources to the answers. Everybody here is invented."""

import json

import pytest
from helpers import node, pick, triples
from repositories import Repository, kernel

import kg

ENGINE = "https://github.com/acme/engine"
LINKS = """SELECT ?n (STRAFTER(STR(?link), "#") AS ?relation) (STR(?other) AS ?target) {
  VALUES ?link { kg:closes kg:causedBy kg:mentions kg:reverts } ?pr kg:number ?n ; ?link ?other }"""


@pytest.fixture
def repo(tmp_path):
    return Repository(tmp_path / "clone", ENGINE)


def links(store):
    rows = pick(store.query(LINKS), "n", "relation", "target")
    return {(number, relation, target.removeprefix(f"{ENGINE}/")) for number, relation, target in rows}


def pull(number, body="", **more):
    return node(number, "Work", "ines", 1) | {"url": f"{ENGINE}/pull/{number}", "body": body} | more


def test_number_of_unknown_kind_waits_for_a_source_that_knows(store, write, tmp_path):
    many = [pull(number) for number in range(30, 60)]  # So that the index is patched, and not rebuilt.
    first = write("a.json", json.dumps([pull(20, "Like #11. Fixes #12. Fixes #13."), *many]))
    second = write("b.json", json.dumps([pull(11), pull(13)]))
    store.ingest(first)
    before = triples(store)
    assert links(store) == {(20, "closes", "issues/12"), (20, "closes", "issues/13")}
    store.ingest(second)
    assert links(store) == {(20, "mentions", "pull/11"), (20, "closes", "issues/12"), (20, "mentions", "pull/13")}
    (fresh := kg.open(tmp_path / "fresh")).ingest(second, first)
    assert triples(store) == triples(fresh)
    store.forget(second)
    assert triples(store) == before


def test_githubs_own_list_gives_the_issue_and_its_title(store, write, cli):
    issues = [{"number": 7, "title": "It crashes", "url": "https://github.com/acme/wheel/issues/7"}, {"number": 8}]
    store.ingest(write("a.json", json.dumps([pull(20, closingIssuesReferences=issues, additions=3, deletions=0)])))
    found = store.query(
        "SELECT * { ?i kg:issueNumber ?n ; kg:issueOf/kg:fullName ?of OPTIONAL { ?i kg:issueTitle ?t } }"
    )
    assert set(pick(found, "n", "of", "t")) == {(7, "acme/wheel", "It crashes"), (8, "acme/engine", None)}
    assert store.ask("ASK { ?pr kg:additions 3 ; kg:deletions 0 }")
    cli("check")


def test_git_knows_pull_refs_hashes_and_a_branchs_messages(store, repo):
    cause = repo.commit("Speed up relu (#11)", "relu.cc")
    repo.pull(12, ("Refused",))
    repo.commit(f'Mend relu (#14)\n\nCloses #12.\n\nFixes: {cause[:12]} ("Speed up relu")', "relu.cc")
    repo.merge("Merge pull request #16 from cy/side\n\nMore", ("Guard it\n\nFixes #15", "a.cc"))
    store.ingest(repo.path)
    assert links(store) == {(14, "mentions", "pull/12"), (14, "causedBy", "pull/11"), (16, "closes", "issues/15")}


@pytest.mark.parametrize(
    "title",
    [
        'Revert "Add a fast path for softmax on arm"',
        '[CI] Revert "Add a fast path for softmax on arm (#11)" for now',
        'Revert "Add a fast path for softmax on a…',
        "revert: add a fast path for softmax on arm",
        'Back out "Add a fast path for softmax on arm"',
        "revert: #11, which breaks the nightly build",
    ],
)
def test_revert_is_linked_by_its_number_or_its_quoted_title(store, repo, title):
    repo.commit("Add a fast path for softmax on arm (#11)", "a.cc")
    repo.commit(f"{title} (#12)", "a.cc")
    repo.commit("Add a fast path for softmax on arm (#13)", "a.cc")
    store.ingest(repo.path)
    assert links(store) == {(12, "reverts", "pull/11")}


def test_revert_of_one_commit_of_several_leaves_the_pull_request_standing(store, repo):
    repo.merge("Merge pull request #11 from cy/side\n\nAdd relu", ("Add it", "a.cc"), ("Log it", "b.cc"))
    repo.commit(f"Stop the logging (#12)\n\nThis reverts commit {repo.git('rev-parse', 'side').strip()}.", "b.cc")
    store.ingest(repo.path)
    assert links(store) == {(12, "mentions", "pull/11")}


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("Reviewed-by: maud <maud@users.noreply.github.com>", [("maud", "approved")]),
        (
            "Reviewed-By: Pia Lund <pia@quill.test>\nReviewed-By: @maud",
            [("Pia Lund", "approved"), ("maud", "approved")],
        ),
        (
            "Reviewers: Pia Lund <pia@quill.test>, Bo <7+bo@users.noreply.github.com>",
            [("Pia Lund", "commented"), ("bo", "commented")],
        ),
        ("Reviewers: maud, omar\n\nReviewed By: omar\n\nDifferential Revision: D1", [("omar", "approved")]),
    ],
)
def test_review_trailers_are_reviews(store, repo, lines, expected):
    repo.commit(f"Add relu (#2)\n\n{lines}", "a.cc")
    store.ingest(repo.path)
    reviews = store.query("SELECT * { ?pr kg:review ?r . ?r kg:reviewer/rdfs:label ?who ; kg:verdict ?verdict }")
    assert sorted(pick(reviews, "who", "verdict")) == expected
    assert "quill.test" not in str(store.show("engine#2", why=True).cells)


@pytest.fixture
def story(store, repo):
    repo.write("Add softmax op (#10)", kernel("softmax"))
    repo.write("Speed up softmax op (#11)", kernel("softmax", 2))
    repo.write("Fix softmax op overflow (#13)\n\nFixes #12. The bug was introduced in #11.", kernel("softmax", 3))
    repo.write("Fix softmax op again (#14)", kernel("softmax", 4))
    repo.write('Revert "Fix softmax op again" (#15)', kernel("softmax", 3))
    store.ingest(repo.path)
    return store


def test_show_search_and_history_have_both_directions(story):
    def shown(thing, name):
        return [line.value.split()[0] for line in story.show(thing).lines if line.name == name]

    assert (shown("engine#11", "fixed by"), shown("engine#13", "caused by")) == (["acme/engine#13"], ["#11"])
    assert (shown("engine#14", "reverted by"), shown("engine#12", "closed by")) == (
        ["acme/engine#15"],
        ["acme/engine#13"],
    )
    assert pick(story.search("12"), "match", "kind") == [
        ("acme/engine#12", "issue"),
        ("acme/engine#13", "pull request"),
    ]
    for subject in ("softmax", "src/ops/softmax.cc"):
        assert pick(story.history(subject), "change", "links")[1:] == [
            ("optimised", "fixed by #13"),
            ("fixed", "closes #12; caused by #11"),
            ("fixed (reverted)", "reverted by #15"),
            ("reverted", "reverts #14"),
        ]


def test_latest_fix_is_never_one_that_was_reverted(story, cli, tmp_path):
    cli("view", "softmax")
    latest_fix = (tmp_path / "kg.html").read_text().partition("Latest fix")[2][:600]
    assert ("engine#13" in latest_fix, "engine#14" in latest_fix) == (True, False)


def test_exported_table_has_both_directions(story, cli, tmp_path):
    cli("export", "--format", "csv", "-o", "tables")
    rows = (tmp_path / "tables/links.csv").read_text().replace(f"{ENGINE}/", "").splitlines()
    assert {"pull/11,fixed by,pull/13,False", "pull/13,closes,issues/12,False", "pull/15,reverts,pull/14,True"} <= set(
        rows
    )


def test_search_keeps_to_a_repository(story, write):
    story.ingest(write("a.json", json.dumps([node(1, "Fix softmax op", "zed", 1)])))
    assert {row["match"] for row in story.search("softmax fix", repo="tvm")} == {"apache/tvm#1"}
    assert (len(story.search("zed", repo="engine")), len(story.search("zed", repo="tvm"))) == (0, 1)
