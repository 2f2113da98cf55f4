"""What the store knew outlasts bad crawls, moves, read-only folders and damage."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from helpers import ROOT, column, node, story, triples
from invent import lined
from repositories import Repository

import kg

NUMBERS = "SELECT ?number { ?pr kg:number ?number }"


def json_lines(nodes):
    return "".join(json.dumps(each) + "\n" for each in nodes)


def counts(summary):
    return summary.added, summary.changed, summary.removed


def test_page_that_a_crawl_overwrote_with_an_error_keeps_its_pull_request(store, write):
    page = write("crawl/12.txt", lined(story()))
    store.ingest(page.parent)
    before = triples(store)
    write("crawl/12.txt", "Too many requests\n\nYou have exceeded a secondary rate limit.\n")
    for _ in range(2):
        [failure] = store.ingest(page.parent).failed
        assert failure.reason.endswith("What it said before is kept.")
    assert triples(store) == before


def test_html_that_is_cut_off_is_read_but_never_replaces_the_whole(store, write):
    whole = (ROOT / "tests/pages/invented.html").read_text(encoding="utf-8")
    first = store.ingest(write("a.html", whole[:604]))
    assert (first.pull_requests, first.failed, "cut off" in first.remarks[0].reason) == (1, [], True)
    store.ingest(write("a.html", whole))
    before = triples(store)
    assert "What it said before is kept" in store.ingest(write("a.html", whole[:604])).failed[0].reason
    assert triples(store) == before


def test_row_that_a_crawl_overwrote_with_an_error_keeps_its_pull_request(store, write):
    rows = [{"url": f"https://github.com/acme/engine/pull/{n}", "text": lined(story(number=n))} for n in (1, 2)]
    store.ingest(write("dump.jsonl", json_lines(rows)))
    rows[0]["text"] = "Too many requests"
    assert counts(store.ingest(write("dump.jsonl", json_lines(rows)))) == (0, 0, 0)
    assert column(store, NUMBERS) == [1, 2]


def test_json_lines_cut_off_mid_line_keeps_the_rest_and_takes_what_is_new(store, write):
    nodes = [node(1, "A", "ada", 1), node(2, "B", "bo", 2), node(1, "C", "cy", 3, repository="acme/other")]
    store.ingest(write("prs.jsonl", json_lines(nodes)))
    nodes[0]["title"] = "Renamed"
    summary = store.ingest(write("prs.jsonl", json_lines(nodes[:2])[:-30]))
    assert (counts(summary), len(summary.failed)) == ((0, 1, 0), 1)
    assert column(store, "SELECT ?title { ?pr kg:title ?title }") == ["B", "C", "Renamed"]


@pytest.mark.parametrize("others", [0, 60], ids=["index rebuilt", "index patched"])
def test_summary_counts_what_was_added_changed_and_removed(store, write, cli, others):
    rest = [node(number, "Same", "ada", 1) for number in range(10, 11 + others)]
    store.ingest(write("rest.jsonl", json_lines(rest)))
    first = [node(1, "A", "ada", 1), node(2, "B", "bo", 2), node(3, "C", "cy", 3)]
    assert counts(store.ingest(write("prs.jsonl", json_lines(first)))) == (3, 0, 0)
    second = [node(4, "D", "di", 4), node(5, "E", "di", 4), first[0], node(2, "Renamed", "bo", 2)]
    assert "2 added, 1 changed, 1 removed" in cli("ingest", write("prs.jsonl", json_lines(second))).stdout


@pytest.fixture
def project(tmp_path, write):
    for number in (1, 2):
        write(f"before/pages/{number}.txt", lined(story(number=number)))
    clone = Repository(tmp_path / "before/clone")
    clone.commit("From git (#3)")
    outside = write("elsewhere/4.txt", lined(story(number=4)))
    kg.open(tmp_path / "before/.kg").ingest(tmp_path / "before/pages", clone.path, outside)
    return tmp_path / "before"


@pytest.mark.parametrize("carry", [shutil.move, shutil.copytree])
def test_sources_follow_a_project_that_moved_or_was_copied(project, tmp_path, write, carry):
    after = tmp_path / "deeper/after"
    after.parent.mkdir()
    carry(project, after)
    store = kg.open(after / ".kg")
    paths = ["deeper/after/clone", "deeper/after/pages/1.txt", "deeper/after/pages/2.txt", "elsewhere/4.txt"]
    assert column(store, "SELECT ?path { ?source kg:path ?path }") == [str(tmp_path / path) for path in paths]
    write("deeper/after/pages/1.txt", lined(story(number=5)))
    assert counts(store.ingest(after / "pages", after / "clone")) == (1, 0, 1)
    store.forget(after / "pages/2.txt")
    assert column(store, NUMBERS) == [3, 4, 5]


def test_store_that_moved_alone_leaves_its_sources_where_they_are(project, tmp_path, write):
    write("other/pages/1.txt", lined(story(number=9)))
    store = kg.open(shutil.move(project / ".kg", tmp_path / "other/.kg"))
    assert store.ingest(project / "pages").unchanged == 2


def run_without_write_access(folder, *arguments):
    for path in (folder, *folder.rglob("*")):
        path.chmod(0o555 if path.is_dir() else 0o444)
    as_a_user = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-all"] if os.geteuid() == 0 else []
    try:
        command = [*as_a_user, sys.executable, "-m", "kg", *arguments, "--store", folder]
        return subprocess.run(command, capture_output=True, text=True)
    finally:
        for path in (folder, *folder.rglob("*")):
            path.chmod(0o755)


@pytest.mark.slow
def test_read_only_store_answers_and_refuses_to_change(store, write):
    store.ingest(page := write("a.txt", lined(story())))
    assert "ada" in run_without_write_access(store.path, "experts", "gather").stdout
    assert "valid" in run_without_write_access(store.path, "check").stdout
    assert "Cannot write to the store" in run_without_write_access(store.path, "forget", page).stderr


@pytest.mark.slow
def test_read_only_store_of_an_old_format_is_read_and_left_as_it_is(tmp_path):
    folder = tmp_path / "old"
    folder.mkdir()
    [file] = (ROOT / "tests/stores/format-1").rglob("kg.sqlite")
    shutil.copy(file, folder)
    done = run_without_write_access(folder, "query", "ASK { ?pr a kg:PullRequest }")
    assert done.stdout == "true\n", done.stderr
    assert (folder / "kg.sqlite").read_bytes() == file.read_bytes()


def overwrite(content, start, stop):
    return content[:start] + b"\xee" * (stop - start) + content[stop:]


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[: len(content) // 2],
        lambda content: overwrite(content, 0, 100),
        lambda content: overwrite(content, 4096 * 3, len(content) // 2),
    ],
    ids=["emptied", "cut off", "header", "pages"],
)
def test_damaged_file_is_named_and_the_advice_works(samples, store, cli, damage):
    shutil.copytree(samples.path, store.path)
    store.status()
    file = store.path / "kg.sqlite"
    file.write_bytes(damage(file.read_bytes()))
    assert "kg.sqlite is damaged" in cli("check", status=1).stderr
    assert "kg.sqlite is damaged" in cli("status", "--sources", status=1).stderr
    file.unlink()
    store.ingest(ROOT / "data/samples")
    assert triples(store) == triples(samples)


def test_one_changed_byte_in_a_record_fails_the_check_until_its_source_is_read_again(store, write, cli):
    page = write("a.txt", lined(story()))
    store.ingest(page, write("b.txt", lined(story(number=13, title="Other"))))
    with closing(sqlite3.connect(store.path / "kg.sqlite")) as db, db:
        [(row, body)] = db.execute("SELECT id, body FROM records WHERE name = '12'")
        db.execute("UPDATE records SET body = ? WHERE id = ?", (overwrite(body, 50, 51), row))
    assert "kg.sqlite is damaged" in cli("show", "12", status=1).stderr
    assert f"damaged records of these sources:\n  {page} (1)\n" in cli("check", status=1).stderr
    cli("forget", page)
    cli("ingest", page)
    assert "valid" in cli("check").stdout


def test_work_tree_gives_its_saved_pages_and_names_its_exports(store, tmp_path, write):
    clone = Repository(tmp_path / "clone")
    write("clone/kept/1.txt", lined(story(number=1)))
    write("clone/README.md", "# Engine\n\nOpen a pull request.\n")
    clone.commit("From git (#3)")
    write("clone/new/2.txt", lined(story(number=2)))
    export = write("clone/tests/bot.json", json.dumps(node(4, "Made up", "ada", 1)))
    table = write("clone/table.csv", "number,title\n5,Made up\n")
    summary = store.ingest(clone.path)
    assert column(store, NUMBERS) == [1, 2, 3]
    assert [problem.source for problem in summary.skipped] == [str(table), str(export)]
    assert store.ingest(clone.path, export.parent).added == 1
