import pytest
from helpers import pick

MAUD, OMAR, PIA = (f"{name} <{name}@users.noreply.github.com>" for name in ("maud", "omar", "pia"))
CHANGES = (
    "SELECT ?title ?who ?n { ?c kg:author/kg:login ?who OPTIONAL { ?c kg:title ?title } OPTIONAL { ?c kg:number ?n } }"
)


def land(repo, *commits):
    """Merge pull request 7 from Maud's fork. Each commit is its author, its subject and its file."""
    repo.git("checkout", "-b", "side")
    for author, subject, file in commits:
        repo.commit(subject, file, author=author, committer="maud@work.test")
    repo.git("checkout", "main")
    repo.git("merge", "--no-ff", "side", "-m", "Merge pull request #7 from maud/side\n\nSync")


@pytest.mark.parametrize("mark", ["", " (egret/511)"])
def test_commits_that_a_sync_gathers_count_for_their_writers(store, repo, mark):
    land(
        repo, (OMAR, f"Add relu{mark}", "relu.cc"), (MAUD, "Note it", "last-sync"), (PIA, f"Add gelu{mark}", "gelu.cc")
    )
    store.ingest(repo.path)
    assert set(pick(store.query(CHANGES), "title", "who", "n")) == {
        (f"Add relu{mark}", "omar", None),
        (f"Add gelu{mark}", "pia", None),
        ("Sync", "maud", 7),
    }
    assert pick(store.experts("gelu.cc"), "person") == [("pia",)]
    assert len(store.query("SELECT * { ?commit kg:landedWith/kg:number 7 }")) == 2


def test_rebased_sync_is_not_titled_after_a_commit_that_it_copied(store, repo):
    repo.pull(7, ("Add relu (egret/511)", "relu.cc"), ("Mend the build", "build"), ("Sync", "last-sync"))
    repo.pick("main..refs/pull/7/head")
    store.ingest(repo.path)
    assert pick(store.query("SELECT * { ?pr kg:number 7 OPTIONAL { ?pr kg:title ?title } }"), "title") == [(None,)]


def test_helper_on_a_branch_is_a_co_author_and_the_pull_request_stays_whole(store, repo):
    land(repo, (MAUD, "Add relu", "relu.cc"), (MAUD, "Test it", "test.cc"), (PIA, "Mend the build", "build"))
    store.ingest(repo.path)
    assert pick(store.query(CHANGES), "who", "n") == [("maud", 7)]
    assert store.ask('ASK { ?pr kg:number 7 ; kg:file "build" ; kg:coAuthor gh:pia ; kg:inferred kg:coAuthor }')


def test_paths_are_followed_through_a_subtree_merge(store, repo):
    repo.commit("Begin (#1)", "README")
    repo.git("checkout", "--orphan", "lib")
    repo.git("rm", "-rf", ".")
    for subject in ("Start the planner", "Plan loops"):
        repo.commit(subject, "planner.py", "README", author=PIA)
    repo.git("checkout", "main")
    repo.git("merge", "-s", "ours", "--no-commit", "--allow-unrelated-histories", "lib")
    repo.git("read-tree", "--prefix=tools/planner/", "-u", "lib")
    repo.commit("Bring the planner in", author=OMAR)
    repo.commit("Fix a typo (#5)", "tools/planner/planner.py", author=OMAR)
    store.ingest(repo.path)
    assert pick(store.experts("tools/planner/planner.py"), "person", "wrote") == [("pia", 2), ("omar", 1)]
    assert pick(store.experts("./README"), "person") == [("Ada L",)]
