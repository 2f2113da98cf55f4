"""A file that is read again takes back what it contradicts, and the store keeps what it has only lost."""

import gzip
import io
import json
import shlex
import zipfile

import pyarrow
import pyarrow.parquet
import pytest
from helpers import column, node, story, triples
from invent import lined
from typer.testing import CliRunner

from kg.cli import make_app

URL = "https://github.com/acme/engine/pull"
PULLS = "SELECT ?label { ?pr a kg:PullRequest ; rdfs:label ?label }"
LOGINS = "SELECT ?login { ?who kg:login ?login }"


def as_table(numbers):
    return "url,title,author\n" + "".join(f"{URL}/{number},Work,ada\n" for number in numbers)


def as_json_lines(numbers):
    return "".join(json.dumps(node(number, "Work", "ada", 1)) + "\n" for number in numbers)


def as_zip(numbers):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for number in numbers:
            archive.writestr(f"{number}.txt", lined(story(number=number, title="Work")))
    return content.getvalue()


def as_parquet(numbers):
    rows = [{"url": f"{URL}/{number}", "text": lined(story(number=number, title="Work"))} for number in numbers]
    content = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), content)
    return content.getvalue()


def as_compressed_list(numbers):
    return gzip.compress("".join(f"{URL}/{number}\n" for number in numbers).encode())


@pytest.mark.parametrize("form", [as_table, as_json_lines, as_zip, as_parquet, as_compressed_list])
def test_file_that_lost_pull_requests_keeps_them_and_says_so_each_time(store, write, form):
    store.ingest(write("prs", form([1, 2, 3, 4])))
    before = triples(store)
    for _ in range(2):
        report = store.ingest(write("prs", form([1, 2])))
        assert (report.read, report.failed, report.removed) == (1, [], 0)
        assert report.remarks[0].reason.startswith("It has lost 2 pull requests. What it said before is kept.")
    assert triples(store) == before


def test_named_command_drops_what_was_kept(store, write):
    store.ingest(write("my prs.csv", as_table([1, 2, 3])))
    report = store.ingest(file := write("my prs.csv", as_table([4, 1]).replace("1,Work", "1,Play")))
    assert (report.added, report.changed, report.pull_requests) == (1, 1, 4)
    command = shlex.split(report.remarks[0].reason.split('"')[1])
    assert CliRunner().invoke(make_app(), command[1:]).exit_code == 0
    assert (store.ingest(file).remarks, column(store, PULLS)) == ([], ["acme/engine#1", "acme/engine#4"])


@pytest.mark.parametrize(
    ("header", "row"),
    [("url,title,author", f"{URL}/1234,Work,omar"), ("author,title,url", f"omar,Work,{URL}/1234")],
    ids=["login", "address"],
)
def test_table_cut_inside_its_last_cell_changes_nothing(store, write, header, row):
    store.ingest(write("prs.csv", f"{header}\n{row}\n"))
    before = triples(store)
    report = store.ingest(write("prs.csv", f"{header}\n{row[:-2]}"))
    assert "It has lost a part of 1 pull request." in report.remarks[-1].reason
    assert triples(store) == before


def test_page_cut_inside_its_number_is_still_the_same_pull_request(store, write):
    store.ingest(write("a.txt", page := lined(story(title="Work"))))
    store.ingest(write("a.txt", page[: page.index("#12") + 2]))
    assert (column(store, PULLS), column(store, LOGINS)) == (["acme/engine#12"], ["ada", "bo"])


def test_corrected_repository_leaves_no_old_pull_request(store, write):
    store.ingest(file := write("prs.csv", "number,title\n1,Work\n25,Play\n"), repo="acme/wrong")
    assert store.ingest(file, repo="acme/engine").remarks == []
    assert column(store, PULLS) == ["acme/engine#1", "acme/engine#25"]


def test_whole_login_of_another_source_beats_one_that_may_be_cut(store, write):
    store.ingest(write("a.csv", f"url,author\n{URL}/1,omar\n"), write("b.csv", f"url,author\n{URL}/1,om"))
    assert column(store, LOGINS) == ["omar"]
