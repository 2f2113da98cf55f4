import os
import shutil

import pytest
from helpers import column, lacking, story, triples
from invent import lined
from repositories import ADA, BO, Repository, input_of_git

import kg
from extractors.git.clone import Clone
from extractors.git.remotes import find_remote
from extractors.model.addresses import Forge
from extractors.model.addresses import Repository as Home

AUTHORS = "SELECT ?number ?who { ?pr kg:number ?number ; kg:author/rdfs:label ?who }"


@pytest.fixture
def repo(tmp_path):
    return Repository(tmp_path / "clone")


def pairs(store, query):
    return sorted(tuple(row.values()) for row in store.query(query))


def about(store, number, path):
    return column(store, f"SELECT (STR(?value) AS ?text) {{ ?pr kg:number {number} ; {path} ?value }}")


def test_squash_gives_all_but_the_day_of_opening(store, repo):
    commit = repo.commit("Fix gather (#3) (#12)\n\nWhy.\n\nCo-authored-by: " + BO, "ops/a b.cc", "文档.md")
    repo.commit("Tidy up, see #13")
    assert store.ingest(repo.path).pull_requests == 1
    expected = {
        "rdfs:label": ["acme/engine#12"],
        "kg:title": ["Fix gather (#3)"],
        "kg:description": ["Why."],
        "kg:author/kg:name": ["Ada L"],
        "kg:coAuthor/kg:login": ["bo"],
        "kg:mergeCommit": [commit],
        "kg:mergedAt": ["2022-04-15T07:20:00Z"],
        "kg:file": ["ops/a b.cc", "文档.md"],
        "kg:createdOn": [],
    }
    assert {path: about(store, 12, path) for path in expected} == expected
    assert not any("@work" in line or "noreply" in line for line in triples(store))


def test_merge_commit_has_its_title_in_the_body_and_the_files_of_its_branch(store, repo):
    repo.merge("Merge pull request #5 from cy/fix/it\n\nFix it", ("One", "a.c"), ("Off the main line (#4)", "b.c"))
    repo.merge("Merge pull request #6 from acme/next\n\nNext", ("Three", "c.c"))
    store.ingest(repo.path)
    assert [about(store, 5, path) for path in ("kg:title", "kg:file", "kg:headBranch", "kg:mergedBy/kg:login")] == [
        ["Fix it"],
        ["a.c", "b.c"],
        ["fix/it"],
        ["bo"],
    ]
    assert pairs(store, AUTHORS) == [(4, "Ada L"), (5, "cy"), (6, "Ada L")]
    assert column(store, "SELECT ?n { ?pr kg:number ?n ; kg:inferred kg:author }") == [5, 6]


def test_trailers_give_the_number_and_approvals_unless_they_are_another_projects(store, repo):
    resolved = "Pull Request resolved: https://github.com/acme/{}"
    repo.commit(f"One\n\nSummary: {resolved.format('engine/pull/1')}\n\nReviewed By: bo, cy")
    repo.commit(f"Two (#2)\n\n{resolved.format('engine/pull/2')}\nApproved by: https://github.com/di")
    repo.commit(f"Mirrored (#900)\n\n{resolved.format('wheel/pull/900')}")
    store.ingest(repo.path)
    assert pairs(store, "SELECT ?n ?who { ?pr kg:number ?n ; kg:approvedBy/kg:login ?who }") == [
        (1, "bo"),
        (1, "cy"),
        (2, "di"),
    ]
    assert column(store, "SELECT ?n { ?pr kg:number ?n }") == [1, 2]


def test_rival_commits_are_never_blended_and_a_page_can_choose(store, repo, write):
    repo.commit("Imported (#12)", "theirs.c", committer="importer@work.test")
    repo.commit("Ours (#12)", "ours.c")
    repo.commit("Picked again (#12)", "later.c")
    store.ingest(repo.path)
    assert (about(store, 12, "kg:title"), about(store, 12, "kg:file")) == (["Ours"], ["ours.c"])
    store.ingest(write("page.txt", "Picked again by ada · Pull Request #12 · acme/engine\nConversation"))
    assert about(store, 12, "kg:file") == ["later.c"]


def test_reverts_come_from_the_title_or_from_the_reverted_commit(store, repo):
    commit = repo.commit("Add it (#1)")
    repo.commit('Revert "Add it (#1)" (#2)')
    repo.commit('Revert "Revert "Add it (#1)" (#2)" (#3)')
    repo.commit(f'Revert "Add it" (#4)\n\nThis reverts commit {commit}.')
    store.ingest(repo.path)
    assert pairs(store, "SELECT ?a ?b { ?pr kg:number ?a ; kg:reverts/kg:number ?b }") == [(2, 1), (3, 2), (4, 1)]


def test_second_run_reads_only_new_commits_and_a_rewrite_reads_all(store, repo, tmp_path):
    repo.commit("One (#1)", "a.c")
    store.ingest(repo.path)
    assert store.ingest(repo.path).unchanged == 1
    new = [repo.commit("Two (#2)", "b.c"), repo.commit("One again (#1)", "c.c")]
    with input_of_git("--name-status", tmp_path) as asked:
        store.ingest(repo.path, jobs=1)
    assert [commit_and_parent.split()[0] for commit_and_parent in asked] == new
    (fresh := kg.open(tmp_path / "fresh")).ingest(repo.path)
    assert triples(store) == triples(fresh)
    repo.git("reset", "--hard", "HEAD~2")
    repo.commit("Three (#3)")
    store.ingest(repo.path)
    assert column(store, "SELECT ?n { ?pr kg:number ?n }") == [1, 3]


def test_bare_clone_takes_its_repository_from_the_option(store, repo, tmp_path):
    repo.commit("One (#1)", "a.c")
    repo.git("clone", "--bare", ".", str(bare := tmp_path / "bare.git"))
    assert store.ingest(bare).without_repository == [str(bare)]
    store.ingest(bare, repo="acme/engine")
    assert about(store, 1, "rdfs:label") == ["acme/engine#1"]


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://x:secret@github.com/acme/a.b.git", Home("acme/a.b")),
        ("ssh://git@git.corp.test:2222/acme/engine/", Home("acme/engine", "git.corp.test")),
        ("git@buildbox:acme/engine", None),
        ("ssh://git@buildbox:2222/acme/engine", None),
        ("git@github.company.test:acme/engine", Home("acme/engine", "github.company.test")),
        ("github-work:acme/engine", Home("acme/engine")),
        ("git@github.com-work:acme/engine", Home("acme/engine")),
        ("git@work.github.com:acme/engine", Home("acme/engine")),
        ("https://gitlab.com/acme/ml/engine", Home("acme/ml/engine", "gitlab.com", Forge.GITLAB)),
        ("https://bitbucket.org/acme/engine", None),
        ("acme/engine", None),
    ],
)
def test_remotes(repo, url, expected):
    repo.git("remote", "set-url", "origin", url)
    remote = find_remote(Clone(repo.path))
    assert (remote and remote.repository) == expected


def test_ssh_alias_stands_for_the_host_that_the_users_settings_give(repo, write, monkeypatch, tmp_path):
    if not shutil.which("ssh"):
        lacking("no ssh on PATH")
    write(".ssh/config", "Host my.work\n  HostName git.corp.test\n")
    monkeypatch.setenv("HOME", str(tmp_path))
    repo.git("remote", "set-url", "origin", "git@my.work:acme/engine")
    assert find_remote(Clone(repo.path)).repository == Home("acme/engine", "git.corp.test")


def test_people_join_by_mailmap_and_id_but_never_by_name_or_placeholder(store, repo):
    (repo.path / ".mailmap").write_text(f"{ADA} <ada@home.test>\n")
    authors = [ADA, "A <ada@home.test>", "Ada L <other@home.test>", BO, "Bo <7+bo-renamed@users.noreply.github.com>"]
    for number, author in enumerate([*authors, "X <root@localhost>", "X <root@localhost>"], 1):
        repo.commit(f"Change (#{number})", author=author)
    repo.commit("Change (#8)\n\nCo-authored-by: A <ada@home.test>", author="X <[email protected]>")
    store.ingest(repo.path)
    who = dict(pairs(store, "SELECT ?n ?who { ?pr kg:number ?n ; kg:author ?who }"))
    assert [who[1], who[4], who[5]] == [who[2], *["https://github.com/bo-renamed"] * 2]
    assert len(set(who.values())) == 6
    assert about(store, 8, "kg:coAuthor") == [who[1]]


def test_view_of_a_login_shows_who_signs_with_it_and_does_not_join_them(store, repo, write, cli):
    for number, name in enumerate(["bo", "bo"], 1):
        repo.commit(f"Change (#{number})", author=f"{name} <bo@home.test>")
    store.ingest(repo.path, write("a.txt", lined(story())))
    assert "3 pull requests, with those of bo, who signs with this name" in cli("view", "@bo").stdout
    assert about(store, 1, "kg:author") != ["https://github.com/bo"]


@pytest.mark.parametrize("page_first", [True, False])
def test_page_credits_its_author_with_their_other_commits(store, repo, write, cli, page_first):
    for number in range(20, 50):  # Enough for the index to be patched, not rebuilt.
        repo.commit(f"Filler (#{number})", author=BO)
    repo.commit("Earlier (#11)")
    commit = repo.commit("Add gather op (#12)", "gather.cc")
    page = write("page.txt", lined(story()).replace(story().commit, commit[:7]))
    for source in (page, repo.path) if page_first else (repo.path, page):
        store.ingest(source)
    assert pairs(store, AUTHORS)[:2] == [(11, "ada"), (12, "ada")]
    assert (about(store, 12, "kg:file"), about(store, 12, "kg:approvedBy/kg:login")) == (["gather.cc"], ["bo"])
    assert f"joined to ada by commit {commit[:10]}: the author of the pull request" in cli("show", "11", "--why").stdout
    assert "signs as" in cli("show", "ada", "--why").stdout

    write("store/people.txt", "ada@work.test = -\nbo = robert\n")
    assert pairs(store, AUTHORS)[:3] == [(11, "Ada L"), (12, "ada"), (20, "robert")]
    (store.path / "people.txt").unlink()
    store.forget(page)
    assert pairs(store, AUTHORS)[:2] == [(11, "Ada L"), (12, "Ada L")]


def test_closed_pull_request_that_a_commit_landed_is_merged_by_inference(store, repo, write):
    repo.commit("Add gather op (#12)")
    store.ingest(repo.path, write("page.txt", lined(story(state="closed"))))
    assert store.ask('ASK { ?pr kg:state "merged" ; kg:inferred kg:state }')


def test_refused_folder_and_missing_git_are_explained_and_lose_nothing(cli, store, repo, tmp_path):
    repo.commit("One (#1)")
    store.ingest(repo.path)
    assert "Install git" in cli("ingest", repo.path, status=1, env={"PATH": str(tmp_path)}).stderr
    assert (
        "safe.directory"
        in cli(
            "ingest",
            repo.path,
            status=1,
            env={"GIT_TEST_ASSUME_DIFFERENT_OWNER": "1", "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"},
        ).stderr
    )
    (repo.path / ".git/HEAD").write_text("nonsense")
    assert "git refuses it" in cli("ingest", repo.path, status=1).stderr
    assert about(store, 1, "kg:title") == ["One"]
