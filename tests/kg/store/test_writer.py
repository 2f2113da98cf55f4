"""What an ingest and a forget change in a store, and what they leave alone."""

import random
import resource

import pytest
from helpers import ROOT, column, story, triples
from invent import lined

import kg
from kg.store.snapshot import reading
from kg.store.writer import writing

PULLS = "SELECT ?label { ?pr a kg:PullRequest ; rdfs:label ?label }"
SAMPLES = sorted((ROOT / "data/samples").glob("*.txt"))
LOGINS = "SELECT ?login { ?who kg:login ?login }"
INES = "Ines Varga <ines@quill.test>"


@pytest.mark.slow
@pytest.mark.parametrize("kilobytes", [40, 400, 1500])
def test_full_disk_is_reported_and_loses_nothing(filled, write, kilobytes, started, dump):
    file, before = write("dump.jsonl", dump(200)), triples(filled)
    with started(filled, "ingest", file, limit=(resource.RLIMIT_FSIZE, kilobytes * 1024)) as process:
        errors = process.communicate()[1]
    assert (process.returncode, "Cannot write to the store" in errors, "Traceback" in errors) == (1, True, False), (
        errors
    )
    assert triples(filled) == before
    assert filled.ingest(file).pull_requests == 201


@pytest.mark.slow
def test_second_writer_says_that_it_waits_and_then_goes_on(filled, write, started):
    holder = writing(filled.path)
    holder.__enter__()
    with started(filled, "ingest", write("b.txt", lined(story(number=13)))) as process:
        assert "Waiting for another kg" in process.stderr.readline()
        assert column(filled, PULLS) == ["acme/engine#12"]
        holder.__exit__(None, None, None)
        assert process.wait() == 0
    assert column(filled, PULLS) == ["acme/engine#12", "acme/engine#13"]


def test_store_in_a_folder_of_other_files_touches_none_of_them(store, write):
    others = [write(f"store/{name}", name) for name in (".gitignore", "notes.txt", "kg-index-1/mine", "graph/a")]
    for number in (1, 2):
        store.ingest(write("a.txt", lined(story(number=number))))
    assert column(store, PULLS) == ["acme/engine#2"]
    assert [file.read_text() for file in others] == [".gitignore", "notes.txt", "kg-index-1/mine", "graph/a"]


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


def fork(repo):
    repo.merge("Merge pull request #9 from ivarga/fix\n\nFix", ("Work", "a.cc"), author=INES)
