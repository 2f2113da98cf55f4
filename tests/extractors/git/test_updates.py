"""An update redoes only what the new commits and refs affect, and always gives what a whole reading gives.

`Reader.update` compares each update with a whole reading, and raises if they differ.
"""

import re
import sqlite3
from contextlib import closing, suppress

import msgspec
import pytest
from helpers import column, triples
from kernels import GROWN, converters, kernel, registered_kernels
from random_history import RandomHistory
from replay import Reader
from repositories import ADA, BO, Repository

import kg
from extractors.git.changes import Change
from extractors.git.records import UnreadChanges
from extractors.memory import Memory, PastChangedError
from kg.ingest import run
from kg.ingest.planning import IngestOptions

CY = "Cy Young <cy@work.test>"


@pytest.fixture
def repo(tmp_path):
    repo = Repository(tmp_path / "clone")
    repo.write("Add the operators (#1)", registered_kernels("src/ops", GROWN))
    repo.write("Tune relu (#2)", registered_kernels("src/ops", ["relu"], lines=9), author=CY)
    repo.write("Prepare for warp blend (#3)\n\nSee #20.", {"src/ops/extra.cc": kernel("extra")}, author=BO)
    repo.write("Import some (#4)", {"frontend/onnx.py": converters(Relu=3, Softmax=3, Conv2d=3, Sigmoid=3)})
    return repo


def after_reading(repo):
    reader = Reader(repo.path, "acme/engine")
    reader.keep(reader.read(as_update=False))
    return reader


def redone(reader):
    """The numbers of the changes that an update works out, each with whether its record differs from before."""
    before, history = reader.stamps, reader.update()
    parts = [part for part in history.parts() if isinstance(part, UnreadChanges)]
    outlines = {stamp: outline for part in parts for stamp, outline in part.changes.items()}
    return {msgspec.msgpack.decode(each, type=Change).number: stamp not in before for stamp, each in outlines.items()}


def edit_a_busy_file(repo):
    repo.write("Import tanh (#9)", {"frontend/onnx.py": converters(Relu=3, Softmax=3, Conv2d=3, Sigmoid=3, Tanh=3)})


def revert_by_hash(repo):
    repo.commit(f"Undo it\n\nThis reverts commit {repo.git('rev-parse', 'HEAD~2').strip()}.")


def revert_by_title(repo):
    repo.commit('Revert "Tune relu"')


def open_a_named_pull_request(repo):
    repo.pull(20, ("Work", "notes.txt"))


def show_a_login_on_a_branch(repo):
    repo.pull(9, ("Work", "notes.txt"), author="Cy Young <9+cyoung@users.noreply.github.com>")


def list_a_login(repo):
    repo.write("List them (#9)", {"CONTRIBUTORS.md": "Cy Young @cyoung\n"})


def push_to_an_old_ref(repo):
    repo.pull(2, ("Tune relu", "notes.txt"), author="Cy Young <cy@home.test>")


def add_an_operator_that_a_title_named(repo):
    repo.write("Add it (#9)", registered_kernels("src/ops", ["warp_blend"]))


def ignore_in_blame(repo):
    repo.write("Ignore it (#9)", {".git-blame-ignore-revs": repo.git("rev-parse", "HEAD~2")})


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        (edit_a_busy_file, {9: True}),
        (revert_by_hash, {None: True, 2: True}),
        (revert_by_title, {None: True, 2: True}),
        (open_a_named_pull_request, {3: True}),
        (show_a_login_on_a_branch, {2: True}),
        (list_a_login, {9: True, 2: True}),
        (push_to_an_old_ref, {2: True}),
        (add_an_operator_that_a_title_named, {9: True, 3: True}),
        (ignore_in_blame, {9: True, 2: True}),
    ],
    ids=lambda value: getattr(value, "__name__", ""),
)
def test_update_works_out_only_the_changes_that_it_affects(repo, step, expected):
    reader = after_reading(repo)
    step(repo)
    assert redone(reader) == expected


def test_forced_push_takes_back_the_login_that_its_commits_showed(repo):
    show_a_login_on_a_branch(repo)
    reader = after_reading(repo)
    repo.pull(9, ("Other work", "notes.txt"))
    assert redone(reader) == {2: True}


def test_renaming_redoes_the_changes_to_that_file_alone(repo):
    reader = after_reading(repo)
    repo.git("mv", "src/ops/extra.cc", "src/ops/gelu.cc")
    repo.commit("Name it (#9)")
    assert redone(reader).keys() == {3, 9}


def test_ref_from_an_earlier_reading_claims_a_new_commit(repo):
    commits = repo.pull(9, ("Write notes", "notes.txt"), ("Write more", "more.txt"))
    reader = after_reading(repo)
    repo.commit("Meanwhile (#10)")
    repo.pick(*commits)
    assert redone(reader) == {9: True, 10: True}


def test_landing_again_replaces_the_earlier_change(repo):
    revert_by_hash(repo)
    reader = after_reading(repo)
    records = len(reader.stamps)
    repo.commit("Tune relu (#2)", "notes.txt")
    assert (redone(reader), len(reader.stamps)) == ({2: True}, records)


def release_a_hotfix(repo):
    repo.git("checkout", "--detach")
    repo.write("Hotfix\n\nFor #77.", registered_kernels("src/ops", ["softmax"], lines=9))
    repo.git("tag", "v1.0")
    repo.git("checkout", "main")


def test_change_with_only_the_title_and_the_file_of_a_hotfix_leaves_the_old_ones_alone(repo):
    release_a_hotfix(repo)
    reader = after_reading(repo)
    repo.write("Hotfix (#9)", registered_kernels("src/ops", ["softmax"], lines=1))
    assert redone(reader) == {9: True}


@pytest.mark.parametrize(
    ("step", "cause"),
    [
        (lambda repo: repo.git("tag", "v1.1"), "the releases"),
        (lambda repo: repo.git("commit", "--amend", "-m", "Other"), "rewritten"),
        (lambda repo: repo.git("reset", "--hard", "HEAD~1"), "rewritten"),
        (lambda repo: repo.git("update-ref", "refs/pull/9/head", "HEAD"), "old commit"),
        (lambda repo: repo.git("merge", "--no-ff", "v1.0", "-m", "Merge it back"), "a release has new commits"),
        (lambda repo: repo.write("Port (#9)", registered_kernels("src/ops", ["softmax"], lines=9)), "may carry"),
        (lambda repo: repo.commit("Other (#77)"), "may carry"),
    ],
)
def test_history_is_read_whole_where_an_old_decision_may_fall(repo, step, cause):
    release_a_hotfix(repo)
    repo.commit("Pushed directly", "notes.txt")
    reader = after_reading(repo)
    step(repo)
    with pytest.raises(PastChangedError, match=cause):
        reader.update()


def typed_number_whose_ref_is_far_later(repo):
    repo.commit("Typed by hand (#30)", committer="ada@work.test")
    yield "judged otherwise"
    repo.clock += 200 * 86400
    repo.pull(30, ("Something else", "notes.txt"))


def message_that_names_a_later_commit(repo):
    [commit] = repo.pull(9, ("Work", "notes.txt"))
    repo.commit(f"Prepare for {commit[:9]} (#10)")
    yield "an old message names a new commit"
    repo.git("merge", "--no-ff", commit, "-m", "Take it")


def revert_that_cuts_a_title(repo):
    repo.commit("A long title that GitHub will have to cut short (#9)")
    yield "the start of a title"
    repo.commit('Revert "A long title that GitHub will have to c…')


def pull_request_that_is_pushed_in_two_halves(repo):
    address = "Pull Request resolved: https://github.com/acme/engine/pull/9"
    repo.commit(f"First half\n\n{address}")
    yield "may belong to the last pull request"
    repo.commit(f"Second half\n\n{address}")


def rebased_branch_that_lands_in_two_halves(repo):
    first, second = repo.pull(9, ("Write notes", "notes.txt"), ("Write more", "more.txt"))
    repo.pick(first)
    yield "an old commit belongs to a new pull request"
    repo.pick(second)


@pytest.mark.parametrize(
    "story",
    [
        typed_number_whose_ref_is_far_later,
        message_that_names_a_later_commit,
        revert_that_cuts_a_title,
        pull_request_that_is_pushed_in_two_halves,
        rebased_branch_that_lands_in_two_halves,
    ],
)
def test_history_is_read_whole_where_news_completes_something_old(repo, story):
    """Each story yields the cause where the first reading falls."""
    steps = story(repo)
    cause = next(steps)
    reader = after_reading(repo)
    next(steps, None)
    with pytest.raises(PastChangedError, match=cause):
        reader.update()


def test_ignoring_the_merge_of_a_batch_in_blame_reaches_all_its_pull_requests(repo):
    repo.merge("Merge #5 #6\n\n5: One r=bo a=ada\n\n6: Two r=bo a=ada", ("Work", "notes.txt"))
    reader = after_reading(repo)
    repo.write("Ignore it (#9)", {".git-blame-ignore-revs": repo.git("rev-parse", "HEAD")})
    with pytest.raises(PastChangedError, match="several changes"):
        reader.update()


def test_pull_ref_without_its_commit_is_a_fault_of_the_clone(repo, store):
    [commit] = repo.pull(9, ("Work", "notes.txt"))
    (repo.path / ".git/objects" / commit[:2] / commit[2:]).unlink()
    [failure] = store.ingest(repo.path).failed
    assert f"missing object {commit}" in failure.reason


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 4])
def test_random_updates_equal_whole_readings(tmp_path, seed):
    history = RandomHistory(Repository(tmp_path / "clone"), seed)
    history.grow(10)
    reader, went_on = after_reading(history.repo), 0
    for _ in range(10):
        history.grow(3)
        with suppress(PastChangedError):
            reader.update()
            went_on += 1
    assert went_on >= 5


def test_store_keeps_no_address_or_description_for_its_next_update(repo, store):
    repo.commit(f"Ask eve@work.test (#9)\n\nA private remark.\n\nCo-authored-by: {CY}")
    repo.pull(10, ("An abandoned idea", "notes.txt"), author=ADA)
    store.ingest(repo.path)
    with closing(sqlite3.connect(store.path / "kg.sqlite")) as db:
        kept = b"\n".join(key.encode() + body for key, body in db.execute("SELECT key, body FROM memory_rows"))
    assert repo.git("rev-parse", "HEAD").strip().encode() in kept
    assert re.findall(rb"work\.?test|private|abandoned", kept) == []


def test_update_that_was_never_published_does_not_mislead_the_next(repo, store, tmp_path):
    def interrupt(task, done, total):
        if task == "Indexing":
            raise KeyboardInterrupt

    store.ingest(repo.path)
    repo.commit("First (#9)")
    with pytest.raises(KeyboardInterrupt):
        run.ingest(store.path, [repo.path], IngestOptions(), interrupt)
    repo.commit("Second (#10)")
    store.ingest(repo.path)
    assert column(store, "SELECT ?n { ?pr kg:number ?n }") == [1, 2, 3, 4, 9, 10]
    (fresh := kg.open(tmp_path / "fresh")).ingest(repo.path)
    assert triples(store) == triples(fresh)


def test_memory_that_was_only_half_saved_is_not_used(repo, store, tmp_path, monkeypatch):
    def run_out(memory):
        raise MemoryError

    store.ingest(repo.path)
    repo.git("tag", "v1.0")
    with monkeypatch.context() as patch:
        patch.setattr(Memory, "changed_rows", run_out)
        assert store.ingest(repo.path).failed
    store.ingest(repo.path)
    (fresh := kg.open(tmp_path / "fresh")).ingest(repo.path)
    assert triples(store) == triples(fresh)


def test_forgetting_a_clone_drops_its_memory(repo, store):
    store.ingest(repo.path)
    store.forget(repo.path)
    with closing(sqlite3.connect(store.path / "kg.sqlite")) as db:
        assert db.execute("SELECT count(*) FROM memory_rows").fetchone() == (0,)
