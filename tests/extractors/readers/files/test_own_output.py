import pytest
from helpers import read
from repositories import two_importers
from typer.testing import CliRunner

from extractors.readers.files.own_output import REASON
from kg.cli import make_app

URL = "https://github.com/acme/engine/pull/12"
PRINTED = [
    *(f"export --format {form}" for form in ("turtle", "nt", "jsonld", "graphml")),
    *(f"history gather --format {form}" for form in ("csv", "tsv", "json", "markdown", "table")),
    *(f"query pull-requests --format {form}" for form in ("csv", "tsv --labels", "json", "markdown", "table")),
    *(f"query {name} --format csv" for name in ("approvals", "forks", "inferred", "time-to-merge", "waiting")),
    *(f"{question} --format csv" for question in ("search gather", "experts gather", "people", "report", "status")),
    *("show loom#459", "show loom#459 --why", "show loom#459 --why --format csv", "view -o -", "report -o -"),
]


def printed(samples, *arguments):
    result = CliRunner().invoke(make_app(), [*arguments, "--store", str(samples.path)])
    assert result.exit_code == 0, arguments
    return result.stdout


def test_nothing_that_kg_writes_is_evidence(samples, store, write, tmp_path):
    for number, command in enumerate(PRINTED):
        write(f"out/{number} {command.replace('/', '')}", printed(samples, *command.split()))
    for form in ("csv", "parquet"):
        printed(samples, "export", "--format", form, "-o", str(tmp_path / "out"))
    report = store.ingest(tmp_path / "out")
    assert [problem for problem in report.skipped if problem.reason != REASON] == []
    assert (report.pull_requests, report.failed, len(report.skipped)) == (0, [], len(PRINTED) + 22)
    assert store.ingest(tmp_path / "out/changes.csv").failed[0].reason == REASON


def test_no_answer_about_a_clone_is_evidence(store, write, tmp_path):
    store.ingest(two_importers(tmp_path / "clone").path)
    questions = ["owners", "support", "status --sources", "work cy --by folder", "reviewers frontend/onnx.py"]
    for number, question in enumerate(questions):
        write(f"out/{number}.csv", printed(store, *question.split(), "--format", "csv"))
    assert [problem.reason for problem in store.ingest(tmp_path / "out").skipped] == [REASON] * len(questions)


@pytest.mark.parametrize("options", [[], ["--labels"]])
def test_what_may_be_the_result_of_a_query_is_read_only_if_it_is_named(samples, store, write, options):
    query = "SELECT ?pr ?state ?author { ?pr kg:state ?state ; kg:author ?author } ORDER BY ?pr LIMIT 1"
    file = write("out/mine.csv", printed(samples, "query", query, "--format", "csv", *options))
    assert "kg query" in store.ingest(file.parent).skipped[0].reason
    assert store.ingest(file).added == 1


@pytest.mark.parametrize("cell", [URL, "12"])
def test_table_that_only_shares_a_query_s_headings_is_read(cell):
    [record], _ = read(f"pr,title,state,author,merged\n{cell},Work,merged,ada,2022-03-01\n")
    assert record.text("author") == "ada"
