"""A clone is read as its project published it, whatever else its owner keeps in it."""

import pytest
from helpers import column, triples
from personal_git import PERSONAL_STATES, Personal
from repositories import BO, Repository, kernel

import kg


@pytest.fixture
def repo(tmp_path):
    repo = Repository(tmp_path / "clone")
    repo.write("Add relu op (#1)", kernel("relu"))
    repo.git("tag", "v1.0")
    repo.write(f"Tune it (#2)\n\nCo-authored-by: {BO}", kernel("relu", 2))
    return repo


def about(store, number, path):
    return column(store, f"SELECT (STR(?value) AS ?text) {{ ?pr kg:number {number} ; {path} ?value }}")


def test_personal_git_state_changes_nothing(store, repo, tmp_path, monkeypatch):
    (plain := kg.open(tmp_path / "plain")).ingest(repo.path)
    personal = Personal(repo, repo.path / ".git", tmp_path / "home", monkeypatch)
    for state in PERSONAL_STATES:
        state(personal)
    repo.git("remote", "set-url", "--add", "origin", "git@github.com:ada/backup.git")
    store.ingest(repo.path, ref="main~0")
    paths = ("kg:author/kg:name", "kg:coAuthor/kg:login", "kg:touchesOperator/kg:name")
    assert [about(store, 2, path) for path in paths] == [["Ada L"], ["bo"], ["relu"]]
    assert triples(store) == triples(plain)


def test_linked_work_tree_of_a_clone_that_borrows_its_objects(store, repo, tmp_path):
    repo.git("clone", "--shared", ".", str(tmp_path / "borrower"))
    repo.git("-C", str(tmp_path / "borrower"), "worktree", "add", str(tmp_path / "linked"))
    store.ingest(tmp_path / "linked", repo="acme/engine")
    assert about(store, 2, "kg:touchesOperator/kg:name") == ["relu"]


def test_shallow_fetch_of_another_branch_keeps_the_releases(store, repo, tmp_path):
    other = Repository(tmp_path / "other")
    other.commit("Theirs", "theirs.txt")
    repo.git("fetch", "--depth=1", other.path.as_uri(), "main:theirs")
    store.ingest(repo.path)
    assert about(store, 1, "kg:firstRelease/kg:version") == ["v1.0"]


def test_clone_without_trees_is_explained(store, repo, tmp_path):
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "--bare", "--filter=tree:0", repo.path.as_uri(), str(tmp_path / "treeless"))
    assert "without trees" in store.ingest(tmp_path / "treeless", repo="acme/engine").failed[0].reason


def test_line_separator_in_a_name_is_part_of_it(store, repo):
    repo.commit("Three (#3)\n\nCo-authored-by: Cy\u2028Di <cy@users.noreply.github.com>")
    repo.git("branch", "--move", "one\u2028two\u2028")
    store.ingest(repo.path)
    assert about(store, 3, "kg:coAuthor/kg:login") == ["cy"]
