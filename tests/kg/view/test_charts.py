import pytest
from backends import definitions, three_backends
from helpers import pick
from repositories import Repository

import kg
from kg.answers.support.matrix import support_matrix
from kg.answers.support.request import find_support
from kg.view.charts import by_part


@pytest.fixture(scope="module")
def two_projects(tmp_path_factory):
    tmp_path = tmp_path_factory.mktemp("two")
    store = kg.open(tmp_path / "store")
    engine = three_backends(tmp_path / "engine")
    engine.write("Define two more (#7)", definitions("AbsVal", "TopK"))
    wheel = Repository(tmp_path / "wheel", remote="git@github.com:acme/wheel.git")
    wheel.write("Define the operators (#1)", definitions("Abs"))
    store.ingest(engine.path, wheel.path)
    return store


def test_matrix_has_one_row_for_what_two_projects_name_differently(two_projects):
    with two_projects._reading() as snapshot:
        matrix = support_matrix(snapshot)
    rows = {row.operator: row for row in matrix.rows}
    assert [column.project for column in matrix.columns] == ["acme/engine", "acme/wheel"]
    assert ("abs_val" in rows, "abs_val" in rows["abs"].other_names) == (False, True)
    assert (rows["abs"].verdicts, rows["topk"].verdicts) == (["yes", "yes"], ["yes", "no"])


@pytest.mark.parametrize(
    "filters", [{"repo": "engine"}, {"lacks": "xnnpack"}, {"frontend": "onnx"}, {"not_in": "wheel"}]
)
def test_each_cell_of_the_matrix_is_what_the_command_says_of_that_operator(two_projects, filters):
    with two_projects._reading() as snapshot:
        matrix = support_matrix(snapshot, **filters)
        assert {row.operator for row in matrix.rows} == {row["operator"] for row in find_support(snapshot, **filters)}
        for row in matrix.rows:
            for (repo, _, backend, frontend), verdict in zip(matrix.columns, row.verdicts, strict=True):
                said = find_support(snapshot, row.operator, repo=repo, backend=backend, frontend=frontend)[0]["support"]
                assert verdict == {"registered": "yes", "equivalent": "yes"}.get(said, said), (row, backend, frontend)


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
