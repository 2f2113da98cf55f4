import pytest
from helpers import pick

MAINTAINER = {"committer": "ada@work.test"}


def fix(name):
    return {f"src/{name}.cc": f"int {name}(int x) {{\n  check_bounds_of_{name}(x);\n  return run_{name}(x);\n}}\n"}


@pytest.fixture
def branch(repo):
    """v1.0.0 is out, and the main line has fixes #2 and #3 since, in v1.1.0. The old line is checked out."""
    repo.commit("Begin (#1)", "README")
    repo.git("tag", "v1.0.0")
    repo.write("Fix the bounds of relu (#2)", fix("relu"))
    repo.write("Fix the bounds of gelu (#3)", fix("gelu"))
    repo.git("checkout", "-b", "old", "v1.0.0")

    def release():
        repo.git("tag", "v1.0.1")
        repo.git("checkout", "main")
        repo.commit("Prepare the release (#20)", "NEWS")
        repo.git("tag", "v1.1.0")

    return release


@pytest.mark.parametrize(
    "message",
    [
        "Backport PR #2: Fix the bounds of relu (#10)",
        "[release/1.0] Fix the bounds of relu (#2) (#10)",
        "Picks for 1.0.1 (#10)\n\n* https://github.com/acme/engine/pull/2\n* https://github.com/acme/engine/pull/3",
        "Mend a crash (#10)",
    ],
)
def test_backport_is_known_by_its_lines_whatever_its_message_says(store, repo, branch, shipped, message):
    repo.write(message, fix("relu"))
    branch()
    assert shipped() == {1: "v1.0.0", 2: "v1.0.1 (backport #10), v1.1.0", 3: "v1.1.0", 20: "v1.1.0"}
    assert store.ask('ASK { ?pr kg:number 2 ; kg:firstRelease/kg:version "v1.0.1" ; kg:inferred kg:firstRelease }')


def test_batch_that_was_merged_has_each_of_its_changes(store, repo, branch, shipped):
    repo.git("checkout", "-b", "picks")
    repo.write("Both", fix("relu") | fix("gelu") | {"VERSION": "1.0.1"}, **MAINTAINER)
    repo.git("checkout", "old")
    repo.git("merge", "--no-ff", "picks", "-m", "Merge pull request #10 from acme/picks")
    branch()
    found = shipped()
    assert found[2] == found[3] == "v1.0.1 (backport #10), v1.1.0"
    assert {row["title"] for row in store.query("release", version="v1.0.1")} == {
        "Fix the bounds of relu",
        "Fix the bounds of gelu",
    }


def test_batch_has_a_fix_whose_lines_a_second_fix_rewrote(repo, branch, shipped):
    rewritten = {"src/relu.cc": "int relu(long x) {\n  check_all(x);\n  check_more(x);\n  return run_relu(x);\n}\n"}
    repo.write("Picks for 1.0.1 (#10)\n\n* #2\n* #4", rewritten)
    repo.git("tag", "v1.0.1")
    repo.git("checkout", "main")
    repo.write("Mend the fix (#4)", {"src/relu.cc": rewritten["src/relu.cc"]})
    found = shipped()
    assert found[2] == found[4] == "v1.0.1 (backport #10)"


def test_unrelated_change_with_the_same_number_is_no_backport(repo, branch, shipped):
    repo.write("Disable a test (#2) (#10)", {"tests/a.py": "skip = True\n"})
    branch()
    assert shipped() == {1: "v1.0.0", 2: "v1.1.0", 3: "v1.1.0", 10: "v1.0.1", 20: "v1.1.0"}


@pytest.mark.parametrize("message", ['Revert "Fix the bounds of relu"', "Take it out again"])
def test_backport_that_was_undone_on_the_branch_did_not_ship(store, repo, branch, shipped, message):
    repo.pick("-x", "main~")
    repo.write(message, {"src/relu.cc": None})
    repo.write("Release 1.0.1", {"VERSION": "1.0.1"})
    branch()
    assert shipped()[2] == "v1.1.0"
    assert pick(store.query("release", version="v1.0.1"), "title") == [("Release 1.0.1",)]


def test_change_that_a_branch_reverts_before_its_first_release_waits_for_the_next_line(repo, shipped):
    repo.write("Fix the bounds of relu (#2)", fix("relu"))
    repo.git("checkout", "-b", "old")
    repo.git("revert", "--no-edit", "HEAD")
    repo.git("tag", "v1.0.0")
    repo.git("checkout", "main")
    repo.commit("Later (#3)", "NEWS")
    repo.git("tag", "v1.1.0")
    assert shipped()[2] == "v1.1.0"


def test_change_that_lands_again_after_a_revert_did_not_ship_with_the_first(repo, branch, shipped):
    repo.write("Mend a crash (#10)", fix("relu"))
    repo.git("tag", "v1.0.1")
    repo.git("checkout", "main")
    repo.write("Take it back (#4)", {"src/relu.cc": None})
    repo.write("Try again (#5)", fix("relu"))
    found = shipped()
    assert (found[2], found[5]) == ("v1.0.1 (backport #10)", "not released yet")


def test_range_is_what_the_releases_have_and_not_their_dates(store, repo, branch, cli):
    repo.git("checkout", "main")
    repo.git("tag", "v2.0.0", "main~")
    repo.write("Fix the bounds of silu (#4)", fix("silu"))
    repo.git("checkout", "old")
    repo.write("Fix the bounds of gelu (#3) (#10)", fix("gelu"))
    repo.write("Mend the old build (#11)", {"src/build.cc": "old"})
    repo.git("tag", "v1.0.1")
    repo.git("checkout", "main")
    repo.commit("Prepare the release (#20)", "src/news.cc")
    repo.git("tag", "v2.1.0")
    store.ingest(repo.path)

    def numbers(**ends):
        answer = store.history("src/", **ends)
        return sorted(int(row["pull request"].rpartition("#")[2]) for row in answer)

    assert numbers(since="v1.0.1") == [2, 4, 20]
    assert numbers(until="v1.0.1") == [3, 11]
    assert numbers(until="v2.0.0") == [2]
    assert numbers(since="v2.0.0", until="v2.1.0") == [3, 4, 20]
    assert numbers(since="1.0", until="1.0.1") == [3, 11]
    assert "3 pull requests" in cli("view", "--since", "v1.0.1").stdout
