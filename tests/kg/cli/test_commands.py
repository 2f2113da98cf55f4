import csv
import io

import networkx
import rdflib
from helpers import ROOT, story
from invent import lined

from kg.cli import COMMAND_MODULES

HOSTILE = '=1+1 </script><img src=x onerror=alert(1)> [bold red]x[/] \x1b[31m"quoted" \\ 中文'
SHOWN = HOSTILE.replace("\x1b", "␛")


def test_wrong_calls_exit_with_2(cli, samples):
    assert "OWNER/NAME" in cli("ingest", ".", "--repo", "engine", status=2).stderr
    assert "line 1" in cli("query", "SELECT {", "--store", samples.path, status=2).stderr


def test_hostile_title_stays_text_in_the_terminal_and_every_export(cli, store, write):
    store.ingest(write("a.txt", lined(story(title=HOSTILE))))
    query = "SELECT ?title { ?pr kg:title ?title }"
    for printed in (cli("query", query).stdout, cli("show", "12", "--why").stdout):
        assert SHOWN in printed
        assert "\x1b" not in printed
    assert list(csv.reader(io.StringIO(cli("query", query, "--format", "csv").stdout)))[1] == [f"'{SHOWN}"]
    assert "\x1b" not in cli("query", r'SELECT ("\u001b[31m" AS ?x) {}').stdout

    graphs = [
        set(rdflib.Graph().parse(data=cli("export", "--format", form).stdout, format=parser))
        for form, parser in (("turtle", "turtle"), ("nt", "nt"), ("jsonld", "json-ld"))
    ]
    assert graphs[0] == graphs[1] == graphs[2]
    assert rdflib.Literal(SHOWN) in {value for _, _, value in graphs[0]}
    network = networkx.parse_graphml(cli("export", "--format", "graphml").stdout)
    assert network.nodes["https://github.com/acme/engine/pull/12"]["title"] == SHOWN


def test_every_module_of_a_command_is_listed():
    modules = {path.stem for path in (ROOT / "kg/cli/commands").glob("[a-z]*.py")}
    assert set(COMMAND_MODULES) == modules
