"""The questions as methods of a store."""

import inspect
import json
from datetime import date
from importlib.metadata import version

import pandas as pd
import pytest
from helpers import REVIEWED, node, pick

import kg
from kg.answers.questions import QUESTIONS

PULLS = [*REVIEWED, node(7, "Add gather op", "ada", 7, ["bo"]), node(8, "Fix gather op", "cy", 8, ["bo"])]


@pytest.fixture
def filled(store, write):
    store.ingest(write("pulls.json", json.dumps(PULLS)))
    return store


def test_answer_goes_straight_into_a_data_frame(filled):
    answer = filled.experts("gather")
    frame = pd.DataFrame(answer)
    assert list(frame.columns) == answer.columns
    assert frame[["person", "wrote", "reviewed"]].to_numpy().tolist() == [["bo", 0, 2], ["cy", 1, 0], ["ada", 1, 0]]
    assert (answer[0]["last active"], answer.basis) == (date(2022, 3, 8), 2)


@pytest.mark.parametrize("since", ["2022-03-08", date(2022, 3, 8)])
def test_questions_take_what_a_user_would_type(filled, since):
    assert pick(filled.history("Gather", repo="tvm", since=since), "pull request", "change") == [
        ("apache/tvm#8", "fixed")
    ]


@pytest.mark.parametrize(
    "change", [["io/a.c"], ["./io/a.c", "io/b.c"], ["--- a/io/a.c\n+++ b/io/a.c\n"], [2], ["tvm#2"]]
)
def test_reviewers_of_files_a_diff_or_a_pull_request(filled, change):
    assert filled.reviewers(*change)[0]["person"] == "bo"


def test_report_is_one_table_or_one_section(filled):
    assert pick(filled.report(section="load"), "reviewer", "reviewed") == [("bo", 4), ("cy", 3)]
    frame = pd.DataFrame(filled.report())
    assert frame[frame["section"] == "Review load"]["reviewer"].tolist() == ["bo", "cy"]


def test_show_and_status(filled):
    assert {"property": "approved by", "value": "bo", "status": "stated"} in filled.show("tvm#7")
    assert pick(filled.status(), "repository", "first", "pull requests") == [("apache/tvm", date(2022, 3, 1), 8)]


@pytest.mark.parametrize(
    ("name", "arguments", "options", "message"),
    [
        ("experts", ["gather"], {"since": "last week"}, "not a day"),
        ("experts", ["gather"], {"limit": 0}, "at least 1"),
        ("reviewers", [], {}, "Give a pull request"),
        ("report", [], {"section": "moods"}, "It has: risks"),
    ],
)
def test_wrong_calls_are_explained(filled, name, arguments, options, message):
    with pytest.raises(kg.UsageError, match=message):
        getattr(filled, name)(*arguments, **options)


def test_command_prints_the_rows_of_its_method(filled, cli):
    printed = json.loads(cli("history", "gather", "--format", "json").stdout)
    assert printed == [row | {"day": row["day"].isoformat()} for row in filled.history("gather")]


@pytest.mark.parametrize("name", QUESTIONS)
def test_help_shows_a_methods_own_parameters(store, name):
    parameters = inspect.signature(getattr(store, name)).parameters
    assert list(parameters) == [parameter.declared.name for parameter in QUESTIONS[name].parameters]
    assert "snapshot" not in parameters
    assert getattr(store, name).__doc__.endswith(".")


def test_version_is_that_of_the_package():
    assert kg.__version__ == version("pullgraph")
