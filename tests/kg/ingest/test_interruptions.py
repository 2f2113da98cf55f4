"""What an interrupted ingest has staged stays unseen, and the same command goes on from it."""

import json
import subprocess
import time

import crawl
import pytest
from helpers import column, story, triples
from invent import lined, shredded
from repositories import Repository

import kg
from kg.ingest import run, staging
from kg.ingest.planning import IngestOptions, parse_repo_option
from kg.pool import Pool

PULLS = "SELECT ?label { ?pr a kg:PullRequest ; rdfs:label ?label }"


def interrupt_after_a_checkpoint(store, source):
    """Ingest a source, and interrupt that after its second chunk. Returns how many parts were read by then."""
    reported = []

    def interrupt(task, done, total):
        if task == f"Reading {source.name}:":
            reported.append(done)
            if len(reported) == 2:
                raise KeyboardInterrupt
            time.sleep(staging.CHECKPOINT_SECONDS + 0.1)

    with pytest.raises(KeyboardInterrupt):
        run.ingest(store.path, [source], IngestOptions(), interrupt, Pool(1))
    return reported[-1]


def resume(store, source):
    """Ingest a source. Returns the report, and how many parts were read after each chunk."""
    reported = []

    def note(task, done, total):
        if task == f"Reading {source.name}:":
            reported.append(done)

    return run.ingest(store.path, [source], IngestOptions(), note, Pool(1)), reported


@pytest.mark.slow
def test_interrupted_dump_goes_on_from_where_it_stopped(store, write, tmp_path):
    other = json.dumps({"text": "Other", "url": "https://example.org"})
    # Only a file of some megabytes is read in chunks, and the length of the texts decides how many are in each.
    rows = [{"text": crawl.page(each) + " " * 25_000, "padding": "x" * 60_000} for each in crawl.stories(30)]
    file = write("dump.jsonl", "\n".join([other, *map(json.dumps, rows), other]))
    whole = kg.open(tmp_path / "whole")
    whole.ingest(file, jobs=1)

    stopped_at = interrupt_after_a_checkpoint(store, file)
    assert column(store, PULLS) == []
    report, progress = resume(store, file)
    assert stopped_at < progress[0]
    assert progress[-1] == 32
    assert [problem.count for problem in report.skipped] == [2]
    assert triples(store) == triples(whole)


def interrupt_the_indexing(task, done, total):
    if task == "Indexing":
        raise KeyboardInterrupt


def test_interrupted_ingest_is_not_finished_by_one_of_other_files(filled, write, cli):
    mistakes = [write("mistake.txt", lined(story(number=1))), write("first.txt", lined(story(number=3)))]
    with pytest.raises(KeyboardInterrupt):
        run.ingest(filled.path, mistakes, IngestOptions(), interrupt_the_indexing)
    filled.ingest(write("meant.txt", lined(story(number=2))))
    assert "Forgot 2 staged sources" in cli("forget", "--staged").stdout
    assert column(filled, PULLS) == ["acme/engine#12", "acme/engine#2"]


def test_repo_of_an_interrupted_ingest_is_not_remembered(store, write):
    page = write("a.txt", shredded(story()))
    with pytest.raises(KeyboardInterrupt):
        run.ingest(store.path, [page], IngestOptions(parse_repo_option("wrong/name")), interrupt_the_indexing)
    assert store.ingest(page).without_repository == [str(page)]


def add_commits(clone, numbers):
    stream = ""
    for number in numbers:
        stream += f"commit refs/heads/main\ncommitter Ada <ada@work.test> {clone.clock + number} +0000\n"
        stream += f"data <<END\nNew (#{number})\nEND\n"
        if number == numbers[0]:
            stream += "from refs/heads/main^0\n"
    subprocess.run(["git", "fast-import", "--quiet"], cwd=clone.path, input=stream, text=True, check=True)


@pytest.mark.slow
def test_interrupted_update_of_a_clone_goes_on(store, tmp_path):
    clone = Repository(tmp_path / "clone")
    clone.commit("Old (#1)")
    store.ingest(clone.path)
    add_commits(clone, range(2, 452))
    assert interrupt_after_a_checkpoint(store, clone.path) == 400
    report, progress = resume(store, clone.path)
    assert (report.pull_requests, progress[0]) == (451, 450)
    assert progress[-1] < 460  # The remarks on the clone count as parts too.


def test_interrupted_ingest_shows_nothing_and_is_taken_up_again(store, write):
    pages = [write(f"{number}.txt", lined(story(number=number))) for number in (1, 2, 3)]
    store.ingest(pages[0])
    with pytest.raises(KeyboardInterrupt):
        run.ingest(store.path, pages, IngestOptions(), interrupt_the_indexing)
    assert column(store, PULLS) == ["acme/engine#1"]
    report = store.ingest(*pages)
    assert (report.read, report.pull_requests) == (0, 3)
