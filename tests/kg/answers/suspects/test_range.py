"""Which changes can be suspects: those that the bad version has and the good one lacks."""

import shutil
import subprocess

import pytest
from repositories import BO, Repository

import kg
from kg.errors import NotFoundError, UsageError


def numbers(answer):
    return sorted(int(row["change"].partition("#")[2]) for row in answer)


def edit(repo, title, name, **people):
    return repo.write(title, {f"src/{name}.cc": f"int {name}() {{\n  return {repo.clock};\n}}\n"}, **people)


def revert(repo, commit, title):
    repo.git("revert", "--no-commit", commit)
    return repo.commit(f"{title}\n\nThis reverts commit {commit}.")


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    """v1.0.1 is on a branch, which copies #4, reverts #2 and has #20 of its own. Tests must not change it."""
    folder = tmp_path_factory.mktemp("engine")
    repo = Repository(folder / "clone")
    edit(repo, "Add a pool (#1)", "pool")
    cache = edit(repo, "Add a cache (#2)", "cache")
    repo.git("tag", "v1.0.0")
    edit(repo, "Add a queue (#3)", "queue")
    fix = edit(repo, "Mend the pool (#4)", "pool")
    repo.git("tag", "v1.1.0-rc1")
    revert(repo, edit(repo, "Add a timer (#5)", "timer"), 'Revert "Add a timer" (#6)')
    edit(repo, "Add a lock (#7)", "lock")
    repo.git("tag", "v1.1.0")
    repo.git("checkout", "-b", "release", "v1.0.0")
    repo.pick(fix)
    revert(repo, cache, "Take the cache out again (#19)")
    edit(repo, "Add a guard (#20)", "guard")
    repo.git("tag", "v1.0.1")
    repo.git("checkout", "main")
    repo.pull(30, ("Try a heap", "src/heap.cc"), ("Tidy the heap", "src/heap.cc"))
    store = kg.open(folder / "store")
    store.ingest(repo.path)
    return repo, store


def test_change_that_was_reverted_within_the_range_is_no_suspect(engine):
    _, store = engine
    answer = store.suspects("timer", good="v1.0.0", bad="v1.1.0")
    assert numbers(answer) == [3, 4, 7]
    assert "Left out, as reverted within the range or as such a revert: 2 changes." in answer.notes


def test_revert_counts_only_from_where_it_landed(engine):
    _, store = engine
    assert numbers(store.suspects("timer", good="#4", bad="#5")) == [5]
    assert numbers(store.suspects("timer", good="#5", bad="#7")) == [6, 7]


def test_range_is_by_ancestry_with_the_backports_and_reverts_of_the_good_branch(engine):
    _, store = engine
    answer = store.suspects("pool", good="v1.0.1", bad="v1.1.0")  # The good one was tagged later.
    assert numbers(answer) == [2, 3, 7]
    assert "Left out, as v1.0.1 has a copy: 1 change." in answer.notes
    assert "v1.1.0 lacks 2 changes of v1.0.1, so a fix may also be missing." in answer.notes


def test_backport_is_named_as_the_change_that_it_copies(engine):
    _, store = engine
    assert numbers(store.suspects("pool", good="v1.0.0", bad="v1.0.1")) == [4, 19, 20]


def test_end_may_be_a_release_a_candidate_a_hash_a_branch_or_a_pull_request(engine):
    repo, store = engine
    whole = repo.git("rev-parse", "v1.1.0-rc1").strip()
    pulls = ["4", "#4", "engine#4", "acme/engine#4", "https://github.com/acme/engine/pull/4"]
    for bad in ["v1.1.0-rc1", whole, whole[:8], "HEAD~3", "main~3", *pulls]:
        assert numbers(store.suspects("pool", good="1.0", bad=bad)) == [3, 4], bad


def test_pull_request_that_has_not_landed_is_one_suspect(engine):
    _, store = engine
    assert numbers(store.suspects("heap", good="#6", bad="#30")) == [7, 30]


@pytest.mark.parametrize(
    ("words", "good", "bad", "error", "message"),
    [
        ("pool", "v1.1.0", "v1.0.0", UsageError, "Are --good and --bad swapped"),
        ("pool", "v1.1.0", "HEAD", UsageError, "are the same commit"),
        ("pool", "v1.0.0", "v1.1.0-rc2", NotFoundError, "--bad: .* Did you mean v1.1.0-rc1"),
        ("pool", "--all", "HEAD", NotFoundError, '--good: "--all" is no release'),
        ("pool", "other/engine#3", "HEAD", NotFoundError, "--good"),
        ("pool", "v1\0", "HEAD", UsageError, "--good needs a release"),
        (" ", "v1.0.0", "HEAD", UsageError, "Say what broke"),
    ],
)
def test_bad_input_is_refused_with_its_cause(engine, words, good, bad, error, message):
    _, store = engine
    with pytest.raises(error, match=message):
        store.suspects(words, good=good, bad=bad)


def test_change_that_came_back_is_a_suspect_and_so_is_a_revert_that_does_more(store, tmp_path):
    repo = Repository(tmp_path / "clone")
    undo = revert(repo, edit(repo, "Add a timer (#1)", "timer"), 'Revert "Add a timer (#1)" (#2)')
    revert(repo, undo, 'Reapply "Add a timer" (#3)')
    edit(repo, "Add a lock (#4)", "lock")
    repo.write('Revert "Add a lock" (#5)', {"src/lock.cc": None, "src/mutex.cc": "int mutex;\n"})
    store.ingest(repo.path)
    assert numbers(store.suspects("timer", good="HEAD~5", bad="HEAD")) == [1, 5]


def test_batch_of_backports_is_taken_apart(store, tmp_path):
    repo = Repository(tmp_path / "clone")
    repo.git("tag", "v1.0.0")
    fixes = [edit(repo, "Mend the pool (#1)", "pool"), edit(repo, "Mend the heap (#2)", "heap")]
    repo.git("checkout", "-b", "release", "v1.0.0")
    repo.git("cherry-pick", "--no-commit", *fixes)
    edit(repo, "Fixes for 1.0.1 (#3)\n\n* Mend the pool (#1)\n\n* Mend the heap (#2)", "version")
    repo.git("tag", "v1.0.1")
    repo.git("checkout", "main")
    store.ingest(repo.path)
    for name, number, title in (("pool", 1, "Mend the pool"), ("heap", 2, "Mend the heap"), ("version", 3, "Fixes")):
        answer = store.suspects(f"src/{name}.cc", good="v1.0.0", bad="v1.0.1")
        [named] = [row for row in answer if f"src/{name}.cc" in row["reason"]]
        assert (named["change"], named["title"].startswith(title)) == (f"acme/engine#{number}", True)


def test_merged_branch_is_one_suspect_and_the_clone_may_be_ahead_of_the_store(store, tmp_path):
    repo = Repository(tmp_path / "clone")
    repo.merge("Merge pull request #1 from bo/heap\n\nAdd a heap", ("Begin", "src/heap.cc"), ("End", "src/tree.cc"))
    store.ingest(repo.path)
    edit(repo, "Add a lock (#2)", "lock", author=BO)
    direct = edit(repo, "Add a queue", "queue")
    rows = store.suspects("src/heap.cc", good="HEAD~3", bad="HEAD").rows
    assert (rows[0]["change"], rows[0]["title"]) == ("acme/engine#1", "Add a heap")
    assert {(row["change"], row["ask"], row["status"]) for row in rows[1:]} == {
        ("acme/engine#2", "Bo", None),
        (f"acme/engine@{direct[:10]}", "Ada L", None),
    }


def test_ends_choose_the_repository_unless_several_have_them(store, tmp_path):
    heads = {}
    for name in ("engine", "loom"):
        repo = Repository(tmp_path / name, remote=f"git@github.com:acme/{name}.git")
        repo.git("tag", "v1.0.0")
        heads[name] = edit(repo, "Add a pool (#1)", name)
        store.ingest(repo.path)
    assert store.suspects("pool", good="v1.0.0", bad=heads["loom"])[0]["change"] == "acme/loom#1"
    assert store.suspects("pool", good="v1.0.0", bad="HEAD", repo="engine")[0]["change"] == "acme/engine#1"
    with pytest.raises(UsageError, match=r"in acme/engine and in acme/loom\. Name one with --repo"):
        store.suspects("pool", good="v1.0.0", bad="HEAD")
    with pytest.raises(UsageError, match="not in the same repository"):
        store.suspects("pool", good=heads["engine"], bad=heads["loom"])


def test_store_answers_for_releases_when_the_clone_is_gone(engine, store, tmp_path):
    store.ingest(shutil.copytree(engine[0].path, tmp_path / "copy"))
    shutil.rmtree(tmp_path / "copy")
    answer = store.suspects("src/queue.cc", good="v1.0.0", bad="v1.1.0")
    assert (numbers(answer), answer[0]["change"]) == ([3, 4, 7], "acme/engine#3")
    assert answer.notes[0].startswith("The clone of acme/engine is gone")
    with pytest.raises(NotFoundError, match="no clone in which to look for a commit"):
        store.suspects("queue", good="v1.0.0", bad="HEAD")


def test_partial_clone_is_ranked_by_paths_and_says_so(engine, store, tmp_path):
    upload = "git -c uploadpack.allowFilter=true upload-pack"
    clone = ["git", "clone", "-q", "--bare", "--filter=blob:none", "-u", upload, engine[0].path.as_uri()]
    subprocess.run([*clone, tmp_path / "partial"], check=True)
    store.ingest(tmp_path / "partial", repo="acme/engine")
    answer = store.suspects("src/queue.cc:2 in run_queue", good="v1.0.0", bad="v1.1.0")
    assert (numbers(answer), answer[0]["change"]) == ([3, 4, 7], "acme/engine#3")
    assert any(note.startswith("The clone lacks the content of files in 5 commits") for note in answer.notes)
