import re

import duckdb
import pandas as pd
import pytest
from backends import definitions, kernels, three_backends
from helpers import ROOT
from repositories import two_importers

from kg.cli.commands.export import TableName
from kg.export.tables import FLAT_TABLES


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
        "implementations": "?x a kg:Implementation ; kg:implements op:layer_norm",  # And its equivalent, in one row.
        "support": "{ ?x a kg:Port } UNION { ?x a kg:Import } UNION { ?x kg:notOnBackend ?y }",
    }
    assert list(FLAT_TABLES) == list(TableName)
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


def test_tables_of_support_have_one_row_for_equivalents_and_none_for_what_is_unknown(store, cli, tmp_path):
    clone = three_backends(tmp_path / "clone")
    clone.write("Add abs (#7)", definitions("AbsVal") | kernels("cpu", "AbsVal") | kernels("xnnpack", "Abs"))
    store.ingest(clone.path)
    cli("export", "--format", "parquet", "-o", "tables")

    def rows(table, operators, columns):
        query = f"SELECT {columns} FROM '{tmp_path}/tables/{table}.parquet' WHERE operator IN ({operators})"
        return duckdb.sql(f"{query} ORDER BY ALL").fetchall()

    assert rows("implementations", "'abs', 'abs_val', 'hard_swish'", "operator, names, spelled, role, change") == [
        ("abs_val", "abs_val abs", "AbsVal Abs", "definition", "https://github.com/acme/engine/pull/7"),
        ("hard_swish", "hard_swish", "HardSwish", "importer", "https://github.com/acme/engine/pull/4"),
    ]
    assert rows("support", "'gelu', 'erf', 'cumsum'", "operator, target, supported, role, version") == [
        ("erf", "cpu", True, "kernel", "v0.1.0"),
        ("erf", "onnx", True, "importer", "v0.1.0"),
        ("erf", "qualcomm", False, "kernel", None),
        ("gelu", "cpu", True, "kernel", "v0.1.0"),
        ("gelu", "npu", True, "kernel", "v0.2.0"),
        ("gelu", "qualcomm", True, "kernel", "v0.2.0"),
        ("gelu", "xnnpack", False, "kernel", None),
    ]
