"""Nothing that was released may go. `released.toml` only ever gains lines, when a release is made."""

import dataclasses
import inspect
import json
import tomllib

import pytest
import typer
from helpers import REVIEWED, ROOT, node

import kg
from kg.cli import make_app
from kg.query.sparql.saved import saved_queries
from kg.rdf.iris import PREFIXES
from kg.rdf.vocabulary import terms
from kg.server.app import create_app

RELEASED = tomllib.loads((ROOT / "tests/released.toml").read_text(encoding="utf-8"))


@pytest.mark.parametrize(("name", "flags"), RELEASED["commands"].items())
def test_command_keeps_its_flags(name, flags):
    command = typer.main.get_command(make_app()).commands[name]
    assert set(flags.split()) - {flag for parameter in command.params for flag in parameter.opts} == set()


@pytest.mark.parametrize(("command", "columns"), RELEASED["columns"].items())
def test_new_columns_only_go_at_the_end(cli, store, write, command, columns):
    store.ingest(write("pulls.json", json.dumps([*REVIEWED, node(7, "Add gather op", "ada", 7, ["bo"])])))
    lines = cli(*command.split(), "--format", "csv").stdout.splitlines()
    for heading in columns:
        assert any(f"{line},".startswith(f"{heading},") for line in lines), heading


@pytest.mark.parametrize(("name", "released"), RELEASED["queries"].items())
def test_saved_query_keeps_its_parameters_and_columns(samples, name, released):
    query = saved_queries()[name]
    assert set(released["takes"].split()) <= set(query.takes.split())
    values = {"who": "mira-x", "repo": "loom", "operator": "gather", "pr": "loom#459", "other": "bobbin"}
    rows = samples.query(name, **{each: values[each] for each in released["takes"].split() if each in values})
    columns = released["columns"].split()
    assert list(rows[0])[: len(columns)] == columns


@pytest.mark.parametrize(("name", "parameters"), RELEASED["methods"].items())
def test_method_keeps_its_parameters(store, name, parameters):
    now = list(inspect.signature(getattr(store, name)).parameters)
    assert now[: len(parameters.split())] == parameters.split()


def test_public_names_stay():
    assert set(RELEASED["api"].split()) <= set(kg.__all__)
    for name, fields in RELEASED["fields"].items():
        now = [field.name for field in dataclasses.fields(getattr(kg, name))]
        assert now[: len(fields.split())] == fields.split()


def test_vocabulary_and_prefixes_stay():
    assert set(RELEASED["vocabulary"].split()) - terms().keys() == set()
    assert RELEASED["prefixes"].items() <= PREFIXES.items()


def test_routes_stay():
    assert set(RELEASED["routes"].split()) <= {route.path for route in create_app(None, [], 1).routes}
