"""Nothing that was released may go. `released.toml` only ever gains lines, when a release is made."""

import dataclasses
import inspect
import re
import shutil
import tomllib

import pytest
import typer
from helpers import ROOT
from packaging.version import Version

import kg
from kg.cli import make_app
from kg.query.sparql.saved import saved_queries
from kg.rdf.iris import PREFIXES
from kg.rdf.vocabulary import terms
from kg.server.app import create_app

RELEASED = tomllib.loads((ROOT / "tests/released.toml").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def released_store(tmp_path_factory):
    copy = tmp_path_factory.mktemp("released") / "store"
    shutil.copytree(ROOT / f"tests/stores/release-{RELEASED['commit']}", copy)
    return kg.open(copy)


def assert_starts_with(today, released):
    assert list(today)[: len(released)] == released


def test_version_is_above_the_released_one_and_heads_the_changelog():
    changelog = (ROOT / "CHANGELOG.md").read_text(encoding="utf-8")
    versions = re.findall(r"(?m)^## (\S+)", changelog)
    assert versions[0] == kg.__version__
    assert Version(kg.__version__) > Version(RELEASED["version"])


@pytest.mark.parametrize(("name", "flags"), RELEASED["commands"].items())
def test_command_keeps_its_flags(name, flags):
    command = typer.main.get_command(make_app()).commands[name]
    today = {flag for parameter in command.params for flag in (*parameter.opts, *parameter.secondary_opts)}
    assert set(flags.split()) - today == set()


@pytest.mark.parametrize(("command", "heading"), RELEASED["columns"].items())
def test_new_columns_only_go_at_the_end(cli, released_store, command, heading):
    printed = cli(*command.split(), "--format", "csv", "--store", released_store.path).stdout
    assert_starts_with(printed.splitlines()[0].split(","), heading.split(","))


def test_exported_tables_keep_their_columns(cli, released_store, tmp_path):
    cli("export", "--format", "csv", "-o", "tables", "--store", released_store.path)
    for table, heading in RELEASED["tables"].items():
        written = (tmp_path / f"tables/{table}.csv").read_text(encoding="utf-8")
        assert_starts_with(written.splitlines()[0].split(","), heading.split(","))


@pytest.mark.parametrize(("name", "released"), RELEASED["queries"].items())
def test_saved_query_keeps_its_parameters_and_columns(samples, released_store, name, released):
    query = saved_queries()[name]
    assert set(released["takes"].split()) <= set(query.takes.split())
    values = {"who": "mira-x", "repo": "loom", "operator": "gather", "pr": "loom#459", "other": "bobbin"}
    values["version"] = "v1.0"
    parameters = {each: values[each] for each in released["takes"].split() if each in values}
    store = released_store if "version" in parameters else samples  # Pages have no releases.
    assert_starts_with(store.query(name, **parameters)[0], released["columns"].split())


@pytest.mark.parametrize(("name", "parameters"), RELEASED["methods"].items())
def test_method_keeps_its_parameters(store, name, parameters):
    today = inspect.signature(getattr(store, name)).parameters
    assert set(parameters.split()) - today.keys() == set()
    by_position = [name for name in parameters.split() if today[name].kind is not inspect.Parameter.KEYWORD_ONLY]
    assert_starts_with(today, by_position)


def test_public_names_stay():
    assert set(RELEASED["api"].split()) <= set(kg.__all__)
    for name, fields in RELEASED["fields"].items():
        assert_starts_with((field.name for field in dataclasses.fields(getattr(kg, name))), fields.split())


def test_vocabulary_and_prefixes_stay():
    assert set(RELEASED["vocabulary"].split()) - terms().keys() == set()
    assert RELEASED["prefixes"].items() <= PREFIXES.items()


def test_routes_stay():
    answers = [f"/answers/{name}" for name in RELEASED["questions"].split()]
    assert {*RELEASED["routes"].split(), *answers} <= {route.path for route in create_app(None, [], 1).routes}
