import threading

import pytest
from helpers import column, triples, wait_until
from repositories import Repository

import kg
from kg.errors import StoreError
from kg.ingest.github import connection, sync

WHEN = "2022-03-02T10:00:00Z"
APPROVED = "SELECT ?number { ?pr kg:number ?number ; kg:approvedBy [] }"


def user(login):
    return {"__typename": "User", "login": login}


APPROVAL = {"id": "R1", "state": "APPROVED", "submittedAt": WHEN, "body": "", "author": user("bo")}
COMMENT = {"id": "C1", "createdAt": WHEN, "body": "This breaks layer_norm.", "author": user("cy")}


@pytest.fixture
def reviewed(empty_github):
    """It has 120 pull requests, each with a review, a comment and a file."""
    for number in range(1, 121):
        lists = {"reviews": [APPROVAL], "comments": [COMMENT], "files": [{"path": "a.c"}]}
        empty_github.put(number, number, title="Fix conv2d", **lists)
    return empty_github


def test_quick_pass_asks_for_files_only_where_git_has_none(store, empty_github, tmp_path):
    github = empty_github
    repo = Repository(tmp_path / "repo")
    repo.add_empty_commits(300, subject="Change (#{number})")
    store.ingest(repo.path, repo=f"{github.host}/acme/engine")
    for number in range(1, 311):
        state = "MERGED" if number <= 300 else "OPEN"
        github.put(number, number % 300, state=state, reviews=[APPROVAL], files=[{"path": "from-github.c"}])
    github.put(311, 299, state="CLOSED", files=[{"path": "abandoned.c"}])
    report = store.sync("acme/engine", quick=True)
    assert (report.added, report.changed, len(column(store, APPROVED))) == (11, 300, 310)
    assert not store.ask('ASK { ?pr kg:file "abandoned.c" }')
    with_files = column(store, "SELECT ?number { ?pr kg:number ?number ; kg:file [] FILTER(?number <= 300) }")
    assert with_files == []
    assert len(column(store, 'SELECT ?pr { ?pr kg:state "open" ; kg:file "from-github.c" }')) == 10
    assert not any("timelineItems" in query or "comments" in query for query in github.queries)
    assert "closingIssuesReferences" in github.queries[1]
    assert github.points == 8  # The repository, pages of 49 and four times 74, the ten open ones, and a last look.


def test_full_pass_completes_a_quick_one_and_a_later_quick_one_loses_nothing(cli, store, reviewed, tmp_path):
    reviewed.pulls = {number: reviewed.pulls[number] for number in range(1, 11)}
    assert "without --quick adds" in cli("sync", "acme/engine", "--quick").stdout
    assert (len(column(store, APPROVED)), store.ask("ASK { ?pr kg:commenter [] }")) == (10, False)
    assert "without the latest comments" in cli("status").stdout
    assert store.sync("acme/engine").changed == 10
    at_once = kg.open(tmp_path / "at-once")
    report = at_once.sync("acme/engine")
    assert (report.read, report.added, report.changed) == (10, 10, 0)
    assert triples(store) == triples(at_once)
    reviewed.pulls[7] |= {"updatedAt": WHEN, "title": "Fix conv3d"}
    assert store.sync("acme/engine", quick=True).changed == 1
    assert store.ask('ASK { ?pr kg:title "Fix conv3d" ; kg:commenter [] ; kg:mentionsOperator [] }')


def test_others_read_and_write_during_a_sync_and_a_kill_loses_nothing(cli, started, store, reviewed, write):
    release = threading.Event()

    def hold(variables):
        if variables.get("after") == "98":
            release.wait(120)

    reviewed.interfere = hold
    with started(store, "sync", "acme/engine"):
        wait_until(lambda: any(request.get("after") == "98" for request in reviewed.requests))
        assert "unfinished, with the reviews of the 98 latest" in cli("status").stdout
        assert "@bo" in cli("experts", "conv2d").stdout
        assert 120 in column(store, APPROVED)
        assert store.ingest(write("a.json", '{"url": "https://github.com/acme/other/pull/1"}')).added == 1
    release.set()
    reviewed.requests.clear()
    store.sync("acme/engine", quick=True)
    assert (reviewed.requests[1]["after"], len(column(store, APPROVED))) == ("98", 120)


def test_new_store_answers_before_the_first_page(store, reviewed):
    counts = []
    reviewed.interfere = lambda variables: counts.append(store.status().basis) if "size" in variables else None
    store.sync("acme/engine", quick=True)
    assert counts[:2] == [0, 49]


def test_all_that_was_fetched_is_published_before_a_long_wait(store, reviewed, monkeypatch):
    counts = []
    monkeypatch.setattr(connection, "_wait", lambda *_: counts.append(store.status().basis))
    limit = 429, {"retry-after": "3000"}, {}
    reviewed.interfere = lambda variables: limit if variables.get("after") == "98" and not counts else None
    store.sync("acme/engine", quick=True)
    assert counts == [98]


def test_sync_does_not_go_on_from_records_that_were_forgotten_meanwhile(store, reviewed):
    def forget(task, *_):
        if task.startswith("Fetching"):
            store.forget(f"https://{reviewed.host}/acme/engine")

    with pytest.raises(StoreError, match="Run it again"):
        sync.sync(store.path, "acme/engine", forget)
    assert store.sync("acme/engine", quick=True).pull_requests == 120


def test_clone_and_sync_give_every_author_a_login(store, empty_github, tmp_path):
    github = empty_github
    repo = Repository(tmp_path / "repo")
    repo.commit("Add a (#1)", "a.c")
    repo.commit("Add b (#2)", "b.c", author="Bo Brown <b@home.test>")
    repo.merge("Merge pull request #3 from bigcorp/topic", ("Add c", "c.c"), author="Cy Chen <c@home.test>")
    pushed = [repo.commit(f"Tidy {n}", "d.c", author="Di Dunn <d@home.test>") for n in range(5)]
    repo.commit("Tidy", "e.c", author="Ed Unknown <e@home.test>")
    for number, login in enumerate(["a1", "b2", "c3"], 1):
        github.put(number, number, state="MERGED", author=user(login))
    github.commit_authors = dict.fromkeys(pushed, user("d4"))
    store.clone(str(repo.path), repo=f"{github.host}/acme/engine")
    commits = store.sync("acme/engine", quick=True).commits
    authors = column(store, "SELECT DISTINCT ?label { ?change kg:author/rdfs:label ?label }")
    assert (authors, commits) == (["Ed Unknown", "a1", "b2", "c3", "d4"], 8)


def test_clone_says_what_a_sync_would_add(store, tmp_path):
    repo = Repository(tmp_path / "repo")
    repo.commit("Add a (#1)", "a.c")
    advice = store.clone(str(repo.path), repo="acme/engine").remarks[-1].reason
    assert '"kg sync acme/engine" adds reviews' in advice
    assert "in under a minute" in advice
    on_gitlab = store.clone(str(repo.path), repo="gitlab.com/acme/engine")
    assert not any("kg sync" in remark.reason for remark in on_gitlab.remarks)


def test_status_does_not_call_a_sync_finished_before_it_is_published(store, empty_github):
    def interrupt(*_):
        raise KeyboardInterrupt

    empty_github.put(1, 1)
    with pytest.raises(KeyboardInterrupt):
        sync.sync(store.path, "acme/engine", interrupt)
    [words] = store.status().syncs.values()
    assert words.startswith("unfinished;")
