"""Flat tables and pseudonyms."""

import re
import shutil

import duckdb
import pandas as pd
import pytest
import rdflib
from helpers import ROOT, column, story
from invent import lined
from repositories import Repository, two_importers

import kg
from kg.cli.commands.export import TableName
from kg.export.tables import FLAT_TABLES


@pytest.fixture
def filled(store, tmp_path, write):
    clone = two_importers(tmp_path / "clone")
    clone.commit("Thanks to Grace Hopper", "docs/grace_hopper.md", author="Grace Hopper <grace@work.test>")
    own = write("own.txt", lined(story(repository="wilhelmina/toy", author="wilhelmina", title="=1+1 gather op")))
    store.ingest(ROOT / "data/samples", clone.path, own, commits=True)
    return store


@pytest.mark.parametrize("form", ["csv", "parquet"])
def test_tables_open_in_duckdb_and_pandas_and_agree_with_the_graph(filled, cli, tmp_path, form):
    cli("export", "--format", form, "-o", "tables")
    patterns = {
        "changes": "{ ?x a kg:PullRequest } UNION { ?x a kg:Commit }",
        "people": "?x a kg:Account",
        "reviews": "?x a kg:Review",
        "files": "?x kg:file ?y",
        "operators": "?x ?link ?y . ?x kg:source [] . ?y a kg:Operator",
        "releases": "?x a kg:Release",
    }
    assert list(patterns) == list(FLAT_TABLES) == list(TableName)
    for name, pattern in patterns.items():
        file = tmp_path / f"tables/{name}.{form}"
        frame = getattr(pd, f"read_{form}")(file)
        assert len(frame) == len(duckdb.sql(f"FROM '{file}'")) > 0
        assert len(frame) == len(filled.query(f"SELECT DISTINCT * {{ {pattern} }}"))
    changes = duckdb.sql(f"FROM '{tmp_path}/tables/changes.{form}'")
    assert list(map(str, changes.select("number, merged_on").types)) == ["BIGINT", "DATE"]
    fix = changes.filter("repository = 'acme/engine' AND number = 3").select("author, kinds, frontends")
    assert fix.fetchall() == [("https://github.com/cy", "fixed", "onnx")]


def test_ending_of_a_file_picks_the_format(filled, cli, tmp_path):
    cli("export", "-o", "x.parquet")
    assert "merged_on" in pd.read_parquet(tmp_path / "x.parquet")
    cli("export", "-o", "x.csv", "--table", "releases")
    assert list(pd.read_csv(tmp_path / "x.csv")["version"]) == ["v0.1.0", "v0.2.0", "v0.3.0"]
    assert ",'=1+1 gather op," in cli("export", "--format", "csv").stdout


def test_documented_example_counts_fixes_by_operator_back_end_and_year(store, cli, tmp_path, monkeypatch):
    clone = two_importers(tmp_path / "clone")
    code = "void layer_norm(Tensor x) {\n  run(x, 1);\n}\n"
    clone.write("Fix layer_norm (#7)", {"src/ops/arm/layer_norm.cc": code})
    store.ingest(clone.path)
    cli("export", "--format", "parquet", "--pseudonymise", "-o", "tables")
    [query] = re.findall(r"(?s)```sql\n(.*?)```", (ROOT / "docs/research.md").read_text(encoding="utf-8"))
    monkeypatch.chdir(tmp_path)
    assert ("layer_norm", "arm", 2022, 1) in duckdb.sql(query).fetchall()


def test_pseudonymised_export_holds_no_login_name_or_path_and_gives_the_same_counts(filled, shared, cli, tmp_path):
    filled.ingest(shared / "seeds")
    names = column(filled, "SELECT ?name { ?who a kg:Account ; kg:login|kg:name ?name }")
    telling = [name.lower() for name in names if len(name) > 3]
    telling += ["grace_hopper", str(tmp_path), "own.txt", "negative indices"]
    for form in ("nt", "turtle", "jsonld", "graphml", "csv", "parquet"):
        cli("export", "--pseudonymise", "--format", form, "-o", f"out-{form}")
    texts = [(tmp_path / f"out-{form}").read_text(encoding="utf-8") for form in ("nt", "turtle", "jsonld", "graphml")]
    texts += [file.read_text(encoding="utf-8") for file in (tmp_path / "out-csv").iterdir()]
    texts += [pd.read_parquet(file).to_csv() for file in (tmp_path / "out-parquet").iterdir()]
    everything = "\n".join(texts).lower()
    assert [word for word in telling if re.search(rf"(?<![a-z0-9]){re.escape(word)}(?![a-z0-9])", everything)] == []

    cli("export", "--format", "csv", "-o", "plain")
    for name in FLAT_TABLES:
        plain, hidden = (pd.read_csv(tmp_path / folder / f"{name}.csv") for folder in ("plain", "out-csv"))
        for heading in set(plain) - {"title", "login", "name"}:
            assert sorted(plain[heading].value_counts()) == sorted(hidden[heading].value_counts()), (name, heading)
    classes = "SELECT ?class (COUNT(*) AS ?n) { ?x a ?class } GROUP BY ?class"
    hidden = rdflib.Graph().parse(data=texts[0], format="nt")
    assert set(hidden.query(classes)) == set(filled.to_rdflib().query(classes))


def test_names_in_the_paths_of_files_are_replaced_and_ordinary_words_stay(store, cli, tmp_path):
    clone = Repository(tmp_path / "clone")
    paths = {
        "王小明 <wang@work.test>": "文档/王小明的笔记.md",
        "José Núñez <jose@work.test>": "people/jose_nunez.txt",
        "Zelda Quuxworth <3+zquux@users.noreply.github.com>": "quuxworth_notes/zquux2024.md",
        "ubuntu <build@work.test>": "docker/ubuntu_install.sh",
    }
    for number, (author, path) in enumerate(paths.items(), 1):
        clone.commit(f"Notes (#{number})", path, author=author)
    store.ingest(clone.path)
    rows = cli("export", "--pseudonymise", "--table", "files").stdout.splitlines()[1:]
    shown = [re.sub("[0-9a-f]{16}", "X", row.partition(",")[2]) for row in rows]
    assert shown == ["文档/X.md", "people/X.txt", "X/X.md", "docker/ubuntu_install.sh"]


def test_pseudonyms_stay_within_a_store_and_differ_between_stores(filled, cli, write, tmp_path):
    def people(*options):
        return set(cli("export", "--pseudonymise", "--table", "people", *options).stdout.splitlines()[1:])

    before = people()
    filled.ingest(write("new.txt", lined(story(number=99, author="newcomer"))))
    assert before < people("--store", shutil.copytree(filled.path, tmp_path / "copy"))
    kg.open(tmp_path / "other").ingest(ROOT / "data/samples")
    assert not before & people("--store", tmp_path / "other")
