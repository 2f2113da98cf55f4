import random
import shutil
import sqlite3
from contextlib import closing

import pytest
from helpers import ROOT, column, story, triples
from invent import lined, shredded

import kg
from kg.ingest import run, staging
from kg.ingest.planning import IngestOptions
from kg.store.snapshot import reading

SAMPLES = sorted((ROOT / "data/samples").glob("*.txt"))
LOGINS = "SELECT ?login { ?who kg:login ?login }"
PULLS = "SELECT ?label { ?pr a kg:PullRequest ; rdfs:label ?label }"


def test_ingesting_again_reads_and_changes_nothing(store, write):
    page = write("a.txt", lined(story()))
    store.ingest(page)
    before, files = triples(store), sorted(store.path.glob("kg-index-*"))
    report = store.ingest(page)
    assert (report.read, report.unchanged) == (0, 1)
    assert (triples(store), sorted(store.path.glob("kg-index-*"))) == (before, files)


def test_changed_file_replaces_what_it_said(store, write):
    store.ingest(write("a.txt", lined(story())))
    store.ingest(write("a.txt", lined(story(number=13, author="eve"))))
    assert (column(store, PULLS), column(store, LOGINS)) == (["acme/engine#13"], ["bo", "eve"])


def test_file_that_became_unreadable_keeps_what_it_said(store, write):
    store.ingest(write("a.txt", lined(story())))
    [problem] = store.ingest(write("a.txt", "")).failed
    assert problem.reason == "the file is empty. What it said before is kept."
    assert column(store, PULLS) == ["acme/engine#12"]


def test_newer_kg_reads_unchanged_files_again(store, write, monkeypatch):
    page = write("a.txt", lined(story()))
    store.ingest(page)
    monkeypatch.setattr(run, "reader_version", lambda folder: "newer")
    assert store.ingest(page).read == 1


def test_users_lists_extend_the_shipped_ones(store, write):
    fork = "zed pushed a commit to zed/engine that referenced this pull request Mar 9, 2022"
    page = write("a.txt", f"Fix it #12\nConversation\nbo reviewed Mar 3, 2022\n{fork}")
    assert store.ingest(page).without_repository == [str(page)]
    write("store/projects.txt", "acme/engine\n")
    write("store/bots.txt", "BO\n")
    assert store.ingest(page).without_repository == []
    assert column(store, "SELECT ?bot { ?bot a kg:Bot }") == ["https://github.com/bo"]


def test_forget_takes_out_what_only_that_source_named(store, write):
    kept = write("a.txt", lined(story()))
    gone = write("old/b.txt", lined(story(number=13, author="eve", title="Fix softmax")))
    store.ingest(kept)
    before = triples(store)
    store.ingest(gone)
    gone.unlink()
    assert store.forget(gone.parent) == [str(gone)]
    assert triples(store) == before


def test_forgetting_an_unknown_path_forgets_nothing(store, write):
    page = write("a.txt", lined(story()))
    store.ingest(page)
    with pytest.raises(kg.UsageError, match="not a source"):
        store.forget(page, page.with_name("a"))
    assert column(store, PULLS) == ["acme/engine#12"]


def test_small_changes_give_the_same_graph_as_one_ingest(store, samples, write):
    dice = random.Random(1)
    pages = dice.sample(SAMPLES, len(SAMPLES))
    extra = write("extra.txt", lined(story(repository="Example-ML/Loom", author="ADA-X", title="Fix gelu and relu")))
    store.ingest(*pages[:24])
    for page in [extra, *pages[24:]]:
        store.ingest(page)
    store.forget(extra)
    with reading(store.path) as snapshot:
        assert snapshot.records.meta("patches") == "8"
    assert triples(store) == triples(samples)


def test_reader_keeps_its_snapshot_while_a_writer_publishes(store, write):
    store.ingest(write("a.txt", lined(story())))
    with reading(store.path) as snapshot:
        store.ingest(write("b.txt", lined(story(number=13))))
        assert snapshot.count("?pr a kg:PullRequest") == 1
        assert len(snapshot.records.paths()) == 1
    store.ingest(write("c.txt", lined(story(number=14))))
    assert len(list(store.path.glob("kg-index-*"))) == 1


@pytest.mark.parametrize("damage", [shutil.rmtree, lambda index: (index / "graph/CURRENT").write_text("nonsense")])
def test_lost_index_is_rebuilt_from_the_records(store, write, damage):
    store.ingest(page := write("a.txt", lined(story())))
    before = triples(store)
    page.unlink()
    damage(next(store.path.glob("kg-index-*")))
    assert triples(store) == before


def test_interrupted_ingest_shows_nothing_and_is_taken_up_again(store, write, monkeypatch):
    pages = [write(f"{number}.txt", lined(story(number=number))) for number in (1, 2, 3)]
    store.ingest(pages[0])
    monkeypatch.setattr(staging, "CHECKPOINT_SECONDS", -1)

    def interrupt(task, done, total):
        if task == "Indexing":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run.ingest(store.path, pages, IngestOptions(), interrupt)
    assert column(store, PULLS) == ["acme/engine#1"]
    report = store.ingest(*pages)
    assert (report.read, report.pull_requests) == (0, 3)


def test_store_of_a_newer_format_is_refused(store, write):
    store.ingest(page := write("a.txt", lined(story())))
    with closing(sqlite3.connect(store.path / "kg.sqlite")) as db:
        db.execute("PRAGMA user_version = 99")
    for use in (store.to_rdflib, lambda: store.ingest(page)):
        with pytest.raises(kg.StoreError, match="newer kg"):
            use()


def test_repo_fills_a_gap_is_remembered_and_never_overrules_a_page(store, write):
    bare, stated = write("a.txt", shredded(story())), write("b.txt", lined(story(number=13)))
    store.ingest(bare, stated, repo="other/place")
    assert store.ingest(bare, stated).read == 0
    assert column(store, PULLS) == ["acme/engine#13", "other/place#12"]


def test_repo_for_a_folder_leaves_pages_that_point_elsewhere(store, write):
    write("pages/a.txt", shredded(story(forks=["zed"])))
    folder = write("pages/b.txt", "Fix it #7\nOpen\nConversation").parent
    store.ingest(folder, repo="other/place")
    store.ingest(folder / "a.txt")
    assert column(store, PULLS) == ["acme/engine#12", "other/place#7"]


@pytest.mark.parametrize(
    ("other", "expected"),
    [
        (shredded(story()), ["acme/engine#12"]),
        (shredded(story(forks=["zed"])), ["acme/engine#12"]),
        (lined(story(repository="ACME/Engine")), ["ACME/Engine#12"]),
        (shredded(story(title="Something else")), ["#12", "acme/engine#12"]),
        (shredded(story(title="Something else", forks=["zed"])), ["#12", "acme/engine#12"]),
        (shredded(story(repository="acme/wheel", forks=["zed"])), ["acme/engine#12", "acme/wheel#12"]),
        (lined(story(repository="acme/wheel")), ["acme/engine#12", "acme/wheel#12"]),
    ],
)
def test_records_join_on_more_than_the_number(store, write, other, expected):
    store.ingest(write("a.txt", lined(story())))
    store.ingest(write("b.txt", other))
    assert [label.lower() for label in column(store, PULLS)] == [label.lower() for label in expected]


def test_record_that_fits_two_pull_requests_joins_neither(store, write):
    store.ingest(write("a.txt", lined(story())), write("b.txt", shredded(story())))
    store.ingest(write("c.txt", lined(story(repository="acme/wheel"))))
    assert column(store, PULLS) == ["#12", "acme/engine#12", "acme/wheel#12"]
