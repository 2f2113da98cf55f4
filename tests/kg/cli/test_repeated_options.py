"""An option that is given twice."""

import json

import pytest
import typer
from typer.testing import CliRunner

import kg
from kg.cli import make_app


def run(store, *arguments):
    arguments = [*arguments, "--store", str(store.path)]
    return CliRunner().invoke(make_app(arguments[:1]), arguments, catch_exceptions=False).stdout


def test_every_option_of_every_command_takes_several_values_or_refuses_a_second():
    repeatable = set()
    for name, command in typer.main.get_command(make_app()).commands.items():
        for option in command.params:
            flag = option.opts[0]
            if option.multiple:
                repeatable.add(flag)
            elif option.secondary_opts:
                with pytest.raises(kg.UsageError, match="but not both"):
                    command.make_context(name, [flag, *option.secondary_opts])
            elif flag.startswith("-") and not option.is_flag:
                with pytest.raises(kg.UsageError, match=f'{flag} takes one value, but was given "1" and "2"'):
                    command.make_context(name, [f"{flag}=1", option.opts[-1], "2"])
    filters = {"--repo", "--backend", "--frontend", "--dtype", "--kind", "--path", "--framework", "--section"}
    assert repeatable == {*filters, "--lacks", "--allow-origin"}


def test_all_values_count_and_the_same_value_may_come_twice(samples):
    both = ["--repo", "loom", "--repo", "bobbin"]
    rows = json.loads(run(samples, "history", "layer_norm", *both, "--format", "json", "--format=json"))
    assert {row["pull request"].partition("#")[0] for row in rows} == {"example-ml/loom", "example-ml/bobbin"}
    report = run(samples, "report", *both, "--section", "load", "--section", "pairs", "--format", "json")
    assert list(json.loads(report)) == ["Review load", "Who reviews whom"]
    assert run(samples, "query", "pull-requests", "repo=loom", "repo=bobbin", "--format", "csv").count("/pull/") == 20
    listed = json.loads(run(samples, "operators", "--framework", "ncnn", "--framework", "mlx", "--format", "json"))
    assert {"ncnn", "mlx"} <= {row["frameworks"] for row in listed}
