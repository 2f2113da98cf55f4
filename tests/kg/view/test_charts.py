import pytest
from backends import definitions, three_backends
from helpers import pick
from repositories import Repository

from kg.view.charts import by_part, by_repository


@pytest.fixture
def two_projects(store, tmp_path):
    engine = three_backends(tmp_path / "engine")
    engine.write("Define two more (#7)", definitions("AbsVal", "TopK"))
    wheel = Repository(tmp_path / "wheel", remote="git@github.com:acme/wheel.git")
    wheel.write("Define the operators (#1)", definitions("Abs"))
    store.ingest(engine.path, wheel.path)
    return store


def test_support_page_has_one_row_for_what_two_projects_name_differently(two_projects):
    rows = {row["operator"]: row for row in by_repository(two_projects.support())}
    assert "abs_val" not in rows
    assert rows["abs"]["acme/engine"].startswith("as abs_val, since 2022-04-15. Defined, with no kernel found")
    assert rows["topk"]["acme/wheel"] == "no"
    assert "in the importer for onnx" in rows["hard_swish"]["acme/engine"]


def test_page_of_an_operator_names_each_part_with_its_code_or_its_reason(two_projects):
    rows = by_part(two_projects.support("erf", repo="engine"))
    assert pick(rows, "part", "answer", "release") == [
        ("any (definition)", "registered", "v0.1.0"),
        ("kernel on cpu", "registered", "v0.1.0"),
        ("kernel on qualcomm", "no", ""),
        ("kernel on xnnpack", "unknown", ""),
        ("importer for onnx", "registered", "v0.1.0"),
    ]
    assert rows[1]["evidence"] == "Erf in backends/cpu/kernels/Erf.cc"
    assert rows[2]["evidence"].endswith("never names it (backends/qualcomm/kernels)")
