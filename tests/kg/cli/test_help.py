import re
import shlex

import pytest
import typer
from helpers import ROOT
from repositories import two_importers

import kg
from kg.cli import COMMANDS, make_app
from kg.cli.help import EXAMPLES, EXAMPLES_BY_JOB, QUESTIONS_JOB


def code_in(page):
    """The words of a page of the manual that are set as code."""
    spans = re.findall(r"`([^`\n]+)`", (ROOT / "docs" / page).read_text(encoding="utf-8"))
    return spans, {word for span in spans for word in re.findall(r"[\w-]+", span)}


def test_every_command_and_option_is_documented():
    spans, words = code_in("commands.md")
    commands = typer.main.get_command(make_app()).commands
    assert commands.keys() - {span.split()[1] for span in spans if span.startswith("kg ")} == set()
    options = [set(option.opts) for command in commands.values() for option in command.params]
    assert [names for names in options if min(names).startswith("-") and not names & words] == []


def test_every_public_name_is_documented():
    spans, words = code_in("python.md")
    assert set(kg.__all__) - words == set()
    methods = {name for name in dir(kg.Store) if not name.startswith("_")}
    assert methods - {span.partition("(")[0] for span in spans if "(" in span} == set()


def test_help_groups_every_command_cuts_no_line_and_has_examples_that_run(cli, store, tmp_path):
    overview = cli("--help").stdout
    assert "...\n" not in overview.partition("\n")[2]
    assert all(f"\n{job}:\n" in overview for job in EXAMPLES_BY_JOB)
    assert re.findall(r"(?m)^  ([a-z]+)  ", overview) == list(EXAMPLES)
    assert sorted(COMMANDS) == sorted(EXAMPLES)
    assert f"Example:\n    {EXAMPLES['history']}" in cli("history", "--help").stdout
    clone = two_importers(tmp_path / "clone")
    clone.git("remote", "set-url", "origin", "https://github.com/apache/tvm")
    clone.commit("Fix gather op (#7)", author="M <1+masahi@users.noreply.github.com>")
    store.ingest(clone.path)
    for name in (
        *EXAMPLES_BY_JOB[QUESTIONS_JOB],
        "view",
        "query",
        "queries",
        "schema",
        "export",
        "status",
        "check",
        "operators",
    ):
        cli(*shlex.split(EXAMPLES[name])[1:])


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("kg his", "history"), ("kg history layer_no", "layer_norm"), ("kg experts a --backend vul", "vulkan")],
)
def test_shell_completes_commands_operators_and_values(cli, typed, offered):
    shell = {"_KG_COMPLETE": "complete_bash", "COMP_WORDS": typed, "COMP_CWORD": str(typed.count(" "))}
    assert offered in cli(env=shell).stdout.split()
