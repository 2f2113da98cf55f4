import csv
import io
import json
import os
import pty
import random
import re
import shlex
import subprocess
import sys
from contextlib import suppress

import networkx
import pyoxigraph
import pytest
import rdflib
import typer
from helpers import ROOT, story, triples
from invent import lined
from repositories import two_importers

import kg
from kg.cli import COMMANDS, make_app
from kg.cli.help import ASKING, EXAMPLES, JOBS
from kg.cli.output.tables import print_rows
from kg.export import files
from kg.store.snapshot import reading

HOSTILE = '=1+1 </script><img src=x onerror=alert(1)> [bold red]x[/] \x1b[31m"quoted" \\ 中文'
SHOWN = HOSTILE.replace("\x1b", "␛")
ASCII = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


def test_summary_says_what_was_found_skipped_and_unplaced(cli, write):
    write("pages/a.txt", lined(story()))
    write("pages/b.txt", "Fix softmax #7\nOpen\nConversation\n")
    write("pages/logo.png", b"\x89PNG\0\0")
    printed = cli("ingest", "pages").stdout
    assert "2 pull requests in 1 repository, with 2 people and 2 operators" in printed
    assert "Skipped 1 (a binary file, not text): pages/logo.png" in printed
    assert "No repository is known for pull requests in: pages/b.txt" in printed
    assert "kg view" in printed


def test_each_bad_file_gets_one_line_and_the_others_are_read(cli, store, write):
    bad = {"empty.txt": b"", "binary.txt": bytes(range(256)), "latin.txt": b"caf\xe9 #1", "notes.txt": b"Buy milk."}
    for name, content in bad.items():
        write(name, content)
    os.symlink("loop", store.path.parent / "loop")  # noqa: PTH211
    lines = cli("ingest", "absent.txt", "loop", *bad, write("good.txt", lined(story())), status=1).stderr.splitlines()
    causes = ["no such file", "cannot be read", "empty", "binary", "not UTF-8", "not the page of a pull request"]
    for line, name, cause in zip(lines, ["absent.txt", "loop", *bad], causes, strict=True):
        assert line.startswith(f"{name}: ")
        assert cause in line
    assert store.ask("ASK { ?pr kg:number 12 }")


@pytest.mark.parametrize(
    "encode",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: ("\ufeff" + text).encode("utf-16-be"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace(" ", "\xa0").encode(),
    ],
)
def test_encoding_and_white_space_change_no_fact(store, write, encode):
    text = lined(story(title="修复 gather 算子", description="Two\nlines.", labels=["bug"]))
    store.ingest(write("a.txt", text))
    clean = triples(store)
    assert store.ingest(write("a.txt", encode(text))).read == 1
    assert triples(store) == clean


def test_odd_names_and_chinese_work_under_an_ascii_locale(cli, write):
    for number, name in enumerate(["页 [1] #%.txt", "-new\nline", os.fsdecode(b"caf\xe9.txt")], 1):
        write(f"pages/{name}", lined(story(number=number, title="修复 gather 算子")))
    assert "3 pull requests" in cli("ingest", "pages", env=ASCII).stdout
    assert "3 unchanged" in cli("ingest", "pages").stdout
    rows = cli("query", 'SELECT ?t { ?pr kg:title ?t FILTER(CONTAINS(?t, "算子")) }', env=ASCII).stdout
    assert rows.count("修复 gather 算子") == 3
    cli("view", env=ASCII)
    cli("forget", "pages/页 [1] #%.txt", env=ASCII)


def test_each_stream_on_standard_input_adds_to_the_store(cli):
    cli("ingest", "-", stdin=lined(story()))
    assert "2 pull requests" in cli("ingest", "-", stdin=lined(story(number=13))).stdout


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


def test_exports_are_the_same_graph_and_the_same_bytes_in_any_order(cli, store, samples, tmp_path):
    pages = random.Random(2).sample(sorted((ROOT / "data/samples").iterdir()), 30)
    store.ingest(*pages[:29])
    store.ingest(pages[29])
    assert cli("export", "--format", "nt").stdout == cli("export", "--format", "nt", "--store", samples.path).stdout
    for name in ("all.ttl", "all.nt", "all.jsonld"):
        cli("export", "-o", name)
        assert set(rdflib.Graph().parse(tmp_path / name)) == set(samples.to_rdflib())


def test_output_never_replaces_a_source_or_the_store(cli, store, write):
    store.ingest(page := write("a.txt", lined(story())))
    for target in (page, store.path / "kg.sqlite"):
        cli("export", "-o", target, status=2)
    assert page.read_text() == lined(story())
    assert "Cannot write" in cli("view", "-o", "absent/kg.html", status=1).stderr


def test_show_quotes_the_evidence_and_marks_inferences(cli, samples):
    printed = cli("show", "example-ml/loom#475", "--why", "--store", samples.path).stdout
    assert "example-ml/loom  (inferred)" in printed
    assert 'line 1: "Add scatter_nd op#475"' in printed
    rows = json.loads(cli("show", "gather", "--why", "--format", "json", "--store", samples.path).stdout)
    quotes = [row["quote"] for row in rows if row["property"] == "subject of"]
    assert len(quotes) == 3
    assert all("gather" in quote for quote in quotes)
    assert "Did you mean mira-x" in cli("show", "mira-y", "--store", samples.path, status=1).stderr


def test_status_counts_what_each_repository_has(cli, samples):
    rows = json.loads(cli("status", "--format", "json", "--store", samples.path).stdout)
    assert [(row["repository"], row["pull requests"], row["with operator"]) for row in rows] == [
        ("example-ml/loom", 11, 10),
        ("example-ml/spindle", 10, 9),
        ("example-ml/bobbin", 9, 8),
    ]


def test_check_passes_a_sound_graph_and_names_what_is_wrong_in_another(cli, store, samples, write):
    assert "valid" in cli("check", "--store", samples.path).stdout
    store.ingest(write("a.txt", lined(story())))
    index = pyoxigraph.Store(next(store.path.glob("kg-index-*")) / "graph")
    index.update('INSERT DATA { <https://github.com/acme/engine/pull/12> <urn:pullgraph:vocab#state> "lost" }')
    index.flush()
    del index
    assert "acme/engine#12  kg:state" in cli("check", status=1).stdout


def test_networkx_projection_has_typed_nodes_and_keyed_edges(samples):
    network, pull = samples.to_networkx(), "https://github.com/example-ml/loom/pull/475"
    assert (network.nodes[pull]["kind"], network.nodes[pull]["number"]) == ("PullRequest", 475)
    assert network.edges[pull, "https://github.com/ada-x", "author"]["inferred"] is True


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


@pytest.mark.parametrize(("form", "parser"), [("nt", "nt"), ("turtle", "turtle"), ("jsonld", "json-ld")])
def test_streamed_export_is_the_same_graph(samples, monkeypatch, form, parser):
    monkeypatch.setattr(files, "LARGE", 10)
    with reading(samples.path) as snapshot:
        files.export(snapshot, form, output := io.BytesIO())
    assert set(rdflib.Graph().parse(data=output.getvalue(), format=parser)) == set(samples.to_rdflib())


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
    home = "a-long-organisation/with-a-long-project"
    title = "Fix gather op, whose title is long enough to need a line of its own on a narrow screen"
    store.ingest(write("a.txt", lined(story(repository=home, title=title))), repo=home)
    for command, parts in {
        ("history", "gather"): [f"{home}#12", "2022-03-0", "pull request"],
        ("experts", "gather"): ["with-a-long-project#12", "last active", "latest pull requests"],
        ("status",): [home, "with opening day", "pull requests"],
        ("query", "pull-requests"): [f"{home}#12"],
        ("show", "12", "--why"): [f"{home}#12"],
    }.items():
        lines = on_a_terminal(*command, "--store", store.path)
        assert [line for line in lines if len(line) > 80 and str(store.path.parent) not in line] == []
        assert [part for part in parts if not any(part in line for line in lines)] == []
        assert [line for line in lines if re.search(r"\b20\d\d-(?!\d\d-\d\d)", line)] == []


def test_help_groups_every_command_cuts_no_line_and_has_examples_that_run(cli, store, tmp_path):
    overview = cli("--help").stdout
    assert ("...\n" in overview.partition("\n")[2], all(f"\n{job}:\n" in overview for job in JOBS)) == (False, True)
    assert re.findall(r"(?m)^  ([a-z]+)  ", overview) == list(COMMANDS) == list(EXAMPLES)
    assert f"Example:\n    {EXAMPLES['history']}" in cli("history", "--help").stdout
    clone = two_importers(tmp_path / "clone")
    clone.git("remote", "set-url", "origin", "https://github.com/apache/tvm")
    clone.commit("Fix gather op (#7)", author="M <1+masahi@users.noreply.github.com>")
    store.ingest(clone.path)
    for name in (*JOBS[ASKING], "view", "query", "queries", "schema", "export", "status", "check", "operators"):
        cli(*shlex.split(EXAMPLES[name])[1:])


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("kg his", "history"), ("kg history layer_no", "layer_norm"), ("kg experts a --backend vul", "vulkan")],
)
def test_shell_completes_commands_operators_and_values(cli, typed, offered):
    shell = {"_KG_COMPLETE": "complete_bash", "COMP_WORDS": typed, "COMP_CWORD": str(typed.count(" "))}
    assert offered in cli(env=shell).stdout.split()
