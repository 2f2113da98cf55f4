import pyarrow
import pyarrow.parquet
from helpers import column, story
from invent import shredded

PULLS = "SELECT ?label { ?pr a kg:PullRequest ; rdfs:label ?label }"


def test_parquet_rows_are_those_of_a_dump_and_damage_is_explained(store, write, tmp_path):
    rows = [
        {"text": "Nothing", "metadata": {"url": "https://example.org", "other": 1}},
        {"text": None, "metadata": None},
        {"text": shredded(story()), "metadata": {"url": "https://github.com/acme/wheel/pull/12", "other": 1}},
    ]
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(rows), file := tmp_path / "dump")
    pyarrow.parquet.write_table(pyarrow.table({"a": [1]}), other := tmp_path / "other")
    report = store.ingest(file, other, write("cut", file.read_bytes()[:-30]))
    assert (column(store, PULLS), [problem.count for problem in report.skipped]) == (["acme/wheel#12"], [2])
    assert [problem.reason[:30] for problem in report.failed] == [
        "a Parquet file without the col",
        "the Parquet file is cut off or",
    ]
