import os
import pty
import re
import subprocess
import sys
from contextlib import suppress

import pytest
from helpers import story
from invent import lined

from kg.cli.output.tables import print_rows


def test_piped_table_pads_no_row_to_one_huge_cell(capsys):
    print_rows(["text", "n"], [["a" * 5000, 1], ["short", 2]], "table")
    assert capsys.readouterr().out.splitlines() == ["text   n", "a" * 5000 + "  1", "short  2"]


def on_a_terminal(*arguments):
    """The lines that a terminal of 80 columns shows."""
    reading, writing = pty.openpty()
    command = [sys.executable, "-m", "kg", *map(str, arguments)]
    shown = b""
    with subprocess.Popen(command, stdout=writing, env=os.environ | {"COLUMNS": "80", "NO_COLOR": "1"}):
        os.close(writing)
        with suppress(OSError):  # That is how a terminal ends.
            while more := os.read(reading, 2**16):
                shown += more
    os.close(reading)
    return shown.decode().splitlines()


@pytest.mark.slow
def test_80_columns_break_no_name_date_or_heading(store, write):
    repository = "a-long-organisation/with-a-long-project"
    title = "Fix gather op, whose title is long enough to need a line of its own on a narrow screen"
    store.ingest(write("a.txt", lined(story(repository=repository, title=title))), repo=repository)
    for command, parts in {
        ("history", "gather"): [f"{repository}#12", "2022-03-0", "pull request"],
        ("experts", "gather"): ["with-a-long-project#12", "last active", "latest pull requests"],
        ("status",): [repository, "with opening day", "pull requests"],
        ("query", "pull-requests"): [f"{repository}#12"],
        ("show", "12", "--why"): [f"{repository}#12"],
    }.items():
        lines = on_a_terminal(*command, "--store", store.path)
        assert [line for line in lines if len(line) > 80 and str(store.path.parent) not in line] == []
        assert [part for part in parts if not any(part in line for line in lines)] == []
        assert [line for line in lines if re.search(r"\b20\d\d-(?!\d\d-\d\d)", line)] == []


def test_column_that_does_not_fit_moves_below_its_row(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "30")
    monkeypatch.setenv("NO_COLOR", "1")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    print_rows(["change", "merged", "author"], [["apache/tvm#9724", "2021-12-16", "@masahi"]], "table")
    assert capsys.readouterr().out.splitlines() == [
        "change           merged",
        "apache/tvm#9724  2021-12-16",
        "    author: @masahi",
    ]
