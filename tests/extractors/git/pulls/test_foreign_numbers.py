import json

import pytest
from helpers import node, pick
from repositories import Repository

DAY = 86400


def titles(store):
    return dict(pick(store.query("SELECT ?n ?title { ?pr kg:number ?n ; kg:title ?title }"), "n", "title"))


@pytest.mark.parametrize("has_refs", [False, True])
def test_squashes_of_a_history_that_was_merged_in_are_commits(store, repo, tmp_path, has_refs):
    if has_refs:
        repo.pull(1, ("Ours",))
        repo.pull(2, ("Refused",))
    repo.commit("Ours (#1)", "ours.cc")
    other = Repository(tmp_path / "other")
    other.git("commit", "--amend", "--allow-empty", "-m", "Another start")
    for number in (1, 2, 3):
        other.commit(f"Theirs (#{number})", "theirs.cc")
    repo.git("fetch", other.path, "main")
    repo.git("merge", "--allow-unrelated-histories", "FETCH_HEAD", "-m", "Take in the other project")
    repo.commit("Ours again (#4)", "ours.cc")
    store.ingest(repo.path)
    assert titles(store) == {1: "Ours", 4: "Ours again"}
    assert store.ask('ASK { ?c a kg:Commit ; kg:title "Theirs (#2)" }')


def test_numbers_from_before_a_project_moved_house_are_not_its_own(store, repo):
    for number in range(1, 13):
        repo.commit(f"In private (#{number})", "a.cc")
    repo.clock += 100 * DAY
    for number in range(1, 13):
        repo.pull(number, ("Work", "b.cc"))
        if number % 2:
            repo.commit(f"In public (#{number})", "b.cc")
    store.ingest(repo.path)
    assert titles(store) == dict.fromkeys(range(1, 13, 2), "In public")


def nested_merge(repo, inner, owner):
    repo.git("checkout", "-b", "inner")
    repo.commit("Tidy relu", "relu.cc")
    repo.git("checkout", "-b", "work", "main")
    repo.commit("Add cumsum", "cumsum.cc")
    repo.git("merge", "--no-ff", "inner", "-m", f"Merge pull request #{inner} from pia/tidy\n\nTidy relu")
    repo.git("checkout", "main")
    repo.git("merge", "--no-ff", "work", "-m", f"Merge pull request #40 from {owner}/work\n\nAdd cumsum")


@pytest.mark.parametrize(("inner", "owner", "expected"), [(3, "omar", {40}), (38, "acme", {38, 40})])
def test_merge_inside_a_forks_branch_has_the_forks_number(store, repo, inner, owner, expected):
    nested_merge(repo, inner, owner)
    store.ingest(repo.path)
    assert titles(store).keys() == expected


def test_pull_ref_shows_that_a_merge_inside_a_forks_branch_is_the_projects(store, repo):
    nested_merge(repo, 3, "omar")
    repo.git("update-ref", "refs/pull/3/head", "inner")
    store.ingest(repo.path)
    assert titles(store).keys() == {3, 40}


def test_export_overrules_a_merge_that_has_only_the_number_in_common(store, repo, write):
    nested_merge(repo, 38, "omar")
    closed = node(38, "Try a new logo", "ines", 1) | {"state": "CLOSED", "mergedAt": None}
    closed["url"] = "https://github.com/acme/engine/pull/38"
    store.ingest(repo.path, write("pulls.json", json.dumps([closed])))
    assert pick(store.query("SELECT * { ?pr kg:number 38 ; kg:state ?state }"), "state") == [("closed",)]
